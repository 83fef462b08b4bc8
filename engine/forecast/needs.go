package forecast

import (
	"math"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/phase"
	"nimseq/engine/internal/proved"
)

// spareMemory is what an estimate adds to be on the safe side.
const spareMemory = 32 << 20

// budgetFor is a memory budget under which the solver has so many bytes.
func budgetFor(bytes uint64) uint64 {
	const mebibyte = 1 << 20
	solver := budget.Request{}.Resolve(0).ForJob().Sub(budget.Solver)
	return (solver.WholeFor(bytes)/mebibyte+1)*mebibyte + spareMemory
}

// fits reports whether an estimate of budgetFor may fit a budget, were it not on the safe side.
func fits(estimate, budget uint64) bool { return estimate-spareMemory <= budget }

// holding is what a run has at hand by the time it reaches some heap.
type holding struct {
	// window is the number of values from each end, and trail the number that far taps read.
	window, trail uint64
	rare          uint64
	// lists is the memory of the phase path.
	lists uint64
}

func (s shape) holdingAt(goal uint64) holding {
	// The deepest witness creeps on long after the opening, and a save keeps up with it.
	const creep, longestCreep = 16, 1 << 24
	// Beyond the largest window, nothing is foretold but the limit.
	goal = min(goal, proved.LargestWindow<<20)
	rare := s.rareAt(float64(max(goal, s.heaps)), fearful)
	h := holding{rare: uint64(rare), window: min(max(creep*s.depth, judgedHeaps), longestCreep)}
	lastRare := min(max(s.lastRare, s.known.LastRareHeap), goal)
	power, _ := s.rarePowers()
	const stillComing = 0.3
	switch near := proved.NearHeaps(h.rare); {
	case s.dense():
		h.window = goal
	case power > stillComing && !s.known.settles() && near > proved.NearHeaps(0):
		h.window = proved.LargestWindow / 2
	case lastRare > near:
		h.window, h.trail = max(h.window, near), lastRare
	default:
		h.window = max(h.window, lastRare)
	}
	h.window = min(h.window, goal) + s.reach
	// A goal just past a power of two can do without the next lists.
	for end := proved.PowerOfTwo(min(goal-goal/16, proved.LargestWindow)); end > judgedHeaps && h.lists == 0; end /= 2 {
		if end >= s.heaps && s.phaseApplies(float64(end/2), s.rareAt(float64(end/2), fearful)) {
			h.lists = phase.Memory(end)
		}
	}
	return h
}

// memoryAt is a budget under which a run reaches a heap at the pace foretold.
func (s shape) memoryAt(goal uint64) uint64 {
	// valueMemory is what the paths hold for each value of a game with a sparse space.
	const valueMemory = 128 << 10
	h := s.holdingAt(goal)
	bytes := proved.Need(h.window, h.rare) + h.lists/4*5
	if h.trail > 0 {
		// The window is there twice while it grows, and a third of the budget is left to the paths.
		bytes = (bytes + 3*proved.PowerOfTwo(h.trail)) / 2 * 3
	}
	if s.dense() {
		return budgetFor(bytes)
	}
	return budgetFor(bytes) + min(max(s.largest, s.known.MaxValue), 2048)*valueMemory
}

// getsThere reports whether a game without a sparse space reaches a heap within a budget, however slowly.
func (s shape) getsThere(goal, memory uint64) bool {
	h := s.holdingAt(goal)
	return fits(budgetFor(proved.Need(h.window, h.rare)), memory)
}

// A run stores its first values, and later ones while it is slow.
const (
	storedHeaps = 1 << 22
	storedRate  = 5e6
	// pointGap is the seconds between restart points.
	pointGap = 2
)

// diskAt is what a run of so many seconds would fill within the usual budget, or what it needs if that is more.
func (s shape) diskAt(goal uint64, seconds float64, counts []uint64) uint64 {
	h := s.holdingAt(goal)
	// Values pack to about their entropy, which rises by less than a bit with each doubling.
	width := entropy(counts)/8 + 0.1
	if !s.sparse && s.splits > 0 {
		width = min(width+math.Log2(float64(max(goal, s.heaps))/float64(max(s.heaps, 1)))/8, 2)
	}
	stored := float64(min(goal, storedHeaps))
	if float64(goal) < storedRate*seconds {
		stored = float64(goal)
	}
	// Two saves and the next hold a window, a trail and the records each, and the prefix is stored once.
	records := 2 * float64(len(counts)+32) * 256 * max(math.Log2(float64(goal)/storedHeaps), 0.1)
	least := 3*(width*float64(h.window+h.trail)+records) + width*float64(h.window) + checkpoint.MinDisk
	points := seconds / pointGap * width * float64(min(max(s.depth, h.trail, judgedHeaps), goal))
	return uint64(min(max(least, min(least+width*stored+points, checkpoint.DefaultDisk)), checkpoint.MaxHeaps))
}

// entropy is in bits a value.
func entropy(counts []uint64) (bits float64) {
	total := 0.0
	for _, count := range counts {
		total += float64(count)
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / total
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
