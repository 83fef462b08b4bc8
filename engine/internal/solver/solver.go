// Package solver computes proved Sprague-Grundy values of an octal game, in order.
//
// It has two paths. The exact path (exact.go) finds each value outright, and serves openings, games
// with no sparse space, and every heap that is in doubt. The pipeline (pipeline.go) takes over while
// rare heaps are far apart: it proposes heaps ahead, proves them behind, and at a doubt drops every
// later proposal and hands back to the exact path. Only proved heaps leave the package.
package solver

import (
	"context"
	"fmt"
	"math/bits"
	"runtime"
	"slices"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/prove"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// Solver computes the values of one game. It is not safe for concurrent use.
type Solver struct {
	rule    game.Octal
	splits  []game.Move
	opt     Options
	kernels kernel.Set

	// st lacks Prefix, Window and Sparse, and lists its rare heaps even where they are many.
	st   State
	tape tape.Tape
	// revised is the last power of two at which the mask was revised.
	revised uint64
	// exactUntil keeps the pipeline off the heaps below it.
	exactUntil uint64

	exactPath
	fast *fastPath
}

// fastPath is what the pipeline keeps between its starts, while the mask stays the same.
type fastPath struct {
	workspace propose.Workspace
	index     prove.Index
	provers   []prove.Prover
}

// Kernels names the instruction sets that this machine can use, the best first.
func Kernels() (names []string) {
	for _, set := range kernel.Available() {
		names = append(names, set.Name())
	}
	return names
}

// New returns a solver that goes on from st, and takes over its slices.
// It refuses a state that does not hang together.
func New(rule game.Octal, st State, opt Options) (*Solver, error) {
	chosen := slices.Index(Kernels(), opt.Kernels)
	if chosen < 0 && opt.Kernels != "" {
		return nil, fmt.Errorf("this machine has no %q kernels, only %q", opt.Kernels, Kernels())
	}
	if opt.Threads <= 0 || opt.Block == 0 {
		// More threads than cores would only take turns.
		opt.Threads = min(orElse(opt.Threads, runtime.GOMAXPROCS(0)), runtime.GOMAXPROCS(0))
	}
	opt.Memory, opt.ValueLimit = orElse(opt.Memory, defaultMemory), orElse(opt.ValueLimit, MaxValue)
	s := &Solver{rule: rule, splits: rule.Splits(), opt: opt, kernels: kernel.Available()[max(chosen, 0)]}
	if err := s.restore(st); err != nil {
		return nil, fmt.Errorf("the state at heap %d does not hang together: %w", st.Heaps, err)
	}
	return s, nil
}

func orElse[T int | uint64](n, otherwise T) T {
	if n > 0 {
		return n
	}
	return otherwise
}

// Kernels names the instruction set in use.
func (s *Solver) Kernels() string { return s.kernels.Name() }

// Heaps is the number of heaps delivered.
func (s *Solver) Heaps() uint64 { return s.st.Heaps }

// Advance proves the heaps below `to` and hands them to sink in order, one call at a time, though
// not always on the same goroutine. It returns early, within about a second, if ctx ends or sink fails.
// A batch that sink refuses does not count. Whatever the error, State is whole and Advance may be called again.
func (s *Solver) Advance(ctx context.Context, to uint64, sink func(Batch) error) error {
	for {
		if err := s.revise(ctx); err != nil || s.st.Heaps >= to {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(to, 1<<bits.Len64(s.st.Heaps))
		if err := s.provide(ctx, end); err != nil {
			return err
		}
		step := s.exact
		if s.settled(end) {
			step = s.pipeline
		}
		if err := step(ctx, end, sink); err != nil {
			return err
		}
	}
}

// revise chooses the mask anew at each power of two, and changes it only for a better one.
func (s *Solver) revise(ctx context.Context) error {
	n := s.st.Heaps
	if n&(n-1) != 0 || n == s.revised || len(s.splits) == 0 {
		return nil
	}
	if mask := space.Choose(s.rule, s.st.Counts); mask.RareHeaps(s.st.Counts) < s.st.Mask.RareHeaps(s.st.Counts) {
		rare, err := s.listRare(ctx, mask)
		if err != nil {
			return err
		}
		s.st.Mask, s.st.Rare, s.st.DepthFrom, s.fast = mask, rare, n, nil
	}
	s.revised = n
	return nil
}

// listRare reads the values until it has met as many rare heaps as the counts promise.
func (s *Solver) listRare(ctx context.Context, mask Mask) ([]Rare, error) {
	var rare []Rare
	left, buffer := mask.RareHeaps(s.st.Counts), make([]uint16, min(s.st.Heaps, 1<<20))
	for from := uint64(0); left > 0 && from < s.st.Heaps; from += uint64(len(buffer)) {
		values := buffer[:min(uint64(len(buffer)), s.st.Heaps-from)]
		if err := s.read(ctx, from, values); err != nil {
			return nil, err
		}
		for i, v := range values {
			if n := from + uint64(i); !mask.Common(v, n) {
				if left--; n > 0 {
					rare = append(rare, Rare{Heap: n, Value: v})
				}
			}
		}
	}
	return rare, nil
}

// deliver hands the proved heaps up to `to` to sink, and then counts them as done.
// counts holds them by parity and value; if it is empty they are counted here.
func (s *Solver) deliver(to uint64, counts [2][]uint64, sink func(Batch) error) error {
	b := Batch{From: s.st.Heaps, Values: s.tape.Span(s.st.Heaps, to)}
	if len(b.Values) == 0 {
		return nil
	}
	if len(counts[0]) == 0 {
		counts = countValues(b.From, b.Values)
	}
	b.Counts = slices.Clone(counts[0])
	for v, count := range counts[1] {
		b.Counts[v] += count
	}
	if err := sink(b); err != nil {
		return err
	}
	for parity, byValue := range counts {
		total := &s.st.Counts[parity]
		*total = append(*total, make([]uint64, max(0, len(byValue)-len(*total)))...)
		for v, count := range byValue {
			(*total)[v] += count
		}
	}
	if uint64(len(s.tape.Prefix)) == b.From && b.From < s.prefixLimit() {
		s.tape.Prefix = append(s.tape.Prefix, b.Values[:min(to, s.prefixLimit())-b.From]...)
	}
	s.st.Heaps = to
	return nil
}

// countValues counts by parity and value, up to the largest value.
func countValues(from uint64, values []uint16) (counts [2][]uint64) {
	size := int(slices.Max(values)) + 1
	counts = [2][]uint64{make([]uint64, size), make([]uint64, size)}
	for i, v := range values {
		counts[(from+uint64(i))&1][v]++
	}
	return counts
}

func (s *Solver) lastRare() uint64 {
	if len(s.st.Rare) == 0 {
		return 0
	}
	return s.st.Rare[len(s.st.Rare)-1].Heap
}

func (s *Solver) sparse() bool {
	return len(s.splits) > 0 && s.st.Heaps > 0 && uint64(len(s.st.Rare)) <= s.st.Heaps/8
}
