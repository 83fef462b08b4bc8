package report

import (
	"cmp"

	"nimseq/cmd/nimseq/internal/page"
	"nimseq/cmd/nimseq/internal/quantity"
)

// HasPage reports whether the row's own run has heaps to draw.
func (row *Row) HasPage() bool { return row.own != nil }

// FileName is a name for the files of a row that HasPage.
func (row *Row) FileName() string { return row.rule.DirName() }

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
