package page

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// mostGlyphs is the most dots drawn as shapes. An image of more has a size that does not grow.
const mostGlyphs = 600

// dots is a scatter plot of any number of points.
type dots struct {
	plotter.XYs
	glyph draw.GlyphStyle
	// crowd is the number of points in the whole chart, which sets the size of a dot.
	crowd int
	style *style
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

// shares is a heat map of the values between each Total and the next.
type shares struct {
	totals []Total
	color  color.Color
}

// Plot implements plot.Plotter.
func (s shares) Plot(c draw.Canvas, p *plot.Plot) {
	const width, height, decades = 1000, 640, 6
	palette := shades(s.color, 0, 28, 40, 54, 70, 88, 106, 126, 146, 166, 186, 206, 224, 240, 255)
	img := image.NewPaletted(image.Rect(0, 0, width, height), palette)
	column := func(heap uint64) int { return int(p.X.Norm(float64(max(heap, 1))) * width) }
	line := func(value float64) int { return int((1 - p.Y.Norm(value)) * height) }
	var before Total
	for _, total := range s.totals {
		counts, most := make([]uint64, len(total.Counts)), uint64(1)
		for v, n := range total.Counts {
			if v < len(before.Counts) {
				n -= before.Counts[v]
			}
			counts[v], most = n, max(most, n)
		}
		left, right := column(before.Heaps), column(total.Heaps)
		for v, n := range counts {
			if n == 0 {
				continue
			}
			depth := max(1+math.Log10(float64(n)/float64(most))/decades, 0)
			shade := 1 + uint8(depth*depth*float64(len(palette)-2))
			top := line(float64(v) + 0.5)
			for y := top; y < max(line(float64(v)-0.5), top+1); y++ {
				for x := left; x < right; x++ {
					img.SetColorIndex(x, y, max(img.ColorIndexAt(x, y), shade))
				}
			}
		}
		before = total
	}
	c.DrawImage(c.Rectangle, img)
}
