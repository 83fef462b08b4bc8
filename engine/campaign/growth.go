package campaign

import (
	"math"
	"sort"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// shape is what the heaps so far say of those to come.
type shape struct {
	heaps uint64
	// rare is the number of rare heaps under the best mask, sparse space or not.
	rare   uint64
	sparse bool
	// records are the first heaps of some record values, the largest last.
	records []checkpoint.Heap
}

func shapeOf(r *engine.Report) shape {
	s := shape{heaps: r.Heaps, rare: uint64(len(r.Rare)), sparse: r.Sparse, records: r.Records}
	if rule, _ := r.Game.Octal(); !r.Sparse && r.Game.Splits() && r.Heaps > 0 {
		s.rare = space.Choose(rule, r.Counts).RareHeaps(r.Counts)
	}
	return s
}

// dense reports whether the game shows no sign of a sparse space. Every game starts without one, but in those
// that get one soon, under a quarter of the first 2^16 heaps are rare.
func (s shape) dense() bool {
	const late = 1 << 21
	return !s.sparse && s.heaps >= judgedHeaps && (s.rare > s.heaps/4 || s.rare > 0 && s.heaps >= late)
}

// largestBelow is the largest value among so many heaps.
func (s shape) largestBelow(heaps uint64) float64 {
	i := sort.Search(len(s.records), func(i int) bool { return s.records[i].Heap >= heaps })
	if i == 0 {
		return 1
	}
	return max(float64(s.records[i-1].Value), 1)
}

// valueDoublings are those over which the growth of the values is measured.
const valueDoublings = 4

// valueLimit estimates the heap at which the values outgrow the largest that a run holds. Without a sparse space
// they grow as a power of the heap, which the last doublings give. With one they all but stop.
func (s shape) valueLimit() float64 {
	largest := s.largestBelow(s.heaps)
	power := math.Log2(largest/s.largestBelow(s.heaps>>valueDoublings)) / valueDoublings
	if !s.dense() || power <= 0 {
		return math.Inf(1)
	}
	return float64(s.heaps) * math.Pow(space.MaxValue/largest, 1/power)
}

// spareMemory is what an estimate adds to be on the safe side.
const spareMemory = 32 << 20

// memoryFor is a budget for a game that holds so many values from each end, and has so many rare heaps.
func memoryFor(window, rare uint64) uint64 {
	const mebibyte = 1 << 20
	// A run keeps a quarter for its saves, and the process has needs of its own.
	return (proved.Need(window, rare)/3*4/mebibyte+1)*mebibyte + engine.MinMemory + spareMemory
}

// fits reports whether an estimate of memoryFor may fit a budget, were it not on the safe side.
func fits(estimate, budget uint64) bool { return estimate-spareMemory <= budget }

// denseMemory is the budget that a game without a sparse space needs to reach a heap.
func (s shape) denseMemory(heaps uint64) uint64 {
	heaps = min(heaps, 1<<50)
	return memoryFor(heaps, uint64(float64(heaps)*float64(s.rare)/float64(s.heaps)))
}
