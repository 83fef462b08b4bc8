package plain

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

const (
	// A space is worth using while at most one heap in sparseShare is rare.
	sparseShare = 4
	// lateRare is how many new rare heaps it takes to justify reading dropped values again for a better space.
	lateRare = 4096
)

// Space is a sparse space. The zero Space is none.
type Space struct {
	Mask uint16
	// ByPosition makes common and rare change places from one heap to the next.
	ByPosition bool
}

// Kinds tells common values from rare ones in one space of one game.
type Kinds struct {
	mask uint16
	e, k uint64
}

// For applies the space to a game. A space by position needs all splitting moves to remove counters of one parity.
func (sp Space) For(rule game.Octal) (Kinds, error) {
	kinds := Kinds{mask: sp.Mask}
	if !sp.ByPosition {
		return kinds, nil
	}
	kinds.e = 1
	for i, m := range rule.Splits() {
		if i > 0 && m.Removed%2 != kinds.k {
			return Kinds{}, errors.New("a sparse space by position does not fit a game that splits after both odd and even removals")
		}
		kinds.k = m.Removed % 2
	}
	return kinds, nil
}

// Common reports whether value v is common at heap n.
func (c Kinds) Common(n uint64, v uint16) bool {
	return uint64(bits.OnesCount16(v&c.mask))&1^c.e&(n^c.k) == 1
}

// AppendRare appends the rare heaps among values, which start at heap from. Heap 0 is no part of a split and is left out.
func (c Kinds) AppendRare(rare []checkpoint.Heap, from uint64, values []uint16) []checkpoint.Heap {
	for i, v := range values {
		if n := from + uint64(i); !c.Common(n, v) && n > 0 {
			rare = append(rare, checkpoint.Heap{Heap: n, Value: v})
		}
	}
	return rare
}

// sorted holds the common and the rare values, at even heaps and at odd ones.
type sorted struct {
	isCommon, isRare [2]valueSet
	// rare lists the rare values in order.
	rare [2][]uint16
	// rareBelow counts the rare values under each value.
	rareBelow [2][1 << 16]uint16
}

func sortValues(common func(n uint64, v uint16) bool) *sorted {
	s := new(sorted)
	for p := range uint64(2) {
		for v := range 1 << 16 {
			s.rareBelow[p][v] = uint16(len(s.rare[p]))
			if common(p, uint16(v)) {
				s.isCommon[p][v] = 1
			} else {
				s.isRare[p][v] = 1
				s.rare[p] = append(s.rare[p], uint16(v))
			}
		}
	}
	return s
}

// setSpace adopts a space that fits the rule, with its rare heaps.
func (s *Solver) setSpace(space Space, rare []checkpoint.Heap) {
	s.chosenAt, s.rareThen = s.proved, len(rare)
	switch {
	case len(s.splits) == 0:
		// The proposer sees every move, so no value is rare and the candidate is the mex.
		s.sorted, rare = sortValues(func(uint64, uint16) bool { return true }), nil
	case space.Mask == 0:
		s.sorted, rare = nil, nil
	case space != s.space:
		kinds, _ := space.For(s.rule)
		s.sorted = sortValues(kinds.Common)
	}
	s.space, s.taps, s.parts = space, nil, partList{}
	for _, r := range rare {
		s.taps = append(s.taps, tap{lag: r.Heap, value: r.Value})
	}
}

func powerAbove(value int) int { return 1 << bits.Len(uint(value)) }

// raiseCeiling takes in the values of the heaps below to, which must all stand.
func (s *Solver) raiseCeiling(to uint64) {
	if to > s.ceilingAt {
		s.ceiling = max(s.ceiling, powerAbove(int(slices.Max(s.held.recent(s.ceilingAt, to)))))
		s.ceilingAt = to
	}
}

// makeCommon flips the mask's bit for a rare value that is the first to have that bit, and reports whether it did.
// The bit has been a guess so far, and no earlier heap changes its kind.
func (s *Solver) makeCommon(value int) bool {
	flipped := Space{Mask: s.space.Mask ^ uint16(value), ByPosition: s.space.ByPosition}
	if value != s.ceiling || s.config.FixedSpace || flipped.Mask == 0 {
		return false
	}
	kinds, _ := flipped.For(s.rule)
	s.space, s.sorted = flipped, sortValues(kinds.Common)
	return true
}

// reviseSpace looks for a better space whenever the heaps have doubled or rare heaps have become frequent.
func (s *Solver) reviseSpace(ctx context.Context) error {
	due := len(s.taps) > 2*s.rareThen+lateRare
	if s.held.base == 0 {
		due = s.proved > 2*s.chosenAt+64 || len(s.taps) > 2*s.rareThen+64
	}
	if !due || s.config.FixedSpace || len(s.splits) == 0 {
		return nil
	}
	s.held.truncate(s.proved)
	var counts [2][]int64
	err := s.held.scan(ctx, s.proved, func(from uint64, values []uint16) {
		for i, v := range values {
			for int(v) >= len(counts[0]) {
				for p := range counts {
					counts[p] = append(counts[p], make([]int64, max(2, len(counts[p])))...)
				}
			}
			counts[(from+uint64(i))%2][v]++
		}
	})
	if err != nil {
		return err
	}
	space, rareHeaps := bestSpace(s.rule, counts)
	if uint64(rareHeaps) > s.proved/sparseShare {
		s.setSpace(Space{}, nil)
		return nil
	}
	kinds, _ := space.For(s.rule)
	var rare []checkpoint.Heap
	err = s.held.scan(ctx, s.proved, func(from uint64, values []uint16) { rare = kinds.AppendRare(rare, from, values) })
	if err == nil {
		s.setSpace(space, rare)
	}
	return err
}

// bestSpace returns the space with the fewest rare heaps, given the value counts at even and at odd heaps.
func bestSpace(rule game.Octal, counts [2][]int64) (best Space, rareHeaps int64) {
	walshHadamard(counts[0])
	walshHadamard(counts[1])
	heaps := counts[0][0] + counts[1][0]
	above := ^uint16(len(counts[0]) - 1)
	rareHeaps = math.MaxInt64
	for _, byPosition := range []bool{false, true} {
		kinds, err := Space{ByPosition: byPosition}.For(rule)
		if err != nil {
			continue
		}
		for m := 1; m < len(counts[0]); m++ {
			// The transform gives the heaps of even parity under m less those of odd parity.
			excess := counts[0][m] + counts[1][m]
			if byPosition {
				excess = counts[kinds.k][m] - counts[1-kinds.k][m]
			}
			if rare := (heaps + excess) / 2; rare < rareHeaps {
				best, rareHeaps = Space{Mask: uint16(m) | above, ByPosition: byPosition}, rare
			}
		}
	}
	return best, rareHeaps
}

func walshHadamard(x []int64) {
	for half := 1; half < len(x); half *= 2 {
		for i := range x {
			if i&half == 0 {
				x[i], x[i+half] = x[i]+x[i+half], x[i]-x[i+half]
			}
		}
	}
}
