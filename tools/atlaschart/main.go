// Command atlaschart draws how the four-digit games settle against their rare heaps, as docs/atlas.md shows it.
//
//	go run ./tools/atlaschart > docs/atlas.png
package main

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"log"
	"math"
	"os"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"nimseq/engine/atlas"
	"nimseq/engine/game"
)

// A game that settles sooner than this has too few heaps for its rare ones to mean much.
const leastHeaps = 1 << 10

var (
	solvedMark = draw.GlyphStyle{Color: color.RGBA{0, 114, 178, 255}, Radius: 2.5, Shape: draw.CircleGlyph{}}
	openMark   = draw.GlyphStyle{Color: color.Gray{150}, Radius: 2, Shape: draw.RingGlyph{}}
)

func main() {
	log.SetFlags(0)
	if err := run(os.Stdout); err != nil {
		log.Fatal("atlaschart: ", err)
	}
}

func run(out io.Writer) error {
	results, err := sparseForms()
	if err != nil {
		return err
	}
	var settled, searched, periods plotter.XYs
	for _, r := range results {
		rare := float64(*r.RareHeaps)
		switch {
		case r.Period == 0:
			searched = append(searched, plotter.XY{X: rare, Y: float64(r.Heaps)})
		case r.Preperiod+r.Period >= leastHeaps:
			settled = append(settled, plotter.XY{X: rare, Y: float64(r.Preperiod + r.Period)})
			periods = append(periods, plotter.XY{X: rare, Y: float64(r.Period)})
		}
	}
	left, right := panel("heaps"), panel("period")
	if err := errors.Join(
		addMarks(left, "open: heaps searched", openMark, searched),
		addMarks(left, "solved: preperiod + period", solvedMark, settled),
		addMarks(right, "solved", solvedMark, periods),
	); err != nil {
		return err
	}
	picture := vgimg.New(10*vg.Inch, 4*vg.Inch)
	tiles := draw.Tiles{Rows: 1, Cols: 2, PadX: vg.Centimeter, PadTop: vg.Millimeter * 3, PadRight: vg.Millimeter * 3}
	left.Draw(tiles.At(draw.New(picture), 0, 0))
	right.Draw(tiles.At(draw.New(picture), 1, 0))
	_, err = vgimg.PngCanvas{Canvas: picture}.WriteTo(out)
	return err
}

// sparseForms returns a result for each reduced form that has rare heaps.
func sparseForms() ([]atlas.Result, error) {
	games, err := game.Family("?.????")
	if err != nil {
		return nil, err
	}
	var results []atlas.Result
	seen := map[string]bool{}
	for _, g := range games {
		form, _ := g.Reduced()
		if r := atlas.Lookup(g).Computed; !seen[form.String()] && r != nil && r.RareHeaps != nil && *r.RareHeaps > 0 {
			results = append(results, *r)
		}
		seen[form.String()] = true
	}
	return results, nil
}

func panel(axis string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "rare heaps", axis
	p.X.Scale, p.Y.Scale = plot.LogScale{}, plot.LogScale{}
	p.X.Tick.Marker = plot.LogTicks{Prec: -1}
	p.Y.Tick.Marker = plot.TickerFunc(powersOfTwo)
	p.Legend.Top = true
	return p
}

func powersOfTwo(least, most float64) (ticks []plot.Tick) {
	for k := 0; math.Ldexp(1, k) <= most; k += 5 {
		if at := math.Ldexp(1, k); at >= least {
			ticks = append(ticks, plot.Tick{Value: at, Label: fmt.Sprint("2^", k)})
		}
	}
	return ticks
}

func addMarks(p *plot.Plot, name string, style draw.GlyphStyle, points plotter.XYs) error {
	marks, err := plotter.NewScatter(points)
	if err != nil {
		return err
	}
	marks.GlyphStyle = style
	p.Add(marks)
	p.Legend.Add(name, marks)
	return nil
}
