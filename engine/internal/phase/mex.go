package phase

import (
	"context"
	"iter"
	"math/bits"
	"slices"

	"nimseq/engine/game"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/tape"
)

// With several workers, this many heaps at a time catch up, in pieces of leadPiece.
const leadHeaps, leadPiece = 512, 16

// lead is how far a heap's search has come before its turn.
type lead struct {
	// Moves give every hole below this value, and `filled` counts those. No split into heaps below `known` gives this one.
	hole   int32
	filled int32
	known  int
}

// next returns the value of the next heap, which is in hand.
func (s *sequence) next(ctx context.Context) (int, error) {
	if s.block.workers.Workers > 2 && len(s.values) >= s.leadsFrom+len(s.leads) {
		s.catchUp(crew.NewPool(ctx, s.block.workers))
	}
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

// catchUp tries the holes of the next few heaps, side by side, against the splits that leave only finished heaps.
func (s *sequence) catchUp(pool crew.Pool) {
	b, known := &s.block, len(s.values)
	count := min(leadHeaps, b.end()-known)
	s.leadsFrom, s.leads = known, slices.Grow(s.leads[:0], count)[:count]
	pool.Each("catch up", (count+leadPiece-1)/leadPiece, func(worker, piece int) {
		for i := piece * leadPiece; i < min(count, (piece+1)*leadPiece); i++ {
			var found lead
			for hole := range b.eachHole(known+i, &b.walkers[worker].holes) {
				if !s.splitGives(known+i, hole, b.filed*b.span(), known) {
					found.hole, found.known = int32(hole), known
					break
				}
				found.hole, found.filled = int32(hole)+1, found.filled+1
			}
			s.leads[i] = found
		}
	})
}

// eachHole yields the holes of heap n below its bound, in order. It may use the scratch.
func (b *block) eachHole(n int, scratch *[]uint16) iter.Seq[uint16] {
	return func(yield func(uint16) bool) {
		offset := n - b.first()
		list, lane, bound := b.holes[offset%b.q], offset/b.q, b.heaps[b.slot(offset)].bound
		for len(list) > 0 && list[0].band < bound {
			// The bands of a tier interleave, so their holes need sorting.
			holes := (*scratch)[:0]
			for last := list[0].band | (b.tierBands - 1); len(list) > 0 && list[0].band <= last; list = list[1:] {
				for left := list[0].lanes[lane]; left != 0; left &= left - 1 {
					holes = append(holes, b.labels.value[int(list[0].band)*bandLabels+bits.TrailingZeros32(left)])
				}
			}
			slices.Sort(holes)
			*scratch = holes
			for _, hole := range holes {
				if !yield(hole) {
					return
				}
			}
		}
	}
}

// mex returns the value of the next heap, which lies in the walked block, unless it is beyond the heap's bound.
func (s *sequence) mex() (value int, found bool) {
	b, n := &s.block, len(s.values)
	offset, filed := n-b.first(), b.filed*b.span()
	row := offset % b.q
	list := b.holes[row]
	if s.unequal && (len(list) == 0 || list[0].band > 0 || list[0].lanes[offset/b.q]&1 == 0) && !s.gives(0, 0) {
		// The walks also split into equal parts, which is always worth 0.
		return 0, true
	}
	var ahead lead
	if i := n - s.leadsFrom; i >= 0 && i < len(s.leads) {
		ahead = s.leads[i]
	}
	// Later heaps of this phase are likely to have as many holes filled.
	defer func() {
		if ahead.filled > 0 {
			b.enough[b.arc(row)] = max(b.enough[b.arc(row)], 2*ahead.filled+4)
		}
	}()
	if ahead.known > 0 {
		if !s.gives(uint16(ahead.hole), ahead.known) {
			return int(ahead.hole), true
		}
		ahead.hole, ahead.filled = ahead.hole+1, ahead.filled+1
	}
	for hole := range b.eachHole(n, &b.walkers[0].holes) {
		if int32(hole) < ahead.hole {
			continue
		}
		if !s.gives(hole, filed) {
			return int(hole), true
		}
		ahead.filled++
	}
	if int(b.heaps[b.slot(offset)].bound) < b.bands {
		return 0, false
	}
	// No split into filed heaps reaches beyond the bands.
	value = b.bands * bandLabels
	for value < allLabels && s.gives(uint16(value), filed) {
		value++
	}
	return value, true
}

// gives reports whether the next heap has an option worth v that is no split into two heaps below `old`.
func (s *sequence) gives(v uint16, old int) bool {
	n := len(s.values)
	for _, m := range s.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < uint64(n) && s.values[n-int(m.Removed)] == v {
			return true
		}
	}
	return s.splitGives(n, v, old, n) || v == 0 && s.rule.TakesWhole(uint64(n))
}

// splitGives reports whether a split of heap n is worth v, among those whose larger part lies from `from` to to-1.
func (s *sequence) splitGives(n int, v uint16, from, to int) bool {
	for _, m := range s.block.splits {
		rest := n - int(m.Removed)
		first, last := max(rest-to+1, 1), min(rest-from, int(tape.LastPart(m, uint64(n))))
		if first <= last && s.block.kernels.Scan(s.values[first:last+1], s.values[rest-last:rest-first+1], v) >= 0 {
			return true
		}
	}
	return false
}
