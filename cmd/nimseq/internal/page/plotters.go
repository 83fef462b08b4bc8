package page

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// mostGlyphs is the most dots drawn as shapes. An image of more has a size that does not grow.
const mostGlyphs = 1000

// dots is a scatter plot of any number of points.
type dots struct {
	plotter.XYs
	glyph draw.GlyphStyle
	// crowd is the number of points in the whole chart, which sets the size of a dot.
	crowd int
	style *style
}

func (s *style) dots(points plotter.XYs, glyph draw.GlyphStyle, crowd int) dots {
	return dots{points, glyph, crowd, s}
}

// DataRange implements plot.DataRanger.
func (d dots) DataRange() (xmin, xmax, ymin, ymax float64) { return plotter.XYRange(d) }

// Plot implements plot.Plotter.
func (d dots) Plot(c draw.Canvas, p *plot.Plot) {
	if d.crowd <= mostGlyphs {
		(&plotter.Scatter{XYs: d.XYs, GlyphStyle: d.glyph}).Plot(c, p)
		return
	}
	width, height, side := d.style.pixels.X, d.style.pixels.Y, d.style.dotPixels
	if d.crowd <= 8*mostGlyphs {
		side += side / 2
	}
	// Four shades are enough to show where points pile up, and they pack into two bits a pixel.
	img := image.NewPaletted(image.Rect(0, 0, width, height), shades(d.glyph.Color, 0, 150, 205, 255))
	for _, xy := range d.XYs {
		left, top := int(p.X.Norm(xy.X)*float64(width-side)), int((1-p.Y.Norm(xy.Y))*float64(height-side))
		for y := top; y < top+side; y++ {
			for x := left; x < left+side; x++ {
				img.SetColorIndex(x, y, min(img.ColorIndexAt(x, y)+1, 3))
			}
		}
	}
	c.DrawImage(c.Rectangle, img)
}

// Thumbnail implements plot.Thumbnailer.
func (d dots) Thumbnail(c *draw.Canvas) {
	if d.crowd > mostGlyphs {
		d.glyph.Shape, d.glyph.Radius = draw.CircleGlyph{}, d.style.usual.Radius
	}
	c.DrawGlyph(d.glyph, c.Center())
}

func shades(of color.Color, alphas ...uint8) (palette color.Palette) {
	c := color.NRGBAModel.Convert(of).(color.NRGBA)
	for _, c.A = range alphas {
		palette = append(palette, c)
	}
	return palette
}

type dashPattern []vg.Length

var dashed, dotted = dashPattern{4, 2.5}, dashPattern{1, 1.5}

// rule is an upright line across a chart.
type rule struct {
	x    float64
	line draw.LineStyle
}

func (s *style) rule(x float64, dashes dashPattern) rule {
	return rule{x, draw.LineStyle{Color: s.marked.Color, Width: 1.3 * s.stroke, Dashes: dashes}}
}

// Plot implements plot.Plotter.
func (r rule) Plot(c draw.Canvas, p *plot.Plot) {
	x := c.X(p.X.Norm(r.x))
	c.StrokeLine2(r.line, x, c.Min.Y, x, c.Max.Y)
}

// Thumbnail implements plot.Thumbnailer.
func (r rule) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(r.line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
}

// swatch is a patch of colour in a key.
type swatch struct{ color.Color }

// Thumbnail implements plot.Thumbnailer.
func (s swatch) Thumbnail(c *draw.Canvas) {
	c.SetColor(s.Color)
	c.Fill(c.Path())
}

// shares is a heat map of the values between each Total and the next.
type shares struct {
	totals []Total
	// palette is clear for no heaps. Then come the shades of the shares near 1, 1/10, 1/100 and so on.
	palette color.Palette
}

func newShares(totals []Total, darkest color.Color) shares {
	return shares{totals, shades(darkest, 0, 255, 225, 175, 130, 95, 68, 48, 34, 24)}
}

func (s shares) shade(share float64) uint8 {
	return uint8(min(1+math.Round(-math.Log10(share)), float64(len(s.palette)-1)))
}

func (s shares) keys() []key {
	keys := []key{{means: "share:"}}
	for _, power := range []int{-1, -3, -5, -7} {
		keys = append(keys, key{powerOfTen(power), swatch{s.palette[s.shade(math.Pow10(power))]}})
	}
	return keys
}

// Plot implements plot.Plotter.
func (s shares) Plot(c draw.Canvas, p *plot.Plot) {
	const width, height = 1000, 640
	img := image.NewPaletted(image.Rect(0, 0, width, height), s.palette)
	column := func(heap uint64) int { return int(p.X.Norm(float64(max(heap, 1))) * width) }
	line := func(value float64) int { return int((1 - p.Y.Norm(value)) * height) }
	var before Total
	for _, total := range s.totals {
		left, right := column(before.Heaps), column(total.Heaps)
		for v, n := range total.Counts {
			if v < len(before.Counts) {
				n -= before.Counts[v]
			}
			if n == 0 {
				continue
			}
			shade := s.shade(min(float64(n)/float64(total.Heaps-before.Heaps), 1))
			top := line(float64(v) + 0.5)
			darken(img, image.Rect(left, top, right, max(line(float64(v)-0.5), top+1)), shade)
		}
		before = total
	}
	c.DrawImage(c.Rectangle, img)
}

// darken paints a box, but leaves what is darker already: several values may share a row of pixels.
func darken(img *image.Paletted, box image.Rectangle, shade uint8) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if old := img.ColorIndexAt(x, y); old == 0 || shade < old {
				img.SetColorIndex(x, y, shade)
			}
		}
	}
}
