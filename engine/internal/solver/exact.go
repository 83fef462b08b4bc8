package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/cpu"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/tape"
)

const (
	// The exact path usually has exactBlock heaps in hand, and longestBlock where rare heaps are thousands.
	exactBlock, longestBlock = 256, 2048
	// longestTeam is the most heaps of a block that one thread takes at a time.
	longestTeam = 256
)

// exactPath is what the exact path keeps between its runs.
type exactPath struct {
	parts   sift.Splits
	taps    sift.Taps
	common  commonValues
	heaps   []heapInHand
	workers []worker
}

// worker is one thread's scratch.
type worker struct {
	scratch sift.Scratch
	pairs   kernel.Pairs
	classes []kernel.Page
	marks   *tape.Marks
	hunts   [longestSquad]hunt
	going   [longestSquad]*hunt
	// depth is at least the smaller part of every witness that it found.
	depth uint64
	_     cpu.CacheLinePad
}

// exactRun finds values outright, a block at a time. The old splits, into two heaps from before the
// block, are tried for all its heaps side by side; the few others follow in order. So a new rare heap
// voids nothing here.
type exactRun struct {
	*Solver
	// start is the block's first heap, and limit a power of two above every value before it.
	start, block uint64
	limit        int
	// byRare says to try all splits with a rare part, which give every common option. Where rare
	// heaps are many it is quicker to search for common values as for rare ones.
	byRare bool
	// oldRare lists the rare heaps before the block.
	oldRare []Rare
	// tapped is the number of classes that the block's taps are sifted for.
	tapped int

	// Only the thread that finishes the heaps uses these. It has done so up to next.
	_    cpu.CacheLinePad
	next uint64
	rare []Rare
	over bool
}

// exact delivers at least one heap below end, by the exact path.
func (s *Solver) exact(ctx context.Context, end uint64, sink func(Batch) error) error {
	if err := s.afford(0); err != nil {
		return err
	}
	from := s.st.Heaps
	// Stopping at short, aligned stretches lets the pipeline take over.
	stretch := uint64(exactBlock)
	switch {
	case len(s.splits) == 0:
		stretch *= 16
	case s.opt.Block > 0:
		stretch = kernel.Lanes
	case 4*uint64(len(s.st.Rare)) < from:
		// Longer blocks keep the threads busy, but must leave most taps old.
		stretch = min(max(stretch, powerOfTwo(uint64(len(s.st.Rare)))/16), longestBlock)
	}
	end = min(end, tape.RoundUp(from+1, stretch))
	r := exactRun{Solver: s, limit: int(powerOfTwo(uint64(len(s.st.Counts[0])))), rare: s.st.Rare}
	r.byRare = len(s.splits) > 0 && (4*uint64(len(r.rare)) < from || !s.tape.Whole(end))

	n, err := r.run(ctx, from, end)
	for i := range s.workers {
		s.st.Depth = max(s.st.Depth, s.workers[i].depth)
	}
	if failed := s.deliver(n, [2][]uint64{}, sink); failed != nil {
		return failed
	}
	s.st.Rare = r.rare
	return err
}

// run computes the heaps from `from` on, and returns where it stopped.
func (r *exactRun) run(ctx context.Context, from, end uint64) (uint64, error) {
	r.block = 1
	// The splits that are not old must be in memory.
	if size := (end - from) / sift.Team * sift.Team; size > 0 && tape.RoundUp(size, kernel.RunPairs) <= r.heldDepth(from) && from >= 4*exactBlock &&
		(len(r.rare)*len(r.splits) >= 1024 || r.opt.Block > 0) {
		r.block, end = size, from+size
	}
	r.makeRoom()

	for r.next = from; r.next < end && !r.over; {
		if err := r.runBlock(ctx); err != nil {
			return r.next, err
		}
	}
	return r.next, nil
}

func (r *exactRun) makeRoom() {
	if r.workers == nil {
		r.workers = make([]worker, r.opt.Threads)
	}
	if len(r.heaps) < int(r.block) || int(r.heaps[0].open.Len()) < r.limit {
		r.heaps = makeHeaps(int(r.block), r.limit)
	}
	if r.byRare {
		r.common.list(r.st.Mask, r.limit)
	}
}

