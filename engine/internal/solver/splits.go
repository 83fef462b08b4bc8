package solver

import (
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/tape"
)

// heldDepth bounds the small parts of the splits, from heap n on, whose old heaps are all in memory.
func (r *exactRun) heldDepth(n uint64) uint64 {
	if r.tape.Whole(n) {
		return n - min(n, 1)
	}
	window := n - r.tape.Start(n)
	return min(uint64(max(len(r.tape.Prefix), 1))-1, window-min(window, r.rule.Reach()))
}

// follow readies the sifts for the block.
func (r *exactRun) follow() {
	if len(r.splits) == 0 {
		return
	}
	depth := (r.start + r.block) / 2
	if r.byRare {
		// Beyond this a heap seldom lacks more than one rare value, which a search finds as quickly.
		depth = min(depth, 256*uint64(r.limit))
	}
	r.pairs.Follow(&r.tape, r.start, min(max(depth, r.block), r.heldDepth(r.start)), r.splits[len(r.splits)-1].Removed)
	r.followTaps()
}

// tryTeam finds the least value that no old move gives, for some heaps of the block.
func (r *exactRun) tryTeam(w *worker, first, count int) {
	heaps := r.heaps[first:][:count]
	for i := range heaps {
		heaps[i].reset(r.start+uint64(first+i), r.limit)
	}
	if r.tapped > 0 {
		r.siftTaps(w, first, heaps)
	}
	for i := range heaps {
		r.markUnsplit(&heaps[i])
		r.markSmallParts(w, &heaps[i])
		r.findLeast(w, &heaps[i])
	}
}

func (r *exactRun) markUnsplit(h *heapInHand) {
	for _, m := range r.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < h.n && h.n-m.Removed < r.start {
			h.open.Clear(uint(r.tape.At(h.n - m.Removed)))
		}
	}
	if r.rule.TakesWhole(h.n) {
		h.open.Clear(0)
	}
}

// markSmallParts tries the first old splits on every value, while many of them give something new.
func (r *exactRun) markSmallParts(w *worker, h *heapInHand) {
	if len(r.splits) == 0 {
		return
	}
	// A split is old if its smaller part is more than n - start.
	first, count := h.n-r.start+1, min(r.limit, kernel.PageKeys)/len(r.splits)
	if r.byRare {
		count /= 4
	}
	last := first + uint64(tape.RoundUp(count+1, kernel.SiftStep)) - 1
	if r.tapped > 0 {
		// The taps leave out the parts that are shorter than the block.
		last = max(last, r.block)
	}
	last = min(last, r.pairs.Depth)
	for page := 0; page*kernel.PageKeys < r.limit; page++ {
		for _, m := range r.splits {
			if to := min(last, tape.LastPart(m, h.n)); first <= to {
				small, large := r.pairs.Pairs(h.n-m.Removed, first, to)
				r.kernels.Mark(h.page(page), page, small, large)
			}
		}
	}
	h.unmarked, w.depth = max(first, last+1), max(w.depth, last)
}

// findLeast tries old splits until it knows h.least.
func (r *exactRun) findLeast(w *worker, h *heapInHand) {
	candidate := r.limit
	if r.byRare {
		candidate = r.candidate(w, h)
	}
	for h.unsearched = 0; ; {
		if h.least = h.next(0, candidate); h.least == candidate || len(r.splits) == 0 {
			return
		}
		// Values above G(n) would keep their rows in the sift to the last split. With no candidate to bound
		// them, it takes one row at a time, unless a page costs no more.
		batch := kernel.PageKeys
		if !r.byRare && r.kernels.ScanWidth() > 4 {
			batch = kernel.RowKeys
		}
		end := min(tape.RoundUp(h.least+1, batch), candidate)
		deeper := r.siftSplits(w, h, end)
		for h.least = h.next(h.least, end); h.least < end; h.least = h.next(h.least, end) {
			part, outcome := r.tape.Search(r.kernels, r.splits, h.n, r.start, deeper, h.n, uint16(h.least))
			if outcome == tape.Unknown {
				h.unsearched = part
			}
			if outcome != tape.Found {
				return
			}
			h.open.Clear(uint(h.least))
			w.depth = max(w.depth, part)
		}
	}
}

// siftSplits tries old splits on the open values below end, which lie in the page of h.least, until
// none is left. It returns the first part that it did not try.
func (r *exactRun) siftSplits(w *worker, h *heapInHand, end int) uint64 {
	page := h.least / kernel.PageKeys
	open, own := h.page(page), end-page*kernel.PageKeys
	for i := range open {
		w.wanted[i] = open[i] & below(i, own)
	}
	from, depth, left := h.unmarked, min(r.pairs.Depth, h.n/2), w.wanted.Count()
	for left > 0 && from <= depth {
		// A sift sees what it has found only at its end, so the first ones are short.
		last := min(from+min(tape.RoundUp(from/2+1, kernel.SiftStep), sift.Stretch)-1, depth)
		before := left
		for _, m := range r.splits {
			if to := min(last, tape.LastPart(m, h.n)); from <= to {
				small, large := r.pairs.Pairs(h.n-m.Removed, from, to)
				left = r.kernels.Sift(&w.wanted, page, small, large)
			}
		}
		if from = last + 1; left < before {
			w.depth = max(w.depth, last)
		}
	}
	for i := range open {
		open[i] &= w.wanted[i] | ^below(i, own)
	}
	return from
}
