package report

import (
	"cmp"
	"io"

	"nimseq/cmd/nimseq/internal/page"
	"nimseq/cmd/nimseq/internal/quantity"
)

// HasPage reports whether the row's own run has heaps to draw.
func (row *Row) HasPage() bool { return row.own != nil }

// FileName is a name for the files of a row that HasPage.
func (row *Row) FileName() string { return row.rule.DirName() }

// WriteHTML writes the charts and the table as a page, which sorts the rows unless told to keep their order.
// Each game links to the page at pagePath of its own row, or of the row that gave it its figures.
func (o *Overview) WriteHTML(w io.Writer, version string, pagePath func(*Row) string, keepOrder bool) error {
	paths := map[string]string{}
	for _, r := range o.Rows {
		if r.HasPage() {
			paths[*r.Game] = pagePath(r)
		}
	}
	index := page.Index{
		Title: quantity.Plural(len(o.Rows), "game"), Footer: footer(version),
		Table: o.Table().Shown, Games: o.charted(), KeepOrder: keepOrder,
	}
	for i, r := range o.Rows {
		index.Games[i].Path = paths[*cmp.Or(r.ComputedAs, new(r.title()))]
	}
	return index.Write(w)
}

// Figures returns each chart across the games as an SVG and a PDF file, for print.
func (o *Overview) Figures() ([]page.File, error) {
	return (&page.Index{Games: o.charted()}).Figures()
}

func (o *Overview) charted() (games []page.Game) {
	for _, r := range o.Rows {
		g := page.Game{Name: r.title(), Sequence: r.ReducedForm, RareHeaps: r.RareHeaps}
		for _, bound := range r.Bounds {
			g.PublishedHeaps = max(g.PublishedHeaps, bound.Heaps)
		}
		if r.Period != nil {
			g.Period = &page.Period{Preperiod: r.Period.Preperiod, Length: r.Period.Period}
		}
		if r.ExcludedThrough != nil {
			g.Bound = *r.ExcludedThrough
		}
		games = append(games, g)
	}
	return games
}
