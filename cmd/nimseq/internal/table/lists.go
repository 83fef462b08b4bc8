package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file has the readings in which values follow one another.

const listWords = "a list of values"

// list reads every cell as a value.
func (s *sheet) list() Reading {
	r := newReading(asList, listWords, Table{Kind: List}, nil)
	for _, row := range s.rows {
		if r.err = s.extend(&r.Tables[0], row, s.cellsOf(row), 0); r.err != nil {
			return r
		}
	}
	if first := s.rows[0]; s.isEmpty(s.inPlace(first)[0]) {
		r = r.noted("Line %d starts with an empty cell, which is not taken for a missing value.", first.line)
	}
	for _, line := range slices.Sorted(maps.Keys(s.names)) {
		if role := roleOf(s.names[line]); role == heapRole || role == countRole {
			r = r.doubted(fmt.Errorf("line %d: the list is named %s; add a row named value", line, s.names[line]))
		} else if line > s.rows[0].line {
			r = r.doubted(fmt.Errorf("line %d: a second list starts here; keep one in a file, or give --as list to join them", line))
			return s.withGap(r.noted("The list on line %d is joined to the one before.", line))
		}
	}
	if s.afterBrackets > 0 {
		r = r.doubted(fmt.Errorf("line %d: more numbers follow a list in brackets; start that with # if it is no list of values, "+
			"or give --as list to join them", s.afterBrackets))
	}
	return s.withGap(r)
}

// extend adds values to a table whose keys go up by one from `first`.
func (s *sheet) extend(t *Table, r row, cells []cell, first uint64) error {
	if len(t.Rows)+len(cells) > maxRows {
		return errTooMany
	}
	t.Rows = slices.Grow(t.Rows, len(cells))
	for _, c := range cells {
		n, err := s.number(r, c)
		if err != nil {
			return err
		}
		t.Rows = append(t.Rows, Row{first + uint64(len(t.Rows)), n, int(r.line)})
	}
	return nil
}

// withGap doubts a list with "..." inside, which is right only if that marks a continued line.
func (s *sheet) withGap(r Reading) Reading {
	if s.gap == 0 {
		return r
	}
	return r.doubted(fmt.Errorf(`line %d: "..." leaves out values, so the heaps of those after it are unknown; `+
		"end the list there, or give each value its heap", s.gap)).noted(`The "..." on line %d is taken to leave out nothing.`, s.gap)
}

func (s *sheet) oneColumn() Reading {
	r := s.list().doubted(s.sameWidth(s.rows, 1))
	if len(s.above) == 1 && slices.Contains([]string{"heap", "count"}, letters(s.above[0])) {
		r = r.doubted(fmt.Errorf("its only column is named %s; add a column named value", s.above[0]))
	}
	if s.emptyCell > 0 {
		r = r.doubted(fmt.Errorf("line %d: a number is missing; fill the gap, or delete the line", s.emptyCell))
	}
	if s.blank > 0 {
		r = r.noted("Line %d is empty, and is not taken for a missing value.", s.blank)
	}
	return r
}

// wide returns the readings of rows of three numbers or more, which no header names.
func (s *sheet) wide(width int) []Reading {
	list := s.list()
	readings := s.bareAcross()
	if s.looksLabelled() {
		readings = append(readings, s.labelledRows())
	}
	// What speaks against the list speaks against a chance pattern in it, unless a row is named value.
	if len(s.rows) < 2 || roleOf(s.names[s.rows[1].line]) != valueRole {
		readings = withDoubt(readings, list.Doubt)
	}
	for _, r := range readings {
		list = list.doubted(r.err)
	}
	columns, numbered := s.wideColumns(width)
	if numbered {
		return slices.Concat(columns, readings, []Reading{list.doubted(errUnlikely)})
	}
	return slices.Concat(readings, []Reading{list}, columns)
}

