package exact

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"golang.org/x/sys/cpu"

	"nimseq/engine/game"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// block is the heaps of one Advance, from start to end. One limit and one list of taps serve them all.
type block struct {
	path    *Path
	rule    game.Octal
	kernels kernel.Set
	pool    crew.Pool
	// view is the state before the block. The drafts fit in its room ahead, so it holds whatever is committed meanwhile.
	view proved.View

	// A heap is begun once all that are `lag` or more before it are finished.
	// With a lag of 1 the heaps go one at a time, and start moves along with them.
	start, end, lag uint64
	// limit is a power of two above every value before the block.
	limit int
	// byRare says to try all splits with a rare part, which give every common option.
	byRare bool
	// guessing says to take the candidates for values, and to prove them afterwards.
	guessing bool
	// listed has the near rare heaps that make the block's taps.
	listed []space.Rare
	// siftedClasses is the number of classes that those are sifted for.
	siftedClasses int

	// Only the finish uses these. It has come as far as next.
	_    cpu.CacheLinePad
	next uint64
	// unlisted has the later rare heaps, if byRare. It only grows, so a strip may keep the part before it.
	unlisted []space.Rare
	anyRare  bool
}

// errOver ends a block early.
var errOver = errors.New("the state must be brought up to date before the next heap")

func (p *Path) newBlock(view proved.View, end uint64) *block {
	if p.workers == nil {
		p.workers = make([]worker, p.access.Budget.Workers)
	}
	if view.Heaps != p.reached {
		p.since = view.Heaps
	}
	b := &block{path: p, rule: p.access.Rule, kernels: p.access.Kernels, view: view, start: view.Heaps, next: view.Heaps}
	b.limit = int(proved.PowerOfTwo(uint64(len(view.Counts[0]))))
	if b.start < p.firstGuess {
		// Only the heap that was guessed wrong has to be found outright.
		end = min(end, tape.RoundUp(p.firstGuess, kernel.Lanes))
	}
	b.measure(end)
	b.byRare = len(view.Splits) > 0 && (fewRare(&view) || !view.Tape.Whole(b.end))
	b.guessing, b.listed = b.worthGuessing(), view.Near()
	if b.byRare {
		p.common.list(view.Mask, b.limit)
		// A tap needs a heap to read for the block's first.
		taps := sort.Search(len(b.listed), func(i int) bool { return b.listed[i].Heap+b.rule.Reach() >= b.start })
		b.listed, b.unlisted = b.listed[:taps], slices.Clone(b.listed[taps:])
	}
	if len(p.heaps) < int(b.lag) || int(p.heaps[0].open.Len()) < b.limit {
		p.heaps = makePending(int(b.lag), b.limit)
	}
	return b
}

// measure chooses the block's lag, and its end: an aligned heap, unless `end` comes first.
func (b *block) measure(end uint64) {
	p, v := b.path, &b.view
	b.lag = b.usefulLag()
	if len(v.Splits) == 0 || b.start < 4*usualLag || len(v.Rare)*len(v.Splits) < p.tuning.LeastTaps {
		b.lag, b.end = 1, min(end, tape.RoundUp(b.start+1, b.lag))
		return
	}
	// The workers run out of strips at the end of a block, so it is long once no other path has wanted the heaps for a while.
	const lagsPerWorker = 8
	length := min((b.start-p.since)/2, b.start/16, lagsPerWorker*b.lag*uint64(len(p.workers)), v.Ahead)
	b.end = min(end, tape.RoundUp(b.start+1, max(proved.PowerOfTwo(length+1)/2, b.lag)))
	// The splits that are not old must be in memory.
	held := min(b.heldDepth(b.start), b.heldDepth(b.end))
	for b.lag >= kernel.Lanes && tape.RoundUp(b.lag, kernel.RunPairs) > held {
		b.lag /= 2
	}
	tiles := (b.end - b.start) / sift.TileHeaps
	if tiles == 0 || b.lag < kernel.Lanes {
		b.lag, b.end = 1, min(b.end, tape.RoundUp(b.start+1, usualLag))
	} else {
		b.end = b.start + tiles*sift.TileHeaps
	}
}

// usefulLag is long enough to give each worker two strips, but must leave most taps old.
func (b *block) usefulLag() uint64 {
	p, v := b.path, &b.view
	if len(v.Splits) == 0 {
		return p.tuning.LongestLag
	}
	workers := proved.PowerOfTwo(uint64(len(p.workers)))
	lag := min(2*workers*sift.TileHeaps, proved.PowerOfTwo(v.Heaps)/16)
	if fewRare(v) {
		// Long strips read the same parts for many heaps.
		rare := proved.PowerOfTwo(uint64(len(v.Rare)))
		lag = max(min(rare/16, 2*longestStrip), min(rare/4, 2*workers*kernel.Lanes))
	}
	return min(max(lag, usualLag), p.tuning.LongestLag)
}

// run finishes and commits the block's heaps, or the first few.
func (b *block) run(ctx context.Context) error {
	b.pool = crew.NewPool(ctx, b.path.access.Budget)
	work := b.runStrips
	if b.lag == 1 {
		work = b.runSingly
	}
	if err := work(ctx); !errors.Is(err, errOver) {
		return err
	}
	return nil
}

func (b *block) runSingly(ctx context.Context) (err error) {
	w := &b.path.workers[0]
	w.depth = 0
	for b.next < b.end && err == nil {
		b.start = b.next
		b.follow(b.start)
		s := strip{first: b.start, known: b.start, heaps: b.path.heaps[:1], unlisted: b.unlisted}
		b.tryOld(w, &s)
		err = b.finish(ctx, w, &s)
	}
	return cmp.Or(b.commit(b.next, w.depth), err)
}

// commit hands over the finished heaps below `to`.
func (b *block) commit(to, depth uint64) error {
	access := b.path.access
	for from := access.View().Heaps; from < to; from = access.View().Heaps {
		if !access.DraftsStand() {
			// A commit has changed the mask, and the depth is that of the values that were rare before.
			return errOver
		}
		if err := access.Commit(proved.Proof{To: min(to, tape.RoundUp(from+1, tape.Edge)), Depth: depth}); err != nil {
			return err
		}
	}
	return nil
}
