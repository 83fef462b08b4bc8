package plain

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"nimseq/engine/game"
)

// tap gives each heap n > lag the option G(n - lag) xor value. It is a split with a given rare part, or, with
// value 0, a move that leaves one heap.
//
// A split into two rare parts has a rare value, which the proposer never looks up. So it does no harm that a tap
// also gives the split into equal parts that the rule may forbid.
type tap struct {
	lag   uint64
	value uint16
}

func (s *Solver) setTaps() {
	s.taps = s.taps[:0]
	for _, m := range s.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 {
			s.taps = append(s.taps, tap{lag: m.Removed})
		}
	}
	for _, r := range s.rare {
		for _, m := range s.splits {
			s.taps = append(s.taps, tap{lag: r.Heap + m.Removed, value: r.Value})
		}
	}
	slices.SortFunc(s.taps, func(a, b tap) int { return cmp.Compare(a.lag, b.lag) })
}

func (s *Solver) addTaps(r Rare) {
	for _, m := range s.splits {
		lag := r.Heap + m.Removed
		s.taps = slices.Insert(s.taps, s.tapsBelow(lag), tap{lag: lag, value: r.Value})
	}
}

func (s *Solver) tapsBelow(lag uint64) int {
	return sort.Search(len(s.taps), func(i int) bool { return s.taps[i].lag >= lag })
}

// batch is a range of heaps to propose, at all of which the same taps apply.
type batch struct {
	from, to uint64
	// near taps read the window.
	near []tap
	// far taps reach past it, and come with their partners: one for each heap of the batch.
	far      []tap
	partners [][]uint16
}

// planBatch prepares the heaps from to to-1, or as many of them as can go together.
func (s *Solver) planBatch(ctx context.Context, from, to uint64) (batch, error) {
	live := s.tapsBelow(from)
	if live < len(s.taps) {
		to = min(to, s.taps[live].lag+1)
	}
	near := min(live, s.tapsBelow(from-s.held.base+1))
	b := batch{from: from, to: to, near: s.taps[:near], far: s.taps[near:live]}
	if len(b.far) > 0 {
		b.to = min(to, from+b.far[0].lag)
	}
	for _, t := range b.far {
		if b.to == from {
			break
		}
		partners, err := s.held.read(ctx, from-t.lag, b.to-t.lag)
		if err != nil {
			return batch{}, err
		}
		b.partners = append(b.partners, partners)
	}
	return b, nil
}

// propose writes the batch's candidates into the window. It returns b.to, or the first heap that has no candidate.
func (s *Solver) propose(b batch, seen *table) uint64 {
	for n := b.from; n < b.to; n++ {
		seen.reset()
		if s.rule.TakesWhole(n) {
			seen.add(0)
		}
		seen.addTaps(b.near, s.held.window[:n-s.held.base])
		for i, t := range b.far {
			seen.add(b.partners[i][n-b.from] ^ t.value)
		}
		missed := seen.skip(s.sorted.common[n%2])
		if len(missed) == 0 {
			return n
		}
		s.held.window[n-s.held.base] = missed[0]
	}
	return b.to
}

// addTaps adds the options that taps give the heap that follows before.
func (t *table) addTaps(taps []tap, before []uint16) {
	stamp, n := t.stamp, uint64(len(before))
	for _, tap := range taps {
		t.marks[before[n-tap.lag]^tap.value] = stamp
	}
}