// runBlock tries the old splits of the next block on all threads, while this one also finishes its heaps in order.
func (r *exactRun) runBlock(ctx context.Context) (err error) {
	r.start, r.oldRare = r.next, r.rare
	r.follow()
	if r.block == 1 {
		r.tryTeam(&r.workers[0], 0, 1)
		return r.advance(ctx)
	}
	var helpers errgroup.Group
	var taken atomic.Uint64
	tried := make([]atomic.Bool, r.block/sift.Team)
	take := func(w *worker) bool {
		first := taken.Load()
		// Large teams share what they read, and small ones let the threads end together.
		size := min(tape.RoundUp((r.block-first)/uint64(2*len(r.workers))+1, sift.Team), longestTeam, r.block-first)
		if size > 0 && taken.CompareAndSwap(first, first+size) {
			r.tryTeam(w, int(first), int(size))
			for team := first / sift.Team; team < (first+size)/sift.Team; team++ {
				tried[team].Store(true)
			}
		}
		return size > 0
	}
	for i := 1; i < len(r.workers); i++ {
		helpers.Go(guarded(func() {
			for going := true; going; {
				going = take(&r.workers[i])
			}
		}))
	}
	defer func() {
		taken.Store(r.block)
		err = cmp.Or(helpers.Wait(), err)
	}()
	for err == nil && !r.over && r.next < r.start+r.block {
		if tried[(r.next-r.start)/sift.Team].Load() {
			err = r.advance(ctx)
		} else if !take(&r.workers[0]) {
			err = helpers.Wait()
		}
	}
	return err
}

// advance finishes the next heap, and notes whether the run is over.
func (r *exactRun) advance(ctx context.Context) error {
	n := r.next
	v, err := r.finish(ctx, n)
	switch {
	case errors.Is(err, errUndelivered):
		r.over = true
		return nil
	case err != nil:
		return err
	case v > r.opt.ValueLimit:
		return ErrValueLimit
	}
	r.tape.Set(n, uint16(v))
	r.next, r.over = n+1, v == r.limit
	if len(r.splits) > 0 && n > 0 && !r.st.Mask.Common(uint16(v), n) {
		r.rare = append(r.rare, Rare{Heap: n, Value: uint16(v)})
		// The window may have to grow first.
		r.over = r.over || r.tape.Start(n+1) > 0
	}
	return nil
}

// guarded turns a panic on a worker's goroutine, which nobody else could catch, into an error.
func guarded(work func()) func() error {
	return func() (err error) {
		defer func() {
			if fault := recover(); fault != nil {
				err = fmt.Errorf("internal error in the solver: %v", fault)
			}
		}()
		work()
		return nil
	}
}

// errUndelivered ends a block early, so that a search of History starts with nothing in hand.
var errUndelivered = errors.New("heaps before the suspect are not delivered")

// finish tries the moves that are not old on a heap's least open value, until one stays open. That is G(n).
func (r *exactRun) finish(ctx context.Context, n uint64) (int, error) {
	w, h := &r.workers[0], &r.heaps[n-r.start]
	for ; h.least < r.limit; r.findLeast(w, r.heaps[n-r.start:][:1]) {
		v := uint16(h.least)
		part, outcome := r.searchNew(n, v)
		if outcome != tape.Found && h.unsearched > 0 {
			if n > r.st.Heaps {
				return 0, errUndelivered
			}
			var err error
			if part, outcome, err = r.searchHistory(ctx, Suspect{Heap: n, Value: v, Searched: h.unsearched - 1}); err != nil {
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
func (r *exactRun) searchNew(n uint64, v uint16) (part uint64, outcome tape.Outcome) {
	if n == r.start {
		return 0, tape.Absent
	}
	for _, m := range r.rule.Moves {
		if m.Removed > n-r.start {
			break
		}
		if m.Leaves&game.LeaveOne != 0 && r.tape.At(n-m.Removed) == v {
			return 0, tape.Found
		}
	}
	// Whole vectors are quicker than a ragged end.
	return r.tape.Search(r.kernels, r.splits, n, n, 1, min(tape.RoundUp(n-r.start, kernel.Lanes), r.block), v)
}
