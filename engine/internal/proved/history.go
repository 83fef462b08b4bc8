package proved

import (
	"context"

	"nimseq/engine/internal/tape"
)

// History gives back proved values that are no longer in memory.
type History interface {
	// Values fills dst with the values from heap `from` on.
	Values(ctx context.Context, from uint64, dst []uint16) error
}

// Census returns the counts by value of some heaps that include from to to-1, or nil if it has none.
type Census func(from, to uint64) []uint64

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
	s, n := a.state, suspect.Heap
	if s.suspect.Heap == n && s.suspect.Value == suspect.Value {
		suspect.Searched = max(suspect.Searched, s.suspect.Searched)
	}
	// Most witnesses lie just beyond the window, so the first strides are short.
	stride, longest := max(tape.Edge, suspect.Searched/16), max(tape.Edge, s.affordableWindow()/4)
	for suspect.Searched < n/2 {
		s.suspect = suspect
		if a.OnSuspect != nil {
			if err := a.OnSuspect(suspect); err != nil {
				return 0, tape.Unknown, err
			}
		}
		stride = min(stride, longest)
		last, worthReading := s.nextParts(suspect, stride)
		if worthReading {
			part, err := s.searchParts(ctx, suspect, last)
			if err != nil {
				return 0, tape.Unknown, err
			}
			if part > 0 {
				return part, tape.Found, nil
			}
			stride *= 2
		}
		suspect.Searched = last
	}
	return 0, tape.Absent, nil
}

// searchParts returns a witness's part, after those searched and up to `last`, or 0.
func (s *State) searchParts(ctx context.Context, suspect Suspect, last uint64) (uint64, error) {
	n, first := suspect.Heap, suspect.Searched+1
	highFrom, highTo := s.partners(n, first, last)
	low, high := make([]uint16, last-first+1), make([]uint16, highTo-highFrom)
	if err := s.read(ctx, first, low); err != nil {
		return 0, err
	}
	if err := s.read(ctx, highFrom, high); err != nil {
		return 0, err
	}
	for _, m := range s.view.Splits {
		end := min(last, tape.LastPart(m, n))
		if end < first {
			continue
		}
		i := s.setting.Kernels.Scan(low[:end-first+1], high[n-m.Removed-end-highFrom:], suspect.Value)
		if i >= 0 {
			return first + uint64(i), nil
		}
	}
	return 0, ctx.Err()
}

// partners bounds the heaps that are left when the parts from first to last are split off heap n.
func (s *State) partners(n, first, last uint64) (from, to uint64) {
	reach := s.view.Splits[len(s.view.Splits)-1].Removed
	return n - min(n, last+reach), n - first + 1
}

// nextParts returns the last of the next parts, all of which are worth reading or none. A witness lies deep because it
// needs a scarce value, and the records show that most stretches of heaps have none.
func (s *State) nextParts(suspect Suspect, stride uint64) (last uint64, worthReading bool) {
	const pieces = 2048
	half, end := suspect.Heap/2, suspect.Heap/2
	piece := max(half/pieces, tape.Edge)
	promising := func(after uint64) bool { return s.mayWitness(suspect, after+1, min(after+piece, half)) }
	worthReading = promising(suspect.Searched)
	if worthReading {
		end = min(end, suspect.Searched+stride)
	}
	last = suspect.Searched + piece
	for last < end && promising(last) == worthReading {
		last += piece
	}
	return min(last, end), worthReading
}

// mayWitness is false only if no value among some parts and none among their partners have the suspect's for their xor.
func (s *State) mayWitness(suspect Suspect, first, last uint64) bool {
	if s.setting.Census == nil {
		return true
	}
	low, high := s.setting.Census(first, last+1), s.setting.Census(s.partners(suspect.Heap, first, last))
	if low == nil || high == nil {
		return true
	}
	for v, count := range low {
		partner := v ^ int(suspect.Value)
		if count > 0 && partner < len(high) && high[partner] > 0 {
			return true
		}
	}
	return false
}
