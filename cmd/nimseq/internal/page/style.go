package page

import (
	"image"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"nimseq/cmd/nimseq/internal/quantity"
)

// style is how charts look: on a screen, or in print.
type style struct {
	width, height    vg.Length
	fontSize, stroke vg.Length
	ink, faint, line color.Color
	// usual draws most points, and marked the exceptions and the rare heaps.
	usual, marked draw.GlyphStyle
	// pixels is the size of the image that a crowd of points becomes, and dotPixels the side of each.
	pixels    image.Point
	dotPixels int
	// mostTicks is how many labels fit along an axis.
	mostTicks float64
	// legend puts the key in the chart, which then needs no caption.
	legend bool
}

var (
	blue   = color.NRGBA{0x1f, 0x63, 0xa8, 0xff}
	orange = color.NRGBA{0xd9, 0x58, 0x0d, 0xff}

	onScreen = &style{
		width: 720, height: 250, fontSize: 10, stroke: 1,
		ink: color.NRGBA{0x44, 0x4c, 0x56, 0xff}, faint: color.NRGBA{0xe6, 0xe9, 0xed, 0xff}, line: blue,
		usual:  draw.GlyphStyle{Color: blue, Radius: 2, Shape: draw.CircleGlyph{}},
		marked: draw.GlyphStyle{Color: orange, Radius: 2, Shape: draw.CircleGlyph{}},
		pixels: image.Pt(1000, 320), dotPixels: 2, mostTicks: 8,
	}
	// inPrint is as wide as one of a journal's two columns, and tells points apart by shade and shape alone.
	inPrint = &style{
		width: 3.3 * vg.Inch, height: 2.3 * vg.Inch, fontSize: 8, stroke: 0.6,
		ink: color.Black, faint: color.Gray{0xe4}, line: color.Black,
		usual:  draw.GlyphStyle{Color: color.Gray{0x88}, Radius: 1.1, Shape: draw.CircleGlyph{}},
		marked: draw.GlyphStyle{Color: color.Black, Radius: 1.8, Shape: draw.CrossGlyph{}},
		pixels: image.Pt(1200, 780), dotPixels: 6, mostTicks: 5, legend: true,
	}
)

func (s *style) newFigure(name, title, caption, x, y string) *figure {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Color, axis.Tick.Color = s.ink, s.ink
		s.setText(&axis.Label.TextStyle)
		s.setText(&axis.Tick.Label)
		axis.Label.Padding, axis.Tick.Length, axis.Tick.Marker = s.fontSize/2, 4*s.stroke, plot.TickerFunc(s.wholeTicks)
		axis.Min, axis.Max = 0, 1
	}
	s.setText(&p.Legend.TextStyle)
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = s.faint, s.faint
	p.Add(grid)
	return &figure{name: name, title: title, caption: caption, Plot: p}
}

func (s *style) setText(text *draw.TextStyle) {
	text.Color, text.Font.Variant, text.Font.Size = s.ink, "Sans", s.fontSize
}

// wholeTicks marks round integers.
func (s *style) wholeTicks(low, high float64) (ticks []plot.Tick) {
	step := 1.0
	for i := 0; (high-low)/step > s.mostTicks; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	for x := math.Ceil(low/step) * step; x <= high; x += step {
		ticks = append(ticks, plot.Tick{Value: x, Label: quantity.Count(int64(x))})
	}
	return ticks
}

// logarithmic gives an axis a log scale from 1, with marks at powers of ten.
func (s *style) logarithmic(axis *plot.Axis, high uint64) {
	axis.Scale, axis.Min, axis.Max = plot.LogScale{}, 1, max(float64(high), 10)
	axis.Tick.Marker = plot.TickerFunc(func(_, high float64) (ticks []plot.Tick) {
		decades := math.Floor(math.Log10(high))
		// Labels such as 1e9 are short, so more of them fit.
		stride := int(math.Ceil(decades / (1.6 * s.mostTicks)))
		for power := 0; math.Pow10(power) <= high; power += max(stride, 1) {
			label := "1e" + strconv.Itoa(power)
			if decades < s.mostTicks || power < 3 {
				label = quantity.Count(int64(math.Pow10(power)))
			}
			ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: label})
		}
		return ticks
	})
}
