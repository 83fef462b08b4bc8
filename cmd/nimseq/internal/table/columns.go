package table

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
)

// This file has the readings in which every number stands beside its key.

const (
	valuesWords = "heaps and their values"
	countsWords = "a table of counts"

	// farHeap is the least heap that is counted from a table's Origin.
	farHeap = 1 << 62
	// originRoom is left below the first far heap, for rows out of order and for offsets.
	originRoom = 1 << 32
	// fewRows may count up in their first column by chance.
	fewRows = 3
)

// originOf returns the Origin of a table that starts at this heap.
func originOf(heap *big.Int) *big.Int {
	if heap.Cmp(big.NewInt(farHeap)) < 0 {
		return nil
	}
	return new(big.Int).Sub(heap, big.NewInt(originRoom))
}

// columnPair is a column of keys and the column of their numbers, from 0.
type columnPair struct{ key, number int }

// keyed makes one table of pairs of columns. Where there are several, some may end early.
func (s *sheet) keyed(kind Kind, rows []row, cellsOf func(row) []cell, pairs ...columnPair) (Table, error) {
	t := Table{Kind: kind, Rows: make([]Row, 0, len(rows))}
	for _, r := range rows {
		cells := cellsOf(r)
		absent := func(column int) bool { return column >= len(cells) || s.isEmpty(cells[column]) }
		for _, p := range pairs {
			if absent(p.key) && absent(p.number) && len(pairs) > 1 {
				continue
			} else if absent(p.key) || absent(p.number) {
				return t, fmt.Errorf("line %d: a number is missing; fill the gap", r.line)
			}
			key, keyErr := s.key(&t, r, cells[p.key])
			n, err := s.number(r, cells[p.number])
			if err = cmp.Or(keyErr, err); err != nil {
				return t, err
			}
			t.Rows = append(t.Rows, Row{key, n, int(r.line)})
		}
	}
	return t, t.sort()
}

// key reads the next key of a table. The first decides whether it has an Origin.
func (s *sheet) key(t *Table, r row, c cell) (uint64, error) {
	if t.Origin == nil && (len(t.Rows) > 0 || t.Kind != Values || c < farHeap) {
		return s.number(r, c)
	}
	heap, ok := new(big.Int).SetString(s.text(c), 10)
	if ok && len(t.Rows) == 0 {
		t.Origin = originOf(heap)
	}
	if t.Origin == nil {
		return s.number(r, c)
	}
	if !ok || heap.Sub(heap, t.Origin).Sign() < 0 || heap.Cmp(big.NewInt(farHeap)) >= 0 {
		return 0, fmt.Errorf("line %d: %.40q is not a heap near the first; put it in a file of its own", r.line, s.text(c))
	}
	return heap.Uint64(), nil
}

// sort puts the rows in order, and keeps one of those that say the same.
func (t *Table) sort() error {
	switch {
	case len(t.Rows) > maxRows:
		return errTooMany
	case len(t.Rows) == 0:
		return errUnlikely
	}
	slices.SortStableFunc(t.Rows, func(a, b Row) int { return cmp.Compare(a.Key, b.Key) })
	t.Rows = slices.CompactFunc(t.Rows, func(a, b Row) bool { return a.Key == b.Key && a.Number == b.Number })
	for i, row := range t.Rows[1:] {
		if before := t.Rows[i]; before.Key == row.Key {
			return fmt.Errorf("lines %d and %d give different numbers for %d; remove one, "+
				"or name the columns heap and value if they are the other way round", before.Line, row.Line, row.Key)
		}
	}
	return nil
}

