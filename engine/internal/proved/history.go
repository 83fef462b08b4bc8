package proved

import (
	"cmp"
	"context"

	"nimseq/engine/internal/tape"
)

// History gives back proved values that are no longer in memory.
type History interface {
	// Values fills dst with the values from heap `from` on.
	Values(ctx context.Context, from uint64, dst []uint16) error
}

// Suspect is a heap with a rare value that has no witness among the values in memory.
// It is a new rare heap unless History yields one.
type Suspect struct {
	Heap  uint64
	Value uint16
	// Searched: no witness has a smaller part of this size or less. The search ends at Heap/2.
	Searched uint64
}

// read fills dst with proved values, from memory where it can and from History where it must.
func (s *State) read(ctx context.Context, from uint64, dst []uint16) error {
	t, heaps := &s.view.Tape, s.view.Heaps
	for len(dst) > 0 {
		done := uint64(copy(dst, t.Forward(from, heaps)))
		if done == 0 {
			var err error
			done, err = s.readDropped(ctx, from, dst[:min(uint64(len(dst)), t.Start(heaps)-from)])
			if err != nil {
				return err
			}
		}
		from, dst = from+done, dst[done:]
	}
	return nil
}

// readDropped fills the start of dst with values that are not in memory, and returns their number.
func (s *State) readDropped(ctx context.Context, from uint64, dst []uint16) (uint64, error) {
	switch spill := s.far.spill; {
	case s.setting.History == nil:
		return 0, s.setting.Budget.Short(bytesPerPlace * PowerOfTwo(s.view.Heaps))
	case spill == nil:
	case from >= spill.from:
		return spill.read(from, dst)
	default:
		dst = dst[:min(uint64(len(dst)), spill.from-from)]
	}
	return uint64(len(dst)), s.setting.History.Values(ctx, from, dst)
}

// SearchHistory goes on with a search that ran out of values in memory, for the first heap that is not
// proved. It ends in a witness's part, or in the proof that there is none.
func (a *Access) SearchHistory(ctx context.Context, suspect Suspect) (uint64, tape.Outcome, error) {
	s, n, splits := a.state, suspect.Heap, a.state.view.Splits
	if s.suspect.Heap == n && s.suspect.Value == suspect.Value {
		suspect.Searched = max(suspect.Searched, s.suspect.Searched)
	}
	reach := splits[len(splits)-1].Removed
	// Most witnesses lie just beyond the window, so the first strides are short.
	stride, longest := max(tape.Edge, suspect.Searched/16), max(tape.Edge, s.affordableWindow()/4)
	for ; suspect.Searched < n/2; stride *= 2 {
		stride = min(stride, longest)
		s.suspect = suspect
		if a.OnSuspect != nil {
			if err := a.OnSuspect(suspect); err != nil {
				return 0, tape.Unknown, err
			}
		}
		first, last := suspect.Searched+1, min(suspect.Searched+stride, n/2)
		highFrom := n - min(n, last+reach)
		low, high := make([]uint16, last-first+1), make([]uint16, n-first+1-highFrom)
		err := s.read(ctx, first, low)
		if err == nil {
			err = cmp.Or(s.read(ctx, highFrom, high), ctx.Err())
		}
		if err != nil {
			return 0, tape.Unknown, err
		}
		for _, m := range splits {
			if end := min(last, tape.LastPart(m, n)); end >= first {
				partners := high[n-m.Removed-end-highFrom:]
				if i := a.Kernels.Scan(low[:end-first+1], partners, suspect.Value); i >= 0 {
					return first + uint64(i), tape.Found, nil
				}
			}
		}
		suspect.Searched = last
	}
	return 0, tape.Absent, nil
}
