package sequence

import (
	"context"
	"fmt"
	"math/big"

	"nimseq/engine/archive"
)

// Counts returns how many of the heaps below `heaps` have each value, from 0 to the largest.
func (s *Sequence) Counts(ctx context.Context, heaps uint64) ([]uint64, error) {
	if err := s.Reach(ctx, whole(heaps)); err != nil {
		return nil, err
	}
	switch {
	case s.run != nil && heaps <= s.limit:
		_, counts, err := archive.Open(s.run, s.opt.besideHeld(), s.opt.OnDamage).Below(ctx, heaps)
		return counts, err
	case s.proof != nil && s.proof.Saltus == 0 && heaps > s.proof.pattern().End():
		return s.periodicCounts(ctx, heaps)
	}
	return s.countInTurn(ctx, heaps)
}

// countInTurn goes through the heaps. It keeps the value of the next one: tables often count heaps
// 1 to n, and a caller who came back for heap n would have everything computed again.
func (s *Sequence) countInTurn(ctx context.Context, heaps uint64) ([]uint64, error) {
	end := heaps
	if s.proof == nil && heaps < s.limit {
		end++
	}
	var counts []uint64
	left := heaps
	err := s.Each(ctx, new(big.Int), end, func(values []uint32) error {
		n := min(left, uint64(len(values)))
		for _, v := range values[:n] {
			if int(v) >= len(counts) {
				if uint64(v) >= s.room() {
					return fmt.Errorf("the values of %s reach %s, and so are too many to count in memory", s.game, count(uint64(v)))
				}
				counts = append(counts, make([]uint64, int(v)+1-len(counts))...)
			}
			counts[v]++
		}
		if left -= n; n < uint64(len(values)) {
			s.next.heap, s.next.value = heaps, []uint32{values[n]}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return counts, nil
}

// periodicCounts needs only the counts to three heaps of the first period.
func (s *Sequence) periodicCounts(ctx context.Context, heaps uint64) ([]uint64, error) {
	p := s.proof.pattern()
	reduced, periods := p.Reduce(whole(heaps))
	var below [3][]uint64
	for i, end := range []uint64{p.Preperiod, reduced, p.End()} {
		var err error
		if below[i], err = s.Counts(ctx, end); err != nil {
			return nil, err
		}
	}
	counts := below[2]
	for v, n := range below[0] {
		counts[v] -= n
	}
	for v := range counts {
		if counts[v] *= periods.Uint64(); v < len(below[1]) {
			counts[v] += below[1][v]
		}
	}
	return counts, nil
}