// fromColumns reads pairs of columns, and names the others that hold numbers. Pairs side by side
// make one table, unless they contradict each other.
func (s *sheet) fromColumns(kind Kind, cellsOf func(row) []cell, pairs []columnPair, sideBySide bool) Reading {
	r := Reading{Name: asValues, Words: valuesWords}
	if kind == Counts {
		r.Name, r.Words = asCounts, countsWords
	}
	if s.opt.Column > 0 {
		if i := slices.IndexFunc(pairs, func(p columnPair) bool { return p.number+1 == s.opt.Column }); i >= 0 {
			pairs, sideBySide = pairs[i:i+1], false
		}
	}
	if sideBySide {
		if t, err := s.keyed(kind, s.rows, cellsOf, pairs...); err == nil {
			r.Words, r.Tables = r.Words+", side by side", []Table{t}
		}
	}
	if r.Tables == nil {
		for _, p := range pairs {
			t, err := s.keyed(kind, s.rows, cellsOf, p)
			if len(pairs) > 1 || s.opt.Column > 0 {
				t.Column = p.number + 1
			}
			r.Tables, r.err = append(r.Tables, t), cmp.Or(r.err, err)
		}
	}
	if unread := s.unread(cellsOf, pairs); len(unread) > 0 {
		r = r.noted("Not read: the numbers in %s.", listed("column", unread))
	}
	return r
}

// unread returns the columns, from 1, that hold numbers and are in no pair.
func (s *sheet) unread(cellsOf func(row) []cell, pairs []columnPair) (columns []int) {
	seen := map[int]bool{}
	for _, p := range pairs {
		seen[p.key], seen[p.number] = true, true
	}
	for _, r := range s.rows {
		if cells := cellsOf(r); len(cells) > 2 {
			for i, c := range cells {
				if !seen[i] && (c&textCell == 0 || hasDigit(s.text(c))) {
					seen[i], columns = true, append(columns, i+1)
				}
			}
		}
	}
	slices.Sort(columns)
	return columns
}

// twoColumns returns the readings of rows of two numbers, which no header names.
func (s *sheet) twoColumns() []Reading {
	values := s.fromColumns(Values, s.cellsOf, []columnPair{{0, 1}}, false)
	values.err = cmp.Or(s.sameWidth(s.rows, 2), values.err)
	readings := []Reading{values}
	if s.has(called) {
		return readings
	}
	terms := bfileTerms(values)
	readings = append(readings, terms...)
	alone := len(s.rows) == 1 && !s.has(paired)
	if alone {
		readings = append(readings, s.list())
	}
	// Counts that leave out value 0 and then only rise would be long to check, and are no game's.
	if values.Tables[0].Origin == nil && (terms == nil || len(s.rows) <= fewRows) {
		readings = append(readings, values.as(Counts, asCounts, countsWords))
	}
	if alone || s.has(paired) {
		return readings
	}
	if values.err != nil && s.sameWidth(s.rows, 2) == nil {
		t, err := s.keyed(Values, s.rows, s.cellsOf, columnPair{1, 0})
		readings = append(readings, newReading(asValues, "values and their heaps", t, err).doubted(values.err))
	}
	if values.err != nil || s.bracketed || s.opt.As == asList || s.opt.asksForTerms() || s.opt.From != nil {
		readings = append(readings, s.list().doubted(cmp.Or(values.err, errUnlikely)))
	}
	return readings
}

