package page

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"nimseq/cmd/nimseq/internal/quantity"
)

// figure is a chart before it is rendered.
type figure struct {
	// name is that of its files.
	name, title, caption string
	*plot.Plot
	// keys, if any, stand in a line above the axes, where they hide no point.
	keys []key
}

// key says what one kind of mark means, where there is no caption to say it.
type key struct {
	means  string
	sample plot.Thumbnailer
}

// drawing is a page's charts in one style.
type drawing struct {
	*Page
	*style
}

func (p *Page) figures(s *style) (figures []*figure) {
	d := drawing{p, s}
	for _, build := range []func() *figure{d.values, d.doublings, d.counts, d.rareHeaps, d.records} {
		if f := build(); f != nil {
			figures = append(figures, f)
		}
	}
	return figures
}

func points(list []Point) (xys plotter.XYs) {
	for _, p := range list {
		xys = append(xys, plotter.XY{X: float64(max(p.Heap, 1)), Y: float64(p.Value)})
	}
	return xys
}

func (p drawing) values() *figure {
	values := p.Opening.Values
	if len(values) == 0 {
		return nil
	}
	if p.Period != nil {
		values = values[:min(uint64(len(values)), max(2*p.Period.Preperiod+4*p.Period.Length, 60))]
	}
	end := p.Opening.From + uint64(len(values))
	f := p.newFigure("values", "Values against heaps", fmt.Sprintf("The first %s.", quantity.Plural(len(values), "heap")), "heap", "value")
	var usual, exceptions plotter.XYs
	for i, v := range values {
		heap := p.Opening.From + uint64(i)
		if _, found := slices.BinarySearch(p.Exceptions, heap); found {
			exceptions = append(exceptions, plotter.XY{X: float64(heap), Y: float64(v)})
		} else {
			usual = append(usual, plotter.XY{X: float64(heap), Y: float64(v)})
		}
	}
	marked := dots{exceptions, p.marked, len(values), p.style}
	f.Add(dots{usual, p.usual, len(values), p.style}, marked)
	if len(exceptions) > 0 && p.SomeExceptions {
		f.caption += " The first exceptions are orange."
		f.keys = []key{{"first exceptions", marked}}
	} else if len(exceptions) > 0 {
		f.caption += " Exceptions are orange."
		f.keys = []key{{"exception", marked}}
	}
	if p.Period != nil && p.Period.Preperiod < end {
		f.caption += " The period starts at the dashed line."
		x := float64(p.Period.Preperiod)
		start := &plotter.Line{
			XYs:       plotter.XYs{{X: x}, {X: x, Y: f.Y.Max}},
			LineStyle: draw.LineStyle{Color: p.ink, Width: p.stroke, Dashes: []vg.Length{4, 3}},
		}
		f.Add(start)
		f.keys = append(f.keys, key{"period starts", start})
	}
	return f
}

func (p drawing) doublings() *figure {
	if len(p.Totals) < 2 || p.Heaps <= uint64(len(p.Opening.Values)) {
		return nil
	}
	f := p.newFigure("doublings", "Values over the whole run",
		"Each column is one doubling of the heaps. The darker a value, the larger its share there, on a log scale.", "heap", "value")
	f.Add(shares{p.Totals, p.line})
	f.keys = []key{{means: "darker: a larger share of its doubling of the heaps"}}
	f.Y.Min, f.Y.Max = -0.5, float64(len(p.Counts))-0.5
	p.logarithmic(&f.X, p.Heaps)
	return f
}

func (p drawing) counts() *figure {
	if len(p.Counts) == 0 {
		return nil
	}
	f := p.newFigure("counts", "Value counts", fmt.Sprintf("How many of the %s have each value.", quantity.Plural(p.Heaps, "heap")), "value", "heaps")
	rareCounts := make(map[int]uint64)
	for _, r := range p.Rare {
		rareCounts[int(r.Value)]++
	}
	if p.Sparse {
		f.caption += " Common heaps are blue and rare heaps orange."
		rareCounts[0]++ // heap 0
	}
	var common, rare plotter.XYs
	for v, n := range p.Counts {
		if n > rareCounts[v] {
			common = append(common, plotter.XY{X: float64(v), Y: float64(n - rareCounts[v])})
		}
		if rareCounts[v] > 0 {
			rare = append(rare, plotter.XY{X: float64(v), Y: float64(rareCounts[v])})
		}
	}
	commonDots, rareDots := dots{common, p.usual, len(p.Counts), p.style}, dots{rare, p.marked, len(p.Counts), p.style}
	if f.Add(commonDots, rareDots); p.Sparse {
		f.keys = []key{{"common", commonDots}, {"rare", rareDots}}
	}
	p.logarithmic(&f.Y, slices.Max(p.Counts))
	f.Y.Max *= 1.5
	return f
}

func (p drawing) rareHeaps() *figure {
	if len(p.Rare) == 0 {
		return nil
	}
	f := p.newFigure("rare-heaps", "Rare heaps", fmt.Sprintf("%s, the last at %s.",
		quantity.Plural(len(p.Rare), "rare heap"), quantity.Count(p.Rare[len(p.Rare)-1].Heap)), "heap", "value")
	f.Add(dots{points(p.Rare), p.marked, len(p.Rare), p.style})
	p.logarithmic(&f.X, p.Heaps)
	return f
}

func (p drawing) records() *figure {
	if len(p.Records) == 0 {
		return nil
	}
	last := p.Records[len(p.Records)-1]
	f := p.newFigure("records", "Growth of the record values",
		fmt.Sprintf("The largest value so far: it reaches %s at heap %s.", quantity.Count(last.Value), quantity.Count(last.Heap)), "heap", "largest value")
	// Steps lower than a thousandth of the chart cannot be seen.
	var steps []Point
	for _, r := range p.Records {
		if len(steps) == 0 || r.Value-steps[len(steps)-1].Value > last.Value/1000 {
			steps = append(steps, r)
		}
	}
	f.Add(&plotter.Line{
		XYs:       points(append(steps, last, Point{p.Heaps, last.Value})),
		StepStyle: plotter.PostStep,
		LineStyle: draw.LineStyle{Color: p.line, Width: 1.5 * p.stroke},
	})
	p.logarithmic(&f.X, p.Heaps)
	return f
}
