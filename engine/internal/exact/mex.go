package exact

import (
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// cacheGroup is the most heaps that take the runs of parts together, and so find them in the cache.
const cacheGroup = 64

// mexSearch is a sift for the open values of one heap from h.least to end-1, which lie in one page.
type mexSearch struct {
	h *pendingHeap
	// candidate bounds the values that are worth a search.
	candidate, end int
	wanted         kernel.Page
	left           int
}

// findLeast tries old splits on some heaps until it knows the least open value of each.
func (b *block) findLeast(w *worker, heaps []pendingHeap) {
	searches := w.going[:0]
	for i := range heaps {
		t := &w.searches[i]
		if t.h, t.candidate = &heaps[i], b.limit; b.byRare {
			t.candidate = b.candidate(w, t.h, 0)
		}
		if t.h.unsearched = 0; b.begin(t) {
			searches = append(searches, t)
		}
	}
	for len(searches) > 0 {
		b.siftSplits(w, searches)
		going := searches[:0]
		for _, t := range searches {
			if b.conclude(w, t) && b.begin(t) {
				going = append(going, t)
			}
		}
		searches = going
	}
}

// begin aims a search at the least open values, and reports whether there is any to search for.
func (b *block) begin(t *mexSearch) bool {
	h := t.h
	if h.least = h.next(0, t.candidate); h.least == t.candidate || len(b.view.Splits) == 0 {
		return false
	}
	// Values above G(n) would keep their rows in the sift to the last split. With no candidate to bound
	// them, it takes one row at a time, unless a page costs no more.
	span := kernel.PageKeys
	if !b.byRare && b.kernels.Strengths().QuickSift {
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

// siftSplits tries the runs that were not marked on each search, until it has no value left. It reorders the searches.
func (b *block) siftSplits(w *worker, searches []*mexSearch) {
	parts := &b.path.parts
	for from := b.markedRuns(); len(searches) > 0 && from < parts.Runs(); {
		// A sift sees what it has found only at its end, so the first ones are short.
		try, runs := b.kernels.Sift, from*3/4+1
		if from == 0 {
			// Nothing is marked yet, and it takes about two splits for each value to close most of them.
			try, runs = b.kernels.Mark, 2*b.limit/kernel.RunPairs/len(b.view.Splits)+1
		}
		to := min(from+min(runs, kernel.MostRuns), parts.Runs())
		going, found := 0, 0
		for i, t := range searches {
			found += t.left
			for _, m := range b.view.Splits {
				parts.Name(&w.pairs, t.h.n-m.Removed, from, to)
				if t.left = try(&t.wanted, t.h.least/kernel.PageKeys, &w.pairs); t.left == 0 {
					break
				}
			}
			searches[i], searches[going] = searches[going], t
			going, found = going+min(t.left, 1), found-t.left
		}
		if found > 0 {
			w.depth = max(w.depth, parts.Depth(to))
		}
		searches, from = searches[:going], to
	}
}

// conclude searches the other old splits for what the sift has left, and reports whether it found all.
func (b *block) conclude(w *worker, t *mexSearch) bool {
	h := t.h
	for i := h.least / 64; 64*i < t.end; i++ {
		h.open.Words()[i] &= t.wanted[i%len(t.wanted)] | ^below(i, t.end)
	}
	for h.least = h.next(h.least, t.end); h.least < t.end; h.least = h.next(h.least, t.end) {
		if !b.searchOld(w, h, h.least, b.path.parts.Low) && !b.searchDeep(w, h) {
			return false
		}
	}
	return true
}
