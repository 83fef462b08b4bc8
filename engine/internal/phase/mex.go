package phase

import (
	"context"
	"math/bits"
	"slices"

	"nimseq/engine/game"
	"nimseq/engine/internal/tape"
)

// next returns the value of the next heap, which is in hand.
func (s *sequence) next(ctx context.Context) (int, error) {
	for {
		if value, found := s.mex(); found {
			return value, nil
		}
		if err := s.block.widen(ctx, len(s.values)); err != nil {
			s.walked = false
			return 0, err
		}
	}
}

// mex returns the value of the next heap, which lies in the walked block, unless it is beyond the heap's bound.
func (s *sequence) mex() (value int, found bool) {
	b := &s.block
	offset := len(s.values) - b.first()
	row, slot, filed := offset%b.q, b.slot(offset), b.filed*b.span()
	list, bound := b.holes[row], b.heaps[slot].bound
	if s.unequal && (len(list) == 0 || list[0].band > 0 || list[0].lanes[offset/b.q]&1 == 0) && !s.gives(0, 0) {
		// The walks also split into equal parts, which is always worth 0.
		return 0, true
	}
	enough, filled := &b.enough[b.arc(row)], int32(0)
	for len(list) > 0 && list[0].band < bound {
		// The bands of a tier interleave, so their holes need sorting.
		holes := s.holes[:0]
		for last := list[0].band | (b.tierBands - 1); len(list) > 0 && list[0].band <= last; list = list[1:] {
			for left := list[0].lanes[offset/b.q]; left != 0; left &= left - 1 {
				holes = append(holes, b.labels.value[int(list[0].band)*bandLabels+bits.TrailingZeros32(left)])
			}
		}
		slices.Sort(holes)
		s.holes = holes
		for _, hole := range holes {
			if !s.gives(hole, filed) {
				return int(hole), true
			}
			// Later heaps of this phase are likely to have as many holes filled.
			filled++
			*enough = max(*enough, 2*filled+4)
		}
	}
	if int(bound) < b.bands {
		return 0, false
	}
	// No split into filed heaps reaches beyond the bands.
	value = b.bands * bandLabels
	for value < allLabels && s.gives(uint16(value), filed) {
		value++
	}
	return value, true
}

// gives reports whether the next heap has an option worth v that is no split into two heaps below `filed`.
func (s *sequence) gives(v uint16, filed int) bool {
	n := len(s.values)
	for _, m := range s.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < uint64(n) && s.values[n-int(m.Removed)] == v {
			return true
		}
	}
	for _, m := range s.block.splits {
		rest := n - int(m.Removed)
		if last := min(rest-filed, int(tape.LastPart(m, uint64(n)))); last > 0 &&
			s.block.kernels.Scan(s.values[1:last+1], s.values[rest-last:rest], v) >= 0 {
			return true
		}
	}
	return v == 0 && s.rule.TakesWhole(uint64(n))
}
