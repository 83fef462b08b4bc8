package solver

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"nimseq/engine/internal/tape"
)

const (
	defaultMemory = 3 << 29
	// A place in the window costs two bytes, as many in the prefix, and both again in a copy of the
	// State. What is left of the budget, a third or more, is for the rare heaps and the two paths.
	bytesPerPlace = 12
	// A rare heap costs 16 bytes, and its list has room to grow.
	bytesPerRare = 20
	// generous is how many values are kept in case a witness lies deep, where that is cheap.
	generous = 1 << 26
	// largestWindow keeps places in the window within the kernels' 32-bit offsets.
	largestWindow = 1 << 30
)

func powerOfTwo(n uint64) uint64 { return 1 << bits.Len64(max(n, 1)-1) }

// needed is how many values before a heap, and from heap 0, every path must hold.
func (s *Solver) needed() uint64 {
	last := s.lastRare()
	if len(s.splits) > 0 && !s.sparse() {
		last = s.st.Heaps
	}
	return max(last, exactBlock) + s.rule.Reach() + 1
}

// useful is like needed, but covers every witness so far as well.
func (s *Solver) useful() uint64 {
	deep := s.st.Depth + s.rule.Reach() + 1
	if s.opt.Window > 0 {
		deep = min(deep, s.opt.Window)
	}
	return max(s.needed(), deep)
}

// affordable is the largest window within the budget.
func (s *Solver) affordable() uint64 {
	return min(powerOfTwo(s.opt.Memory/bytesPerPlace+1)/2, largestWindow)
}

// afford checks that the budget holds what the solver has, and this many bytes more.
func (s *Solver) afford(more uint64) error {
	more += bytesPerRare*uint64(len(s.st.Rare)) + s.parts.Memory() + s.taps.Memory()
	if more+bytesPerPlace*2/3*s.tape.Size() > s.opt.Memory {
		return &MemoryError{Need: 3*more + bytesPerPlace*s.tape.Size()}
	}
	return nil
}

func (s *Solver) prefixLimit() uint64 {
	if s.opt.Window > 0 {
		return max(s.opt.Window, s.needed())
	}
	if len(s.splits) == 0 {
		return tape.Edge
	}
	return max(min(generous, s.affordable()), s.needed())
}

// ahead is how far the pipeline's proposals may run before the last delivered heap.
func (s *Solver) ahead() uint64 {
	if s.opt.Block > 0 {
		return tape.Edge
	}
	return max(min(uint64(2*s.opt.Threads+2), mostChunks, s.affordable()/tape.Edge/2), 1) * tape.Edge
}

// resize makes a window that can keep this many values, and fills it from heap `oldest` on.
func (s *Solver) resize(keep, oldest uint64, fill func(from uint64, dst []uint16)) {
	next := tape.Tape{Prefix: s.tape.Prefix, Oldest: oldest}
	next.Resize(powerOfTwo(keep + s.ahead()))
	next.Keep = next.Size() - s.ahead()
	for n := oldest; n < s.st.Heaps; {
		dst := next.Span(n, s.st.Heaps)
		fill(n, dst)
		n += uint64(len(dst))
	}
	s.tape = next
}

// provide makes the prefix and the window long enough to go on towards heap `end`.
func (s *Solver) provide(ctx context.Context, end uint64) error {
	// A block of the exact path may end in a rare heap that then needs all of it.
	n, least := s.st.Heaps, s.needed()+exactBlock
	if least+s.ahead() > largestWindow {
		return ErrWindowLimit
	} else if least+s.ahead() > s.affordable() {
		return &MemoryError{Need: bytesPerPlace * powerOfTwo(least+min(uint64(2*s.opt.Threads+2), mostChunks)*tape.Edge)}
	}
	// A game with few taps runs so fast that a window beyond the cache would slow it.
	wanted := min(uint64(len(s.splits)*len(s.st.Rare))<<15, generous-s.ahead())
	if s.opt.History == nil && len(s.splits) > 0 {
		wanted = generous - s.ahead()
	}
	useful := max(min(s.useful(), s.affordable()-s.ahead()), s.needed())
	wanted = max(min(max(wanted, useful+useful/8), end, s.affordable()-s.ahead()), least)
	if s.opt.Window > 0 {
		wanted = max(s.opt.Window, least)
	}

	if uint64(len(s.tape.Prefix)) == n && n < s.prefixLimit() {
		// Growing once for each doubling keeps copies out of the deliveries.
		s.tape.Prefix = slices.Grow(s.tape.Prefix, int(min(end, s.prefixLimit())-n))
	}
	s.tape.Oldest = s.tape.Start(n)
	if wanted+s.ahead() > s.tape.Size() {
		s.resize(wanted, s.tape.Oldest, func(from uint64, dst []uint16) { s.Held(from, dst) })
	}
	if s.opt.Window > 0 {
		s.tape.Keep = wanted
	}
	if s.opt.History == nil && !s.tape.Whole(n) {
		useful = s.needed()
	}
	return s.reload(ctx, min(useful, n))
}

// reload fetches what the prefix and the window lack of this length.
func (s *Solver) reload(ctx context.Context, length uint64) error {
	t := &s.tape
	if have := uint64(len(t.Prefix)); have < length {
		longer := slices.Grow(t.Prefix, int(length-have))[:length]
		if err := s.read(ctx, have, longer[have:]); err != nil {
			return err
		}
		t.Prefix = longer
		if s.sparse() {
			if err := s.checkRare(); err != nil {
				t.Prefix = longer[:have]
				return fmt.Errorf("the state at heap %d does not hang together: %w", s.st.Heaps, err)
			}
		}
	}
	first := s.st.Heaps - length
	for n := first; n < t.Oldest; {
		dst := t.Span(n, t.Oldest)
		if err := s.read(ctx, n, dst); err != nil {
			return err
		}
		n += uint64(len(dst))
	}
	t.Oldest = min(t.Oldest, first)
	return nil
}

// read fills dst with delivered values, from memory where it can and from History where it must.
func (s *Solver) read(ctx context.Context, from uint64, dst []uint16) error {
	for len(dst) > 0 {
		done := uint64(copy(dst, s.tape.Forward(from, s.st.Heaps)))
		if done == 0 {
			if s.opt.History == nil {
				return &MemoryError{Need: bytesPerPlace * powerOfTwo(s.st.Heaps)}
			}
			done = min(uint64(len(dst)), s.tape.Start(s.st.Heaps)-from)
			if err := s.opt.History.Values(ctx, from, dst[:done]); err != nil {
				return err
			}
		}
		from, dst = from+done, dst[done:]
	}
	return nil
}
