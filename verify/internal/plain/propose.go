package plain

import (
	"context"
	"sort"

	"nimseq/engine/game"
)

// tap gives each heap n > lag the option G(n - lag) xor value. It is a split with a given rare part, or, with
// value 0, a move that leaves one heap. On a total of two parts, the lag is the given part itself.
//
// A split into two rare parts has a rare value, which the proposer never looks up. So it does no harm that a tap
// also gives the split into equal parts that the rule may forbid.
type tap struct {
	lag   uint64
	value uint16
}

// batch is a range of heaps to propose, at all of which the same taps apply.
type batch struct {
	from, to uint64
	// shared taps are rare heaps as parts of a total. They read the window, and serve all the sharing moves.
	shared []tap
	// near taps read the window, and serve one move.
	near []tap
	// far taps reach past it, and come with their partners: one for each heap of the batch.
	far      []tap
	partners [][]uint16
}

// planBatch prepares the heaps from to to-1, or as many of them as can go together.
func (s *Solver) planBatch(ctx context.Context, from, to uint64) (batch, error) {
	inWindow := from - s.held.base
	shared := sort.Search(len(s.taps), func(i int) bool { return s.taps[i].lag+s.rule.Reach() >= inWindow })
	b := batch{from: from, to: to, shared: s.taps[:shared]}
	for _, m := range s.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 {
			b.add(tap{lag: m.Removed}, inWindow)
		}
	}
	for i, m := range s.splits {
		unshared := s.taps
		if i < len(s.sharing) {
			unshared = s.taps[shared:]
		}
		for _, t := range unshared {
			b.add(tap{lag: t.lag + m.Removed, value: t.value}, inWindow)
		}
	}
	err := s.far.serve(ctx, &b, &s.held, s.proved)
	return b, err
}

// add gives the batch a tap. The batch ends where the tap begins to apply, or where a far one would read the batch.
func (b *batch) add(t tap, inWindow uint64) {
	switch {
	case t.lag >= b.from:
		b.to = min(b.to, t.lag+1)
	case t.lag <= inWindow:
		b.near = append(b.near, t)
	default:
		b.far, b.to = append(b.far, t), min(b.to, b.from+t.lag)
	}
}

// propose writes the batch's candidates into the window. It returns b.to, or the first heap that has no candidate.
func (s *Solver) propose(b batch, seen *options) uint64 {
	shared, span := layOut(b.shared)
	near, nearSpan := layOut(b.near)
	begin := func(n uint64) {
		if newest := seen.begin(n); len(shared) > 0 {
			total := n - s.splits[0].Removed
			newest.addProbes(shared, s.held.recent(total-span, total))
		}
	}
	// No common option may be missed, so the totals that the first heaps share with earlier ones are marked anew.
	if len(seen.delays) > 0 {
		for back := seen.delays[len(seen.delays)-1]; back > 0; back-- {
			begin(b.from - back)
		}
	}
	for n := b.from; n < b.to; n++ {
		begin(n)
		if s.rule.TakesWhole(n) {
			seen.own[0] = 1
		}
		seen.own.addProbes(near, s.held.recent(n-nearSpan, n))
		for i, t := range b.far {
			seen.own[b.partners[i][n-b.from]^t.value] = 1
		}
		candidate := seen.leastAbsent(&s.sorted.isCommon[n%2], 0, seen.limit)
		switch candidate {
		case allValues:
			return n
		case seen.limit:
			// The candidate lies beyond what the sets can tell.
			seen.widen()
			return s.propose(b, seen)
		}
		s.held.window[n-s.held.base] = uint16(candidate)
	}
	return b.to
}

// probe is a tap as the inner loop takes it: at is its partner's place in a span of values of fixed length.
type probe struct {
	at    uint64
	value uint32 // wider than a value, which saves an instruction
}

// layOut turns taps into probes of the span values that precede a heap, or a total.
func layOut(taps []tap) (probes []probe, span uint64) {
	for _, t := range taps {
		span = max(span, t.lag)
	}
	probes = make([]probe, len(taps))
	for i, t := range taps {
		probes[i] = probe{at: span - t.lag, value: uint32(t.value)}
	}
	return probes, span
}

// addProbes adds the options that probes find in their span of values.
func (set *valueSet) addProbes(probes []probe, values []uint16) {
	add := func(p *probe) { set[uint16(uint32(values[p.at])^p.value)] = 1 }
	for ; len(probes) >= 8; probes = probes[8:] {
		add(&probes[0])
		add(&probes[1])
		add(&probes[2])
		add(&probes[3])
		add(&probes[4])
		add(&probes[5])
		add(&probes[6])
		add(&probes[7])
	}
	for i := range probes {
		add(&probes[i])
	}
}
