package proved

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/internal/space"
)

// Restore takes over a saved state with its slices, and checks what can be checked without replaying.
// The suspect is where an earlier search of History stopped, if one did.
func Restore(setting Setting, saved checkpoint.State, suspect Suspect) (*State, error) {
	s := &State{setting: setting, depth: saved.Depth, depthFrom: saved.DepthFrom, suspect: suspect}
	s.view = View{Splits: setting.Rule.Splits(), Heaps: saved.Heaps, Counts: saved.Counts, Mask: space.MaskOf(saved.Space), Rare: saved.Rare}
	s.view.Ahead = s.roomAhead()
	if err := s.restore(saved); err != nil {
		return nil, s.broken(err)
	}
	s.chooseTopBit()
	s.deepest = s.deepestIn(saved)
	return s, nil
}

// deepestIn tells how deep a saved state's witnesses lie. Its depth says nothing of that unless it passes the last rare heap.
func (s *State) deepestIn(saved checkpoint.State) uint64 {
	last, prefix := lastHeap(saved.Rare), uint64(len(saved.Prefix))
	switch {
	case saved.Depth > last:
		return saved.Depth
	case prefix <= last:
		// This undoes savedWindow, so that the prefix does not creep with each resume.
		length := prefix / 9 * 8
		return length - min(length, s.setting.Rule.Reach()+1)
	case last <= s.horizon():
		return saved.Depth
	}
	return 0
}

func (s *State) broken(reason error) error {
	return fmt.Errorf("the state at heap %d does not hang together: %w", s.view.Heaps, reason)
}

func (s *State) restore(saved checkpoint.State) error {
	prefix, window := saved.Prefix[:min(uint64(len(saved.Prefix)), saved.Heaps)], saved.Window
	if uint64(len(window)) > saved.Heaps {
		return errors.New("its window is longer than its heaps")
	}
	if err := s.checkCounts(prefix, window); err != nil {
		return err
	}
	s.lengthenPrefix(prefix)
	start := saved.Heaps - uint64(len(window))
	fill := func(from uint64, dst []uint16) { copy(dst, window[from-start:]) }
	if err := s.resize(PowerOfTwo(uint64(len(window))+s.room()), start, fill); err != nil {
		return err
	}
	if overlap := prefix[min(start, uint64(len(prefix))):]; !slices.Equal(overlap, window[:len(overlap)]) {
		return errors.New("its prefix and its window disagree")
	}
	if saved.Sparse {
		return s.checkRare()
	}
	return s.recoverMask()
}

// checkCounts also trims the counts to the largest value.
func (s *State) checkCounts(held ...[]uint16) error {
	v, size := &s.view, 0
	for parity, byValue := range v.Counts {
		var total uint64
		for value, count := range byValue {
			if total += count; count > 0 {
				size = max(size, value+1)
			}
		}
		if total != (v.Heaps+1-uint64(parity))/2 || size > space.MaxValue+1 {
			return errors.New("its counts do not add up")
		}
	}
	for parity, byValue := range v.Counts {
		v.Counts[parity] = append(byValue, make([]uint64, size)...)[:size]
	}
	for _, values := range held {
		if len(values) > 0 && int(slices.Max(values)) >= size {
			return errors.New("it holds a value that it has not counted")
		}
	}
	return nil
}

var errRareDisagree = errors.New("its rare heaps and its values disagree")

// checkRare matters most: a rare heap missing from the list would spoil every later value unnoticed.
func (s *State) checkRare() error {
	v := &s.view
	removed, oneParity := space.SplitParity(s.setting.Rule)
	if v.Mask.Bits == 0 || len(v.Splits) == 0 || v.Mask.ByPosition && (!oneParity || v.Mask.Removed != removed) {
		return errors.New("its mask does not suit the game")
	}
	listed := uint64(len(v.Rare))
	if !v.Mask.Common(0, 0) {
		listed++
	}
	if v.Mask.RareHeaps(v.Counts) != listed {
		return errors.New("its counts and its list of rare heaps disagree")
	}
	previous, value := uint64(0), make([]uint16, 1)
	for _, r := range v.Rare {
		if r.Heap <= previous || r.Heap >= v.Heaps || v.Mask.Common(r.Value, r.Heap) ||
			int(r.Value) >= len(v.Counts[0]) || s.Held(r.Heap, value) && value[0] != r.Value {
			return errRareDisagree
		}
		previous = r.Heap
	}
	return nil
}

// recoverMask revises the mask as a straight run would have, for a state that holds every value.
func (s *State) recoverMask() (err error) {
	v := &s.view
	v.Mask, v.Rare = space.Mask{Bits: space.MaxValue}, nil
	if len(v.Splits) == 0 || v.Heaps == 0 {
		return nil
	}
	if !v.Tape.Whole(v.Heaps) {
		return errors.New("it has no sparse space, yet lacks values")
	}
	values := make([]uint16, 1<<(bits.Len64(v.Heaps)-1))
	s.Held(0, values)
	for n := 1; n <= len(values); n *= 2 {
		if mask, better := s.betterMask(CountValues(0, values[:n])); better {
			v.Mask = mask
		}
	}
	v.Rare, err = s.listRare(context.Background(), v.Mask)
	return err
}
