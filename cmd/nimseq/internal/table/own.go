package table

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
)

// This file reads the forms that only nimseq writes.

// rawValues reads values --format u16.
func rawValues(data []byte) Reading {
	r := newReading(asU16, "raw values of two bytes each", Table{Kind: List}, nil)
	switch {
	case len(data) == 0 || len(data)%2 != 0:
		r.err = fmt.Errorf("raw values take two bytes each, and its size is %d; write it again", len(data))
	case len(data)/2 > maxRows:
		r.err = errTooMany
	default:
		rows := make([]Row, len(data)/2)
		for i := range rows {
			rows[i] = Row{Key: uint64(i), Number: uint64(binary.LittleEndian.Uint16(data[2*i:]))}
		}
		r.Tables[0].Rows = rows
	}
	return r
}

// jsonObject tells JSON with fields from a list in brackets.
var jsonObject = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`)

// jsonReading reads the JSON of values, of report and period, and of report --bfile.
func jsonReading(text string) (Reading, error) {
	var fields struct {
		From                  *big.Int
		Sequence              string
		Values, Counts, Terms []uint64
	}
	const advice = `give the output of values --json, or an object such as {"from": 0, "values": [0, 1, 2]}`
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Reading{}, fmt.Errorf("it is JSON of another form, with an unexpected %s; %s", wrong.Value, advice)
		}
		return Reading{}, fmt.Errorf("it is JSON that is cut short or malformed (%w); write it again", err)
	}
	numbered := func(kind Kind, first uint64, numbers []uint64) (Table, error) {
		if len(numbers) > maxRows {
			return Table{}, errTooMany
		}
		t := Table{Kind: kind, Rows: make([]Row, len(numbers))}
		for i, n := range numbers {
			t.Rows[i] = Row{Key: first + uint64(i), Number: n}
		}
		return t, nil
	}
	switch from := fields.From; {
	case len(fields.Values) > 0 && from == nil:
		t, err := numbered(List, 0, fields.Values)
		return newReading(asList, listWords, t, nil), err
	case len(fields.Values) > 0 && from.Sign() >= 0:
		origin := originOf(from)
		if origin != nil {
			from.Sub(from, origin)
		}
		t, err := numbered(Values, from.Uint64(), fields.Values)
		t.Origin = origin
		return newReading(asValues, valuesWords, t, nil), err
	case len(fields.Counts) > 0:
		t, err := numbered(Counts, 0, fields.Counts)
		return newReading(asCounts, countsWords, t, nil).noted("Of the JSON, only the field counts is read."), err
	case len(fields.Terms) > 0 && slices.Contains(sequenceNames, fields.Sequence):
		t, err := numbered(Terms, 1, fields.Terms)
		return newReading(fields.Sequence, termsWords(fields.Sequence), t, nil), err
	}
	return Reading{}, errors.New("it is JSON without values from a heap of 0 or more, and without counts; " + advice)
}

// countsByHeaps reads report --counts: under "value", a column of counts for each number of heaps.
func (s *sheet) countsByHeaps() []Reading {
	head, body := s.rows[0], s.rows[1:]
	if roleOf(s.names[head.line]) != valueRole || len(s.names) > 1 || len(body) == 0 || len(s.cellsOf(body[0])) != len(s.cellsOf(head))+1 {
		return nil
	}
	heaps, err := s.numbers(head)
	if err != nil || heaps[0] == 0 || !increasing(heaps) {
		return nil
	}
	r := Reading{Name: asCounts, Words: "a table of counts, with a column for each number of heaps", err: s.sameWidth(body, len(heaps)+1)}
	for i, n := range heaps {
		t, err := s.keyed(Counts, body, s.cellsOf, columnPair{0, i + 1})
		t.Column, t.Heaps = i+2, n
		r.Tables, r.err = append(r.Tables, t), cmp.Or(r.err, err)
	}
	return []Reading{r}
}
