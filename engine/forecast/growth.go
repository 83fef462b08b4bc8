package forecast

import (
	"math"
	"sort"

	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// shape is what the heaps so far say of those to come.
type shape struct {
	heaps uint64
	// rare is the number of rare heaps under the best mask, sparse space or not.
	rare   uint64
	sparse bool
	// peaks are in order, and about peakSpacing apart.
	peaks []peak
}

// peak is the largest value among so many heaps.
type peak struct{ heaps, value float64 }

// The growth of the values is measured at four peaks in each of the last five doublings.
const peakSpacing, peakSpan = 1.189, 32

func peaksOf(r *engine.Report) (peaks []peak) {
	for heaps := max(float64(r.Heaps)/peakSpan, 1); heaps <= float64(r.Heaps); heaps *= peakSpacing {
		if i := sort.Search(len(r.Records), func(i int) bool { return float64(r.Records[i].Heap) >= heaps }); i > 0 {
			peaks = append(peaks, peak{heaps, float64(r.Records[i-1].Value)})
		}
	}
	return peaks
}

func shapeOf(r *engine.Report) shape {
	s := shape{heaps: r.Heaps, rare: uint64(len(r.Rare)), sparse: r.Sparse, peaks: peaksOf(r)}
	if rule, _ := r.Game.Octal(); !r.Sparse && r.Game.Splits() && r.Heaps > 0 {
		s.rare = space.Choose(rule, r.Counts).RareHeaps(r.Counts)
	}
	return s
}

// judgedHeaps is where the heaps so far start to say something of a game.
const judgedHeaps = 1 << 16

// dense reports whether the game shows no sign of a sparse space. Every game starts without one, but in those
// that get one soon, under a quarter of the first 2^16 heaps are rare.
func (s shape) dense() bool {
	const late = 1 << 21
	return !s.sparse && s.heaps >= judgedHeaps && (s.rare > s.heaps/4 || s.rare > 0 && s.heaps >= late)
}

// valueLimit estimates the heap at which the values of a game without a sparse space outgrow the largest that
// a run holds. They grow as a power of the heap, so it fits a line to the logarithms of the last peaks.
func (s shape) valueLimit() float64 {
	var n, x, y, xx, xy float64
	for _, p := range s.peaks {
		if p.heaps*peakSpan >= float64(s.heaps) && p.value > 0 {
			heaps, value := math.Log2(p.heaps), math.Log2(p.value)
			n, x, y, xx, xy = n+1, x+heaps, y+value, xx+heaps*heaps, xy+heaps*value
		}
	}
	const leastPeaks = 4
	power := (n*xy - x*y) / (n*xx - x*x)
	if n < leastPeaks || power <= 0 {
		return math.Inf(1)
	}
	return math.Exp2(x/n + (math.Log2(space.MaxValue)-y/n)/power)
}

// spareMemory is what an estimate adds to be on the safe side.
const spareMemory = 32 << 20

// memoryFor is a budget for a game that holds so many values from each end, and has so many rare heaps.
func memoryFor(window, rare uint64) uint64 {
	const mebibyte = 1 << 20
	solver := budget.Request{}.Resolve(0).ForJob().Sub(budget.Solver)
	return (solver.WholeFor(proved.Need(window, rare))/mebibyte+1)*mebibyte + spareMemory
}

// fits reports whether an estimate of memoryFor may fit a budget, were it not on the safe side.
func fits(estimate, budget uint64) bool { return estimate-spareMemory <= budget }

// denseMemory is the budget that a game without a sparse space needs to reach a heap.
func (s shape) denseMemory(heaps uint64) uint64 {
	heaps = min(heaps, 1<<50)
	return memoryFor(heaps, uint64(float64(heaps)*float64(s.rare)/float64(s.heaps)))
}
