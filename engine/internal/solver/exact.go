package solver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// exactBlock is the usual number of heaps that the exact path has in hand.
const exactBlock = 256

// What is known of one value at one heap.
const (
	untried  = 0
	given    = tape.Given
	notByOld = 2 // no split into two heaps from before the block gives it
)

// exactRun finds values outright, a block at a time. The splits into two heaps from before the block
// are tried for all its heaps side by side; the few others follow in order. So a new rare heap voids
// nothing here.
type exactRun struct {
	*Solver
	// start is the block's first heap, and limit a power of two above every value before it.
	start uint64
	limit int
	// byRare says to mark the splits with a rare part, which give every common option. Where rare
	// heaps are many it is quicker to search for common values as for rare ones.
	byRare    bool
	scanWidth uint64
	rare      []Rare
	// Every heap of a block may split off rare[shared:unshared]. Those before `marked` are marked,
	// and the others are in probes.
	shared, marked, unshared int
	probes                   []kernel.Tap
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
		// Longer blocks keep the threads busy. With so many rare heaps their parts are in memory.
		stretch *= 8
	}
	end = min(end, tape.RoundUp(from+1, stretch))
	r := exactRun{Solver: s, limit: int(powerOfTwo(uint64(len(s.st.Counts[0])))), rare: s.st.Rare}
	r.scanWidth = uint64(s.kernels.ScanWidth())
	r.byRare = 4*uint64(len(r.rare)) < from || !s.tape.Whole(end)

	n, err := r.run(ctx, from, end)
	if failed := s.deliver(n, [2][]uint64{}, sink); failed != nil {
		return failed
	}
	s.st.Rare = r.rare
	return err
}

// run computes the heaps from `from` on, and returns where it stopped.
func (r *exactRun) run(ctx context.Context, from, end uint64) (uint64, error) {
	block := uint64(1)
	if from >= 4*exactBlock && end-from >= team && (len(r.rare)*len(r.splits) >= 1024 || r.opt.Block > 0) {
		block = (end - from) / team * team
		end = from + block
	}
	size := r.markStride()
	if need := int(block)*size + len(tape.Marks{}); len(r.marks) < need {
		r.marks = make([]byte, need)
	}

	for r.start = from; r.start < end; r.start += block {
		clear(r.marks[:int(block)*size])
		if err := r.tryBlock(block); err != nil {
			return r.start, err
		}
		for n := r.start; n < r.start+block; n++ {
			v, err := r.finish(ctx, n)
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

// marksOf returns the marks of a heap in the block. Only those below limit are its own.
func (r *exactRun) marksOf(n uint64) *tape.Marks {
	return (*tape.Marks)(r.marks[int(n-r.start)*r.markStride():])
}

func (r *exactRun) markStride() int { return tape.RoundUp(r.limit, 64) }

// tryBlock calls tryOld for every heap of the block, on all threads.
func (r *exactRun) tryBlock(block uint64) error {
	if block == 1 {
		r.markRare(r.start, 0, len(r.rare))
		r.st.Depth = max(r.st.Depth, r.tryOld(r.start))
		return nil
	}
	r.tape.Mirror()
	r.shareParts(r.start + block)
	if r.abreast == nil {
		r.abreast = make([]abreastMarks, r.opt.Threads)
	}
	var group errgroup.Group
	var taken atomic.Uint64
	depths := make([]uint64, r.opt.Threads)
	for thread := range depths {
		group.Go(guarded(func() {
			for end := taken.Add(team); end <= block; end = taken.Add(team) {
				first := r.start + end - team
				if r.byRare {
					r.tryRareParts(first, &r.abreast[thread])
				}
				for n := first; n < first+team; n++ {
					depths[thread] = max(depths[thread], r.tryOld(n))
				}
			}
		}))
	}
	err := group.Wait()
	r.st.Depth = max(r.st.Depth, slices.Max(depths))
	return err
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

// finish tries the moves that tryOld left, and returns G(n).
func (r *exactRun) finish(ctx context.Context, n uint64) (int, error) {
	marks := r.marksOf(n)
	// These parts are below the length of the block, and so in memory.
	depth, _ := r.markParts(n, n, 1, n-r.start, marks)
	r.st.Depth = max(r.st.Depth, depth)
	for _, m := range r.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < n {
			marks[r.tape.At(n-m.Removed)] = given
		}
	}
	if r.rule.TakesWhole(n) {
		marks[0] = given
	}
	for v, mark := range marks[:r.limit] {
		if mark == given {
			continue
		}
		part, outcome := uint64(0), tape.Absent
		if mark == untried {
			part, outcome = r.searchOld(n, n-r.start+1, v)
		}
		if outcome == tape.Unknown {
			if n > r.st.Heaps {
				return 0, errUndelivered
			}
			var err error
			if part, outcome, err = r.searchHistory(ctx, Suspect{Heap: n, Value: uint16(v), Searched: part - 1}); err != nil {
				return 0, err
			}
		}
		if outcome == tape.Absent {
			return v, nil
		}
		r.st.Depth = max(r.st.Depth, part)
	}
	return r.limit, nil
}
