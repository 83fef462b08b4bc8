package atlas

import (
	"sync"

	"nimseq/engine/game"
)

// restatement takes figures from the heaps of one game to those of another with the same root.
type restatement struct {
	from, to game.Root
	// target is the game of `to`.
	target game.Game
}

// listedRoots holds the game.Root of each name in this package's data that has been looked up. Many cousins ask for each.
var listedRoots sync.Map

func restate(listedAs string, g game.Game, root game.Root) restatement {
	from, known := listedRoots.Load(listedAs)
	if !known {
		from, _ = listedRoots.LoadOrStore(listedAs, must(game.Parse(listedAs)).Root())
	}
	return restatement{from.(game.Root), root, g}
}

// shifted is a heap as it moves between two games that repeat their values equally often.
func (r restatement) shifted(heap uint64) uint64 {
	return max(heap+r.to.Shift, r.from.Shift) - r.from.Shift
}

// heaps is how many values of the target follow from so many of the other game.
func (r restatement) heaps(n uint64) uint64 {
	if r.from.Times == r.to.Times || n == 0 {
		return r.shifted(n)
	}
	return r.to.First(r.from.Heap(n-1) + 1)
}

// excluded restates a bound that preperiod + period exceeds.
func (r restatement) excluded(bound uint64) uint64 {
	if r.from.Times == r.to.Times {
		// More zeros in front never shorten a preperiod, but they need not lengthen it.
		return min(bound, r.shifted(bound))
	}
	// A heap is lost to rounding at each end, and one to a period of 1, which repetition does not lengthen.
	const lost = 3
	return (max(r.from.Heap(bound), lost) - lost) * r.to.Times
}

// period restates the least preperiod and period.
func (r restatement) period(preperiod, period uint64) (uint64, uint64) {
	if r.from.Shift == r.to.Shift && r.from.Times == r.to.Times {
		return preperiod, period
	}
	if period > 1 {
		period = period / r.from.Times * r.to.Times
	}
	if start := r.from.Heap(preperiod); start > 1 {
		return r.to.First(start), period
	}
	// The root is periodic from heap 1, and the zeros in front may fit its period or not.
	preperiod = r.to.First(1)
	later := r.target.Values(int(preperiod + period))[period:]
	for preperiod > 0 && later[preperiod-1] == 0 {
		preperiod--
	}
	return preperiod, period
}

func (r restatement) result(run Result) Result {
	run.Heaps = r.heaps(run.Heaps)
	if run.Period == 0 {
		run.ExcludedThrough = r.excluded(run.ExcludedThrough)
	} else {
		run.Preperiod, run.Period = r.period(run.Preperiod, run.Period)
	}
	return run
}

// shape is zero between games that repeat their values unequally often, since their rare heaps differ.
func (r restatement) shape(s Shape) Shape {
	if r.from.Times != r.to.Times {
		return Shape{}
	}
	s.Heaps = r.shifted(s.Heaps)
	if s.LastRareHeap > 0 {
		s.LastRareHeap = r.shifted(s.LastRareHeap)
	}
	return s
}
