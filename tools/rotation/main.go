// Command rotation draws a game's last values against the heap and against the phase, as docs/engine.md shows them.
//
//	nimseq values 0.06 --heaps 2^19 --format u16 | go run ./tools/rotation -alpha 0.1574297 > docs/rotation.png
package main

import (
	"encoding/binary"
	"errors"
	"flag"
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
)

// shown is the number of heaps drawn.
const shown = 30000

// colours mark the commonest value in each third of the range.
var colours = [...]color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}}

func main() {
	log.SetFlags(0)
	alpha := flag.Float64("alpha", 0, "the rotation, in turns for each heap")
	flag.Parse()
	if err := run(os.Stdout, os.Stdin, *alpha); err != nil {
		log.Fatal("rotation: ", err)
	}
}

func run(out io.Writer, in io.Reader, alpha float64) error {
	raw, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	if len(raw) < 2*shown || alpha <= 0 {
		return errors.New("it needs -alpha, and 30,000 values or more from nimseq values --format u16")
	}
	first, values := len(raw)/2-shown, make([]uint16, shown)
	if _, err := binary.Decode(raw[2*first:], binary.LittleEndian, values); err != nil {
		return err
	}
	byHeap, err := panel(values, "heap n, in thousands", func(i int) float64 { return float64(first+i) / 1000 })
	if err != nil {
		return err
	}
	byPhase, err := panel(values, fmt.Sprintf("phase frac(n × %v)", alpha), func(i int) float64 { return math.Mod(float64(first+i)*alpha, 1) })
	if err != nil {
		return err
	}
	picture := vgimg.New(10*vg.Inch, 4*vg.Inch)
	tiles := draw.Tiles{Rows: 1, Cols: 2, PadX: vg.Centimeter, PadTop: vg.Millimeter * 3, PadRight: vg.Millimeter * 3}
	byHeap.Draw(tiles.At(draw.New(picture), 0, 0))
	byPhase.Draw(tiles.At(draw.New(picture), 1, 0))
	_, err = vgimg.PngCanvas{Canvas: picture}.WriteTo(out)
	return err
}

// panel has a grey dot for each value, and a coloured one for each of the marked values.
func panel(values []uint16, axis string, x func(i int) float64) (*plot.Plot, error) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = axis, "G(n)"
	add := func(ink color.Color, radius vg.Length, wanted func(uint16) bool) error {
		var points plotter.XYs
		for i, v := range values {
			if wanted(v) {
				points = append(points, plotter.XY{X: x(i), Y: float64(v)})
			}
		}
		dots, err := plotter.NewScatter(points)
		if err == nil {
			dots.GlyphStyle = draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.BoxGlyph{}}
			p.Add(dots)
		}
		return err
	}
	err := add(color.Gray{150}, 0.4, func(uint16) bool { return true })
	for i, marked := range commonest(values) {
		err = errors.Join(err, add(colours[i], 2, func(v uint16) bool { return v == marked }))
	}
	return p, err
}

func commonest(values []uint16) (marked [len(colours)]uint16) {
	var counts [1 << 16]int
	var most [len(colours)]int
	top := 0
	for _, v := range values {
		top = max(top, int(v))
	}
	for _, v := range values {
		third := int(v) * len(colours) / (top + 1)
		if counts[v]++; counts[v] > most[third] {
			most[third], marked[third] = counts[v], v
		}
	}
	return marked
}
