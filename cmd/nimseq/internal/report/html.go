package report

import (
	"cmp"
	"slices"

	"nimseq/cmd/nimseq/internal/page"
	"nimseq/cmd/nimseq/internal/quantity"
)

// The page draws at most openingShown values of Opening, and laterShown of a later stretch.
const openingShown, laterShown = 1 << 16, 256

func footer(version string) string { return "Made by nimseq " + version }

// Fetch gets the values that the page shows. read may return none for heaps that cost too much.
func (r *Report) Fetch(read func(Range) ([]uint32, error)) (err error) {
	if r.Opening.Values, err = read(Range{To: min(r.Heaps, openingShown)}); err != nil {
		return err
	}
	if r.Period != nil {
		if r.repeat, err = read(r.repeatRange()); err != nil {
			return err
		}
	}
	r.later.From = r.laterRange().From
	r.later.Values, err = read(r.laterRange())
	return err
}

// Page is the report with pictures, as made by this version of nimseq.
func (r *Report) Page(version string) *page.Page {
	p := &page.Page{
		Title: r.Title(), Verdict: r.verdict(), Footer: footer(version), Heaps: r.Heaps,
		Opening: part(r.Opening, Range{r.Opening.From, r.Opening.From + openingShown}), Later: r.later, Repeat: r.repeat,
		Counts: r.Counts, Sparse: r.Space != nil, Rare: r.rare, Records: r.Records,
	}
	if len(p.Later.Values) == 0 {
		p.Later, p.Repeat = part(r.Opening, r.laterRange()), part(r.Opening, r.repeatRange()).Values
	}
	if r.ExcludedThrough != nil {
		p.Bound = *r.ExcludedThrough
	}
	// The charts give these in full, and a page that is passed on need not tell where it was made.
	p.Facts = slices.DeleteFunc(r.facts(), func(f page.Fact) bool {
		return slices.Contains([]string{"Value counts", "Record values", "Directory", "Stored"}, f.Label)
	})
	if r.Period != nil {
		p.Period = &page.Period{Preperiod: r.Period.Preperiod, Length: r.Period.Period, Saltus: r.Period.Saltus}
		p.Exceptions, p.SomeExceptions = r.exceptionsIn(p.Opening, p.Later)
	}
	for _, t := range r.totals() {
		p.Totals = append(p.Totals, page.Total{Heaps: t.Heaps, Counts: t.Counts})
	}
	return p
}

// laterRange is what the page would show as Later: the heaps around the preperiod, or else the last.
func (r *Report) laterRange() Range {
	from := r.Heaps - min(r.Heaps, laterShown)
	if r.Period != nil {
		from = max(r.Period.Preperiod-min(r.Period.Preperiod, laterShown/2), r.Opening.From)
	}
	return Range{from, min(from+laterShown, r.Heaps)}
}

// repeatRange is the heaps one period after laterRange, as far as the run has them. Without a period it is empty.
func (r *Report) repeatRange() Range {
	if r.Period == nil {
		return Range{}
	}
	later := r.laterRange()
	return Range{min(later.From+r.Period.Period, r.Heaps), min(later.To+r.Period.Period, r.Heaps)}
}

// part is what s holds of a range.
func part(s page.Span, heaps Range) page.Span {
	end := s.From + uint64(len(s.Values))
	from := min(max(heaps.From, s.From), end)
	return page.Span{From: from, Values: s.Values[from-s.From : min(max(heaps.To, from), end)-s.From]}
}

// exceptionsIn lists in order heaps that differ from the periodic continuation: all those of the
// spans if one period's values are at hand, and otherwise the ones on record.
func (r *Report) exceptionsIn(spans ...page.Span) (heaps []uint64, incomplete bool) {
	p := r.Period
	block := p.Block
	if len(block) == 0 {
		block = part(r.Opening, Range{p.Preperiod, p.Preperiod + p.Period}).Values
	}
	switch {
	case uint64(len(block)) == p.Period:
		for _, s := range spans {
			for i, v := range part(s, Range{To: p.Preperiod}).Values {
				heap := s.From + uint64(i)
				periods := (p.Preperiod - heap + p.Period - 1) / p.Period
				if uint64(v)+periods*p.Saltus != uint64(block[heap+periods*p.Period-p.Preperiod]) {
					heaps = append(heaps, heap)
				}
			}
		}
	case p.Preperiod > r.Opening.From:
		heaps, incomplete = []uint64{p.Preperiod - 1}, true
		if p.Exceptions != nil {
			known := p.Exceptions.Continuation
			heaps, incomplete = append(heaps, known.Heaps...), uint64(len(known.Heaps)) < known.Count
		}
	}
	slices.Sort(heaps)
	return slices.Compact(heaps), incomplete
}

// HasPage reports whether the row's own run has heaps to draw.
func (row *Row) HasPage() bool { return row.own != nil }

// Index is the charts and the table as a page.
// Each game links to the page at pagePath of its own row, or of the row that gave it its figures.
func (o *Overview) Index(version string, pagePath func(*Row) string) *page.Index {
	paths := map[string]string{}
	for _, r := range o.Rows {
		if r.HasPage() {
			paths[*r.Game] = pagePath(r)
		}
	}
	index := &page.Index{Title: quantity.Plural(len(o.Rows), "game"), Footer: footer(version), Table: o.Table().Shown}
	for _, r := range o.Rows {
		g := page.Game{Name: r.title(), Path: paths[*cmp.Or(r.ComputedAs, new(r.title()))], Sequence: r.ReducedForm, RareHeaps: r.RareHeaps}
		for _, bound := range r.Bounds {
			g.PublishedHeaps = max(g.PublishedHeaps, bound.Heaps)
		}
		if r.Period != nil {
			g.Period = &page.Period{Preperiod: r.Period.Preperiod, Length: r.Period.Period}
		}
		if r.ExcludedThrough != nil {
			g.Bound = *r.ExcludedThrough
		}
		index.Games = append(index.Games, g)
	}
	return index
}
