// Package table reads values and value counts from files as people save them.
//
// The same numbers may be a b-file or a table of counts, a wrapped list or labelled rows. So the
// package does not choose: it returns every Reading that fits the shape of the file. A caller that
// knows the game tries each, and one that does not asks for the only likely one.
//
// Bytes become text (text.go), text becomes a sheet of rows and cells (scan.go, notation.go), and the
// sheet gives its readings (header.go, columns.go, lists.go).
package table

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"sort"
)

// The limits on a file.
const (
	maxBytes = 256 << 20
	maxRows  = 1 << 24
)

var (
	errTooLarge = fmt.Errorf("it is larger than %d MiB, the limit for a file; use a part of it", maxBytes>>20)
	errTooMany  = errors.New("it has more than 2^24 entries, the limit for a file; use a part of it")
)

// Kind says what the rows of a table mean.
type Kind int

// The kinds of table.
const (
	List   Kind = iota // Number is a value, and Key its place from 0: the file does not say its heap
	Values             // Key is a heap and Number its value
	Counts             // Key is a value and Number how many heaps have it
	Terms              // Number is term Key, from 1, of the sequence of a report that the reading is named for
)

// Row is one entry of a table. Line is 0 in a file without lines.
type Row struct {
	Key, Number uint64
	Line        int
}

// Table has at least one row, and its keys increase. Tables may share their rows.
type Table struct {
	Kind Kind
	Rows []Row
	// Column, from 1, holds the numbers. It is 0 unless the file has several such columns.
	Column int
	// Heaps is the number of heaps counted, if the file states it.
	Heaps uint64
	// Origin is added to every key. It is nil unless the heaps are too large for a Key.
	Origin *big.Int
}

// Below returns the table of the heaps below a limit, unless that is 0.
func (t Table) Below(heaps uint64) (Table, error) {
	if heaps == 0 {
		return t, nil
	}
	t.Rows = RowsBelow(t.Rows, heaps)
	if len(t.Rows) == 0 || t.Origin != nil {
		return t, fmt.Errorf("the file has no heap below %d; raise --heaps", heaps)
	}
	return t, nil
}

// RowsBelow returns the first rows of a table, up to a key.
func RowsBelow(rows []Row, key uint64) []Row {
	return rows[:sort.Search(len(rows), func(i int) bool { return rows[i].Key >= key })]
}

// ReadFile reads a file, or standard input if path is "-".
func ReadFile(path string, opt Options) (*File, error) {
	file, name := os.Stdin, "standard input"
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		name = path
	}
	data, err := readAll(file)
	if err != nil {
		return nil, unusable(name, err)
	}
	return Parse(name, data, opt)
}

func unusable(name string, cause error) error { return fmt.Errorf("cannot use %s: %w", name, cause) }

func readAll(file *os.File) ([]byte, error) {
	if info, err := file.Stat(); err == nil && info.Size() > maxBytes {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// Parse returns the readings of a file's bytes, at least one. Errors call the file by name.
func Parse(name string, data []byte, opt Options) (*File, error) {
	if opt.As == asU16 {
		return choose(name, []Reading{rawValues(data)}, opt)
	}
	text, err := decode(data)
	if err != nil {
		return nil, unusable(name, err)
	}
	readings, err := readingsOf(text, opt)
	var f *File
	if err != nil {
		err = unusable(name, err)
	} else if f, err = choose(name, readings, opt); err == nil {
		return f, nil
	}
	// Only a file that does not read is asked its type, since a title may begin like a signature.
	binary, foreign := foreignType(data, text)
	switch raw := rawValues(data); {
	case foreign == nil:
		return nil, err
	case !binary || raw.err != nil || opt.As != "" || opt.Column != 0:
		return nil, unusable(name, foreign)
	default:
		return choose(name, []Reading{raw.doubted(foreign)}, opt)
	}
}

func readingsOf(text string, opt Options) ([]Reading, error) {
	if jsonObject.MatchString(text) {
		r, err := jsonReading(text)
		return []Reading{r}, err
	}
	s, err := scan(text, opt)
	if err != nil {
		return nil, err
	}
	// Where 1.000 may be 1 or 1000, each way is a reading, and only a game can decide.
	doubt := s.settleMarks()
	readings := s.readings()
	if doubt != nil {
		readings = withNote(readings, "A number such as 1.000 or 1,000 is read as 1000.")
		s.thousands = ""
		readings = append(readings, withNote(s.readings(), "A number such as 1.000 or 1,000 is read as 1.")...)
	}
	for i, r := range readings {
		readings[i].Notes = append(s.notes(r), r.Notes...)
		if doubt != nil {
			readings[i].Doubt, readings[i].lasting = doubt, true
		}
	}
	return readings, nil
}
