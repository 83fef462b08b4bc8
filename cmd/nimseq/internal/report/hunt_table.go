package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine/atlas"
)

// A screenful has so many rows of new periods, and as many of open games, and so many lines on games without either.
const huntRowsShown, huntLinesShown = 8, 3

// Table has a row for each game.
func (h *Hunt) Table() *tabular.Table {
	t := tabular.New(h.Games, h.columns())
	t.Notes = []string{h.totals()}
	return t
}

func (h *Hunt) columns() []tabular.Column[*huntRow] {
	ofPeriod := func(cell func(Period) tabular.Cell) func(*huntRow) tabular.Cell {
		return func(r *huntRow) tabular.Cell { return tabular.Optional(r.Period, cell) }
	}
	return []tabular.Column[*huntRow]{
		{Title: "game", Key: "game", Cell: func(r *huntRow) tabular.Cell { return tabular.Text(r.title()) }},
		{Title: "outcome", Key: "outcome", Cell: func(r *huntRow) tabular.Cell { return tabular.Text(r.Outcome) }},
		{Title: "period", Key: "period", OmitEmpty: true, Cell: ofPeriod(func(p Period) tabular.Cell { return tabular.Count(p.Period) })},
		{Title: "preperiod", Key: "preperiod", OmitEmpty: true, Cell: ofPeriod(func(p Period) tabular.Cell { return tabular.Count(p.Preperiod) })},
		{Title: "heaps", Key: "heaps", Cell: func(r *huntRow) tabular.Cell { return tabular.Count(r.Heaps) }},
		{Key: "excluded_through", Cell: func(r *huntRow) tabular.Cell { return tabular.Optional(r.ExcludedThrough, above) }},
		{Title: "largest", Key: "max_value", Cell: func(r *huntRow) tabular.Cell { return tabular.Count(r.MaxValue) }},
		{Title: "rare heaps", Key: "rare_heaps", Cell: func(r *huntRow) tabular.Cell { return tabular.Optional(r.RareHeaps, tabular.Count) }},
		{Title: "time", Key: "seconds", Cell: func(r *huntRow) tabular.Cell { return r.timeCell() }},
		{Title: "heaps/s", Key: "rate", Cell: func(r *huntRow) tabular.Cell { return r.rateCell() }},
		{Title: "replayed", Key: "replayed", OmitEmpty: true, Cell: func(r *huntRow) tabular.Cell {
			return tabular.If(r.Outcome == newPeriod, tabular.Text(cmp.Or(r.Replayed, "no")))
		}},
		{Key: "cousins", Cell: func(r *huntRow) tabular.Cell { return tabular.Text(strings.Join(r.Cousins, " ")) }},
		{Title: "note", Key: "note", OmitEmpty: true, Cell: func(r *huntRow) tabular.Cell { return tabular.Text(h.note(r)) }},
	}
}

func (h *Hunt) note(row *huntRow) string {
	if row.Outcome == leftOut {
		return row.whyLeftOut(h.Dir)
	}
	return row.note()
}

func (h *Hunt) with(outcome string) []*huntRow {
	return slices.DeleteFunc(slices.Clone(h.Games), func(r *huntRow) bool { return r.Outcome != outcome })
}

func (h *Hunt) totals() string {
	var parts []string
	for _, outcome := range huntOutcomes {
		switch n := len(h.with(outcome)); {
		case outcome == newPeriod, outcome == knownPeriod && n > 0:
			parts = append(parts, quantity.Plural(n, outcome))
		case outcome == stillOpen, n > 0:
			parts = append(parts, quantity.Count(n)+" "+outcome)
		}
	}
	return fmt.Sprintf("%s among %s: %s.", quantity.Plural(len(h.Games), "game"), quantity.Plural(h.Codes, "code"), strings.Join(parts, ", "))
}

// Text gives one screenful: the longest new periods, the likeliest open games, and the totals.
func (h *Hunt) Text() string {
	var text strings.Builder
	columns := slices.DeleteFunc(h.columns(), func(c tabular.Column[*huntRow]) bool { return c.Key == "outcome" })
	for _, part := range [][2]string{{newPeriod, "New periods, the longest first:"}, {stillOpen, "Open games, the likeliest first:"}} {
		rows := h.with(part[0])
		if len(rows) == 0 {
			continue
		}
		fmt.Fprintln(&text, part[1])
		fmt.Fprintln(&text, tabular.New(rows[:min(len(rows), huntRowsShown)], columns).Text())
	}
	for _, row := range h.with(setAside)[:min(len(h.with(setAside)), huntLinesShown)] {
		fmt.Fprintf(&text, "%s: %s.\n", row.title(), row.note())
	}
	for _, row := range h.with(leftOut)[:min(len(h.with(leftOut)), huntLinesShown)] {
		fmt.Fprintf(&text, "Left out %s: %s.\n", row.title(), row.whyLeftOut(h.Dir))
	}
	fmt.Fprintln(&text, h.totals())
	if found := h.with(newPeriod); len(found) > 0 {
		novel := slices.DeleteFunc(found, func(r *huntRow) bool { return !r.novel() })
		fmt.Fprintf(&text, "New means that the atlas lacks it. We would claim %s of them: those that are in no published table\n"+
			"that we know, and whose preperiod + period is above %s.\n", quantity.Count(len(novel)), quantity.Count(atlas.TrivialHeaps))
	}
	fmt.Fprintln(&text, "--format table or --json gives every row.")
	return text.String()
}
