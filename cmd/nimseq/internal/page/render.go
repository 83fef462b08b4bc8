package page

import (
	"bytes"
	"fmt"
	"html/template"
	"image"
	"image/draw"
	"os"
	"strings"
	"syscall"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// chart is a figure as the page shows it.
type chart struct {
	Title, Caption string
	SVG            template.HTML
}

func charts(figures []*figure) (charts []chart) {
	for _, f := range figures {
		// vgsvg escapes every text.
		_, svg, _ := strings.Cut(f.svg(), "<svg")
		charts = append(charts, chart{f.title, f.caption, template.HTML("<svg" + svg)})
	}
	return charts
}

// File is a figure in one format.
type File struct {
	Name string
	Data []byte
}

// Figures returns each chart as SVG and as PDF, in grey and at the width of a journal's column.
func (p *Page) Figures() ([]File, error) { return files(p.figures(inPrint)) }

func files(figures []*figure) (files []File, err error) {
	for _, f := range figures {
		pdf, err := f.pdf()
		if err != nil {
			return nil, err
		}
		files = append(files, File{f.name + ".svg", []byte(f.svg())}, File{f.name + ".pdf", pdf})
	}
	return files, nil
}

func (f *figure) pdf() (data []byte, err error) {
	// vgpdf prepares a font in the temporary directory, and panics if that is full.
	defer func() {
		cause := recover()
		text, _ := cause.(string)
		if strings.HasPrefix(text, "vgpdf: could not generate font") {
			err = fmt.Errorf("%w in %s, where a PDF's font is prepared; make room there, or set TMPDIR", syscall.EIO, os.TempDir())
		} else if cause != nil {
			panic(cause)
		}
	}()
	canvas := pdfCanvas{vgpdf.New(f.style.width, f.height)}
	f.draw(canvas)
	var pdf bytes.Buffer
	_, err = canvas.WriteTo(&pdf)
	return pdf.Bytes(), err
}

// svgMends make an image fill the axes, where a viewer would keep its pixels square; give it its true
// type, without which only browsers show it; and name fonts of the same widths for a viewer that lacks ours.
var svgMends = strings.NewReplacer(
	"<image ", `<image preserveAspectRatio="none" `,
	"data:image/jpg;", "data:image/png;",
	"font-family:Liberation Sans", "font-family:Liberation Sans,Arial,Helvetica,sans-serif",
)

func (f *figure) svg() string {
	canvas := vgsvg.New(f.style.width, f.height)
	f.draw(canvas)
	var text strings.Builder
	_, _ = canvas.WriteTo(&text) // A strings.Builder cannot fail.
	return svgMends.Replace(text.String())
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
