package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// role is what a name says that a column or a row holds.
type role int

const (
	noRole role = iota
	heapRole
	valueRole
	countRole
)

// roleNames has the letters of each name. Of two names for the heaps, the earlier wins.
var roleNames = [...][]string{
	heapRole: {"heap", "heaps", "heapsize", "size", "n", "firstheap", "pile", "index", "i"},
	valueRole: {
		"value", "values", "v", "g", "gn", "an", "sg", "grundy", "grundyvalue", "grundynumber",
		"sgvalue", "nimvalue", "nimber",
	},
	countRole: {"count", "counts", "frequency", "freq", "occurrences", "numberofheaps"},
}

func letters(name string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsLetter(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, name)
}

func roleOf(name string) role {
	name = letters(name)
	return role(max(slices.IndexFunc(roleNames[:], func(names []string) bool { return slices.Contains(names, name) }), 0))
}

func isValueName(name string) bool { return roleOf(name) == valueRole }

// header is a line that names a column of values, and one of heaps or of counts.
type header struct {
	line  int
	names []string
	// columns lists the columns of each role.
	columns [len(roleNames)][]int
	// strict says that the line is a header for certain, and no sentence that happens to use the words.
	strict bool
}

// headerOf returns the header that a line might be, or nil. parted says that more than spaces part its cells.
func headerOf(names []string, line int, comment, parted bool) *header {
	h := &header{line: line, names: names}
	for i, name := range names {
		if strings.Count(name, "(") < strings.Count(name, ")") {
			return nil // a formula such as vector(9, n, g(n))
		}
		role := roleOf(name)
		h.columns[role] = append(h.columns[role], i)
	}
	h.strict = !comment && (parted || len(h.columns[noRole]) == 0)
	if len(h.columns[valueRole]) == 0 || len(h.columns[heapRole])+len(h.columns[countRole]) == 0 || !h.strict && slices.ContainsFunc(names, isNumber) {
		return nil
	}
	return h
}

func isTableOfGames(names []string) bool {
	has := func(word string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return letters(name) == word })
	}
	return has("game") && has("period") && has("preperiod") && !slices.ContainsFunc(names, hasDigit) && letters(unindent(names)[0]) == "game"
}

func (h *header) named() []int { return slices.Concat(h.columns[heapRole:]...) }

func (h *header) hasNumberIn(row []string) bool {
	return slices.ContainsFunc(h.named(), func(i int) bool { return i < len(row) && isNumber(row[i]) })
}

// over returns the header as it stands over a first row, or nil if it is none of that row's.
func (h *header) over(row []string) *header {
	switch {
	case len(row) == len(h.names)+1 && h.strict && (row[0] == "0" || row[0] == "1"):
		// R and pandas number the rows in a column that has no name.
		return headerOf(append([]string{""}, h.names...), h.line, false, true)
	case len(row) == len(h.names), len(row) < len(h.names) && (h.strict || len(row) == 2 && slices.Max(h.named()) < 2):
		return h
	}
	return nil
}

// pair gives each column of numbers its column of keys: its neighbour if tables stand side by
// side, and otherwise the one with the best name.
func (h *header) pair(keyRole, numberRole role) (pairs []columnPair, sideBySide bool) {
	keys, numbers := h.columns[keyRole], h.columns[numberRole]
	sideBySide = len(keys) == len(numbers) && len(keys) > 1
	for i := 1; sideBySide && i < len(keys); i++ {
		sideBySide = min(keys[i], numbers[i]) > max(keys[i-1], numbers[i-1])
	}
	rank := func(column int) int { return slices.Index(roleNames[keyRole], letters(h.names[column])) }
	for i, column := range numbers {
		key := slices.MinFunc(keys, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
		if sideBySide {
			key = keys[i]
		}
		pairs = append(pairs, columnPair{key, column})
	}
	return pairs, sideBySide
}

// byHeader returns the readings that the names of the columns allow.
func (s *sheet) byHeader() (readings []Reading) {
	h := s.header
	heaps := h.columns[heapRole]
	if len(h.columns[countRole]) > 0 {
		readings = append(readings, s.byRoles(Counts, valueRole, countRole))
	}
	if len(heaps) == 0 {
		return readings
	}
	values := s.byRoles(Values, heapRole, valueRole)
	// After the values, "heaps" is how many have each.
	if len(readings) == 0 && letters(h.names[heaps[0]]) == "heaps" && heaps[0] > h.columns[valueRole][0] {
		return []Reading{s.byRoles(Counts, valueRole, heapRole), values.doubted(errUnlikely)}
	}
	return append(readings, values)
}

func (s *sheet) byRoles(kind Kind, keyRole, numberRole role) Reading {
	pairs, sideBySide := s.header.pair(keyRole, numberRole)
	r := s.fromColumns(kind, s.inPlace, pairs, sideBySide)
	for _, row := range s.rows {
		if n, width := len(s.inPlace(row)), len(s.header.names); n > width {
			r.err = fmt.Errorf("line %d: it has %d cells where the header has %d; mend the line", row.line, n, width)
			break
		}
	}
	return r
}
