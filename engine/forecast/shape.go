package forecast

import (
	"math"
	"sort"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/internal/space"
)

// Known is what a longer search has shown of a game. It informs a forecast, and never gives a value.
type Known struct {
	// Each figure is that of so many Heaps, or 0 if it is not known.
	Heaps, RareHeaps, LastRareHeap, MaxValue uint64
}

// settles reports whether the rare heaps are known to die out.
func (k Known) settles() bool { return k.LastRareHeap > 0 && k.LastRareHeap <= k.Heaps/2 }

// shape is what the heaps so far say of those to come. It holds no time, so it is the same on any machine.
type shape struct {
	heaps uint64
	// splits is the number of moves that split a heap, and reach the most that any move removes.
	splits, reach uint64
	// rare is the number of rare heaps under the best mask, sparse space or not.
	rare    uint64
	sparse  bool
	largest uint64
	// rareBefore are the numbers at half and at a quarter of the heaps.
	rareBefore      [2]uint64
	lastRare, depth uint64
	// peaks are in order, and about peakSpacing apart.
	peaks []peak
	known Known
}

// peak is the largest value among so many heaps.
type peak struct{ heaps, value float64 }

// The growth of the values is measured at four peaks in each of the last five doublings.
const peakSpacing, peakSpan = 1.189, 32

func peaksOf(r *engine.Report) (peaks []peak) {
	for heaps := max(float64(r.Heaps)/peakSpan, 1); heaps <= float64(r.Heaps); heaps *= peakSpacing {
		i := sort.Search(len(r.Records), func(i int) bool { return float64(r.Records[i].Heap) >= heaps })
		if i > 0 {
			peaks = append(peaks, peak{heaps, float64(r.Records[i-1].Value)})
		}
	}
	return peaks
}

// shapeAt leaves out the past: the peaks and the earlier numbers of rare heaps.
func shapeAt(g game.Game, sp checkpoint.Space) shape {
	rule, _ := g.Octal()
	s := shape{heaps: sp.Heaps, splits: uint64(len(rule.Splits())), reach: rule.Reach(), sparse: sp.Sparse, depth: sp.Depth}
	s.largest = uint64(max(len(sp.Counts[0]), len(sp.Counts[1]), 1) - 1)
	switch {
	case s.splits == 0 || sp.Heaps == 0:
	case !sp.Sparse:
		s.rare, s.lastRare = space.Choose(rule, sp.Counts).RareHeaps(sp.Counts), sp.Heaps
	case len(sp.Rare) > 0:
		s.rare, s.lastRare = uint64(len(sp.Rare)), sp.Rare[len(sp.Rare)-1].Heap
	}
	return s
}

func shapeOf(r *engine.Report, known Known) shape {
	s := shapeAt(r.Game, r.Space)
	s.peaks, s.known = peaksOf(r), known
	for i := range s.rareBefore {
		s.rareBefore[i] = s.rare >> (i + 1)
		if r.Sparse {
			below := r.Heaps >> (i + 1)
			s.rareBefore[i] = uint64(sort.Search(len(r.Rare), func(j int) bool { return r.Rare[j].Heap >= below }))
		}
	}
	return s
}

// judgedHeaps is where the heaps so far start to say something of a game.
const judgedHeaps = 1 << 16

// dense reports whether nothing shows a sparse space. Every game starts without one, but in those
// that get one soon, under a quarter of the first 2^16 heaps are rare.
func (s shape) dense() bool {
	const late = 1 << 21
	if s.sparse || s.heaps < judgedHeaps || s.known.settles() {
		return false
	}
	return s.rare > s.heaps/4 || s.rare > 0 && s.heaps >= late
}

// seenHeaps is how far anybody has seen the values.
func (s shape) seenHeaps() float64 {
	if s.known.MaxValue == 0 {
		return float64(s.heaps)
	}
	return float64(max(s.heaps, s.known.Heaps))
}

// valueLimit estimates the heap at which the values of a game without a sparse space outgrow the largest that
// a run holds. They grow as a power of the heap, so it fits a line to the logarithms of the last peaks.
func (s shape) valueLimit() float64 {
	if seen := s.seenHeaps(); seen > 4*float64(s.heaps) {
		largest := float64(max(s.known.MaxValue, s.largest))
		power := math.Log(largest/float64(s.largest)) / math.Log(seen/float64(s.heaps))
		return seen * math.Pow(space.MaxValue/largest, 1/power)
	}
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
