package solver

import (
	"encoding/binary"
	"math/bits"
	"sort"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// rareBelow counts the rare heaps below this one.
func (r *exactRun) rareBelow(heap uint64) int {
	return sort.Search(len(r.oldRare), func(i int) bool { return r.oldRare[i].Heap >= heap })
}

// followTaps decides for how many classes the block's taps are sifted, and readies them.
func (r *exactRun) followTaps() {
	if r.tapped = 0; !r.byRare || r.block == 1 || !r.kernels.Strengths().QuickSift {
		return
	}
	// One heap in a hundred may lie beyond the classes, and mark its rare parts one by one.
	const step = 16
	var counts [kernel.PageKeys/step + 1]uint64
	for n := r.start - r.block; n < r.start; n++ {
		counts[min(r.st.Mask.Class(r.tape.At(n)), kernel.PageKeys)/step]++
	}
	top, beyond := len(counts)-1, uint64(0)
	for ; top > 0 && beyond+counts[top] <= r.block/100; top-- {
		beyond += counts[top]
	}
	// Whole bands of classes are the common values below twice their number.
	classes := min(tape.RoundUp((top+1)*step, int(r.st.Mask.Pivot())), r.limit/2, kernel.PageKeys)
	if classes >= int(r.st.Mask.Pivot()) {
		r.tapped = classes
		r.taps.Follow(&r.tape, r.st.Mask, r.splits, r.oldRare[r.rareBelow(r.block):], r.start)
	}
}

// siftTaps closes the common values that the taps give to a team of heaps.
func (r *exactRun) siftTaps(w *worker, first int, heaps []heapInHand) {
	if w.classes == nil {
		w.classes = make([]kernel.Page, longestTeam)
	}
	r.taps.Sift(r.kernels, &w.scratch, first, w.classes[:len(heaps)], r.tapped)
	for i := range heaps {
		h := &heaps[i]
		h.tapped = 2 * r.tapped
		for word, common := range r.common.byParity[h.n&1] {
			h.open.Words()[word] &^= common & below(word, h.tapped)
		}
		for word, classes := range w.classes[i][:(r.tapped+63)/64] {
			for ; classes != 0; classes &= classes - 1 {
				h.open.Set(uint(r.st.Mask.Value(64*word+bits.TrailingZeros64(classes), h.n)))
			}
		}
	}
}

// candidate returns the least open common value, which no old split gives, or else the limit.
func (r *exactRun) candidate(w *worker, h *heapInHand) int {
	common := r.common.byParity[h.n&1]
	for {
		switch v := h.nextAmong(common, r.limit); {
		case v == r.limit:
			return v
		case v >= h.tapped:
			r.markRareParts(w, h)
			return h.nextAmong(common, r.limit)
		case !r.searchOld(w, h, v, r.block-1):
			// The taps leave out the parts that are shorter than the block.
			return v
		}
	}
}

// markRareParts tries every split into a rare heap and an old one.
func (r *exactRun) markRareParts(w *worker, h *heapInHand) {
	if w.marks == nil {
		w.marks = new(tape.Marks)
	}
	for _, m := range r.splits {
		rest := h.n - min(h.n, m.Removed)
		first, end := r.rareBelow(rest+1-min(rest+1, r.start)), r.rareBelow(min(rest, r.start))
		if m.Unequal && rest%2 == 0 {
			r.tape.Mark(w.marks, rest, r.oldRare[first:max(first, min(end, r.rareBelow(rest/2)))])
			first = max(first, r.rareBelow(rest/2+1))
		}
		r.tape.Mark(w.marks, rest, r.oldRare[min(first, end):end])
	}
	for v := 0; v < r.limit; v += 8 {
		// The product gathers a bit from each of eight marks.
		h.open.Words()[v/64] &^= binary.LittleEndian.Uint64(w.marks[v:]) * 0x0102040810204080 >> 56 << (v % 64)
	}
	clear(w.marks[:r.limit])
	h.tapped = r.limit
}
