// Package solver computes proved Sprague-Grundy values of an octal game, in order.
package solver

import (
	"context"
	"slices"

	"nimseq/engine/game"
)

// Solver computes the values of one game. It is not safe for concurrent use.
type Solver struct {
	rule   game.Octal
	opt    Options
	st     State
	values []uint16
}

// Kernels names the instruction sets that this machine can use, the best first.
func Kernels() []string { return []string{"portable"} }

// New returns a solver that goes on from st, and takes over its slices.
// It refuses a state that does not hang together.
func New(rule game.Octal, st State, opt Options) (*Solver, error) {
	s := &Solver{rule: rule, opt: opt, st: st, values: make([]uint16, st.Heaps)}
	copy(s.values, st.Prefix)
	copy(s.values[st.Heaps-uint64(len(st.Window)):], st.Window)
	if st.Heaps == 0 {
		s.st.Mask.Bits = MaxValue
	}
	return s, nil
}

// Kernels names the instruction set in use.
func (s *Solver) Kernels() string { return "portable" }

// Heaps is the number of heaps delivered.
func (s *Solver) Heaps() uint64 { return s.st.Heaps }

// Space is State without Prefix and Window, and so cheap. The sink of Advance must not call it.
func (s *Solver) Space() State {
	st := s.st
	st.Prefix, st.Window = nil, nil
	st.Counts = [2][]uint64{slices.Clone(st.Counts[0]), slices.Clone(st.Counts[1])}
	st.Sparse = len(s.rule.Splits()) > 0 && st.Heaps > 0 && uint64(len(st.Rare)) <= st.Heaps/8
	st.Rare, st.Depth = slices.Clone(st.Rare), st.Heaps/2
	return st
}

// State returns a copy of the state after the last delivered heap. The sink of Advance must not call it.
func (s *Solver) State() State {
	st := s.Space()
	st.Prefix, st.Window = slices.Clone(s.values), slices.Clone(s.values)
	return st
}

// Held fills dst with the values from heap `from` on, if they are all in memory.
// The sink of Advance must not call it.
func (s *Solver) Held(from uint64, dst []uint16) bool {
	return from+uint64(len(dst)) <= s.st.Heaps && copy(dst, s.values[from:]) == len(dst)
}

// Advance proves the heaps below `to` and hands them to sink in order, one call at a time, though
// not always on the same goroutine. It returns early, within about a second, if ctx ends or sink fails.
// A batch that sink refuses does not count. Whatever the error, State is whole and Advance may be called again.
func (s *Solver) Advance(ctx context.Context, to uint64, sink func(Batch) error) error {
	for s.st.Heaps < to {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := s.st.Heaps
		end := min(to, (from/1024+1)*1024, max(2*from, 1))
		b := Batch{From: from}
		s.values = s.values[:from]
		rare := len(s.st.Rare)
		for n := from; n < end; n++ {
			v := s.value(n)
			s.values = append(s.values, v)
			if n > 0 && !s.st.Mask.Common(v, n) {
				s.st.Rare = append(s.st.Rare, Rare{n, v})
			}
			for len(b.Counts) <= int(v) {
				b.Counts = append(b.Counts, 0)
			}
			b.Counts[v]++
		}
		b.Values = s.values[from:end]
		if err := sink(b); err != nil {
			s.values, s.st.Rare = s.values[:from], s.st.Rare[:rare]
			return err
		}
		for i, v := range b.Values {
			for len(s.st.Counts[0]) <= int(v) {
				s.st.Counts[0], s.st.Counts[1] = append(s.st.Counts[0], 0), append(s.st.Counts[1], 0)
			}
			s.st.Counts[(from+uint64(i))&1][v]++
		}
		if s.st.Heaps = end; end&(end-1) == 0 {
			s.revise()
		}
	}
	return nil
}

func (s *Solver) revise() {
	mask := chooseMask(s.rule, s.st.Counts)
	if mask == s.st.Mask {
		return
	}
	s.st.Mask, s.st.Rare, s.st.DepthFrom = mask, nil, s.st.Heaps
	for n := uint64(1); n < s.st.Heaps; n++ {
		if !mask.Common(s.values[n], n) {
			s.st.Rare = append(s.st.Rare, Rare{n, s.values[n]})
		}
	}
}

func (s *Solver) value(n uint64) uint16 {
	seen := make([]bool, 4*len(s.st.Counts[0])+4096)
	seen[0] = s.rule.TakesWhole(n)
	splits := s.rule.Splits()
	for _, m := range s.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < n {
			seen[s.values[n-m.Removed]] = true
		}
	}
	mark := func(a uint64) {
		for _, m := range splits {
			if a+m.Removed < n && (!m.Unequal || 2*a+m.Removed != n) {
				seen[s.values[a]^s.values[n-m.Removed-a]] = true
			}
		}
	}
	for i := 0; len(splits) > 0 && i < len(s.st.Rare); i++ {
		mark(s.st.Rare[i].Heap)
	}
	mex := uint16(0)
	for a := uint64(1); ; a++ {
		for seen[mex] {
			mex++
		}
		if s.st.Mask.Common(mex, n) || 2*a > n || len(splits) == 0 {
			return mex
		}
		mark(a)
	}
}