// looksLabelled reports whether most rows start with the number that the row before them leads to.
func (s *sheet) looksLabelled() bool {
	rows, _ := s.belowRuler()
	fit := 0
	for i, r := range rows[1:] {
		before := s.cellsOf(rows[i])
		from, fromErr := s.number(rows[i], before[0])
		if to, err := s.number(r, s.cellsOf(r)[0]); cmp.Or(fromErr, err) == nil && len(before) > 1 && to == from+uint64(len(before)-1) {
			fit++
		}
	}
	return fit > 0 && 2*fit >= len(rows)-1 && (fit > 1 || len(rows) == 2)
}

// belowRuler parts labelled rows from a first row that numbers their columns from 0 or 1, if there is one.
func (s *sheet) belowRuler() (rows []row, firstColumn *uint64) {
	if len(s.rows) > 1 && s.rows[0].form == bare {
		ruler, err := s.numbers(s.rows[0])
		if err == nil && ruler[0] <= 1 && consecutive(ruler) && len(ruler)+1 == len(s.cellsOf(s.rows[1])) {
			return s.rows[1:], &ruler[0]
		}
	}
	return s.rows, nil
}

// labelledRows reads rows that start with the place of their first value.
func (s *sheet) labelledRows() Reading {
	r := newReading(asRows, "rows of values, each after a label that gives its first heap", Table{Kind: Values}, nil)
	rows, firstColumn := s.belowRuler()
	t, first := &r.Tables[0], uint64(0)
	for i, row := range rows {
		cells := s.cellsOf(row)
		label, err := s.number(row, cells[0])
		if i == 0 {
			first = label
		}
		switch due := first + uint64(len(t.Rows)); {
		case err != nil:
			r.err = err
		case (row.form == bare) != (rows[0].form == bare):
			r.err = fmt.Errorf("line %d: of this row and the first, only one has a label; label all or none", row.line)
		case label != due || label >= farHeap:
			r.err = fmt.Errorf("line %d: its label is %d, but the values before it lead to %d; mend the rows", row.line, label, due)
		default:
			r.err = s.extend(t, row, cells[1:], 0)
		}
		if r.err != nil {
			return r
		}
	}
	switch form := rows[0].form; {
	case firstColumn != nil:
		r = r.noted("Line %d is taken to number the columns.", s.rows[0].line)
		if first != 1 {
			first += *firstColumn
		}
	case form == indexed && first == 1:
		// R prints [1] before any vector, whichever heap it starts with.
		return s.withGap(r.as(List, asRows, "a list of values, with the index of each row in brackets"))
	case form == added && first == 0:
		return s.withGap(r.as(List, asRows, r.Words))
	}
	return s.withGap(r.from(first))
}

// withTitle adds the readings in which a number alone on the first line is no value: it may be the
// name 0 that pandas gives a column, the length of the list, or the code of the game.
func (s *sheet) withTitle(whole []Reading) []Reading {
	first, rest := s.rows[0], *s
	if rest.rows = s.rows[1:]; len(rest.rows) == 0 || len(s.cellsOf(first)) > 1 || s.runsOn || s.flat || s.names[first.line] != "" {
		return whole
	}
	text := s.text(s.cellsOf(first)[0])
	n, err := number(text, s.thousands)
	// pandas writes ",0" above two columns. Any other number after an empty cell has lost its key.
	if err != nil || n != 0 && len(s.inPlace(first)) > len(s.inPlace(rest.rows[0]))-len(s.cellsOf(rest.rows[0]))+1 {
		return whole
	}
	titled := withNote(rest.byShape(), fmt.Sprintf("Not read, as a title: the %s on line %d.", text, first.line))
	entries := titled[0].Tables[0].Rows
	if titled[0].err != nil {
		return whole
	}
	isList := slices.ContainsFunc(titled, func(r Reading) bool { return r.Name == asList && r.Doubt == nil })
	for i, r := range titled {
		if r.Name == asList {
			titled[i].Name, titled[i].Words = asTitled, fmt.Sprintf("a list of values below the title %s", text)
		}
	}
	counts := isLength(n, entries)
	standsOut := !slices.ContainsFunc(entries, func(r Row) bool { return r.Number >= n })
	mayBeCode := len(text) > 1 && strings.Trim(text, ".01234567") == "" && (standsOut || allDigits(text) && text[0] == '0')
	// Heap 0 has value 0, so a list that goes on with 0 is whole without the first line.
	isCode := mayBeCode && (text[0] == '0' || !allDigits(text) || entries[0].Number == 0)
	switch setApart := rest.width() > 1; {
	case titled[0].Kind() != List && !isCode && !s.isEmpty(s.inPlace(first)[0]):
		// Above rows with keys, it may be what is left of one.
		for i, r := range titled {
			titled[i] = doubtTitles(r, []title{{int(first.line), text}})
		}
		fallthrough
	case !isList, setApart && (counts || isCode), isCode && !allDigits(text):
		return append(titled, withDoubt(whole, errUnlikely)...)
	case counts || isCode || setApart && n == 0:
		return append(whole, titled...)
	case n == 0 && entries[0].Number == 0:
		whole[0] = whole[0].noted("The 0 on line %d is read as a value; give --as titled if it names the column.", first.line)
	case n != 0 && !mayBeCode && s.opt.As != asTitled:
		return whole
	}
	return append(whole, withDoubt(titled, errUnlikely)...)
}

