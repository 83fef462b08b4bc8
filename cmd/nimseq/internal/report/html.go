package report

import (
	"io"
	"slices"

	"nimseq/cmd/nimseq/internal/page"
)

// OpeningShown is the most values of Opening that the page draws.
const OpeningShown = 1 << 16

const laterShown = 256

// WriteHTML writes the report as one self-contained page.
func (r *Report) WriteHTML(w io.Writer, version string) error {
	p := r.page()
	p.Footer = footer(version)
	return p.Write(w)
}

func footer(version string) string { return "Made by nimseq " + version }

// Figures returns each chart of the page as an SVG and a PDF file, for print.
func (r *Report) Figures() ([]page.File, error) { return r.page().Figures() }

func (r *Report) page() *page.Page {
	p := &page.Page{
		Title: r.Title(), Verdict: r.verdict(), Heaps: r.Heaps,
		Opening: part(r.Opening, Range{r.Opening.From, r.Opening.From + OpeningShown}), Later: r.Later, Repeat: r.Repeat.Values,
		Counts: r.Counts, Sparse: r.Space != nil, Rare: r.rare, Records: r.Records,
	}
	if len(p.Later.Values) == 0 {
		p.Later, p.Repeat = part(r.Opening, r.LaterRange()), part(r.Opening, r.RepeatRange()).Values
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

// LaterRange is what the page would show as Later: the heaps around the preperiod, or else the last.
func (r *Report) LaterRange() Range {
	from := r.Heaps - min(r.Heaps, laterShown)
	if r.Period != nil {
		from = max(r.Period.Preperiod-min(r.Period.Preperiod, laterShown/2), r.Opening.From)
	}
	return Range{from, min(from+laterShown, r.Heaps)}
}

// RepeatRange is the heaps one period after LaterRange, as far as the run has them. Without a period it is empty.
func (r *Report) RepeatRange() Range {
	if r.Period == nil {
		return Range{}
	}
	later := r.LaterRange()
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
