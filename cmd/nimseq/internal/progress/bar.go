package progress

import (
	"fmt"

	"github.com/cheggaaa/pb/v3"

	"nimseq/cmd/nimseq/internal/quantity"
)

// barTemplate has elements of ours, since pb's own rate credits resumed work and its estimate has no days.
// pb fits the line to the terminal by way of the gauge.
const barTemplate = `{{label .}}{{share .}}{{gauge .}}{{count .}}{{rate .}}{{left .}}{{detail .}}`

const (
	// barSteps is the total of every bar, since a job may be bounded by a count, by a time or by both.
	barSteps = 1000
	// wideTerminal is the number of columns from which a count is written in full.
	wideTerminal = 100
	// leastGauge is the narrowest gauge worth drawing.
	leastGauge = 8
)

// meterKey finds the Meter among a bar's variables.
type meterKey struct{}

// Bar returns a bar that shows the meter. Start it, or add it to a pool.
func (m *Meter) Bar() *pb.ProgressBar {
	bar := pb.New(barSteps).SetCurrent(int64(barSteps * m.read().share))
	return bar.SetTemplateString(barTemplate).Set(meterKey{}, m).Set(pb.CleanOnFinish, true)
}

func init() {
	register := func(name string, adaptive bool, words func(*pb.State, reading) string) {
		pb.RegisterElement(name, pb.ElementFunc(func(s *pb.State, _ ...string) string {
			if r := s.Get(meterKey{}).(*Meter).read(); r.started {
				return words(s, r)
			}
			return ""
		}), adaptive)
	}
	register("label", false, func(_ *pb.State, r reading) string { return unlessEmpty("%s ", r.job.Label) })
	register("share", false, shareElement)
	register("gauge", true, gaugeElement)
	register("count", false, countElement)
	register("rate", false, func(_ *pb.State, r reading) string { return unlessEmpty(", %s", r.rate) })
	register("left", false, func(_ *pb.State, r reading) string { return unlessEmpty(", %s", r.left) })
	register("detail", false, func(_ *pb.State, r reading) string { return unlessEmpty(", %s", r.detail) })
}

func unlessEmpty(format, words string) string {
	if words == "" {
		return ""
	}
	return fmt.Sprintf(format, words)
}

func shareElement(s *pb.State, r reading) string {
	if s.SetCurrent(int64(barSteps * r.share)); !r.bounded {
		return ""
	}
	return fmt.Sprintf("%3d%% ", int(100*r.share))
}

func gaugeElement(s *pb.State, r reading) string {
	if !r.bounded || s.AdaptiveElWidth() < leastGauge {
		return ""
	}
	return pb.ElementBar(s, "[", "=", ">", " ", "] ")
}

func countElement(s *pb.State, r reading) string {
	if s.Width() < wideTerminal && r.done >= 1e6 {
		return quantity.Short(float64(r.done)) + " " + r.job.Unit
	}
	return quantity.Count(r.done) + " " + r.job.Unit
}
