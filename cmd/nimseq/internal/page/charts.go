package page

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"nimseq/cmd/nimseq/internal/quantity"
)

// drawing is a page's charts in one style.
type drawing struct {
	*Page
	*style
}

func (p *Page) figures(s *style) []*figure {
	d := drawing{p, s}
	return present(d.period(), d.values(), d.doublings(), d.counts(), d.rareHeaps(), d.records())
}

func points(list []Point) (xys plotter.XYs) {
	for _, p := range list {
		xys = append(xys, plotter.XY{X: float64(max(p.Heap, 1)), Y: float64(p.Value)})
	}
	return xys
}

// period lays the values one period on over those around the preperiod.
func (p drawing) period() *figure {
	const before, after = 24, 16
	if p.Period == nil || len(p.Repeat) == 0 {
		return nil
	}
	var first, differing, repeated plotter.XYs
	for i, again := range p.Repeat {
		x := float64(int64(p.Later.From + uint64(i) - p.Period.Preperiod))
		if x < -before || x > after {
			continue
		}
		at := plotter.XY{X: x, Y: float64(p.Later.Values[i])}
		repeat := plotter.XY{X: x, Y: float64(again) - float64(p.Period.Saltus)}
		repeated = append(repeated, repeat)
		if at == repeat {
			first = append(first, at)
		} else {
			differing = append(differing, at)
		}
	}
	f := p.newFigure("period", "Where the period starts",
		"Each value beside the one a period later. From the preperiod on, every dot lies in its ring.",
		"heap n, counted from the preperiod", "value")
	later := "G(n + " + quantity.Count(p.Period.Length) + ")"
	if p.Period.Saltus > 0 {
		later += " - " + quantity.Count(p.Period.Saltus)
	}
	f.show("G(n)", p.dots(first, p.usual, 0))
	f.show(later, p.dots(repeated, p.ring, 0))
	f.show("G(n) differs", p.dots(differing, p.marked, 0))
	f.show("preperiod "+quantity.Count(p.Period.Preperiod), p.rule(0, dashed))
	return f
}

// valuesShown is how many of the first values can be told apart. With few values, dots soon merge into stripes.
func (p *Page) valuesShown() int {
	const least, longestPeriodic = 400, 4000
	values := p.Opening.Values
	largest := uint64(slices.Max(values))
	shown := max(largest*largest/4, least)
	if p.Period != nil {
		periodic := 2*(p.Period.Preperiod-p.Opening.From) + 4*p.Period.Length
		if periodic <= max(shown, longestPeriodic) {
			shown = max(periodic, 60)
		}
	}
	return int(min(shown, uint64(len(values))))
}

func (p drawing) values() *figure {
	if len(p.Opening.Values) == 0 {
		return nil
	}
	values := p.Opening.Values[:p.valuesShown()]
	end := p.Opening.From + uint64(len(values))
	f := p.newFigure("values", "Values against heaps", fmt.Sprintf("The first %s.", quantity.Plural(len(values), "heap")), "heap", "value")
	usualName, markedName, markedHeaps := p.notableHeaps(end)
	var usual, marked plotter.XYs
	for i, v := range values {
		heap := p.Opening.From + uint64(i)
		if _, found := slices.BinarySearch(markedHeaps, heap); found {
			marked = append(marked, plotter.XY{X: float64(heap), Y: float64(v)})
		} else {
			usual = append(usual, plotter.XY{X: float64(heap), Y: float64(v)})
		}
	}
	f.show(usualName, p.dots(usual, p.usual, len(values)))
	f.show(markedName, p.dots(marked, p.marked, len(values)))
	if p.Period != nil {
		p.markResult(f, end)
	}
	return f
}

// notableHeaps are the heaps to mark among those below end: the exceptions if the period starts there, or else the rare heaps.
func (p *Page) notableHeaps(end uint64) (usualName, markedName string, heaps []uint64) {
	switch {
	case p.Period != nil && p.Period.Preperiod < end && p.SomeExceptions:
		return "", "first exceptions", p.Exceptions
	case p.Period != nil && p.Period.Preperiod < end:
		return "", "exception", p.Exceptions
	case !p.Sparse:
		return "", "", nil
	}
	heaps = []uint64{0}
	for _, rare := range p.Rare {
		heaps = append(heaps, rare.Heap)
	}
	return "common", "rare", heaps
}

// markResult draws the preperiod and the end of the first period, or else the bound, where they lie below end.
func (p drawing) markResult(f *figure, end uint64) {
	mark := func(name string, heap uint64, dashes dashPattern) {
		if heap < end {
			f.show(name, p.rule(max(float64(heap), f.X.Min), dashes))
		}
	}
	switch {
	case p.Period != nil:
		mark("preperiod "+quantity.Count(p.Period.Preperiod), p.Period.Preperiod, dashed)
		mark("+ period "+quantity.Count(p.Period.Length), p.Period.Preperiod+p.Period.Length, dotted)
	case p.Bound > 0:
		mark("preperiod + period > "+quantity.Count(p.Bound), p.Bound, dotted)
	}
}

// overWholeRun gives a figure all the heaps, on a log scale, and marks the result.
func (p drawing) overWholeRun(f *figure) {
	p.logarithmic(&f.X, p.Heaps)
	p.markResult(f, p.Heaps+1)
}

func (p drawing) doublings() *figure {
	if len(p.Totals) < 2 || p.Heaps <= uint64(len(p.Opening.Values)) {
		return nil
	}
	f := p.newFigure("doublings", "Values over the whole run",
		"Each column is one doubling of the heaps. The shade of a value gives its share of them.", "heap", "value")
	heat := newShares(p.Totals, p.line)
	f.Add(heat)
	f.keys = heat.keys()
	f.Y.Min, f.Y.Max = -0.5, float64(len(p.Counts))-0.5
	p.overWholeRun(f)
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
	commonName := ""
	if p.Sparse {
		commonName = "common"
	}
	f.show(commonName, p.dots(common, p.usual, len(p.Counts)))
	f.show("rare", p.dots(rare, p.marked, len(p.Counts)))
	p.logarithmic(&f.Y, slices.Max(p.Counts))
	return f
}

func (p drawing) rareHeaps() *figure {
	if len(p.Rare) == 0 {
		return nil
	}
	f := p.newFigure("rare-heaps", "Rare heaps", fmt.Sprintf("%s, the last at %s.",
		quantity.Plural(len(p.Rare), "rare heap"), quantity.Count(p.Rare[len(p.Rare)-1].Heap)), "heap", "value")
	f.Add(p.dots(points(p.Rare), p.marked, len(p.Rare)))
	p.overWholeRun(f)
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
	p.overWholeRun(f)
	return f
}
