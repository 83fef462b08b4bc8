package report

import (
	"fmt"
	"slices"
	"strings"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine/atlas"
)

// Table has a row for each game.
func (k *Known) Table() *tabular.Table {
	type column = tabular.Column[*knownGame]
	var credits sources
	ofPeriod := func(cell func(atlas.Period) tabular.Cell) func(*knownGame) tabular.Cell {
		return func(g *knownGame) tabular.Cell { return tabular.Optional(g.Period, cell) }
	}
	t := tabular.New(k.Games, slices.Concat([]column{
		{Title: "game", Key: "game", Cell: func(g *knownGame) tabular.Cell { return tabular.Text(g.Game) }},
		{Title: "standard form", Key: "standard_form", Cell: func(g *knownGame) tabular.Cell { return tabular.Text(g.StandardForm) }},
		{Key: "standard_shift", Cell: func(g *knownGame) tabular.Cell { return tabular.Count(g.Shift) }},
		{Title: "reduced form", OmitEmpty: true, Cell: func(g *knownGame) tabular.Cell {
			return tabular.If(g.ReducedForm != g.StandardForm, tabular.Text(g.ReducedForm))
		}},
		{Key: "reduced_form", Cell: func(g *knownGame) tabular.Cell { return tabular.Text(g.ReducedForm) }},
		{Title: "repeats", OmitEmpty: true, Cell: func(g *knownGame) tabular.Cell {
			return tabular.If(g.Repeats > 1, tabular.Text(fmt.Sprintf("%s x%d", g.Root, g.Repeats)))
		}},
		{Title: "cousins", OmitEmpty: true, Cell: func(g *knownGame) tabular.Cell { return cousinsCell(g.Cousins) }},
		{Title: "status", Cell: func(g *knownGame) tabular.Cell {
			if c := g.statusCredit(); c != nil {
				return tabular.Text(g.Status + " " + credits.letter(*c))
			}
			return tabular.Text(g.Status)
		}},
		{Key: "status", Cell: func(g *knownGame) tabular.Cell { return tabular.Text(g.Status) }},
		{Key: "source", Cell: func(g *knownGame) tabular.Cell {
			return tabular.Optional(g.statusCredit(), func(c atlas.Credit) tabular.Cell { return tabular.Text(cite(c, g.Game)) })
		}},
		{Title: "preperiod", Key: "preperiod", OmitEmpty: true, Cell: ofPeriod(func(p atlas.Period) tabular.Cell { return tabular.Count(p.Preperiod) })},
		{Title: "period", Key: "period", OmitEmpty: true, Cell: ofPeriod(func(p atlas.Period) tabular.Cell { return tabular.Count(p.Period) })},
	}, boundColumns(&credits,
		func(g *knownGame) []atlas.Bound { return g.Bounds },
		func(g *knownGame) []atlas.Bound { return g.OlderBounds },
		func(g *knownGame) bool { return g.Period == nil },
	), ownColumns(), []column{
		{Key: "note", Cell: func(g *knownGame) tabular.Cell { return tabular.Text(g.dissent()) }},
		{Key: "root", Cell: func(g *knownGame) tabular.Cell { return tabular.Text(g.Root) }},
		{Key: "repeats", Cell: func(g *knownGame) tabular.Cell { return tabular.Count(g.Repeats) }},
	}))
	keys := boundNotes(t)
	if slices.Contains(t.Titles, "our heaps") {
		keys = append(keys, "Our heaps: how far our own search went, "+ownSource+".")
	}
	t.Notes = slices.Concat(credits.notes(), paragraph(append(keys, k.remarks()...)))
	return t
}

// statusCredit says on whose word a game is solved or open.
func (g *knownGame) statusCredit() *atlas.Credit {
	switch {
	case g.Period != nil:
		return &g.Period.Credit
	case g.ListedOpen == nil && g.Computed != nil:
		return &atlas.Credit{Source: ownSource, Date: g.Computed.Date, ListedAs: g.Computed.ComputedAs}
	}
	return g.ListedOpen
}

// ownColumns show readers how far nimseq has searched an open game, and give CSV the rest.
func ownColumns() []tabular.Column[*knownGame] {
	own := func(key string, cell func(ownResult) tabular.Cell) tabular.Column[*knownGame] {
		return tabular.Column[*knownGame]{Key: key, Cell: func(g *knownGame) tabular.Cell { return tabular.Optional(g.Computed, cell) }}
	}
	return []tabular.Column[*knownGame]{
		{Title: "our heaps", OmitEmpty: true, Cell: func(g *knownGame) tabular.Cell {
			if g.Computed == nil || g.Period != nil {
				return tabular.Cell{}
			}
			return tabular.Figure(nearPower(g.Computed.Heaps), "")
		}},
		{Title: "rare heaps", OmitEmpty: true, Cell: func(g *knownGame) tabular.Cell { return tabular.Optional(g.rank().rare, tabular.Count) }},
		own("computed_as", func(r ownResult) tabular.Cell { return tabular.Text(r.ComputedAs) }),
		own("heaps", func(r ownResult) tabular.Cell { return tabular.Count(r.Heaps) }),
		own("certificate", func(r ownResult) tabular.Cell { return tabular.Optional(r.Period, certificateCell) }),
		own("excluded_through", func(r ownResult) tabular.Cell { return tabular.Optional(r.ExcludedThrough, above) }),
		own("max_value", func(r ownResult) tabular.Cell { return tabular.Count(r.MaxValue) }),
		own("rare_heaps", func(r ownResult) tabular.Cell { return tabular.Optional(r.RareHeaps, tabular.Count) }),
		own("digest", func(r ownResult) tabular.Cell { return tabular.Optional(r.Digest, digestCell) }),
	}
}

func certificateCell(p Period) tabular.Cell { return tabular.Optional(p.Certificate, tabular.Text) }

func digestCell(d checkpoint.Digest) tabular.Cell { return tabular.Text(d.String()) }

// remarks are what the rows have no room for.
func (k *Known) remarks() (lines []string) {
	for _, g := range k.Games {
		if dissent := g.dissent(); dissent != "" {
			lines = append(lines, g.Game+": "+dissent+".")
		}
		if len(g.Bounds) > 1 {
			var all []string
			for _, b := range g.Bounds {
				all = append(all, nearPower(b.Heaps)+" ("+b.Source+", "+b.Date+")")
			}
			lines = append(lines, g.Game+" has the published bounds "+strings.Join(all, " and ")+".")
		}
	}
	return lines
}
