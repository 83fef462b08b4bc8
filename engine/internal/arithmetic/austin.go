package arithmetic

import (
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/game"
)

// austin is the theorem for codes that split and have a saltus. Doubling the period doubles the block, which
// makes each condition easier to meet, so it doubles for as long as there are values.
//
// Both conditions on options take an option as one heap and a remainder: the counters removed, with up to
// two more heaps. The values of the remainders are tabled by their counters, which keeps the work quadratic.
func (c *claim) austin(ctx context.Context) int {
	irregular := int(slices.Max(c.values[:c.start]))
	for ; ctx.Err() == nil; c.period, c.saltus = 2*c.period, 2*c.saltus {
		end := 3*c.start + 6*c.period + c.cycleFrom
		if !c.holdsTo(end) {
			break
		}
		w := window{claim: c, heaps: end + c.period, block: uint(c.saltus & -c.saltus)}
		if irregular < int(w.block) && w.hasWitnesses(ctx) && w.hasNoRival(ctx) {
			return end
		}
	}
	return 0
}

// window is one attempt at the theorem. Its checks give false once the context has ended.
type window struct {
	*claim
	heaps int
	// block is B, the largest power of two that divides the saltus.
	block uint
}

// hasWitnesses checks that each heap of the last two periods has a witness for every value below its own.
func (w window) hasWitnesses(ctx context.Context) bool {
	anyPairs, periodicPairs := w.lightPairs(ctx, 1), w.lightPairs(ctx, w.start)
	lastingPairs := func(m game.Move) lightPairs {
		if w.repeats(m) {
			return anyPairs
		}
		return periodicPairs
	}
	// The lasting witnesses that are a remainder alone.
	alone := w.remainders(func(m game.Move, rest int, values *bitset.BitSet) {
		if m.Leaves&game.LeaveNone != 0 && rest == 0 && w.repeats(m) {
			values.Set(0)
		}
		if m.Leaves&game.LeaveTwo != 0 {
			lastingPairs(m).addTo(values, rest, m.Unequal)
		}
	})
	// The remainders of the others. Under the mark !, one heap beside another must differ from it, as it
	// does for every value but 0.
	beside := func(lasting, zero bool) []bitset.BitSet {
		return w.remainders(func(m game.Move, rest int, values *bitset.BitSet) {
			pairs := anyPairs
			if lasting {
				pairs = lastingPairs(m)
			}
			if m.Leaves&game.LeaveThree != 0 && !m.Unequal {
				pairs.addTo(values, rest, false)
			}
			if m.Unequal && zero || uint(w.values[rest]) >= w.block {
				m.Leaves &^= game.LeaveTwo
			}
			if !lasting || w.repeats(m) {
				w.addUpToOne(m, rest, values)
			}
		})
	}
	ofZero, ofLow, ofHigh := beside(true, true), beside(true, false), beside(false, false)

	byBlock := make([][]int, uint(slices.Max(w.values[:w.heaps]))/w.block+1)
	for n := 1; n < w.heaps; n++ {
		block := uint(w.values[n]) / w.block
		byBlock[block] = append(byBlock[block], n)
	}
	witnessed := func(n int, v uint, remainders []bitset.BitSet) bool {
		return slices.ContainsFunc(byBlock[v/w.block], func(part int) bool {
			return part < n && remainders[n-part].Test(v^uint(w.values[part]))
		})
	}
	for n := w.heaps - 2*w.period; n < w.heaps; n++ {
		mex, low := uint(w.values[n]), uint(2*w.saltus)
		if ctx.Err() != nil || mex < low {
			return false
		}
		for v := range mex {
			remainders := ofHigh
			if v == 0 {
				remainders = ofZero
			} else if v < low {
				remainders = ofLow
			}
			if !alone[n].Test(v) && !witnessed(n, v, remainders) {
				return false
			}
		}
	}
	return true
}

// hasNoRival checks that no option with a part in the first period has a block sum of G(n), or of G(n) and
// an even number of blocks. Some periods on, such an option could have the value of its own heap.
func (w window) hasNoRival(ctx context.Context) bool {
	low := w.block - 1
	pairs := make([]bitset.BitSet, w.heaps)
	for n := 0; n < w.heaps && ctx.Err() == nil; n++ {
		for a := 1; a <= n/2; a++ {
			x, y := uint(w.values[a]), uint(w.values[n-a])
			pairs[n].Set(x&^low + y&^low + (x^y)&low)
		}
	}
	sums := w.remainders(func(m game.Move, rest int, values *bitset.BitSet) {
		if w.addUpToOne(m, rest, values); m.Leaves&game.LeaveThree != 0 {
			values.InPlaceUnion(&pairs[rest])
		}
	})
	for n := w.start; n < w.heaps && ctx.Err() == nil; n++ {
		for part := w.start; part < min(n, w.start+w.period); part++ {
			x, y, row := uint(w.values[n]), uint(w.values[part]), &sums[n-part]
			for rival := int(x&^low+(x^y)&low) - int(y&^low); rival < int(row.Len()); rival += 2 * int(w.block) {
				if rival >= 0 && row.Test(uint(rival)) {
					return false
				}
			}
		}
	}
	return ctx.Err() == nil
}

// lightPairs holds the values below a block of the splits into two heaps of at least `least`.
type lightPairs struct {
	least int
	// unequal has a set for each number of counters.
	unequal []bitset.BitSet
}

func (w window) lightPairs(ctx context.Context, least int) lightPairs {
	sets := make([]bitset.BitSet, w.heaps)
	for n := 0; n < w.heaps && ctx.Err() == nil; n++ {
		for a, b := least, n-least; a < b; a, b = a+1, b-1 {
			if v := uint(w.values[a] ^ w.values[b]); v < w.block {
				sets[n].Set(v)
			}
		}
	}
	return lightPairs{least, sets}
}

func (p lightPairs) addTo(values *bitset.BitSet, counters int, unequal bool) {
	values.InPlaceUnion(&p.unequal[counters])
	if !unequal && counters%2 == 0 && counters >= 2*p.least {
		values.Set(0)
	}
}

// remainders returns, for each number of counters, the values that add finds for every digit. It is told
// of the first cycle alone: a later digit does to n counters what the one a cycle before does to fewer.
func (w window) remainders(add func(m game.Move, rest int, values *bitset.BitSet)) []bitset.BitSet {
	sets, far := make([]bitset.BitSet, w.heaps), make([]bitset.BitSet, max(w.cycle, 1))
	for n := range sets {
		for _, m := range w.moves {
			switch rest := n - int(m.Removed); {
			case rest < 0:
			case w.repeats(m):
				add(m, rest, &far[n%len(far)])
			default:
				add(m, rest, &sets[n])
			}
		}
		sets[n].InPlaceUnion(&far[n%len(far)])
	}
	return sets
}

// addUpToOne adds the value of a remainder with no heap or one, if a move may leave that beside another heap.
func (w window) addUpToOne(m game.Move, rest int, values *bitset.BitSet) {
	if m.Leaves&game.LeaveOne != 0 && rest == 0 {
		values.Set(0)
	}
	if m.Leaves&game.LeaveTwo != 0 && rest > 0 {
		values.Set(uint(w.values[rest]))
	}
}
