package game

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

// split stands for all the ways to divide some counters into two heaps, or into three.
type split struct {
	counters int
	digit    digit
}

// definition looks at every option of every heap, and is what the faster methods are tested against.
// Its one economy is to work out the values of a split once, however many digits lead to it.
type definition struct {
	game   Game
	values []uint32
	// The game's moves that remove fewer than horizon counters, by what they leave.
	horizon   int
	whole     []int // those still to come
	oneHeap   []int
	splitting []Move
	// seen is scratch space. Its length is a power of two above twice every value, so it holds
	// any xor of values, and the mex.
	seen   []bool
	splits map[split]*bitset.BitSet
}

func newDefinition(g Game) method {
	return &definition{game: g, seen: make([]bool, 2), splits: map[split]*bitset.BitSet{}}
}

func (d *definition) next() uint32 {
	n := len(d.values)
	if n == d.horizon {
		d.lookAhead()
	}
	var bySplits bitset.BitSet
	for _, m := range d.splitting {
		if int(m.Removed) > n {
			break
		}
		rest := n - int(m.Removed)
		if m.Leaves&LeaveTwo != 0 {
			bySplits.InPlaceUnion(d.valuesOf(split{rest, digit{LeaveTwo, m.Unequal}}))
		}
		if m.Leaves&LeaveThree != 0 {
			bySplits.InPlaceUnion(d.valuesOf(split{rest, digit{LeaveThree, m.Unequal}}))
		}
	}
	seen, values := d.seen, d.values
	clear(seen)
	if len(d.whole) > 0 && d.whole[0] == n {
		seen[0], d.whole = true, d.whole[1:]
	}
	for _, removed := range d.oneHeap {
		if removed >= n {
			break
		}
		seen[values[n-removed]] = true
	}
	mex := uint32(0)
	for seen[mex] || bySplits.Test(uint(mex)) {
		mex++
	}
	if need := 2 << bits.Len32(mex); need > len(seen) {
		d.seen = make([]bool, need)
	}
	d.values = append(d.values, mex)
	return mex
}

// lookAhead lists the moves of the next heaps, and forgets splits that no move leads to again.
func (d *definition) lookAhead() {
	from := d.horizon
	d.horizon = 2*from + 64
	for m := range d.game.Moves(uint64(d.horizon - 1)) {
		removed := int(m.Removed)
		if removed < from {
			continue
		}
		if m.Leaves&LeaveNone != 0 {
			d.whole = append(d.whole, removed)
		}
		if m.Leaves&LeaveOne != 0 {
			d.oneHeap = append(d.oneHeap, removed)
		}
		if m.digit().splits() {
			d.splitting = append(d.splitting, m)
		}
	}
	for s := range d.splits {
		if s.counters+int(d.splitting[len(d.splitting)-1].Removed) < from {
			delete(d.splits, s)
		}
	}
}

func (d *definition) valuesOf(s split) *bitset.BitSet {
	if set, ok := d.splits[s]; ok {
		return set
	}
	gap := 0
	if s.digit.unequal {
		gap = 1
	}
	clear(d.seen)
	if s.digit.leaves == LeaveTwo {
		d.markPairs(s.counters, 1, gap, 0)
	} else {
		for a := 1; 3*a <= s.counters; a++ {
			d.markPairs(s.counters-a, a+gap, gap, d.values[a])
		}
	}
	set := bitset.New(uint(len(d.seen) / 2))
	for v, is := range d.seen[:len(d.seen)/2] {
		if is {
			set.Set(uint(v))
		}
	}
	d.splits[s] = set
	return set
}

// markPairs marks beside xor G(a) xor G(b) for all a + b = counters with least <= a <= b - gap.
func (d *definition) markPairs(counters, least, gap int, beside uint32) {
	seen, values := d.seen, d.values
	for a, b := least, counters-least; a+gap <= b; a, b = a+1, b-1 {
		seen[beside^values[a]^values[b]] = true
	}
}