// withDigits adds the reading in which each digit is a value, as in 0112031, if the cells are runs of digits.
func (s *sheet) withDigits(others []Reading) []Reading {
	if first := others[0]; first.err == nil && first.Name == asValues && len(s.rows) > 1 && s.opt.As != asDigits {
		if rows := first.Tables[0].Rows; len(rows) > 1 && rows[1].Key == rows[0].Key+1 {
			return others
		}
	}
	for _, labels := range []bool{true, false} {
		spelled, certain := s.spell(labels)
		if spelled == nil {
			continue
		}
		r := spelled.list()
		if labels {
			r = spelled.labelledRows()
		}
		if r.Name, r.Words = asDigits, "values run together, one digit each"; r.err != nil {
			continue
		}
		if certain {
			return append([]Reading{r}, withDoubt(others, errUnlikely)...)
		}
		return append(others, r)
	}
	return others
}

// spell returns the sheet with a cell for each digit, but for the labels, or nil if the cells are not
// runs of digits. That is certain if they would be odd as numbers: alone, very long, or led by a 0 that is no padding.
func (s *sheet) spell(labels bool) (spelled *sheet, certain bool) {
	const shortestRun, longestNumber = 3, 18
	if marked := s.has(paired, labelled, added, indexed); marked && !labels || !marked && labels && len(s.rows) < 2 || s.has(called) {
		return nil, false
	}
	spelled = &sheet{gap: s.gap, names: s.names, texts: s.texts}
	runs, zeroLed, length, even := 0, 0, 0, true
	for i, r := range s.rows {
		cells, from := s.cellsOf(r), len(spelled.cells)
		if labels {
			spelled.cells, cells = append(spelled.cells, cells[0]), cells[1:]
		}
		for j, c := range cells {
			text, last := s.text(c), i == len(s.rows)-1 && j == len(cells)-1
			if !allDigits(text) || len(text) < shortestRun && (!last || runs == 0) && s.opt.As != asDigits || len(spelled.cells)+len(text) > maxCells {
				return nil, false
			}
			runs, length = runs+1, cmp.Or(length, len(text))
			even = even && (len(text) == length || last && len(text) < length)
			if certain = certain || len(text) > longestNumber; text[0] == '0' && len(text) > 1 {
				zeroLed++
			}
			for _, digit := range []byte(text) {
				spelled.cells = append(spelled.cells, cell(digit-'0'))
			}
		}
		spelled.rows = append(spelled.rows, row{r.line, int32(from), int32(len(spelled.cells)), r.form})
	}
	certain = certain || zeroLed > 0 && (!even || 2*zeroLed <= runs || labels)
	if runs == 0 || !certain && s.opt.As != asDigits && (!even || length == shortestRun && zeroLed == 0) {
		return nil, false
	}
	return spelled, certain || runs == 1 && !labels
}
