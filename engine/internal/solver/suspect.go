package solver

import (
	"cmp"
	"context"

	"nimseq/engine/internal/tape"
)

// searchHistory goes on with a search that ran out of values in memory. It ends in a witness, or in
// the proof that there is none.
func (s *Solver) searchHistory(ctx context.Context, suspect Suspect) (uint64, tape.Outcome, error) {
	n := suspect.Heap
	if earlier := s.opt.Resume; earlier.Heap == n && earlier.Value == suspect.Value {
		suspect.Searched = max(suspect.Searched, earlier.Searched)
	}
	reach := s.splits[len(s.splits)-1].Removed
	// Most witnesses lie just beyond the window, so the first strides are short.
	for stride := uint64(tape.Edge); suspect.Searched < n/2; stride = min(2*stride, s.affordable()/4) {
		s.opt.Resume = suspect
		if s.opt.OnSuspect != nil {
			if err := s.opt.OnSuspect(suspect); err != nil {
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
		for _, m := range s.splits {
			if end := min(last, tape.LastPart(m, n)); end >= first {
				partners := high[n-m.Removed-end-highFrom:]
				if i := s.kernels.Scan(low[:end-first+1], partners, suspect.Value); i >= 0 {
					return first + uint64(i), tape.Found, nil
				}
			}
		}
		suspect.Searched = last
	}
	return 0, tape.Absent, nil
}