// column returns the numbers in a column as far down as it goes, or nil if it has anything else.
func (s *sheet) column(i int) (numbers []uint64) {
	for _, r := range s.rows {
		cells := s.cellsOf(r)
		if i >= len(cells) {
			break
		}
		n, err := s.number(r, cells[i])
		if err != nil {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// wideColumns returns the readings of three columns or more whose first rises, and whether that
// column counts up by one over enough rows to show that it holds no values.
func (s *sheet) wideColumns(width int) (readings []Reading, numbered bool) {
	const widest = 64
	keys := s.column(0)
	if keys == nil || !increasing(keys) || width > widest {
		return nil, false
	}
	numbered = consecutive(keys) && len(keys) > fewRows
	var pairs []columnPair
	for i := 0; i < width && width%2 == 0; i += 2 {
		if keys := s.column(i); len(keys) > 1 && increasing(keys) {
			pairs = append(pairs, columnPair{i, i + 1})
		}
	}
	if 2*len(pairs) == width {
		values := s.fromColumns(Values, s.cellsOf, pairs, true)
		if len(values.Tables) == 1 || len(s.rows) > fewRows {
			readings = []Reading{values, values.as(Counts, asCounts, countsWords+", side by side")}
		}
	}
	if readings == nil && (len(keys) > fewRows || s.opt.Column > 0) && len(keys)*width <= 2*maxRows {
		for i := 1; i < width; i++ {
			values := s.fromColumns(Values, s.cellsOf, []columnPair{{0, i}}, false)
			values.Tables[0].Column = i + 1
			values.Words = fmt.Sprintf("heaps in column 1 and their values in column %d", i+1)
			counts := values.as(Counts, asCounts, fmt.Sprintf("values in column 1 and their counts in column %d", i+1))
			readings = append(readings, values, counts)
		}
	}
	if !numbered {
		return withDoubt(readings, errUnlikely), false
	}
	return readings, true
}

// across reads rows of keys, each above a row of as many numbers; or below, if keys is 1.
func (s *sheet) across(keys int) Reading {
	r := newReading(asAcross, "a row of heaps above a row of values", Table{Kind: Values}, nil)
	t := &r.Tables[0]
	for block := range slices.Chunk(s.rows, 2) {
		heaps, heapsErr := s.numbers(block[keys])
		values, err := s.numbers(block[1-keys])
		if r.err = cmp.Or(heapsErr, err); r.err == nil && len(heaps) != len(values) {
			r.err = fmt.Errorf("line %d has %d numbers for the %d of line %d; mend one, or give --as list if all are values",
				block[1-keys].line, len(values), len(heaps), block[keys].line)
		}
		if r.err != nil {
			return r
		}
		for i, heap := range heaps {
			t.Rows = append(t.Rows, Row{heap, values[i], int(block[1-keys].line)})
		}
	}
	r.err = t.sort()
	return r
}

// namedRows reads a table that lies on its side, with the names in its first column.
func (s *sheet) namedRows() []Reading {
	if len(s.rows)%2 != 0 {
		return nil
	}
	roles := func(block []row) [2]role {
		return [2]role{roleOf(s.names[block[0].line]), roleOf(s.names[block[1].line])}
	}
	first := roles(s.rows)
	for block := range slices.Chunk(s.rows, 2) {
		if roles(block) != first || block[0].line == block[1].line {
			return nil
		}
	}
	switch first {
	case [2]role{heapRole, valueRole}, [2]role{heapRole, noRole}:
		return []Reading{s.across(0)}
	case [2]role{valueRole, heapRole}:
		below := s.across(1).as(Values, asAcross, "a row of values above a row of heaps")
		return []Reading{below, s.across(0).as(Counts, asCounts, countsWords)}
	case [2]role{valueRole, countRole}:
		return []Reading{s.across(0).as(Counts, asCounts, countsWords)}
	}
	return nil
}

// bareAcross returns the readings of rows without names, if every other one rises as heaps do.
func (s *sheet) bareAcross() []Reading {
	// So many heaps in a row are no chance, even if the row below has lost a value.
	const manyHeaps = 8
	if len(s.rows)%2 != 0 {
		return nil
	}
	var heaps []uint64
	for block := range slices.Chunk(s.rows, 2) {
		more, err := s.numbers(block[0])
		if err != nil || !increasing(more) || heaps != nil && more[0] <= heaps[len(heaps)-1] {
			return nil
		}
		heaps = append(heaps, more...)
	}
	r := s.across(0)
	switch {
	case r.err != nil && (len(heaps) < manyHeaps || !consecutive(heaps)):
		return nil
	case !consecutive(heaps):
		r = r.doubted(errUnlikely)
	}
	return []Reading{r, r.as(Counts, asCounts, "a row of values above a row of counts")}
}
