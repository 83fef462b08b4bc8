package solver

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// exactBlock is the most heaps that the exact path has in hand.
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
}

// exact delivers at least one heap below end, by the exact path.
func (s *Solver) exact(ctx context.Context, end uint64, sink func(Batch) error) error {
	from := s.st.Heaps
	// Stopping at short, aligned stretches lets the pipeline take over.
	stretch := uint64(exactBlock)
	if len(s.splits) == 0 {
		stretch *= 16
	} else if s.opt.Block > 0 {
		stretch = kernel.Lanes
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
	if work := len(r.rare) * len(r.splits); r.opt.Threads > 1 && from >= 4*exactBlock && (work >= 1024 || r.opt.Block > 0) {
		block = end - from
	}
	size := tape.RoundUp(r.limit, 64)
	if need := int(block)*size + len(tape.Marks{}); len(r.marks) < need {
		r.marks = make([]byte, need)
	}
	marksOf := func(n uint64) *tape.Marks { return (*tape.Marks)(r.marks[int(n-r.start)*size:]) }

	for r.start = from; r.start < end; r.start += block {
		clear(r.marks[:int(block)*size])
		if err := r.each(block, func(n uint64) uint64 { return r.tryOld(n, marksOf(n)) }); err != nil {
			return r.start, err
		}
		for n := r.start; n < r.start+block; n++ {
			v, err := r.finish(ctx, n, marksOf(n))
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

// each calls try for every heap of the block, and notes the deepest witness that it returns.
func (r *exactRun) each(block uint64, try func(n uint64) (depth uint64)) error {
	if block == 1 {
		r.st.Depth = max(r.st.Depth, try(r.start))
		return nil
	}
	var group errgroup.Group
	var next atomic.Uint64
	depths := make([]uint64, r.opt.Threads)
	for thread := range depths {
		group.Go(guarded(func() {
			for i := next.Add(1); i <= block; i = next.Add(1) {
				depths[thread] = max(depths[thread], try(r.start+i-1))
			}
		}))
	}
	err := group.Wait()
	for _, depth := range depths {
		r.st.Depth = max(r.st.Depth, depth)
	}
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

// markParts marks the splits of heap n with a smaller part from..to, as far as memory holds them.
func (r *exactRun) markParts(n, known, from, to uint64, marks *tape.Marks) (depth uint64, whole bool) {
	for _, m := range r.splits {
		for a, last := from, min(to, tape.LastPart(m, n)); a <= last; {
			low, high := r.tape.Forward(a, known), r.tape.Backward(n-m.Removed-a, known)
			count := min(len(low), len(high), int(last-a+1))
			if count == 0 {
				return depth, false
			}
			tape.MarkSplits(marks, low[:count], high[len(high)-count:])
			a += uint64(count)
			depth = max(depth, a-1)
		}
	}
	return depth, true
}

// markRare marks the splits of heap n into a rare heap and an old one.
func (r *exactRun) markRare(n uint64, marks *tape.Marks) {
	below := func(heap uint64) int {
		return sort.Search(len(r.rare), func(i int) bool { return r.rare[i].Heap >= heap })
	}
	for _, m := range r.splits {
		rest := n - min(n, m.Removed)
		first, end := below(rest+1-min(rest+1, r.start)), below(rest)
		if m.Unequal && rest%2 == 0 {
			r.tape.Mark(marks, rest, r.rare[first:max(first, below(rest/2))])
			first = max(first, below(rest/2+1))
		}
		r.tape.Mark(marks, rest, r.rare[min(first, end):end])
	}
}

// tryOld tries the splits of heap n whose smaller part is more than n - start, so that both are old.
func (r *exactRun) tryOld(n uint64, marks *tape.Marks) (depth uint64) {
	if r.byRare {
		r.markRare(n, marks)
	}
	// Marking a split serves every value, while a search serves one and is scanWidth times as fast. So
	// the marked stretch doubles whenever searches have cost as much as that would.
	first, stretch, searched := n-r.start+1, 2*uint64(r.limit), uint64(0)
	for v, pending := 0, true; v < r.limit; v++ {
		if pending {
			reached, whole := r.markParts(n, r.start, first, first+stretch-1, marks)
			if depth, pending, searched = max(depth, reached), false, 0; whole {
				first, stretch = first+stretch, first+stretch
			}
		}
		if marks[v] != untried {
			continue
		}
		part, outcome := r.searchOld(n, first, v)
		if outcome == tape.Absent {
			marks[v] = notByOld
		}
		if outcome != tape.Found {
			break
		}
		marks[v], depth = given, max(depth, part)
		searched += part - first
		pending = searched > stretch*r.scanWidth/2
	}
	return depth
}

// searchOld looks for a split of tryOld's, with a smaller part of `first` or more, that is worth v.
// The value is not yet marked.
func (r *exactRun) searchOld(n, first uint64, v int) (uint64, tape.Outcome) {
	if r.byRare && r.st.Mask.Common(uint16(v), n) || len(r.splits) == 0 {
		return 0, tape.Absent
	}
	return r.tape.Search(r.kernels, r.splits, n, r.start, first, n, uint16(v))
}

// errUndelivered ends a block early, so that a search of History starts with nothing in hand.
var errUndelivered = errors.New("heaps before the suspect are not delivered")

// finish tries the moves that tryOld left, and returns G(n).
func (r *exactRun) finish(ctx context.Context, n uint64, marks *tape.Marks) (int, error) {
	// These parts are below exactBlock, and so in memory.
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
