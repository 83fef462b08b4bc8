package solver

import (
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// longestSquad is the most heaps that take the runs of parts together, and so find them in the cache.
const longestSquad = 64

// hunt is a sift for the open values of one heap from h.least to end-1, which lie in one page.
type hunt struct {
	h *heapInHand
	// candidate bounds the values that are worth a hunt.
	candidate, end int
	wanted         kernel.Page
	left           int
}

// findLeast tries old splits on some heaps until it knows the least open value of each.
func (r *exactRun) findLeast(w *worker, heaps []heapInHand) {
	hunts := w.going[:0]
	for i := range heaps {
		t := &w.hunts[i]
		if t.h, t.candidate = &heaps[i], r.limit; r.byRare {
			t.candidate = r.candidate(w, t.h)
		}
		if t.h.unsearched = 0; r.begin(t) {
			hunts = append(hunts, t)
		}
	}
	for len(hunts) > 0 {
		r.siftSplits(w, hunts)
		going := hunts[:0]
		for _, t := range hunts {
			if r.conclude(w, t) && r.begin(t) {
				going = append(going, t)
			}
		}
		hunts = going
	}
}

// begin aims a hunt at the least open values, and reports whether there is any to hunt for.
func (r *exactRun) begin(t *hunt) bool {
	h := t.h
	if h.least = h.next(0, t.candidate); h.least == t.candidate || len(r.splits) == 0 {
		return false
	}
	// Values above G(n) would keep their rows in the sift to the last split. With no candidate to bound
	// them, it takes one row at a time, unless a page costs no more.
	span := kernel.PageKeys
	if !r.byRare && r.kernels.Strengths().QuickSift {
		span = kernel.RowKeys
	}
	t.end, t.wanted, t.left = min(tape.RoundUp(h.least+1, span), t.candidate), kernel.Page{}, 0
	for i := h.least / 64; 64*i < t.end; i++ {
		word := h.open.Words()[i] & below(i, t.end)
		t.wanted[i%len(t.wanted)] = word
		t.left += bits.OnesCount64(word)
	}
	return true
}

// siftSplits tries the runs that were not marked on each hunt, until it has no value left.
func (r *exactRun) siftSplits(w *worker, hunts []*hunt) {
	for from, going := r.markedRuns(), true; going && from < r.parts.Runs(); {
		// A sift sees what it has found only at its end, so the first ones are short.
		to := min(from+min(from*3/4+1, kernel.MostRuns), r.parts.Runs())
		going = false
		for _, t := range hunts {
			before := t.left
			for i := 0; i < len(r.splits) && t.left > 0; i++ {
				r.parts.Name(&w.pairs, t.h.n-r.splits[i].Removed, from, to)
				t.left = r.kernels.Sift(&t.wanted, t.h.least/kernel.PageKeys, &w.pairs)
			}
			if t.left < before {
				w.depth = max(w.depth, r.parts.Depth(to))
			}
			going = going || t.left > 0
		}
		from = to
	}
}

// conclude searches the other old splits for what the sift has left, and reports whether it found all.
func (r *exactRun) conclude(w *worker, t *hunt) bool {
	h := t.h
	for i := h.least / 64; 64*i < t.end; i++ {
		h.open.Words()[i] &= t.wanted[i%len(t.wanted)] | ^below(i, t.end)
	}
	for h.least = h.next(h.least, t.end); h.least < t.end; h.least = h.next(h.least, t.end) {
		if !r.searchOld(w, h, h.least, r.parts.Low) && !r.searchDeep(w, h) {
			return false
		}
	}
	return true
}
