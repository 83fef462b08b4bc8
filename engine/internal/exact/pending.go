package exact

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// pendingHeap is what the exact path knows of one heap.
type pendingHeap struct {
	// A move is old if it leaves only heaps below known.
	n, known uint64
	// open holds the values that no move tried so far gives. Only those below the block's limit count.
	open *bitset.BitSet
	// No tap of the block gives an open common value below commonBound, and no old move at all gives one below sure.
	commonBound, sure int
	// least is the least open value. No old split gives it; or, unless unsearched is 0, none with a part below that.
	least      int
	unsearched uint64
	// spare, unless 0, is the candidate after least.
	spare int
}

func makePending(count, limit int) []pendingHeap {
	size := tape.RoundUp(limit, kernel.PageKeys) / 64
	heaps, words := make([]pendingHeap, count), make([]uint64, count*size)
	for i := range heaps {
		heaps[i].open = bitset.From(words[i*size:][:size:size])
	}
	return heaps
}

// reset opens every value below limit.
func (h *pendingHeap) reset(n, known uint64, limit int) {
	h.n, h.known, h.commonBound, h.sure, h.unsearched, h.spare = n, known, 0, 0, 0, 0
	words := h.open.Words()[:(limit+63)/64]
	for i := range words {
		words[i] = ^uint64(0)
	}
}

// closeBelow closes the values of a bitset that lie below end.
func (h *pendingHeap) closeBelow(values []uint64, end int) {
	words := h.open.Words()
	for i, word := range values[:(end+63)/64] {
		words[i] &^= word & below(i, end)
	}
}

func (h *pendingHeap) page(page int) *kernel.Page {
	return (*kernel.Page)(h.open.Words()[page*kernel.PageKeys/64:])
}

// next returns the least open value from this one on, or else end.
func (h *pendingHeap) next(from, end int) int {
	if v, ok := h.open.NextSet(uint(from)); ok {
		return min(int(v), end)
	}
	return end
}

// nextAmong returns the least open value from this one on that is also in a bitset, or else end.
func (h *pendingHeap) nextAmong(values []uint64, from, end int) int {
	words := h.open.Words()
	for i := from / 64; i < len(values); i++ {
		if both := words[i] & values[i] &^ below(i, from); both != 0 {
			return min(64*i+bits.TrailingZeros64(both), end)
		}
	}
	return end
}

// below returns the bits of word i of a bitset that stand for values below end.
func below(i, end int) uint64 { return 1<<max(end-64*i, 0) - 1 }

// commonValues holds the bitsets of the values that are common at even and at odd heaps.
type commonValues struct {
	mask     space.Mask
	byParity [2][]uint64
}

func (c *commonValues) list(mask space.Mask, limit int) {
	words := (limit + 63) / 64
	if mask == c.mask && words == len(c.byParity[0]) {
		return
	}
	c.mask = mask
	for parity := range c.byParity {
		set := bitset.New(uint(64 * words))
		for v := range set.Len() {
			set.SetTo(v, mask.Common(uint16(v), uint64(parity)))
		}
		c.byParity[parity] = set.Words()
	}
}
