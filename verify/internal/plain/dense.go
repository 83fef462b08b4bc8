package plain

import (
	"context"
	"fmt"
	"math"
	"sync"

	"nimseq/engine/game"
)

const (
	// denseAloneBelow is the heap under which a round is too short to share.
	denseAloneBelow = 1 << 12
	// denseShare is the number of heaps that each thread takes in a round.
	denseShare = 8
)

// denseRound computes a few heaps below to from all their moves. The splits whose parts were known before the
// round, which are nearly all, are shared among the threads; the others follow in order.
func (s *Solver) denseRound(ctx context.Context, to uint64) error {
	if err := s.held.holdAll(ctx); err != nil {
		return err
	}
	s.far.trail.forget(math.MaxUint64)
	from, threads := s.proved, uint64(s.config.Threads)
	if from < denseAloneBelow {
		threads = 1
	}
	to = min(to, from+threads*denseShare)
	s.held.extend(to)
	s.table(int(to - from - 1))
	values := s.held.window

	early := func(thread uint64) {
		for n := from + thread; n < to; n += threads {
			seen := s.tables[n-from]
			seen.reset()
			for _, m := range s.splits {
				seen.addSplitsOf(values, m, n, n-from+1, n)
			}
		}
	}
	var helpers sync.WaitGroup
	for thread := uint64(1); thread < threads; thread++ {
		helpers.Go(func() { early(thread) })
	}
	early(0)
	helpers.Wait()

	for n := from; n < to; n++ {
		seen := s.tables[n-from]
		if s.rule.TakesWhole(n) {
			seen.add(0)
		}
		for _, m := range s.rule.Moves {
			if m.Leaves&game.LeaveOne != 0 && m.Removed < n {
				seen.add(values[n-m.Removed])
			}
			if m.Leaves&game.LeaveTwo != 0 {
				seen.addSplitsOf(values, m, n, 1, n-from+1)
			}
		}
		mex := uint16(0)
		for ; seen.has(mex); mex++ {
			if mex == math.MaxUint16 {
				return fmt.Errorf("heap %d: %w", n, ErrValueLimit)
			}
		}
		values[n] = mex
	}
	s.proved = to
	return nil
}

// addSplitsOf adds the legal splits of heap n by move m whose smaller part is from to to-1.
func (t *table) addSplitsOf(values []uint16, m game.Move, n, from, to uint64) {
	if to = min(to, lastSmallPart(m, n)+1); from < to {
		rest := n - m.Removed
		t.addSplits(values[from:to], values[rest+1-to:rest+1-from])
	}
}
