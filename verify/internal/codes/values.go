package codes

import (
	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/game"
)

// Both functions here return one that gives G(n), once p.values has the heaps before n. They share one
// economy: what a repeating digit leaves of heap n, the digit a cycle later leaves of heap n + cycle.
// So only the first cycle is played, into sets that are kept for each residue of n.

// subtractingValues is for a code that never splits.
func (p *Proof) subtractingValues() func(n int) int {
	places := p.places(game.LeaveNone|game.LeaveOne, p.cycleFrom+p.cycle)
	kept, lowest := make([]bitset.BitSet, p.cycle), make([]int, p.cycle)
	// seenAt holds for each value the last heap that had it by a digit before the cycle, plus one.
	seenAt := make([]int, p.heaps+1)
	return func(n int) int {
		far, low := &kept[n%p.cycle], &lowest[n%p.cycle]
		for _, k := range places {
			leaves := p.digits[k].Leaves
			v := 0
			if k < n && leaves&game.LeaveOne != 0 {
				v = p.values[n-k]
			} else if k != n || leaves&game.LeaveNone == 0 {
				continue
			}
			if k < p.cycleFrom {
				seenAt[v] = n + 1
			} else {
				far.Set(uint(v))
			}
		}
		for far.Test(uint(*low)) {
			*low++
		}
		mex := *low
		for far.Test(uint(mex)) || seenAt[mex] == n+1 {
			mex++
		}
		return mex
	}
}

// splittingValues is for any code.
func (p *Proof) splittingValues() func(n int) int {
	residues := max(p.cycle, 1)
	farOptions, farPairs := make([]bitset.BitSet, residues), make([]bitset.BitSet, residues)
	// splits[m] has the values of m counters in two unequal heaps, and thirds those that a move leaves beside a third heap.
	var splits []*bitset.BitSet
	var thirds thirdHeaps
	places := p.places(0xF, p.cycleFrom+p.cycle)
	return func(n int) int {
		splits = append(splits, new(bitset.BitSet))
		for a := 1; 2*a < n; a++ {
			splits[n].Set(uint(p.values[a] ^ p.values[n-a]))
		}
		var options, pairs bitset.BitSet
		for _, k := range places {
			switch {
			case k > n:
			case k < p.cycleFrom:
				p.play(p.digits[k], n-k, splits[n-k], &options, &pairs)
			default:
				p.play(p.digits[k], n-k, splits[n-k], &farOptions[n%residues], &farPairs[n%residues])
			}
		}
		if old := n - p.cycleFrom - p.cycle; old >= 0 {
			splits[old] = nil
		}
		options.InPlaceUnion(&farOptions[n%residues])
		thirds.pairs = append(thirds.pairs, pairs.Union(&farPairs[n%residues]))
		mex := 0
		for options.Test(uint(mex)) || thirds.give(p.values, n, mex) {
			mex++
		}
		return mex
	}
}

// play adds what a move leaves of `rest` counters to options, or to pairs if it wants a third heap beside them.
func (p *Proof) play(m game.Move, rest int, splits, options, pairs *bitset.BitSet) {
	if rest == 0 && m.Leaves&game.LeaveNone != 0 || rest > 0 && m.Leaves&game.LeaveOne != 0 {
		options.Set(uint(p.values[rest]))
	}
	halves := rest >= 2 && rest%2 == 0 && !m.Unequal
	if m.Leaves&game.LeaveTwo != 0 {
		if options.InPlaceUnion(splits); halves {
			options.Set(0)
		}
	}
	switch {
	case m.Leaves&game.LeaveThree == 0:
	case m.Unequal:
		for a := 1; 3*a < rest; a++ {
			for b := a + 1; a+2*b < rest; b++ {
				options.Set(uint(p.values[a] ^ p.values[b] ^ p.values[rest-a-b]))
			}
		}
	default:
		if pairs.InPlaceUnion(splits); halves {
			pairs.Set(0)
		}
	}
}

// thirdHeaps finds the moves that leave three heaps.
type thirdHeaps struct {
	// pairs[m] has the values of two heaps that, with the counters removed, make m.
	pairs []*bitset.BitSet
	// lastFound is the third heap that last gave a value at an odd or an even heap. It often does so again.
	lastFound [][2]int
}

// give reports whether heap n has such a move to value v. It tries every third heap before it says no.
func (t *thirdHeaps) give(values []int, n, v int) bool {
	for v >= len(t.lastFound) {
		t.lastFound = append(t.lastFound, [2]int{1, 1})
	}
	third := &t.lastFound[v][n%2]
	for range n - 1 {
		if t.pairs[n-*third].Test(uint(v ^ values[*third])) {
			return true
		}
		if *third++; *third == n {
			*third = 1
		}
	}
	return false
}
