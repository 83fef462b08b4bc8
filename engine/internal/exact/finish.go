package exact

import (
	"context"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

func (b *block) catchesUp() bool {
	near := b.path.tuning.NearLag
	return near > 0 && b.lag > 2*near
}

// catchUp makes the moves old that leave only heaps below `known`, and finds each heap's least open value again.
func (b *block) catchUp(w *worker, heaps []pendingHeap, known uint64) {
	for i := range heaps {
		h := &heaps[i]
		// All the splits that have become old have a part below the lag, which is where the taps end.
		h.known, h.sure = known, 0
		b.markUnsplit(h)
		if h.least < b.limit && (!h.open.Test(uint(h.least)) || b.searchOld(w, h, h.least, b.lag-1)) {
			b.settle(w, heaps[i:i+1])
		}
		h.sure = max(h.sure, h.least+1)
		if b.byRare && h.least < b.limit {
			b.readySpare(w, h)
		}
	}
}

// readySpare finds the candidate after a heap's least open value, in case the nearest moves give that.
func (b *block) readySpare(w *worker, h *pendingHeap) {
	before := w.outrun
	h.spare = b.candidate(w, h, h.least+1)
	w.sparesOutrun, w.outrun = w.sparesOutrun+w.outrun-before, before
}

// finish drafts the values of a strip, which is the next. It returns errOver where the block must end.
func (b *block) finish(ctx context.Context, w *worker, s *strip) error {
	for i := range s.heaps {
		n := s.heaps[i].n
		v, err := b.mex(ctx, w, s.heaps[i:i+1])
		if err != nil {
			return err
		}
		if v > b.path.access.Limits.Value {
			if b.guessing {
				return errUnproved
			}
			return proved.ErrValueLimit
		}
		b.view.Tape.Set(n, uint16(v))
		b.next = n + 1
		if len(b.view.Splits) > 0 && n > 0 && !b.view.Mask.Common(uint16(v), n) {
			b.noteRare(space.Rare{Heap: n, Value: uint16(v)})
		}
		// After a rare heap the window may have to grow, or the far taps be listed again.
		if v == b.limit || b.anyRare && (b.view.Tape.Start(n+1) > 0 || len(b.view.Far) > 0) {
			return errOver
		}
	}
	return nil
}

func (b *block) noteRare(r space.Rare) {
	b.anyRare = true
	if b.byRare {
		b.unlisted = append(b.unlisted, r)
	}
}

// mex tries the moves that are not old on one heap's least open value, until one stays open.
func (b *block) mex(ctx context.Context, w *worker, one []pendingHeap) (int, error) {
	h := &one[0]
	if b.guessing && h.spare > 0 {
		// This seldom needs the open values, which lie in another core's cache.
		for _, v := range [...]int{h.least, h.spare} {
			if v == b.limit {
				return v, nil
			}
			part, outcome := b.searchNew(h, uint16(v))
			if outcome != tape.Found {
				return v, nil
			}
			w.depth = max(w.depth, part)
		}
		h.open.Clear(uint(h.least)).Clear(uint(h.spare))
		b.settle(w, one)
	}
	for ; h.least < b.limit; b.settle(w, one) {
		v := uint16(h.least)
		part, outcome := b.searchNew(h, v)
		if outcome != tape.Found && h.unsearched > 0 {
			if h.n > b.view.Heaps {
				// A search of History starts with nothing in hand.
				return 0, errOver
			}
			var err error
			part, outcome, err = b.path.access.SearchHistory(ctx, proved.Suspect{Heap: h.n, Value: v, Searched: h.unsearched - 1})
			if err != nil {
				return 0, err
			}
		}
		if !w.note(h, h.least, part, outcome) {
			break
		}
	}
	return h.least, nil
}

// searchNew looks for a move that is not old and is worth v. All earlier heaps are finished.
func (b *block) searchNew(h *pendingHeap, v uint16) (part uint64, outcome tape.Outcome) {
	n := h.n
	if n == h.known {
		return 0, tape.Absent
	}
	for _, m := range b.rule.Moves {
		if m.Removed > n-h.known {
			break
		}
		if m.Leaves&game.LeaveOne != 0 && b.view.Tape.At(n-m.Removed) == v {
			return 0, tape.Found
		}
	}
	// Whole vectors are quicker than a ragged end.
	return b.view.Tape.SearchNear(b.kernels, b.view.Splits, n, min(tape.RoundUp(n-h.known, kernel.Lanes), b.lag), v)
}
