package report

import (
	"fmt"
	"strconv"
	"strings"

	"nimseq/cmd/nimseq/internal/tabular"
)

// valuesShown is how many of the first values a row has.
const valuesShown = 10

// Classic is runs as rows to set beside Flammenkamp's table. Its headings are not transcribed from his.
type Classic struct {
	Rows []classicRow `json:"games"`
}

// classicRow counts over the heaps of one run, heap 0 included as he does for Grundy's game.
type classicRow struct {
	Game   string   `json:"game"`
	Values []uint32 `json:"values"`
	// Mask, ByPosition, Rare, LastRare and the depth are null without a sparse space.
	Mask       *uint32 `json:"mask"`
	ByPosition *bool   `json:"by_position"`
	Rare       *int    `json:"rare_heaps_with_heap_0"`
	LastRare   *uint64 `json:"last_rare_heap"`
	Heaps      uint64  `json:"heaps"`
	MaxValue   uint32  `json:"max_value"`
	MaxFirst   uint64  `json:"max_first_heap"`
	Zeros      uint64  `json:"zero_heaps"`
	// His depth is the least that would do. We know only that from heap DepthFrom on it is at most DepthAtMost.
	DepthAtMost     *uint64 `json:"depth_at_most"`
	DepthFrom       *uint64 `json:"depth_from"`
	Period          *Period `json:"period"`
	ExcludedThrough *uint64 `json:"excluded_through"`
}

// classicRow needs the first values of a report that has some heaps.
func (r *Report) classicRow(opening []uint32) classicRow {
	row := classicRow{
		Game: *r.Game, Values: append([]uint32{}, opening[:min(len(opening), valuesShown)]...), LastRare: r.LastRareHeap,
		Heaps: r.Heaps, MaxValue: r.MaxValue, MaxFirst: r.MaxFirstHeap, Zeros: r.Counts[0], Period: r.Period, ExcludedThrough: r.ExcludedThrough,
	}
	s := r.Space
	if s == nil {
		return row
	}
	row.Mask, row.ByPosition, row.Rare = new(r.mask()), &s.ByPosition, new(*r.RareHeaps+1)
	// The smaller part of any split is at most half its heap, which bounds the heaps that no search covers.
	switch uncovered := min(s.DepthFrom, r.Heaps) / 2; {
	case s.DepthFrom >= r.Heaps:
		row.DepthAtMost, row.DepthFrom = &uncovered, new(uint64(0))
	case uncovered <= s.Depth:
		row.DepthAtMost, row.DepthFrom = &s.Depth, new(uint64(0))
	default:
		row.DepthAtMost, row.DepthFrom = &s.Depth, &s.DepthFrom
	}
	return row
}

// Classic has a row for each run that has any heaps.
func (o *Overview) Classic() *Classic {
	c := &Classic{Rows: []classicRow{}}
	for _, row := range o.Rows {
		if row.own != nil {
			c.Rows = append(c.Rows, row.own.classic)
		}
	}
	return c
}

// Table marks each figure of which we know only a bound.
func (c *Classic) Table() *tabular.Table {
	type cell = tabular.Cell
	t := tabular.New(c.Rows, []tabular.Column[classicRow]{
		{Title: "game", Key: "game", Cell: func(r classicRow) cell { return tabular.Text(r.Game) }},
		{Title: "values", Key: "values", Cell: classicRow.valuesCell},
		{Title: "type", Key: "type", Cell: func(r classicRow) cell {
			return tabular.Optional(r.ByPosition, func(byPosition bool) cell {
				if byPosition {
					return tabular.Text("position")
				}
				return tabular.Text("value")
			})
		}},
		{Title: "mask", Key: "mask", Cell: func(r classicRow) cell {
			return tabular.Optional(r.Mask, func(mask uint32) cell { return tabular.Text(fmt.Sprintf("%#x", mask)) })
		}},
		{Title: "rare", Key: "rare_heaps_with_heap_0", Cell: func(r classicRow) cell { return tabular.Optional(r.Rare, tabular.Count) }},
		{Title: "last", Key: "last_rare_heap", Cell: func(r classicRow) cell { return tabular.Optional(r.LastRare, tabular.Count) }},
		{Title: "max n", Key: "heaps", Cell: func(r classicRow) cell { return tabular.Power(r.Heaps) }},
		{Title: "max G", Key: "max_value", Cell: func(r classicRow) cell { return tabular.Count(r.MaxValue) }},
		{Title: "index", Key: "max_first_heap", Cell: func(r classicRow) cell { return tabular.Count(r.MaxFirst) }},
		{Title: "lost", Key: "zero_heaps", Cell: func(r classicRow) cell { return tabular.Count(r.Zeros) }},
		{Title: "depth", Key: "depth_at_most", Cell: classicRow.depthCell},
		{Key: "depth_from", Cell: func(r classicRow) cell { return tabular.Optional(r.DepthFrom, tabular.Count) }},
		{Title: "period", Key: "period", Cell: func(r classicRow) cell {
			return tabular.Optional(r.Period, func(p Period) cell { return tabular.Count(p.Period) })
		}},
		{Title: "preperiod", Key: "preperiod", Cell: func(r classicRow) cell {
			return tabular.Optional(r.Period, func(p Period) cell { return tabular.Count(p.Preperiod) })
		}},
		{Title: "bound", Key: "excluded_through", OmitEmpty: true, Cell: func(r classicRow) cell { return tabular.Optional(r.ExcludedThrough, above) }},
	})
	t.Notes = paragraph(append([]string{
		"Each figure is of the heaps below max n, heap 0 included: rare counts the rare heaps, and lost those of value 0.",
		"Depth <= D is only a bound: the depth searched. Flammenkamp gives the exact depth, which may be less.",
	}, boundNotes(t)...))
	return t
}

func (r classicRow) valuesCell() tabular.Cell {
	words, gap := make([]string, len(r.Values)), ""
	for i, v := range r.Values {
		if words[i] = strconv.Itoa(int(v)); len(words[i]) > 1 {
			gap = " "
		}
	}
	// The dots also keep a spreadsheet from reading the digits as one number.
	return tabular.Text(strings.Join(words, gap) + "...")
}

func (r classicRow) depthCell() tabular.Cell {
	return tabular.Optional(r.DepthAtMost, func(depth uint64) tabular.Cell {
		shown := "<= " + count(depth)
		if *r.DepthFrom > 0 {
			shown += " from heap " + count(*r.DepthFrom)
		}
		return tabular.Figure(shown, fmt.Sprint(depth))
	})
}
