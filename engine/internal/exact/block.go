package exact

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/cpu"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// longestShare is the most heaps of a block that one worker takes at a time.
const longestShare = 512

// block is the heaps in hand. Blocks of one heap follow each other up to end before anything is committed.
type block struct {
	path    *Path
	rule    game.Octal
	kernels kernel.Set
	view    proved.View

	start, size, end uint64
	// limit is a power of two above every value before the block.
	limit int
	// byRare says to try all splits with a rare part, which give every common option.
	byRare bool
	// oldRare lists the near rare heaps before the block.
	oldRare []space.Rare
	// siftedClasses is the number of classes that the block's taps are sifted for.
	siftedClasses int

	// Only pass 2 uses these. It has come as far as next.
	_    cpu.CacheLinePad
	next uint64
	// rare is the view's list and those found since. They share their memory, and Commit writes the same again.
	rare []space.Rare
	over bool
}

func (p *Path) newBlock(view proved.View, end uint64) *block {
	b := &block{path: p, rule: p.access.Rule, kernels: p.access.Kernels, view: view, size: 1, end: end, next: view.Heaps, rare: view.Near()}
	b.limit = int(proved.PowerOfTwo(uint64(len(view.Counts[0]))))
	b.byRare = len(view.Splits) > 0 && (fewRare(&view) || !view.Tape.Whole(end))
	size := (end - b.next) / sift.TileHeaps * sift.TileHeaps
	// The splits that are not old must be in memory.
	held := tape.RoundUp(size, kernel.RunPairs) <= b.heldDepth(b.next)
	if size > 0 && held && b.next >= 4*usualBlock && len(view.Splits) > 0 && len(view.Rare)*len(view.Splits) >= p.tuning.LeastTaps {
		b.size, b.end = size, b.next+size
	}

	if p.workers == nil {
		p.workers = make([]worker, p.access.Budget.Workers)
	}
	if len(p.heaps) < int(b.size) || int(p.heaps[0].open.Len()) < b.limit {
		p.heaps = makePending(int(b.size), b.limit)
	}
	if b.byRare {
		p.common.list(view.Mask, b.limit)
	}
	return b
}

// run does pass 1 of the next block on all workers, while the first also does pass 2.
func (b *block) run(ctx context.Context) (err error) {
	workers := b.path.workers
	b.start, b.oldRare = b.next, b.rare
	b.follow()
	if b.size == 1 {
		b.tryOld(&workers[0], 0, 1)
		return b.finishNext(ctx)
	}
	var helpers errgroup.Group
	var taken atomic.Uint64
	tried := make([]atomic.Bool, b.size/sift.TileHeaps)
	leastShare := uint64(sift.TileHeaps)
	if b.path.probing.sifted > 0 {
		// A probe costs as much for one heap as for all its lanes.
		leastShare = kernel.Lanes
	}
	take := func(w *worker) bool {
		first, step := taken.Load(), leastShare
		if b.size-first <= step*uint64(len(workers)) {
			step = max(step/2, sift.TileHeaps)
		}
		// Large shares read the same parts, and small ones let the workers end together.
		size := min(tape.RoundUp((b.size-first)/uint64(2*len(workers))+1, step), longestShare, b.size-first)
		if size > 0 && taken.CompareAndSwap(first, first+size) {
			b.tryOld(w, int(first), int(size))
			for tile := first / sift.TileHeaps; tile < (first+size)/sift.TileHeaps; tile++ {
				tried[tile].Store(true)
			}
		}
		return size > 0
	}
	for i := 1; i < len(workers); i++ {
		helpers.Go(func() error {
			return budget.Guard(func() error {
				for going := true; going; {
					going = take(&workers[i])
				}
				return nil
			})
		})
	}
	defer func() {
		taken.Store(b.size)
		err = cmp.Or(helpers.Wait(), err)
	}()
	for err == nil && !b.over && b.next < b.start+b.size {
		if tried[(b.next-b.start)/sift.TileHeaps].Load() {
			err = b.finishNext(ctx)
		} else if !take(&workers[0]) {
			err = helpers.Wait()
		}
	}
	return err
}

// finishNext drafts the next heap's value, and notes whether the block must end there.
func (b *block) finishNext(ctx context.Context) error {
	n := b.next
	v, err := b.mex(ctx, n)
	switch {
	case errors.Is(err, errUncommitted):
		b.over = true
		return nil
	case err != nil:
		return err
	case v > b.path.access.Limits.Value:
		return proved.ErrValueLimit
	}
	b.view.Tape.Set(n, uint16(v))
	b.next, b.over = n+1, v == b.limit
	if len(b.view.Splits) > 0 && n > 0 && !b.view.Mask.Common(uint16(v), n) {
		b.rare = append(b.rare, space.Rare{Heap: n, Value: uint16(v)})
		// The window may have to grow first, or the far taps be listed again.
		b.over = b.over || b.view.Tape.Start(n+1) > 0 || len(b.view.Far) > 0
	}
	return nil
}

// errUncommitted ends a block early, so that a search of History starts with nothing in hand.
var errUncommitted = errors.New("heaps before the suspect are not committed")

// mex tries the moves that are not old on a heap's least open value, until one stays open.
func (b *block) mex(ctx context.Context, n uint64) (int, error) {
	w, heaps := &b.path.workers[0], b.path.heaps[n-b.start:][:1]
	h := &heaps[0]
	for ; h.least < b.limit; b.findLeast(w, heaps) {
		v := uint16(h.least)
		part, outcome := b.searchNew(n, v)
		if outcome != tape.Found && h.unsearched > 0 {
			if n > b.view.Heaps {
				return 0, errUncommitted
			}
			var err error
			part, outcome, err = b.path.access.SearchHistory(ctx, proved.Suspect{Heap: n, Value: v, Searched: h.unsearched - 1})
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

// searchNew looks for a move from heap n that leaves a heap of the block and is worth v.
func (b *block) searchNew(n uint64, v uint16) (part uint64, outcome tape.Outcome) {
	if n == b.start {
		return 0, tape.Absent
	}
	for _, m := range b.rule.Moves {
		if m.Removed > n-b.start {
			break
		}
		if m.Leaves&game.LeaveOne != 0 && b.view.Tape.At(n-m.Removed) == v {
			return 0, tape.Found
		}
	}
	// Whole vectors are quicker than a ragged end.
	return b.view.Tape.Search(b.kernels, b.view.Splits, n, n, 1, min(tape.RoundUp(n-b.start, kernel.Lanes), b.size), v)
}
