package codes

import (
	"cmp"
	"context"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/game"
)

// austin is the tables with which the conditions of Austin's theorem are checked, one option at a time.
type austin struct {
	*Proof
	// block is B.
	block int
	// byValue lists the heaps of each value from heap 1 on, and byBlock those of each block of values.
	byValue, byBlock map[int][]int
	// The places of the digits that split.
	inTwo, inThree []int
	// For each number of counters: the values below B of its splits in two, those of the splits whose heaps are
	// both periodic, and the block sums of them all. highest bounds the value and the block sums of so many or fewer.
	light, periodic, sums []bitset.BitSet
	highest               []int
}

func (p *Proof) checkAustin(ctx context.Context) error {
	a := austin{
		Proof: p, block: 1, byValue: map[int][]int{}, byBlock: map[int][]int{},
		inTwo: p.places(game.LeaveTwo, p.heaps), inThree: p.places(game.LeaveThree, p.heaps),
		light: make([]bitset.BitSet, p.heaps), periodic: make([]bitset.BitSet, p.heaps), sums: make([]bitset.BitSet, p.heaps),
		highest: make([]int, p.heaps),
	}
	for p.saltus%(2*a.block) == 0 {
		a.block *= 2
	}
	if v := slices.Max(p.values[:p.start]); v >= a.block {
		return falsef("is false: the value %d comes before heap %d, and is not below the block, %d", v, p.start, a.block)
	}
	for _, step := range []func(n int) error{a.table, a.checkWitnesses, a.checkRivals} {
		for n := 1; n < p.heaps; n++ {
			if err := cmp.Or(ctx.Err(), step(n)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *austin) blockSum(x, y int) int { return (x/a.block+y/a.block)*a.block + (x^y)%a.block }

func (a *austin) table(n int) error {
	v := a.values[n]
	a.byValue[v], a.byBlock[v/a.block] = append(a.byValue[v], n), append(a.byBlock[v/a.block], n)
	a.highest[n] = max(a.highest[n-1], v)
	for small := 1; 2*small <= n; small++ {
		x, y := a.values[small], a.values[n-small]
		sum := a.blockSum(x, y)
		a.sums[n].Set(uint(sum))
		a.highest[n] = max(a.highest[n], sum)
		if x^y < a.block {
			if a.light[n].Set(uint(x ^ y)); small >= a.start {
				a.periodic[n].Set(uint(x ^ y))
			}
		}
	}
	return nil
}

func (a *austin) checkWitnesses(n int) error {
	if n < a.heaps-2*a.period {
		return nil
	}
	for v := range max(a.values[n], 2*a.saltus) {
		lasting := v < 2*a.saltus
		if !a.lightWitness(n, v) && !slices.ContainsFunc(a.byBlock[v/a.block], func(c int) bool { return a.witness(n, v, c, lasting) }) {
			return falsef("is false: at heap %d the value %d has no witness that the theorem can use", n, v)
		}
	}
	return nil
}

// lightWitness looks for a lasting witness that is light as a whole: nothing, or two heaps.
func (a *austin) lightWitness(n, v int) bool {
	if v >= a.block {
		return false
	}
	if v == 0 && a.digit(n).Leaves&game.LeaveNone != 0 {
		return true
	}
	return slices.ContainsFunc(a.inTwo, func(k int) bool {
		if k > n || !a.pairs(k, true)[n-k].Test(uint(v)) {
			return false
		}
		if v > 0 || !a.digit(k).Unequal {
			return true
		}
		for small := 1; 2*small < n-k; small++ {
			if a.values[small] == a.values[n-k-small] && (k >= a.cycleFrom || small >= a.start) {
				return true
			}
		}
		return false
	})
}

// pairs is the table of the light splits that will do for a witness which removes k counters.
func (a *austin) pairs(k int, lasting bool) []bitset.BitSet {
	if lasting && k < a.cycleFrom {
		return a.periodic
	}
	return a.light
}

// witness looks for one that leaves heap c, whose value lies in the block of v, with up to two more.
func (a *austin) witness(n, v, c int, lasting bool) bool {
	left, light := n-c, v^a.values[c]
	allows := func(k int, leaves uint8) bool { return a.digit(k).Leaves&leaves != 0 && (!lasting || k >= a.cycleFrom) }
	if light == 0 && allows(left, game.LeaveOne) {
		return true
	}
	for _, b := range a.byValue[light] {
		if allows(left-b, game.LeaveTwo) && (b != c || !a.digit(left-b).Unequal) {
			return true
		}
	}
	for _, k := range a.inThree {
		if k > left {
			break
		}
		if !a.digit(k).Unequal && a.pairs(k, lasting)[left-k].Test(uint(light)) {
			return true
		}
	}
	return false
}

// checkRivals goes through the options of heap n that have a heap c in the first period, heeding no mark !.
func (a *austin) checkRivals(n int) error {
	for c := a.start; c < min(n, a.start+a.period); c++ {
		left, x, y := n-c, a.values[n], a.values[c]
		// The block sum of the other heaps must not be this, or greater by an even number of blocks.
		for rival := (x/a.block-y/a.block)*a.block + (x^y)%a.block; rival <= a.highest[left]; rival += 2 * a.block {
			if rival >= 0 && a.leaves(left, rival) {
				return falsef("is false: heap %d has an option with a heap of %d whose block sum rivals its own value", n, c)
			}
		}
	}
	return nil
}

// leaves reports whether a move on some counters leaves, beside another heap, heaps that have this block sum.
func (a *austin) leaves(counters, sum int) bool {
	if sum == 0 && a.digit(counters).Leaves&game.LeaveOne != 0 {
		return true
	}
	if slices.ContainsFunc(a.byValue[sum], func(b int) bool { return a.digit(counters-b).Leaves&game.LeaveTwo != 0 }) {
		return true
	}
	for _, k := range a.inThree {
		if k > counters || a.highest[counters-k] < sum {
			break
		}
		if a.sums[counters-k].Test(uint(sum)) {
			return true
		}
	}
	return false
}
