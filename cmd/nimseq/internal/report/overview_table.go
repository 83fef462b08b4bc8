package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine/atlas"
	"nimseq/engine/campaign"
	"nimseq/engine/sequence"
)

// Table has a row for each game, and below them the totals and what the campaign announced.
func (o *Overview) Table() *tabular.Table {
	type column = tabular.Column[*Row]
	var credits sources
	ofPeriod := func(cell func(Period) tabular.Cell) func(*Row) tabular.Cell {
		return func(r *Row) tabular.Cell { return tabular.Optional(r.Period, cell) }
	}
	ofLikeness := func(cell func(sequence.Likeness) tabular.Cell) func(*Row) tabular.Cell {
		return func(r *Row) tabular.Cell { return tabular.Optional(r.SameAs, cell) }
	}
	t := tabular.New(o.Rows, slices.Concat([]column{
		{Title: "game", Key: "game", Cell: func(r *Row) tabular.Cell { return tabular.Text(r.title()) }},
		{Title: "heaps", Key: "heaps", Cell: func(r *Row) tabular.Cell { return tabular.Count(r.Heaps) }},
		{Title: "preperiod", Key: "preperiod", OmitEmpty: true, Cell: ofPeriod(func(p Period) tabular.Cell { return tabular.Count(p.Preperiod) })},
		{Title: "period", Key: "period", OmitEmpty: true, Cell: ofPeriod(func(p Period) tabular.Cell { return tabular.Count(p.Period) })},
		{Key: "certificate", Cell: ofPeriod(certificateCell)},
		{Title: "bound", Key: "excluded_through", OmitEmpty: true, Cell: func(r *Row) tabular.Cell { return tabular.Optional(r.ExcludedThrough, above) }},
		{Title: "largest", Key: "max_value", Cell: func(r *Row) tabular.Cell { return tabular.If(r.Heaps > 0, tabular.Count(r.MaxValue)) }},
		{Title: "rare heaps", Key: "rare_heaps", Cell: func(r *Row) tabular.Cell { return tabular.Optional(r.RareHeaps, tabular.Count) }},
	}, boundColumns(&credits, (*Row).currentBounds,
		func(r *Row) []atlas.Bound { return r.OlderBounds },
		func(r *Row) bool { return r.Game != nil && r.Period == nil && r.PublishedPeriod == nil },
	), []column{
		{Title: "to pass", Key: "seconds_to_pass", OmitEmpty: true, Cell: (*Row).timeToPass},
		{Title: "time", OmitEmpty: true, Cell: (*Row).timeCell},
		{Title: "heaps/s", OmitEmpty: true, Cell: (*Row).rateCell},
		{Title: "cousins", OmitEmpty: true, Cell: func(r *Row) tabular.Cell { return cousinsCell(r.Cousins) }},
		{Title: "same as", OmitEmpty: true, Cell: ofLikeness(func(l sequence.Likeness) tabular.Cell {
			if l.Shift == 0 {
				return tabular.Text(l.Other)
			}
			return tabular.Text(fmt.Sprintf("%s %+d", l.Other, l.Shift))
		})},
		{Key: "same_as", Cell: ofLikeness(func(l sequence.Likeness) tabular.Cell { return tabular.Text(l.Other) })},
		{Key: "shift", Cell: ofLikeness(func(l sequence.Likeness) tabular.Cell { return tabular.Count(l.Shift) })},
		{Key: "through", Cell: ofLikeness(func(l sequence.Likeness) tabular.Cell { return tabular.Count(l.Through) })},
		{Key: "digest", Cell: func(r *Row) tabular.Cell { return tabular.Optional(r.Digest, digestCell) }},
		{Title: "note", Key: "note", OmitEmpty: true, Cell: func(r *Row) tabular.Cell { return tabular.Text(r.note()) }},
		{Key: "seconds", Cell: (*Row).timeCell},
		{Key: "rate", Cell: (*Row).rateCell},
	}))
	keys := boundNotes(t)
	if slices.Contains(t.Titles, "to pass") {
		keys = append(keys, "To pass: at the latest rate, taken to fall as the heaps grow where no sparse space has shown yet;",
			"  a short run may say far too much.")
	}
	if slices.ContainsFunc(o.Rows, func(r *Row) bool { return r.SameAs != nil }) {
		keys = append(keys, "Same as: the first values agree, after the shift shown. Unless the two have one reduced form, that is observed, not proved.")
	}
	if slices.ContainsFunc(o.Rows, func(r *Row) bool { return r.Period != nil }) {
		keys = append(keys, "A stored proof is checked here in a sample at most; only nimseq verify checks it whole.")
	}
	t.Notes = slices.Concat([]string{o.totals()}, credits.notes(), paragraph(keys), paragraph(o.announcements()))
	return t
}

