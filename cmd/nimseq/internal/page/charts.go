package page

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"nimseq/cmd/nimseq/internal/quantity"
)

var (
	blue   = color.NRGBA{0x1f, 0x63, 0xa8, 0xff}
	orange = color.NRGBA{0xd9, 0x58, 0x0d, 0xff}
	ink    = color.NRGBA{0x44, 0x4c, 0x56, 0xff}
	faint  = color.NRGBA{0xe6, 0xe9, 0xed, 0xff}
)

type chart struct {
	Title, Caption string
	SVG            template.HTML
}

// figure is a chart before it is rendered.
type figure struct {
	title, caption string
	*plot.Plot
}

func (p *Page) charts() (charts []chart, err error) {
	for _, build := range []func() *figure{p.values, p.doublings, p.counts, p.rareHeaps, p.records} {
		f := build()
		if f == nil {
			continue
		}
		canvas := vgsvg.New(720, 250)
		f.Draw(draw.Crop(draw.New(canvas), 0, -12, 2, -6))
		var text strings.Builder
		if _, err := canvas.WriteTo(&text); err != nil {
			return nil, err
		}
		// The only text in a chart is this package's, and vgsvg escapes it.
		_, svg, _ := strings.Cut(text.String(), "<svg")
		// An image must fill the axes, where a browser would keep its pixels square.
		svg = strings.ReplaceAll(svg, "<image ", `<image preserveAspectRatio="none" `)
		charts = append(charts, chart{f.title, f.caption, template.HTML("<svg" + svg)})
	}
	return charts, nil
}

func newFigure(title, caption, x, y string) *figure {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color, axis.Tick.Label.Color, axis.Label.TextStyle.Color = ink, ink, ink, ink
		axis.Label.TextStyle.Font.Variant, axis.Tick.Label.Font.Variant = "Sans", "Sans"
		axis.Label.TextStyle.Font.Size, axis.Label.Padding = 10, 5
		axis.Tick.Length, axis.Tick.Marker = 4, plot.TickerFunc(wholeTicks)
		axis.Min, axis.Max = 0, 1
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = faint, faint
	p.Add(grid)
	return &figure{title, caption, p}
}

// wholeTicks marks round integers.
func wholeTicks(low, high float64) (ticks []plot.Tick) {
	step := 1.0
	for i := 0; (high-low)/step > 8; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	for x := math.Ceil(low/step) * step; x <= high; x += step {
		ticks = append(ticks, plot.Tick{Value: x, Label: quantity.Count(int64(x))})
	}
	return ticks
}

// logarithmic gives an axis a log scale from 1, with marks at powers of ten.
func logarithmic(axis *plot.Axis, high uint64) {
	axis.Scale, axis.Min, axis.Max = plot.LogScale{}, 1, max(float64(high), 10)
	axis.Tick.Marker = plot.TickerFunc(func(_, high float64) (ticks []plot.Tick) {
		for power := 0; math.Pow10(power) <= high; power++ {
			label := "1e" + strconv.Itoa(power)
			if high < 1e7 {
				label = quantity.Count(int64(math.Pow10(power)))
			}
			ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: label})
		}
		return ticks
	})
}

func points(list []Point) (xys plotter.XYs) {
	for _, p := range list {
		xys = append(xys, plotter.XY{X: float64(max(p.Heap, 1)), Y: float64(p.Value)})
	}
	return xys
}

func (p *Page) values() *figure {
	values := p.Opening.Values
	if len(values) == 0 {
		return nil
	}
	if p.Period != nil {
		values = values[:min(uint64(len(values)), max(2*p.Period.Preperiod+4*p.Period.Length, 60))]
	}
	end := p.Opening.From + uint64(len(values))
	f := newFigure("Values against heaps", fmt.Sprintf("The first %s.", quantity.Plural(len(values), "heap")), "heap", "value")
	var usual, exceptions plotter.XYs
	for i, v := range values {
		heap := p.Opening.From + uint64(i)
		if _, found := slices.BinarySearch(p.Exceptions, heap); found {
			exceptions = append(exceptions, plotter.XY{X: float64(heap), Y: float64(v)})
		} else {
			usual = append(usual, plotter.XY{X: float64(heap), Y: float64(v)})
		}
	}
	f.Add(dots{usual, blue, len(values)}, dots{exceptions, orange, len(values)})
	if len(exceptions) > 0 && p.SomeExceptions {
		f.caption += " The first exceptions are orange."
	} else if len(exceptions) > 0 {
		f.caption += " Exceptions are orange."
	}
	if p.Period != nil && p.Period.Preperiod < end {
		f.caption += " The period starts at the dashed line."
		x := float64(p.Period.Preperiod)
		f.Add(&plotter.Line{
			XYs:       plotter.XYs{{X: x}, {X: x, Y: f.Y.Max}},
			LineStyle: draw.LineStyle{Color: ink, Width: 1, Dashes: []vg.Length{4, 3}},
		})
	}
	return f
}

func (p *Page) doublings() *figure {
	if len(p.Totals) < 2 || p.Heaps <= uint64(len(p.Opening.Values)) {
		return nil
	}
	f := newFigure("Values over the whole run",
		"Each column is one doubling of the heaps. The darker a value, the larger its share there, on a log scale.", "heap", "value")
	f.Add(shares(p.Totals))
	f.Y.Min, f.Y.Max = -0.5, float64(len(p.Counts))-0.5
	logarithmic(&f.X, p.Heaps)
	return f
}

func (p *Page) counts() *figure {
	if len(p.Counts) == 0 {
		return nil
	}
	f := newFigure("Value counts", fmt.Sprintf("How many of the %s have each value.", quantity.Plural(p.Heaps, "heap")), "value", "heaps")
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
	f.Add(dots{common, blue, len(p.Counts)}, dots{rare, orange, len(p.Counts)})
	logarithmic(&f.Y, slices.Max(p.Counts))
	f.Y.Max *= 1.5
	return f
}

func (p *Page) rareHeaps() *figure {
	if len(p.Rare) == 0 {
		return nil
	}
	f := newFigure("Rare heaps", fmt.Sprintf("%s, the last at %s.",
		quantity.Plural(len(p.Rare), "rare heap"), quantity.Count(p.Rare[len(p.Rare)-1].Heap)), "heap", "value")
	f.Add(dots{points(p.Rare), orange, len(p.Rare)})
	logarithmic(&f.X, p.Heaps)
	return f
}

func (p *Page) records() *figure {
	if len(p.Records) == 0 {
		return nil
	}
	last := p.Records[len(p.Records)-1]
	f := newFigure("Growth of the record values",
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
		LineStyle: draw.LineStyle{Color: blue, Width: 1.5},
	})
	logarithmic(&f.X, p.Heaps)
	return f
}
