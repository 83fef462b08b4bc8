// Package table reads values and value counts from files as people save them: b-files, pasted
// lists, and CSV in its many dialects. What it cannot read for certain, it refuses by line.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
)

// The limits on a file.
const (
	MaxBytes = 256 << 20
	MaxRows  = 1 << 24
)

var (
	errTooLarge = fmt.Errorf("it is larger than %d MiB, the limit for a file; use a part of it", MaxBytes>>20)
	errTooMany  = errors.New("it has more than 2^24 entries, the limit for a file; use a part of it")
)

// Kind says what the rows of a table mean.
type Kind int

// The kinds of table.
const (
	List   Kind = iota // bare values; Key counts them from 0
	Values             // Key is a heap and Number its value
	Counts             // Key is a value and Number how many heaps have it
)

// Row is one entry of a table.
type Row struct {
	Key, Number uint64
	Line        int
}

// Table is the content of a file. It has at least one row, and its keys increase.
type Table struct {
	Kind Kind
	// Guessed says that no header told Values from Counts.
	Guessed bool
	Rows    []Row
}

// ReadFile reads the table in a file, or on standard input if path is "-".
func ReadFile(path string) (Table, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return Table{}, err
		}
		defer func() { _ = file.Close() }()
	}
	t, err := read(file)
	if err != nil {
		return Table{}, fmt.Errorf("cannot use %s: %w", file.Name(), err)
	}
	return t, nil
}

func read(file *os.File) (Table, error) {
	if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
		return Table{}, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	switch {
	case err != nil:
		return Table{}, err
	case len(data) > MaxBytes:
		return Table{}, errTooLarge
	}
	return Parse(data)
}

// Parse reads a table from the bytes of a file.
func Parse(data []byte) (Table, error) {
	text, err := decode(data)
	if err != nil {
		return Table{}, err
	}
	var p parser
	for line := range strings.SplitSeq(text, "\n") {
		p.line++
		if len(line) > MaxRows && separators(line) > MaxRows {
			return Table{}, errTooMany
		}
		if err := p.add(line); err != nil {
			return Table{}, fmt.Errorf("line %d: %w", p.line, err)
		}
		if len(p.rows) > MaxRows {
			return Table{}, errTooMany
		}
	}
	return p.finish()
}

// separators bounds the cells of a line before they are allocated.
func separators(line string) int {
	return strings.Count(line, string(separatorOf(line)))
}

// layout says which cells of a row matter.
type layout struct {
	kind Kind
	// key and number are columns, or -1 where there is no header.
	key, number int
	width       int
}

type parser struct {
	line int
	// header is the last line before the data that names its columns, if any.
	header *layout
	// above is the last line of text before the data.
	above  string
	layout *layout
	rows   []Row
	// numbered counts the lines of a list that start with one more than the line before.
	lines, numbered int
	lastStart       uint64
}

func (p *parser) add(line string) error {
	content, comment := uncomment(line)
	row := cells(content)
	if p.layout == nil {
		if !p.isData(row) {
			p.header = cmp.Or(headerOf(row), headerOf(cells(comment)), p.header)
			if len(row) > 0 {
				p.above = strings.ToLower(strings.Join(row, " "))
			}
			return nil
		}
		p.layout = p.layoutOf(row, content)
	}
	if len(row) == 0 {
		return nil
	}
	l := p.layout
	if l.key >= 0 {
		if len(row) > l.width {
			return fmt.Errorf("it has %d cells where the header has %d; mend the line", len(row), l.width)
		}
		row = append(row, make([]string, l.width-len(row))...)
		return p.addPair(row[l.key], row[l.number])
	}
	row = unindent(row)
	switch {
	case l.width <= 2 && len(row) != l.width && isNumber(row[0]):
		return fmt.Errorf("it has %d cells where the first row has %d; mend the line", len(row), l.width)
	case l.kind != List && len(row) > 1:
		return p.addPair(row[0], row[1])
	}
	return p.addList(row)
}

func unindent(row []string) []string {
	for len(row) > 0 && row[0] == "" {
		row = row[1:]
	}
	return row
}

func isNumber(cell string) bool {
	_, err := number(cell)
	return err == nil
}

