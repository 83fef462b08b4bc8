package progress

import (
	"fmt"

	"github.com/cheggaaa/pb/v3"

	"nimseq/cmd/nimseq/internal/quantity"
)

// barTemplate has elements of ours, since pb's own rate credits resumed work and its estimate has no days.
// pb fits the line to the terminal by way of the gauge.
const barTemplate = `{{share .}}{{gauge .}}{{count .}}`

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
	return bar.SetTemplateString(barTemplate).Set(meterKey{}, m).Set(pb.CleanOnFinish, true).Set(pb.Color, false)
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
	register("share", false, shareElement)
	register("gauge", true, gaugeElement)
	register("count", false, countElement)
}

func shareElement(s *pb.State, r reading) (words string) {
	s.SetCurrent(int64(barSteps * r.share))
	if r.job.Label != "" {
		words = r.job.Label + " "
	}
	if r.bounded {
		words += fmt.Sprintf("%3d%% ", int(100*r.share))
	}
	return words
}

func gaugeElement(s *pb.State, r reading) string {
	if !r.bounded || s.AdaptiveElWidth() < leastGauge {
		return ""
	}
	return pb.ElementBar(s, "[", "=", ">", " ", "] ")
}

func countElement(s *pb.State, r reading) string {
	count := quantity.Count(r.done)
	if s.Width() < wideTerminal && r.done >= 1e6 {
		count = quantity.Short(float64(r.done))
	}
	return joined(count+" "+r.job.Unit, r.rate, r.left, r.detail)
}
