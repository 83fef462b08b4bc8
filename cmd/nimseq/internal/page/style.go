package page

import (
	"image"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// style is how charts look: on a screen, or in print.
type style struct {
	width, height    vg.Length
	fontSize, stroke vg.Length
	ink, faint, line color.Color
	// usual draws most points, and marked the exceptions and the rare heaps. A ring fits around either.
	usual, marked, ring draw.GlyphStyle
	// pixels is the size of the image that a crowd of points becomes, and dotPixels the side of each.
	pixels    image.Point
	dotPixels int
	// mostTicks is how many labels fit along an axis.
	mostTicks float64
	// textRoom is the room left for a text, as a multiple of its width. A browser may set it in a wider font than ours.
	textRoom vg.Length
}

var (
	blue   = color.NRGBA{0x1f, 0x63, 0xa8, 0xff}
	orange = color.NRGBA{0xd9, 0x58, 0x0d, 0xff}

	onScreen = &style{
		width: 720, height: 270, fontSize: 10, stroke: 1,
		ink: color.NRGBA{0x44, 0x4c, 0x56, 0xff}, faint: color.NRGBA{0xe6, 0xe9, 0xed, 0xff}, line: blue,
		usual:  draw.GlyphStyle{Color: blue, Radius: 2, Shape: draw.CircleGlyph{}},
		marked: draw.GlyphStyle{Color: orange, Radius: 2, Shape: draw.CircleGlyph{}},
		ring:   draw.GlyphStyle{Color: color.NRGBA{0x44, 0x4c, 0x56, 0xff}, Radius: 4, Shape: draw.RingGlyph{}},
		pixels: image.Pt(1000, 320), dotPixels: 2, mostTicks: 8, textRoom: 1.18,
	}
	// inPrint is as wide as one of a journal's two columns, and tells points apart by shade and shape alone.
	inPrint = &style{
		width: 3.3 * vg.Inch, height: 2.3 * vg.Inch, fontSize: 8, stroke: 0.6,
		ink: color.Black, faint: color.Gray{0xe4}, line: color.Black,
		usual:  draw.GlyphStyle{Color: color.Gray{0x78}, Radius: 1, Shape: draw.CircleGlyph{}},
		marked: draw.GlyphStyle{Color: color.Black, Radius: 1.8, Shape: draw.CrossGlyph{}},
		ring:   draw.GlyphStyle{Color: color.Black, Radius: 2.1, Shape: draw.RingGlyph{}},
		pixels: image.Pt(1200, 780), dotPixels: 6, mostTicks: 5, textRoom: 1,
	}
)

func (s *style) setText(text *draw.TextStyle) {
	text.Color, text.Font.Variant, text.Font.Size = s.ink, "Sans", s.fontSize
	text.Handler = raisedExponents{text.Handler, s.textRoom}
}
