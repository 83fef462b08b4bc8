package page

import (
	"math"
	"regexp"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"nimseq/cmd/nimseq/internal/quantity"
)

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

// logarithmic gives an axis a log scale from 1 to a little past high, with marks at powers of ten.
func (s *style) logarithmic(axis *plot.Axis, high uint64) {
	axis.Scale, axis.Min, axis.Max = plot.LogScale{}, 1, math.Pow(max(float64(high), 10), 1.03)
	axis.Tick.Marker = plot.TickerFunc(func(_, high float64) (ticks []plot.Tick) {
		decades := math.Floor(math.Log10(high))
		// Powers are short, so more of them fit.
		stride := max(int(math.Ceil(decades/(1.6*s.mostTicks))), 1)
		for power := 0; math.Pow10(power) <= high; power += stride {
			label := powerOfTen(power)
			if decades < 5 || power < 2 {
				label = quantity.Count(int64(math.Pow10(power)))
			}
			ticks = append(ticks, plot.Tick{Value: math.Pow10(power), Label: label})
		}
		return ticks
	})
}

func powerOfTen(exponent int) string { return "10^" + strconv.Itoa(exponent) }

var powerPattern = regexp.MustCompile(`^10\^(-?\d+)$`)

// raisedExponents sets a text such as 10^9 with its exponent raised. A PDF's font has no superscript digits.
type raisedExponents struct {
	text.Handler
	textRoom vg.Length
}

// Draw implements text.Handler.
func (h raisedExponents) Draw(c vg.Canvas, label string, base text.Style, at vg.Point) {
	power := powerPattern.FindStringSubmatch(label)
	if power == nil {
		h.Handler.Draw(c, label, base, at)
		return
	}
	exponent := base
	exponent.Font.Size *= 0.75
	at.X += vg.Length(base.XAlign) * (base.Width("10") + exponent.Width(power[1]))
	at.Y += vg.Length(base.YAlign) * base.Height(label)
	base.XAlign, base.YAlign = text.XLeft, text.YBottom
	exponent.XAlign, exponent.YAlign = text.XLeft, text.YBottom
	h.Handler.Draw(c, "10", base, at)
	h.Handler.Draw(c, power[1], exponent, at.Add(vg.Point{X: h.textRoom * base.Width("10"), Y: 0.4 * base.Font.Size}))
}
