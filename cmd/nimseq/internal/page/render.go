package page

import (
	"bytes"
	"html/template"
	"image"
	"image/draw"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	vgdraw "gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// chart is a figure as the page shows it.
type chart struct {
	Title, Caption string
	SVG            template.HTML
}

func (p *Page) charts() (charts []chart, err error) {
	for _, f := range p.figures(onScreen) {
		file, err := onScreen.svg(f)
		if err != nil {
			return nil, err
		}
		// The only text in a chart is this package's, and vgsvg escapes it.
		_, svg, _ := strings.Cut(file, "<svg")
		charts = append(charts, chart{f.title, f.caption, template.HTML("<svg" + svg)})
	}
	return charts, nil
}

// File is a figure in one format.
type File struct {
	Name string
	Data []byte
}

// Figures returns each chart as SVG and as PDF, in grey and at the width of a journal's column.
func (p *Page) Figures() (files []File, err error) {
	for _, f := range p.figures(inPrint) {
		svg, err := inPrint.svg(f)
		if err != nil {
			return nil, err
		}
		canvas := pdfCanvas{vgpdf.New(inPrint.width, inPrint.height)}
		inPrint.draw(f, canvas)
		var pdf bytes.Buffer
		if _, err := canvas.WriteTo(&pdf); err != nil {
			return nil, err
		}
		files = append(files, File{f.name + ".svg", []byte(svg)}, File{f.name + ".pdf", pdf.Bytes()})
	}
	return files, nil
}

// svgMends make an image fill the axes, where a viewer would keep its pixels square; give it its true
// type, without which only browsers show it; and name fonts of the same widths for a viewer that lacks ours.
var svgMends = strings.NewReplacer(
	"<image ", `<image preserveAspectRatio="none" `,
	"data:image/jpg;", "data:image/png;",
	"font-family:Liberation Sans", "font-family:Liberation Sans,Arial,Helvetica,sans-serif",
)

func (s *style) svg(f *figure) (string, error) {
	canvas := vgsvg.New(s.width, s.height)
	s.draw(f, canvas)
	var text strings.Builder
	_, err := canvas.WriteTo(&text)
	return svgMends.Replace(text.String()), err
}

func (s *style) draw(f *figure, canvas vg.CanvasSizer) {
	em := s.fontSize
	c := vgdraw.Crop(vgdraw.New(canvas), em/8, -1.2*em, em/5, -0.6*em)
	if !s.legend || len(f.keys) == 0 {
		f.Draw(c)
		return
	}
	f.Draw(vgdraw.Crop(c, 0, 0, 0, -1.2*em))
	text := f.Legend.TextStyle
	text.XAlign, text.YAlign = vgdraw.XRight, vgdraw.YCenter
	at := c.Max.Sub(vg.Point{Y: em / 4})
	for _, k := range slices.Backward(f.keys) {
		c.FillText(text, at, k.means)
		at.X -= text.Width(k.means) + em/4
		if k.sample != nil {
			box := vg.Rectangle{Min: at.Sub(vg.Point{X: 1.4 * em, Y: em / 2}), Max: at.Add(vg.Point{Y: em / 2})}
			k.sample.Thumbnail(&vgdraw.Canvas{Canvas: canvas, Rectangle: box})
		}
		at.X -= 2.2 * em
	}
}

// pdfCanvas mends images for vgpdf, which draws them upside down and knows only one clear colour in a palette.
type pdfCanvas struct{ *vgpdf.Canvas }

// DrawImage implements vg.Canvas.
func (c pdfCanvas) DrawImage(rect vg.Rectangle, img image.Image) {
	c.Canvas.DrawImage(rect, flipped(img))
}

func flipped(img image.Image) *image.NRGBA {
	size := img.Bounds().Size()
	turned := image.NewNRGBA(img.Bounds())
	for y := range size.Y {
		draw.Draw(turned, image.Rect(0, y, size.X, y+1), img, image.Pt(0, size.Y-1-y), draw.Src)
	}
	return turned
}
