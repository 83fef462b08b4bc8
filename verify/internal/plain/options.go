package plain

import (
	"encoding/binary"
	"math/bits"

	"nimseq/engine/game"
)

const (
	allValues = 1 << 16
	// keptTotals is how many of the newest totals a thread keeps the splits of.
	keptTotals = 8
	// stagger keeps sets that lie side by side from competing for the same lines of the cache.
	stagger = 320
	// firstLimit is a multiple of 8, so that leastAbsent reads nothing beyond a limit.
	firstLimit = 32
)

// valueSet has a byte for each value, 1 if it is in the set. Adding is a lone store, and one load shows eight values.
type valueSet [allValues + stagger]uint8

func (set *valueSet) eight(from uint16) uint64 { return binary.LittleEndian.Uint64(set[from:]) }

// options holds the options found for one heap after another.
//
// A move that removes k counters splits heap n into parts whose total is n - k, and the values of those splits
// depend on the total alone. So they are marked once, for the first heap that reaches the total, and looked up
// again by the later heaps that reach it by removing more.
type options struct {
	// delays says, for each sharing move, how many heaps ago its total was the newest.
	delays []uint64
	// The sets are emptied only below limit, so they say nothing of the values from there on.
	limit int
	heap  uint64
	// own has the options that no other heap shares.
	own valueSet
	// totals[n%keptTotals] has splits of what the first splitting move leaves of heap n.
	totals [keptTotals]valueSet
}

// sharing returns the splitting moves that share their totals: those that remove little more than the first.
func sharing(splits []game.Move) []game.Move {
	for i, m := range splits {
		if m.Removed-splits[0].Removed >= keptTotals {
			return splits[:i]
		}
	}
	return splits
}

// optionsOf returns a thread's options, making them on first use.
func (s *Solver) optionsOf(thread int) *options {
	for len(s.options) <= thread {
		o := &options{limit: firstLimit}
		for _, m := range s.sharing {
			o.delays = append(o.delays, m.Removed-s.sharing[0].Removed)
		}
		s.options = append(s.options, o)
	}
	return s.options[thread]
}

// forget empties the totals. It must precede any heap that does not follow the last one.
func (o *options) forget() {
	for i := range o.totals {
		clear(o.totals[i][:o.limit])
	}
}

// widen doubles the limit, and loses the totals.
func (o *options) widen() {
	o.limit *= 2
	o.forget()
}

// begin moves on to heap n. It empties own, and the newest total, which it returns.
func (o *options) begin(n uint64) *valueSet {
	o.heap = n
	newest := &o.totals[n%keptTotals]
	clear(newest[:o.limit])
	clear(o.own[:o.limit])
	return newest
}

// leastAbsent returns the least value of kind that is not among the options, or to if there is none below it.
// There must be none below from, and to must not exceed the limit.
func (o *options) leastAbsent(kind *valueSet, from, to int) int {
	for v := from &^ 7; v < to; v += 8 {
		present := o.own.eight(uint16(v))
		for _, delay := range o.delays {
			present |= o.totals[(o.heap-delay)%keptTotals].eight(uint16(v))
		}
		if absent := kind.eight(uint16(v)) &^ present; absent != 0 {
			return min(to, v+bits.TrailingZeros64(absent)/8)
		}
	}
	return to
}
