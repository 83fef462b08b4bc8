package table

import (
	"fmt"
	"slices"
)

// This file has the readings in which the numbers are a sequence of report --bfile, such as the heaps of value 0.

func termsWords(name string) string { return "a list of " + name }

func (o Options) asksForTerms() bool { return slices.Contains(sequenceNames, o.As) }

// bfileTerms returns the readings of two columns as terms, if they are numbered from 1 and rise from 0.
func bfileTerms(pairs Reading) []Reading {
	rows := pairs.Tables[0].Rows
	if pairs.err != nil || !isNumbered(pairs.Tables[0]) || rows[0].Key != 1 || rows[0].Number != 0 || firstFall(rows) != nil {
		return nil
	}
	return asTerms(pairs)
}

// withTerms adds the readings of a bare list as terms. Unasked, it must rise from 0 too far to be a game's first values.
// Asked, the terms may also be numbered from 0.
func (s *sheet) withTerms(readings []Reading) []Reading {
	const manyTerms, largeTerm = 8, 16
	if slices.ContainsFunc(readings, func(r Reading) bool { return r.Kind() == Terms }) {
		return readings
	}
	for _, r := range readings {
		t := r.Tables[0]
		switch {
		case r.err != nil || r.Name == asDigits:
		case s.opt.asksForTerms() && (t.Kind == List || t.Kind == Values && isNumbered(t) && t.Rows[0].Key <= 1):
			readings = append(readings, asTerms(r)...)
		case t.Kind != List || t.Rows[0].Number != 0 || firstFall(t.Rows) != nil:
		case len(t.Rows) >= manyTerms || t.Rows[len(t.Rows)-1].Number >= largeTerm:
			readings = append(readings, asTerms(r)...)
		}
	}
	return readings
}

// asTerms takes the numbers of a reading for each of the sequences. All of those start with 0, which others may leave out.
func asTerms(r Reading) (readings []Reading) {
	rows, first := slices.Clone(r.Tables[0].Rows), uint64(1)
	if rows[0].Number > 0 {
		first = 2
		r = r.noted("It leaves out our first term, the 0 of heap 0.")
	}
	for i := range rows {
		rows[i].Key = first + uint64(i)
	}
	r.Tables, r.err = []Table{{Rows: rows}}, firstFall(rows)
	for _, name := range sequenceNames {
		readings = append(readings, r.as(Terms, name, termsWords(name)))
	}
	return readings
}

// isNumbered reports whether a table's keys go up by one.
func isNumbered(t Table) bool {
	return t.Origin == nil && t.Rows[len(t.Rows)-1].Key-t.Rows[0].Key == uint64(len(t.Rows)-1)
}

// firstFall names the first number that is not above the one before it, or returns nil.
func firstFall(rows []Row) error {
	for i, row := range rows[1:] {
		if before := rows[i]; row.Number <= before.Number {
			return fmt.Errorf("line %d: %d follows %d, but such a sequence only rises; mend it, or leave --as out", row.Line, row.Number, before.Number)
		}
	}
	return nil
}
