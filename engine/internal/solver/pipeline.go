package solver

import (
	"context"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/prove"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// These keep every place in the prover's bitsets within the kernels' 32-bit offsets.
const (
	mostClasses = 1 << 12
	mostChunks  = 34
)

// ceiling is a multiple of 64 with some room above the largest class. It is a multiple of the pivot too,
// so every rare value below a class under the ceiling has such a class itself.
func (s *Solver) ceiling() int {
	largest := s.st.Mask.Class(uint16(len(s.st.Counts[0])-1)) | int(s.st.Mask.Pivot()-1)
	return tape.RoundUp(largest+2, max(64, int(s.st.Mask.Pivot())))
}

// settled reports whether the pipeline can take the heaps from here to end, and is likely to pay.
func (s *Solver) settled(end uint64) bool {
	n, mask, rare := s.st.Heaps, s.st.Mask, s.st.Rare
	switch {
	case len(s.splits) == 0, n == 0, n%kernel.Lanes != 0, n < s.exactUntil:
		return false
	case n <= s.lastRare()+s.rule.Reach():
		// Within reach of a rare heap, or of heap 0, not every common option comes through a tap.
		return false
	case mask.ByPosition && s.rule.OnesFrom > 0:
		// Nor does it if taking a heap whole gives one at every other heap.
		return false
	case s.ceiling() > mostClasses, int(mask.Value(s.ceiling()-1, 0)|mask.Pivot()) > s.opt.ValueLimit:
		return false
	case s.opt.Block > 0:
		return true
	}
	// A start and a rollback cost about as much as this many heaps on the exact path.
	restart := uint64(4096 + len(rare)/2)
	const recent = 4
	return s.sparse() && n >= 4*restart && end-n >= 1024 && (len(rare) < recent || n-rare[len(rare)-recent].Heap >= recent*restart)
}

// pipeline delivers heaps up to end, or up to the first one in doubt; or none, if no proposer suits the game.
func (s *Solver) pipeline(ctx context.Context, end uint64, sink func(Batch) error) error {
	// The workers get a tape of their own, so that deliveries may lengthen the prefix meanwhile.
	from, shared := s.st.Heaps, s.tape
	sparse := space.New(s.rule, s.st.Mask, s.st.Rare, s.st.Counts)
	plan, suits := propose.Choose(propose.Setting{
		Space: sparse, Kernels: s.kernels, Tape: &shared, From: from, Ceiling: s.ceiling(),
		Ahead: int(s.ahead()), Threads: s.opt.Threads, Block: s.opt.Block, Method: s.opt.Method,
	})
	if !suits {
		// The game's shape changes slowly.
		s.exactUntil = min(end, from+from/4)
		return nil
	}
	proving := prove.Setting{
		Space: sparse, Kernels: s.kernels, Tape: &shared, From: from, Ceiling: s.ceiling(),
		Ahead: int(s.ahead()), Depth: s.listDepth(sparse),
	}
	if err := s.afford(plan.Memory + proving.Memory()); err != nil {
		return err
	}
	if s.fast == nil {
		s.fast = &fastPath{provers: make([]prove.Prover, s.opt.Threads)}
	}
	s.fast.index.Start(proving)

	f := newFlow(s, plan.Start(&s.fast.workspace), end, sink)
	err := f.run(ctx)
	for i := range s.fast.provers {
		s.st.Depth = max(s.st.Depth, s.fast.provers[i].Depth)
	}
	if s.st.Heaps+kernel.Lanes > f.doubt {
		s.exactUntil = f.doubt + 1
	}
	return err
}

// listDepth bounds the parts in the prover's lists. Deeper lists find better parts, but miss the cache
// and lengthen the window that must be stored.
func (s *Solver) listDepth(sparse *space.Space) int {
	depth := 1 << 14
	switch classes := len(sparse.Frequent); {
	case classes > 256:
		depth = 1 << 18
	case classes > 40:
		depth = 1 << 16
	}
	if s.opt.Window > 0 {
		depth = min(depth, int(s.opt.Window))
	}
	return depth
}

// byValue turns counts by class into counts by value, up to the largest.
func byValue(mask Mask, classes prove.Counts) (counts [2][]uint64) {
	size := 0
	for class, byParity := range classes {
		for parity, count := range byParity {
			if count > 0 {
				size = max(size, int(mask.Value(class, uint64(parity)))+1)
			}
		}
	}
	for parity := range counts {
		counts[parity] = make([]uint64, size)
		for class, byParity := range classes {
			if byParity[parity] > 0 {
				counts[parity][mask.Value(class, uint64(parity))] = byParity[parity]
			}
		}
	}
	return counts
}
