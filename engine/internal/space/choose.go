package space

import (
	"math/bits"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// Choose returns the mask that leaves the fewest rare heaps, by a Walsh-Hadamard transform of
// the counts. Among equals it takes the least mask, by value before by position.
func Choose(rule game.Octal, counts [2][]uint64) Mask {
	limit := 2
	for _, byValue := range counts {
		for v, c := range byValue {
			if c > 0 {
				limit = max(limit, 1<<bits.Len(uint(v)))
			}
		}
	}
	removed, oneParity := SplitParity(rule)

	// Bit 0 of an index is the position, so entry i ends as rare minus common heaps under mask i.
	w := make([]int64, 2*limit)
	for parity, byValue := range counts {
		for v, c := range byValue[:min(limit, len(byValue))] {
			w[2*v+(parity^int(removed))] = int64(c)
		}
	}
	for h := 1; h < len(w); h *= 2 {
		for i := range w {
			if i&h == 0 {
				w[i], w[i|h] = w[i]+w[i|h], w[i]-w[i|h]
			}
		}
	}
	best := 2
	for i := best; i < len(w); i++ {
		if (oneParity || i&1 == 0) && w[i] < w[best] {
			best = i
		}
	}
	mask := Mask{Bits: uint16(best>>1 | (MaxValue + 1 - limit)), ByPosition: best&1 == 1}
	if mask.ByPosition {
		mask.Removed = removed
	}
	return mask
}

// OnlyAwaitsMask reports whether a rare heap will be common once the mask is revised. It is then no discovery.
func OnlyAwaitsMask(rule game.Octal, counts [2][]uint64, h checkpoint.Heap) bool {
	return Choose(rule, counts).Common(h.Value, h.Heap)
}

// SplitParity returns the parity of the counters that splitting moves remove, if they agree on one.
func SplitParity(rule game.Octal) (parity uint8, agree bool) {
	splits := rule.Splits()
	for _, m := range splits {
		parity = uint8(splits[0].Removed & 1)
		if uint8(m.Removed&1) != parity {
			return 0, false
		}
	}
	return parity, true
}
