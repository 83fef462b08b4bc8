package sift

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// Splits holds the values of the small parts backwards and those of the newest heaps forwards, so that
// the two parts of a split lie at the same place. The zero Splits is ready for Follow.
type Splits struct {
	// Depth is the largest small part held.
	Depth uint64

	small  kernel.Keys
	loaded uint64
	large  ring
}

// Follow loads the parts up to depth, and the heaps before n that they leave when a move removes up to `removed`.
func (s *Splits) Follow(t *tape.Tape, n, depth, removed uint64) {
	if s.Depth = depth; uint64(len(s.small.Bytes)) < depth {
		s.small, s.loaded = kernel.MakeKeys(int(powerOfTwo(max(depth, Stretch)))), 0
	}
	for s.loaded < depth {
		values := held(t, s.loaded+1, n)
		for _, v := range values[:min(uint64(len(values)), depth-s.loaded)] {
			s.loaded++
			s.small.Set(len(s.small.Bytes)-int(s.loaded), v)
		}
	}
	s.large.follow(t, n, depth+removed, func(v uint16, _ uint64) uint16 { return v })
}

// Pairs returns the splits of `rest` counters whose small part is from..to. They are at most a Stretch.
func (s *Splits) Pairs(rest, from, to uint64) (small, large kernel.Keys) {
	count := int(to - from + 1)
	return s.small.Cut(len(s.small.Bytes)-int(to), count), s.large.Cut(s.large.index(rest-to), count)
}
