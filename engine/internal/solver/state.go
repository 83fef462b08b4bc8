package solver

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// Space is State without Prefix and Window, and so cheap. The sink of Advance must not call it.
func (s *Solver) Space() State {
	st := s.st
	st.Counts = [2][]uint64{slices.Clone(st.Counts[0]), slices.Clone(st.Counts[1])}
	if st.Sparse = s.sparse(); st.Sparse {
		// A split into two rare heaps may have served as a witness.
		st.Rare, st.Depth = slices.Clone(st.Rare), max(st.Depth, s.lastRare())
	} else {
		st.Rare = nil
	}
	return st
}

// State returns a copy of the state after the last delivered heap. The sink of Advance must not call it.
func (s *Solver) State() State {
	st, length := s.Space(), s.useful()
	if s.opt.Window == 0 {
		// The next deep witness tends to lie just past the last, where fetching it could take minutes.
		length = tape.RoundUp(length+length/8, tape.Edge)
	}
	st.Prefix = slices.Clone(s.tape.Prefix[:min(length, uint64(len(s.tape.Prefix)))])
	st.Window = make([]uint16, min(length, st.Heaps-s.tape.Start(st.Heaps)))
	s.Held(st.Heaps-uint64(len(st.Window)), st.Window)
	return st
}

// Held fills dst with the values from heap `from` on, if they are all in memory.
// The sink of Advance must not call it.
func (s *Solver) Held(from uint64, dst []uint16) bool {
	for len(dst) > 0 {
		copied := copy(dst, s.tape.Forward(from, s.st.Heaps))
		if copied == 0 {
			return false
		}
		from, dst = from+uint64(copied), dst[copied:]
	}
	return true
}

// restore takes over st, and checks what can be checked without replaying.
func (s *Solver) restore(st State) error {
	prefix, window := st.Prefix[:min(uint64(len(st.Prefix)), st.Heaps)], st.Window
	if uint64(len(window)) > st.Heaps {
		return errors.New("its window is longer than its heaps")
	}
	if err := checkCounts(&st, prefix, window); err != nil {
		return err
	}
	st.Prefix, st.Window = nil, nil
	s.st, s.tape.Prefix = st, prefix
	start := st.Heaps - uint64(len(window))
	s.resize(uint64(len(window)), start, func(from uint64, dst []uint16) { copy(dst, window[from-start:]) })
	if overlap := prefix[min(start, uint64(len(prefix))):]; !slices.Equal(overlap, window[:len(overlap)]) {
		return errors.New("its prefix and its window disagree")
	}
	if st.Sparse {
		return s.checkRare()
	}
	return s.recoverMask()
}

// checkCounts also trims the counts to the largest value.
func checkCounts(st *State, held ...[]uint16) error {
	size := 0
	for parity, byValue := range st.Counts {
		var total uint64
		for v, count := range byValue {
			if total += count; count > 0 {
				size = max(size, v+1)
			}
		}
		if total != (st.Heaps+1-uint64(parity))/2 || size > MaxValue+1 {
			return errors.New("its counts do not add up")
		}
	}
	for parity, byValue := range st.Counts {
		st.Counts[parity] = append(byValue, make([]uint64, size)...)[:size]
	}
	for _, values := range held {
		if len(values) > 0 && int(slices.Max(values)) >= size {
			return errors.New("it holds a value that it has not counted")
		}
	}
	return nil
}

// checkRare matters most: a rare heap missing from the list would spoil every later value unnoticed.
func (s *Solver) checkRare() error {
	mask, listed := s.st.Mask, uint64(len(s.st.Rare))
	removed, oneParity := space.SplitParity(s.rule)
	if mask.Bits == 0 || len(s.splits) == 0 || mask.ByPosition && (!oneParity || mask.Removed != removed) {
		return errors.New("its mask does not suit the game")
	}
	if !mask.Common(0, 0) {
		listed++
	}
	if mask.RareHeaps(s.st.Counts) != listed {
		return errors.New("its counts and its list of rare heaps disagree")
	}
	previous, value := uint64(0), make([]uint16, 1)
	for _, r := range s.st.Rare {
		if r.Heap <= previous || r.Heap >= s.st.Heaps || mask.Common(r.Value, r.Heap) ||
			int(r.Value) >= len(s.st.Counts[0]) || s.Held(r.Heap, value) && value[0] != r.Value {
			return errors.New("its rare heaps and its values disagree")
		}
		previous = r.Heap
	}
	return nil
}

// recoverMask revises the mask as a straight run would have, for a state that holds every value.
func (s *Solver) recoverMask() (err error) {
	s.st.Mask, s.st.Rare = Mask{Bits: MaxValue}, nil
	if len(s.splits) == 0 || s.st.Heaps == 0 {
		return nil
	}
	if !s.tape.Whole(s.st.Heaps) {
		return errors.New("it has no sparse space, yet lacks values")
	}
	values := make([]uint16, 1<<(bits.Len64(s.st.Heaps)-1))
	s.Held(0, values)
	for n := 1; n <= len(values); n *= 2 {
		counts := countValues(0, values[:n])
		if mask := space.Choose(s.rule, counts); mask.RareHeaps(counts) < s.st.Mask.RareHeaps(counts) {
			s.st.Mask = mask
		}
	}
	s.st.Rare, err = s.listRare(context.Background(), s.st.Mask)
	return err
}