// isData tells the first row of data from a title. A row with a slip in it must count as data,
// so that it is refused and not skipped.
func (p *parser) isData(row []string) bool {
	if h := p.header; h != nil && len(row) > max(h.key, h.number) && (isNumber(row[h.key]) || isNumber(row[h.number])) {
		return true
	}
	row = unindent(row)
	numbers := 0
	for _, cell := range row[:min(len(row), 16)] {
		if isNumber(strings.TrimPrefix(cell, "-")) {
			numbers++
		}
	}
	return numbers > 0 && (2*numbers > min(len(row), 16) || isNumber(row[0]) && len(row) == 2)
}

func (p *parser) layoutOf(row []string, line string) *layout {
	if h := p.header; h != nil && len(row) <= h.width {
		return h
	}
	l := &layout{kind: List, key: -1, number: -1, width: len(unindent(row))}
	if l.width == 2 && !strings.ContainsAny(line, "[{") {
		l.kind = Values
	}
	return l
}

func (p *parser) addPair(keyCell, numberCell string) error {
	key, keyErr := number(keyCell)
	n, err := number(numberCell)
	p.rows = append(p.rows, Row{key, n, p.line})
	return cmp.Or(keyErr, err)
}

func (p *parser) addList(row []string) error {
	for i, cell := range row {
		n, err := number(cell)
		if err != nil {
			return err
		}
		if i == 0 {
			if p.lines > 0 && n == p.lastStart+1 && len(row) == p.layout.width {
				p.numbered++
			}
			p.lines, p.lastStart = p.lines+1, n
		}
		p.rows = append(p.rows, Row{uint64(len(p.rows)), n, p.line})
	}
	return nil
}

func (p *parser) finish() (Table, error) {
	if len(p.rows) == 0 {
		return Table{}, errors.New("it holds no numbers; give a b-file, a list of values, CSV or a table of counts")
	}
	t := Table{Kind: p.layout.kind, Rows: p.rows}
	if t.Kind == List {
		if p.above == "heap" || p.above == "count" {
			return Table{}, fmt.Errorf("its only column is named %s; add a column named value", p.above)
		}
		if p.layout.width > 2 && p.lines > 3 && p.numbered == p.lines-1 {
			return Table{}, fmt.Errorf("it has %d columns and no header that says which to read; "+
				"name two of them heap and value, or value and count", p.layout.width)
		}
		return t, nil
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(a.Key, b.Key) })
	t.Rows = slices.CompactFunc(t.Rows, func(a, b Row) bool { return a.Key == b.Key && a.Number == b.Number })
	for i, row := range t.Rows[1:] {
		if before := t.Rows[i]; before.Key == row.Key {
			return Table{}, fmt.Errorf("lines %d and %d give different numbers for %d; remove one, "+
				"or name the columns heap and value if they are the other way round", before.Line, row.Line, row.Key)
		}
	}
	if t.Guessed = p.layout.key < 0; t.Guessed && looksLikeCounts(t.Rows) {
		t.Kind = Counts
	}
	return t, nil
}

// looksLikeCounts goes by size: a heap's value is hardly ever above twice the heap, and a count usually is.
func looksLikeCounts(rows []Row) bool {
	large := 0
	for _, row := range rows {
		if row.Number > 2*row.Key+8 {
			large++
		}
	}
	return 4*large > len(rows)
}

var (
	heapNames  = []string{"heap", "heaps", "heapsize", "size", "n", "firstheap", "pile", "index", "i"}
	valueNames = []string{
		"value", "values", "v", "g", "gn", "an", "sg", "grundy", "grundyvalue", "grundynumber",
		"sgvalue", "nimvalue", "nimber",
	}
	countNames = []string{"count", "counts", "frequency", "freq", "occurrences", "numberofheaps"}
)

// headerOf returns the layout that a row of column names stands for, or nil.
func headerOf(row []string) *layout {
	names := make([]string, len(row))
	for i, cell := range row {
		names[i] = strings.Map(func(c rune) rune {
			if !unicode.IsLetter(c) {
				return -1
			}
			return unicode.ToLower(c)
		}, cell)
	}
	column := func(wanted []string) int {
		for _, name := range wanted {
			if i := slices.Index(names, name); i >= 0 {
				return i
			}
		}
		return -1
	}
	heap, value, count := column(heapNames), column(valueNames), column(countNames)
	switch {
	case value < 0:
		return nil
	case count >= 0:
		return &layout{Counts, value, count, len(row)}
	case heap > value && names[heap] == "heaps":
		return &layout{Counts, value, heap, len(row)}
	case heap >= 0:
		return &layout{Values, heap, value, len(row)}
	}
	return nil
}
