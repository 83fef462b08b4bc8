package solver

import (
	"slices"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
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
	last := r.splits[len(r.splits)-1]
	// Every move may split off the parts up to half of what the last one leaves, short of equal parts.
	high := min((r.start-min(r.start, last.Removed+1))/2, r.heldDepth(r.start))
	if r.byRare {
		// Beyond this a heap seldom lacks more than one rare value, which a search finds as quickly.
		high = min(high, 256*uint64(r.limit))
	}
	// The values vary most while rare heaps are frequent.
	varied := uint64(0)
	if len(r.oldRare) > 0 {
		varied = r.oldRare[len(r.oldRare)*99/100].Heap
	}
	r.parts.Follow(&r.tape, r.start, last.Removed, r.block, varied, high)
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
		r.markSplits(w, &heaps[i])
	}
	for squad := range slices.Chunk(heaps, longestSquad) {
		r.findLeast(w, squad)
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

// markedRuns is the number of runs of parts in which many splits give something new.
func (r *exactRun) markedRuns() int {
	splits := min(r.limit, kernel.PageKeys)
	if r.byRare {
		splits = splits * 3 / 4
	}
	return min(splits/kernel.RunPairs/len(r.splits)+1, r.parts.Runs())
}

// markSplits tries those runs on every value.
func (r *exactRun) markSplits(w *worker, h *heapInHand) {
	if r.parts.Runs() == 0 {
		return
	}
	runs := r.markedRuns()
	for _, m := range r.splits {
		r.parts.Name(&w.pairs, h.n-m.Removed, 0, runs)
		for page := 0; page*kernel.PageKeys < r.limit; page++ {
			r.kernels.Mark(h.page(page), page, &w.pairs)
		}
	}
	w.depth = max(w.depth, r.parts.Depth(runs))
}

// searchOld closes value v if an old split with a part up to `last` gives it. Those are all in memory.
func (r *exactRun) searchOld(w *worker, h *heapInHand, v int, last uint64) bool {
	// A split is old if its smaller part is more than n - start.
	part, outcome := r.tape.Search(r.kernels, r.splits, h.n, r.start, h.n-r.start+1, last, uint16(v))
	return w.note(h, v, part, outcome)
}

// searchDeep closes h.least if a split beyond the sift gives it.
func (r *exactRun) searchDeep(w *worker, h *heapInHand) bool {
	part, outcome := r.tape.Search(r.kernels, r.splits, h.n, r.start, r.parts.High+1, h.n, uint16(h.least))
	if outcome == tape.Unknown {
		h.unsearched = part
	}
	return w.note(h, h.least, part, outcome)
}

// note closes a value if a search has found a witness.
func (w *worker) note(h *heapInHand, v int, part uint64, outcome tape.Outcome) bool {
	if outcome == tape.Found {
		h.open.Clear(uint(v))
		w.depth = max(w.depth, part)
	}
	return outcome == tape.Found
}
