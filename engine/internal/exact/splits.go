package exact

import (
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/tape"
)

// heldDepth bounds the small parts of the splits, from heap n on, whose old heaps are all in memory.
func (b *block) heldDepth(n uint64) uint64 {
	if b.view.Tape.Whole(n) {
		return n - min(n, 1)
	}
	window := n - b.view.Tape.Start(n)
	return min(uint64(max(len(b.view.Tape.Prefix), 1))-1, window-min(window, b.rule.Reach()))
}

// follow readies the sifts for the heaps from b.start to end.
func (b *block) follow(end uint64) {
	if len(b.view.Splits) == 0 {
		return
	}
	last := b.view.Splits[len(b.view.Splits)-1]
	// Every move may split off the parts up to half of what the last one leaves, short of equal parts.
	high := min((b.start-min(b.start, last.Removed+1))/2, b.heldDepth(b.start))
	if b.byRare {
		// Beyond this a heap seldom lacks more than one rare value, which a search finds as quickly.
		high = min(high, 256*uint64(b.limit))
	}
	// The values vary most while rare heaps are frequent.
	varied := uint64(0)
	if len(b.listed) > 0 {
		varied = b.listed[len(b.listed)*99/100].Heap
	}
	b.path.ranking.Rank(&b.path.parts)
	b.path.parts.Follow(&b.view.Tape, b.start, end, last.Removed, b.lag, varied, high)
	b.followTaps()
}

// tryOld finds the least value that no old move gives, for each heap of a strip.
func (b *block) tryOld(w *worker, s *strip) {
	for i := range s.heaps {
		s.heaps[i].reset(s.first+uint64(i), s.known, b.limit)
	}
	if b.siftedClasses > 0 {
		b.siftTaps(w, int(s.first-b.start), s.heaps)
	}
	for i := range s.heaps {
		h := &s.heaps[i]
		b.markUnsplit(h)
		b.markFar(h)
		b.markUnlisted(h, s.unlisted)
		if !b.guessing {
			b.markSplits(w, h)
		}
	}
	b.settle(w, s.heaps)
}

// sampleSpacing is the number of heaps for each that the ranking is shown, so that this costs about a hundredth of the work.
func (b *block) sampleSpacing() uint64 {
	// A sampled run costs about as much as this many taps.
	const tapsPerRun, share = 256, 100
	return max(share*tapsPerRun*uint64(b.path.parts.SampledRuns())/uint64(len(b.listed)+1), sift.TileHeaps)
}

// sample shows the ranking a finished heap.
func (b *block) sample(n uint64) {
	p := b.path
	// The rare values just below G(n) are the scarcest.
	value, wanted := int(b.view.Tape.At(n)), kernel.Page{}
	page := max(value-1, 0) / kernel.PageKeys
	for i, common := range p.common.byParity[n&1] {
		if i/len(wanted) == page {
			wanted[i%len(wanted)] = ^common & below(i, value)
		}
	}
	p.ranking.Sample(b.kernels, &p.parts, b.view.Splits, n, wanted, page)
}

func (b *block) markUnsplit(h *pendingHeap) {
	for _, m := range b.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < h.n && h.n-m.Removed < h.known {
			h.open.Clear(uint(b.view.Tape.At(h.n - m.Removed)))
		}
	}
	if b.rule.TakesWhole(h.n) {
		h.open.Clear(0)
	}
}

// markFar tries the splits with a far rare part, which are all old.
func (b *block) markFar(h *pendingHeap) {
	for i := range b.view.Far {
		v, legal := b.view.Far[i].Option(h.n)
		if legal {
			h.open.Clear(uint(v))
		}
	}
}

// markedRuns is the number of runs of parts in which many splits give something new. A quick Mark waits
// for the candidate instead, since it then has far fewer values to mark.
func (b *block) markedRuns() int {
	if b.byRare && b.kernels.Strengths().QuickMark {
		return 0
	}
	splits := min(b.limit, kernel.PageKeys)
	if b.byRare {
		splits = splits * 5 / 8
	}
	return min(splits/kernel.RunPairs/len(b.view.Splits)+1, b.path.parts.Runs())
}

// markSplits tries those runs on every value.
func (b *block) markSplits(w *worker, h *pendingHeap) {
	if b.path.parts.Runs() == 0 {
		return
	}
	runs := b.markedRuns()
	if runs == 0 {
		return
	}
	for _, m := range b.view.Splits {
		b.path.parts.Name(&w.pairs, h.n-m.Removed, 0, runs)
		for page := 0; page*kernel.PageKeys < b.limit; page++ {
			b.kernels.Mark(h.page(page), page, &w.pairs)
		}
	}
	w.depth = max(w.depth, b.path.parts.Depth(runs))
}

// searchOld closes value v if an old split with a part up to `last` gives it. Those are all in memory.
func (b *block) searchOld(w *worker, h *pendingHeap, v int, last uint64) bool {
	// A split is old if its smaller part is more than n - known.
	part, outcome := b.view.Tape.Search(b.kernels, b.view.Splits, h.n, h.known, h.n-h.known+1, last, uint16(v))
	return w.note(h, v, part, outcome)
}

// searchDeep closes h.least if a split beyond the sift gives it.
func (b *block) searchDeep(w *worker, h *pendingHeap) bool {
	part, outcome := b.view.Tape.Search(b.kernels, b.view.Splits, h.n, h.known, b.path.parts.High+1, h.n, uint16(h.least))
	if outcome == tape.Unknown {
		h.unsearched = part
	}
	return w.note(h, h.least, part, outcome)
}

// note closes a value if a search has found a witness.
func (w *worker) note(h *pendingHeap, v int, part uint64, outcome tape.Outcome) bool {
	if outcome == tape.Found {
		h.open.Clear(uint(v))
		w.depth = max(w.depth, part)
	}
	return outcome == tape.Found
}