func (row *Row) title() string {
	if row.Game == nil {
		return row.Dir
	}
	return *row.Game
}

func (row *Row) currentBounds() (bounds []atlas.Bound) {
	for _, b := range row.Bounds {
		bounds = append(bounds, b.Bound)
	}
	return bounds
}

func (row *Row) timeCell() tabular.Cell {
	return tabular.If(row.Seconds != 0, tabular.Seconds(row.Seconds))
}

func (row *Row) rateCell() tabular.Cell { return tabular.If(row.Rate != 0, tabular.Rate(row.Rate)) }

func (row *Row) timeToPass() tabular.Cell {
	largest := furthest(row.currentBounds())
	for _, b := range row.Bounds {
		switch {
		case b.Heaps < largest.Heaps || row.Period != nil:
		case b.Passed:
			return tabular.Figure("passed", "0")
		default:
			return tabular.Optional(b.SecondsToPass, tabular.Seconds)
		}
	}
	return tabular.Cell{}
}

// note says what is out of the ordinary.
func (row *Row) note() string {
	var notes []string
	switch {
	case row.SetAside != nil:
		notes = append(notes, "set aside: "+*row.SetAside)
	case row.Heaps == 0 && row.Problem == nil:
		notes = append(notes, "not started")
	}
	if row.Problem != nil {
		notes = append(notes, *row.Problem)
	}
	if row.ComputedAs != nil {
		notes = append(notes, "computed as "+*row.ComputedAs)
	}
	if c := row.Candidate; c != nil {
		notes = append(notes, "candidate period "+count(c.Period))
	}
	if p, ours := row.PublishedPeriod, row.Period; p != nil && ours == nil {
		notes = append(notes, "has a published period")
	} else if known := row.known.Computed; ours == nil && known != nil && known.Period > 0 {
		notes = append(notes, "the atlas has its period, "+count(known.Period))
	} else if p != nil && (ours.Preperiod != p.Preperiod || ours.Period != p.Period) {
		notes = append(notes, fmt.Sprintf("published as period %s from heap %s (%s)", count(p.Period), count(p.Preperiod), cite(p.Credit, row.title())))
	}
	return strings.Join(notes, "; ")
}

func (o *Overview) totals() string {
	var proved, setAside, troubled int
	for _, r := range o.Rows {
		switch {
		case r.Period != nil:
			proved++
		case r.SetAside != nil:
			setAside++
		case r.Problem != nil && r.Heaps == 0:
			troubled++
		}
	}
	text := fmt.Sprintf("%s, %s solved, %s open", quantity.Plural(len(o.Rows), "game"),
		quantity.Count(proved), quantity.Count(len(o.Rows)-proved-setAside-troubled))
	if setAside > 0 {
		text += ", " + quantity.Count(setAside) + " set aside"
	}
	if troubled > 0 {
		text += ", " + quantity.Count(troubled) + " unreadable"
	}
	return text + "."
}

// announcements leaves out all but the latest periods, which the rows give anyway.
func (o *Overview) announcements() (lines []string) {
	const periodsShown = 10
	var news []campaign.News
	periods := 0
	for _, r := range o.Rows {
		for _, n := range r.News {
			if news = append(news, n); n.Kind == campaign.PeriodProved {
				periods++
			}
		}
	}
	slices.SortStableFunc(news, func(a, b campaign.News) int { return a.Time.Compare(b.Time) })
	if periods > periodsShown {
		lines = append(lines, quantity.Plural(periods-periodsShown, "earlier period")+" announced; --json has them all.")
	}
	for _, n := range news {
		if n.Kind == campaign.PeriodProved {
			if periods--; periods >= periodsShown {
				continue
			}
		}
		lines = append(lines, fmt.Sprintf("%s UTC  %s: %s", n.Time.UTC().Format(time.DateTime), n.Game, n.Text))
	}
	return lines
}
