package page

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// figure is a chart before it is rendered.
type figure struct {
	// name is that of its files.
	name, title, caption string
	*plot.Plot
	style  *style
	height vg.Length
	// keys stand above the axes, where they hide no point.
	keys []key
}

// key says what one kind of mark means.
type key struct {
	means  string
	sample plot.Thumbnailer
}

// marks is something to plot that can stand in a key.
type marks interface {
	plot.Plotter
	plot.Thumbnailer
}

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
	return &figure{name: name, title: title, caption: caption, Plot: p, style: s, height: s.height}
}

// present drops the figures that had nothing to show.
func present(figures ...*figure) []*figure {
	return slices.DeleteFunc(figures, func(f *figure) bool { return f == nil })
}

// show plots marks, unless they are no points at all, and gives them a key, unless it would be empty.
func (f *figure) show(means string, m marks) {
	if points, ok := m.(plotter.XYer); ok && points.Len() == 0 {
		return
	}
	f.Add(m)
	if means != "" {
		f.keys = append(f.keys, key{means, m})
	}
}

func (f *figure) draw(canvas vg.CanvasSizer) {
	em := f.style.fontSize
	c := draw.Crop(draw.New(canvas), em/8, -1.2*em, em/5, -0.6*em)
	f.Draw(draw.Crop(c, 0, 0, 0, -f.drawKeys(c)))
}

// drawKeys sets the keys in lines at the top, and returns their height.
func (f *figure) drawKeys(c draw.Canvas) vg.Length {
	if len(f.keys) == 0 {
		return 0
	}
	em := f.style.fontSize
	sampleWidth, lineHeight := 1.1*em, 1.3*em
	text := f.Legend.TextStyle
	text.XAlign, text.YAlign = draw.XLeft, draw.YCenter
	left := c.Min.X + 2*em
	at := vg.Point{X: left, Y: c.Max.Y - em/4}
	for _, k := range f.keys {
		width := f.style.textRoom * text.Width(k.means)
		if at.X > left && at.X+sampleWidth+width > c.Max.X {
			at = vg.Point{X: left, Y: at.Y - lineHeight}
		}
		if k.sample != nil {
			box := vg.Rectangle{Min: at.Sub(vg.Point{Y: em / 3}), Max: at.Add(vg.Point{X: sampleWidth, Y: em / 3})}
			k.sample.Thumbnail(&draw.Canvas{Canvas: c, Rectangle: box})
			at.X += sampleWidth + em/4
		}
		c.FillText(text, at, k.means)
		at.X += width + 0.8*em
	}
	return c.Max.Y - at.Y + lineHeight
}
