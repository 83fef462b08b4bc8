package game

import "github.com/bits-and-blooms/bitset"

// frontier computes a repeating code that never splits, such as an all-but game, in linear time.
//
// A move by a repeating digit that heap n has, heap n + len(cycle) has too, with the same result. So the
// values of those far moves are kept, one set for each residue of n, and only ever grow. The mex is the
// first hole in that set which none of the few near moves fills.
type frontier struct {
	// near and whole hold the places before the cycle at which a move may leave one heap, and nothing.
	near       []int
	whole      bitset.BitSet
	firstCycle []Move
	values     []uint32
	far        []bitset.BitSet
	// firstHole is the mex of each far set.
	firstHole []uint
	// filledAt[v] is the last heap with a near move to value v. It goes one past the largest value.
	filledAt []int32
}

func newFrontier(g Game) method {
	f := &frontier{
		firstCycle: g.ThroughCycle()[len(g.moves):], filledAt: []int32{-1},
		far: make([]bitset.BitSet, len(g.cycle)), firstHole: make([]uint, len(g.cycle)),
	}
	for _, m := range g.moves {
		if m.Leaves&LeaveOne != 0 {
			f.near = append(f.near, int(m.Removed))
		}
		if m.Leaves&LeaveNone != 0 {
			f.whole.Set(uint(m.Removed))
		}
	}
	return f
}

func (f *frontier) next() uint32 {
	n, values, filledAt := len(f.values), f.values, f.filledAt
	residue := n % len(f.far)
	far := &f.far[residue]
	for _, m := range f.firstCycle {
		switch rest := n - int(m.Removed); {
		case rest == 0 && m.Leaves&LeaveNone != 0:
			far.Set(0)
		case rest > 0 && m.Leaves&LeaveOne != 0:
			far.Set(uint(values[rest]))
		}
	}
	if f.whole.Test(uint(n)) {
		filledAt[0] = int32(n)
	}
	for _, removed := range f.near {
		if removed >= n {
			break
		}
		filledAt[values[n-removed]] = int32(n)
	}
	f.firstHole[residue] = firstClear(far, f.firstHole[residue])
	mex := f.firstHole[residue]
	for filledAt[mex] == int32(n) {
		mex = firstClear(far, mex+1)
	}
	if int(mex) == len(filledAt)-1 {
		f.filledAt = append(f.filledAt, -1)
	}
	f.values = append(f.values, uint32(mex))
	return uint32(mex)
}
