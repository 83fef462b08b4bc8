package report

import (
	"fmt"
	"slices"
	"strings"

	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine/atlas"
)

// sources are the credits of a table, which its cells name by letter.
type sources []string

func (s *sources) letter(c atlas.Credit) string {
	text := cite(c, c.ListedAs)
	if !slices.Contains(*s, text) {
		*s = append(*s, text)
	}
	return letterOf(slices.Index(*s, text))
}

func letterOf(place int) string { return fmt.Sprintf("(%c)", 'a'+place) }

// notes spells out the letters that cells have asked for.
func (s *sources) notes() []string {
	lines := make([]string, len(*s))
	for i, text := range *s {
		lines[i] = letterOf(i) + " " + text
	}
	return paragraph(lines)
}

// boundCell shows a bound with its source. CSV gets the bare number.
func (s *sources) boundCell(b atlas.Bound) tabular.Cell {
	return tabular.Figure(nearPower(b.Heaps)+" "+s.letter(b.Credit), fmt.Sprint(b.Heaps))
}

// furthest is the largest of some bounds, or nil.
func furthest(bounds []atlas.Bound) (largest *atlas.Bound) {
	for _, b := range bounds {
		if largest == nil || b.Heaps > largest.Heaps {
			largest = &b
		}
	}
	return largest
}

// boundColumns give each game's largest published bound, and any older one. lacks says of a row
// without a bound that one would be expected.
func boundColumns[Row any](s *sources, current, older func(Row) []atlas.Bound, lacks func(Row) bool) []tabular.Column[Row] {
	credit := func(bounds func(Row) []atlas.Bound) func(Row) tabular.Cell {
		return func(r Row) tabular.Cell {
			return tabular.Optional(furthest(bounds(r)), func(b atlas.Bound) tabular.Cell { return tabular.Text(cite(b.Credit, b.ListedAs)) })
		}
	}
	return []tabular.Column[Row]{
		{Title: "published bound", Key: "published_bound", OmitEmpty: true, Cell: func(r Row) tabular.Cell {
			if len(current(r)) == 0 && lacks(r) {
				return tabular.Figure(unknownBound, "")
			}
			return tabular.Optional(furthest(current(r)), s.boundCell)
		}},
		{Key: "published_bound_source", Cell: credit(current)},
		{Title: "older bound", Key: "older_bound", OmitEmpty: true, Cell: func(r Row) tabular.Cell {
			return tabular.Optional(furthest(older(r)), s.boundCell)
		}},
		{Key: "older_bound_source", Cell: credit(older)},
	}
}

const unknownBound = "none known"

// boundNotes explain what a table with boundColumns shows.
func boundNotes(t *tabular.Table) (lines []string) {
	if slices.Contains(t.Titles, "bound") {
		lines = append(lines, "Bound > q: every eventual period has preperiod + period > q.")
	}
	if slices.ContainsFunc(t.Rows, func(row []string) bool { return slices.Contains(row, unknownBound) }) {
		lines = append(lines, "Published bound "+unknownBound+": "+noCurrentBound+".")
	}
	if slices.Contains(t.Titles, "older bound") {
		lines = append(lines, "Older bound: "+olderIsNoRecord+".")
	}
	return lines
}

// above is the cell of a figure that is known only to exceed q.
func above(q uint64) tabular.Cell { return tabular.Figure("> "+count(q), fmt.Sprint(q)) }

func cousinsCell(names []string) tabular.Cell {
	return tabular.If(len(names) > 0, tabular.Count(len(names)))
}

// paragraph is lines as the notes of a table: one note, or none.
func paragraph(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	return []string{strings.Join(lines, "\n")}
}
