package space

import (
	"cmp"
	"slices"

	"nimseq/engine/game"
)

// Tap gives heap n the option G(n-Lag) xor Value, which is common exactly when heap n-Lag is.
type Tap struct {
	Lag   int
	Value uint16
	Class int
}

// Space is a game's sparse space as it stands at one heap, beyond the reach of its last rare heap.
type Space struct {
	Mask
	Rule game.Octal
	// LastRare is the last rare heap, or 0.
	LastRare uint64
	// Taps give every common option, in order of lag. A rare value shares its class with a common one, so a tap
	// must never read a rare heap: the prover could not see that mistake.
	Taps []Tap
	// Share[c] is the share of the common heaps that have class c, up to the largest class.
	Share []float64
	// Frequent lists the classes that occur, the most frequent first.
	Frequent []int
}

// New lists the taps and ranks the classes.
func New(rule game.Octal, mask Mask, rare []Rare, counts [2][]uint64) *Space {
	s := &Space{Mask: mask, Rule: rule}
	if len(rare) > 0 {
		s.LastRare = rare[len(rare)-1].Heap
	}
	for _, m := range rule.Moves {
		// Leaving one heap is a split with an empty part, unless it changes which values are common.
		if m.Leaves&game.LeaveOne != 0 && (!mask.ByPosition || m.Removed%2 == 0) {
			s.Taps = append(s.Taps, Tap{Lag: int(m.Removed)})
		}
	}
	for _, m := range rule.Splits() {
		for _, r := range rare {
			s.Taps = append(s.Taps, Tap{int(r.Heap + m.Removed), r.Value, mask.Class(r.Value)})
		}
	}
	slices.SortFunc(s.Taps, func(a, b Tap) int { return cmp.Or(a.Lag-b.Lag, a.Class-b.Class) })
	s.Taps = slices.CompactFunc(s.Taps, func(a, b Tap) bool { return a.Lag == b.Lag && a.Class == b.Class })

	s.Share = make([]float64, mask.Class(uint16(len(counts[0])-1))|int(mask.Pivot()-1)+1)
	total := 0.0
	for parity, byValue := range counts {
		for v, count := range byValue {
			if mask.Common(uint16(v), uint64(parity)) {
				s.Share[mask.Class(uint16(v))] += float64(count)
				total += float64(count)
			}
		}
	}
	for class, count := range s.Share {
		if count > 0 {
			s.Share[class] /= total
			s.Frequent = append(s.Frequent, class)
		}
	}
	slices.SortStableFunc(s.Frequent, func(a, b int) int { return cmp.Compare(s.Share[b], s.Share[a]) })
	return s
}

// Beyond is the share of the common heaps whose class is this or greater.
func (s *Space) Beyond(class int) (share float64) {
	for _, part := range s.Share[min(class, len(s.Share)):] {
		share += part
	}
	return share
}

// Lags returns the taps with from <= Lag < to.
func (s *Space) Lags(from, to int) []Tap { return s.Taps[s.below(from):s.below(max(from, to))] }

// From returns the taps with this lag or more.
func (s *Space) From(lag int) []Tap { return s.Taps[s.below(lag):] }

// Reach is the longest lag.
func (s *Space) Reach() int {
	if len(s.Taps) == 0 {
		return 0
	}
	return s.Taps[len(s.Taps)-1].Lag
}

func (s *Space) below(lag int) int {
	i, _ := slices.BinarySearchFunc(s.Taps, lag, func(t Tap, lag int) int { return t.Lag - lag })
	return i
}
