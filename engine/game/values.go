package game

import (
	"iter"
	"slices"

	"github.com/bits-and-blooms/bitset"
)

// The heaps that each method reaches within about a minute.
const (
	linearHeaps    = 1 << 26
	squaresHeaps   = 1 << 22
	frontierHeaps  = 1 << 22
	denseSetHeaps  = 1 << 21
	quadraticHeaps = 1 << 17
	cubicHeaps     = 1 << 13
)

// method computes the exact values of one game in order, from heap 0.
type method interface {
	next() uint32
}

// plan is the method for a game, with its limit and how its time grows.
type plan struct {
	start  func(Game) method
	limit  int
	growth string
}

func (g Game) plan() plan {
	// The engine is the fast method for octal games, and is tested against the definition.
	_, isOctal := g.Octal()
	threeUnequal := func(m Move) bool { return m.Unequal && m.Leaves&LeaveThree != 0 }
	switch {
	case g.set != nil:
		return g.set.plan
	case g.cycleLeaves()&LeaveOne == 0 && !g.Splits():
		return plan{newDefinition, linearHeaps, "linear"}
	case !g.Splits():
		return plan{newFrontier, frontierHeaps, "linear"}
	case isOctal:
		return plan{newDefinition, quadraticHeaps, "quadratic"}
	case slices.ContainsFunc(g.ThroughCycle(), threeUnequal):
		return plan{newDefinition, cubicHeaps, "cubic"}
	}
	return plan{newSplitter, quadraticHeaps, "quadratic"}
}

// Limit is the number of heaps that Values and Sequence are fit for, with how their time grows:
// "linear", "quadratic", "cubic" or the like. They do not enforce it.
func (g Game) Limit() (heaps int, growth string) {
	p := g.plan()
	return p.limit, p.growth
}

// Values returns G(0) to G(heaps-1), each as the mex of all its options.
func (g Game) Values(heaps int) []uint32 {
	values := make([]uint32, 0, heaps)
	for v := range g.Sequence() {
		if len(values) == heaps {
			break
		}
		values = append(values, v)
	}
	return values
}

// Sequence yields G(0), G(1) and so on without end, each as the mex of all its options.
func (g Game) Sequence() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for m := g.plan().start(g); ; {
			if !yield(m.next()) {
				return
			}
		}
	}
}

// firstClear is the least value from `from` on that a set lacks.
func firstClear(set *bitset.BitSet, from uint) uint {
	if v, ok := set.NextClear(from); ok {
		return v
	}
	return max(from, set.Len())
}
