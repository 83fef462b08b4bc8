package solver

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/tape"
)

const (
	// exactBlock is the usual number of heaps that the exact path has in hand.
	exactBlock = 256
	// longestTeam is the most heaps of a block that one thread takes at a time.
	longestTeam = 256
)

// exactPath is what the exact path keeps between its runs.
type exactPath struct {
	pairs   sift.Splits
	taps    sift.Taps
	common  commonValues
	heaps   []heapInHand
	workers []worker
}

// worker is one thread's scratch.
type worker struct {
	rows    *sift.Rows
	classes []kernel.Page
	marks   *tape.Marks
	wanted  kernel.Page
	// depth is at least the smaller part of every witness that it found.
	depth uint64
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
	rare   []Rare
	// tapped is the number of classes that the block's taps are sifted for.
	tapped int
}

// exact delivers at least one heap below end, by the exact path.
func (s *Solver) exact(ctx context.Context, end uint64, sink func(Batch) error) error {
	from := s.st.Heaps
	// Stopping at short, aligned stretches lets the pipeline take over.
	stretch := uint64(exactBlock)
	switch {
	case len(s.splits) == 0:
		stretch *= 16
	case s.opt.Block > 0:
		stretch = kernel.Lanes
	case len(s.st.Rare) > 16*exactBlock && 4*uint64(len(s.st.Rare)) < from:
		// Longer blocks keep the threads busy.
		stretch *= 8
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
	if size := (end - from) / sift.Team * sift.Team; size > 0 && size <= r.heldDepth(from) && from >= 4*exactBlock &&
		(len(r.rare)*len(r.splits) >= 1024 || r.opt.Block > 0) {
		r.block, end = size, from+size
	}
	r.makeRoom()

	for r.start = from; r.start < end; r.start += r.block {
		if err := r.tryBlock(); err != nil {
			return r.start, err
		}
		for n := r.start; n < r.start+r.block; n++ {
			v, err := r.finish(ctx, &r.heaps[n-r.start])
			switch {
			case errors.Is(err, errUndelivered):
				return n, nil
			case err != nil:
				return n, err
			case v > r.opt.ValueLimit:
				return n, ErrValueLimit
			}
			r.tape.Set(n, uint16(v))
			if len(r.splits) > 0 && n > 0 && !r.st.Mask.Common(uint16(v), n) {
				r.rare = append(r.rare, Rare{Heap: n, Value: uint16(v)})
				if r.tape.Start(n+1) > 0 {
					return n + 1, nil // the window must grow first
				}
			}
			if v == r.limit {
				return n + 1, nil
			}
		}
	}
	return end, nil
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

// tryBlock tries the old splits of every heap of the block, on all threads.
func (r *exactRun) tryBlock() error {
	r.follow()
	if r.block == 1 {
		r.tryTeam(&r.workers[0], 0, 1)
		return nil
	}
	var group errgroup.Group
	var taken atomic.Uint64
	for i := range r.workers {
		group.Go(guarded(func() {
			for first := taken.Load(); first < r.block; first = taken.Load() {
				// Large teams share what they read, and small ones let the threads end together.
				size := min(tape.RoundUp((r.block-first)/uint64(2*len(r.workers))+1, sift.Team), longestTeam, r.block-first)
				if taken.CompareAndSwap(first, first+size) {
					r.tryTeam(&r.workers[i], int(first), int(size))
				}
			}
		}))
	}
	return group.Wait()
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
func (r *exactRun) finish(ctx context.Context, h *heapInHand) (int, error) {
	w := &r.workers[0]
	for ; h.least < r.limit; r.findLeast(w, h) {
		v := uint16(h.least)
		part, outcome := r.searchNew(h.n, v)
		if outcome != tape.Found && h.unsearched > 0 {
			if h.n > r.st.Heaps {
				return 0, errUndelivered
			}
			var err error
			if part, outcome, err = r.searchHistory(ctx, Suspect{Heap: h.n, Value: v, Searched: h.unsearched - 1}); err != nil {
				return 0, err
			}
		}
		if outcome != tape.Found {
			break
		}
		h.open.Clear(uint(v))
		w.depth = max(w.depth, part)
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
