package exact

import (
	"encoding/binary"
	"math/bits"
	"sort"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// rareBelow counts the listed rare heaps below this one.
func (b *block) rareBelow(heap uint64) int {
	return sort.Search(len(b.listed), func(i int) bool { return b.listed[i].Heap >= heap })
}

// followTaps decides for how many classes the block's taps are sifted, and readies them.
func (b *block) followTaps() {
	if b.siftedClasses = 0; !b.byRare || b.lag == 1 || len(b.listed) == 0 || !b.kernels.Strengths().QuickSift {
		return
	}
	// A few heaps may lie beyond the classes, and mark their rare parts one by one.
	few := b.lag / 100
	if b.kernels.Strengths().QuickMark {
		few /= 8
	}
	const step = 16
	var counts [kernel.PageKeys/step + 1]uint64
	// A long block looks at as many heaps as a short one, but further back.
	spread := min(b.end-b.start, b.start-b.view.Tape.Start(b.start))
	stride := (max(spread/b.lag, 1) - 1) | 1
	for i := range b.lag {
		n := b.start - 1 - i*stride
		counts[min(b.view.Mask.Class(b.view.Tape.At(n)), kernel.PageKeys)/step]++
	}
	top, beyond := len(counts)-1, uint64(0)
	for ; top > 0 && beyond+counts[top] <= few; top-- {
		beyond += counts[top]
	}
	// Whole bands of classes are the common values below twice their number.
	classes := min(tape.RoundUp((top+1)*step, int(b.view.Mask.Pivot())), b.limit/2, kernel.PageKeys)
	if classes >= int(b.view.Mask.Pivot()) {
		b.siftedClasses = classes
		block := &sift.Block{
			Tape: &b.view.Tape, Mask: b.view.Mask, Splits: b.view.Splits, Rare: b.listed,
			Start: b.start, End: b.end, Lag: b.lag, Limit: b.limit, Classes: classes, Spares: b.catchesUp(), Pool: b.pool,
		}
		b.path.planProbes(block)
		b.path.taps.Follow(block)
	}
}

// siftTaps closes the common values that the taps give to some heaps of the block.
func (b *block) siftTaps(w *worker, first int, heaps []pendingHeap) {
	if w.classes == nil {
		w.classes = make([]sift.OpenClasses, longestStrip)
	}
	b.path.taps.Sift(b.kernels, &w.scratch, first, w.classes[:len(heaps)], b.siftedClasses)
	for i := range heaps {
		h, open := &heaps[i], &w.classes[i]
		if h.commonBound = 2 * b.siftedClasses; open.Known < b.siftedClasses {
			h.commonBound = int(b.view.Mask.Value(open.Known, h.n))
		}
		// What lies beyond the bound stays open, since it will be tried again if it matters.
		h.closeBelow(b.path.common.byParity[h.n&1], h.commonBound)
		words := h.open.Words()
		for word, classes := range open.Page[:(open.Known+63)/64] {
			for classes &= below(word, open.Known); classes != 0; classes &= classes - 1 {
				v := b.view.Mask.Value(64*word+bits.TrailingZeros64(classes), h.n)
				words[v/64] |= 1 << (v % 64)
			}
		}
	}
}

// candidate returns the least open common value from this one on, which no old move gives, or else the limit.
// It has been called for those below.
func (b *block) candidate(w *worker, h *pendingHeap, from int) int {
	common := b.path.common.byParity[h.n&1]
	for {
		switch v := h.nextAmong(common, from, b.limit); {
		case v == b.limit || v < h.sure:
			return v
		case v >= h.commonBound:
			if h.commonBound < 2*b.siftedClasses {
				w.outrun++
			}
			b.markRareParts(w, h)
		case !b.searchOld(w, h, v, b.lag-1):
			// The taps leave out the parts that are shorter than the lag.
			h.sure = v + 1
			return v
		}
	}
}

// markUnlisted tries every old split with a part among some rare heaps that came too late for the block's taps.
func (b *block) markUnlisted(h *pendingHeap, rare []space.Rare) {
	for _, m := range b.view.Splits {
		rest := h.n - min(h.n, m.Removed)
		for _, r := range rare {
			other := rest - min(rest, r.Heap)
			if other > 0 && other < h.known && (other != r.Heap || !m.Unequal) {
				h.open.Clear(uint(r.Value ^ b.view.Tape.At(other)))
			}
		}
	}
}

// markRareParts tries every split into a listed rare heap and a known one.
func (b *block) markRareParts(w *worker, h *pendingHeap) {
	if w.marks == nil {
		w.marks = new(tape.Marks)
	}
	for _, m := range b.view.Splits {
		rest := h.n - min(h.n, m.Removed)
		first, end := b.rareBelow(rest+1-min(rest+1, h.known)), b.rareBelow(min(rest, h.known))
		if m.Unequal && rest%2 == 0 {
			b.view.Tape.Mark(w.marks, rest, b.listed[first:max(first, min(end, b.rareBelow(rest/2)))])
			first = max(first, b.rareBelow(rest/2+1))
		}
		b.view.Tape.Mark(w.marks, rest, b.listed[min(first, end):end])
	}
	for v := 0; v < b.limit; v += 8 {
		// The product gathers a bit from each of eight marks.
		h.open.Words()[v/64] &^= binary.LittleEndian.Uint64(w.marks[v:]) * 0x0102040810204080 >> 56 << (v % 64)
	}
	clear(w.marks[:b.limit])
	h.commonBound = b.limit
}
