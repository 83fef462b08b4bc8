// Package solver computes proved Sprague-Grundy values of an octal game, in order.
//
// Package proved holds what is known, and each path knows one way to add to it. The solver revises the
// mask, keeps the window long enough, and gives the next heaps to the path that would take them most cheaply.
package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/exact"
	"nimseq/engine/internal/given"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/phase"
	"nimseq/engine/internal/pipeline"
	"nimseq/engine/internal/proved"
)

// path is one way to prove the next heaps.
type path interface {
	// Cost estimates the time for each heap from here towards end, as a multiple of the exact path's.
	// It is infinite where the path does not apply.
	Cost(end uint64) float64
	// Advance commits some of the heaps below end. If it commits none, it fails or its Cost rises.
	Advance(ctx context.Context, end uint64) error
}

// newPaths lists the paths. The first applies everywhere, and wins a tie.
func newPaths(state *proved.State, kernels kernel.Set, opt Options) []path {
	usual := exact.Usual(kernels.Strengths())
	rival := func(access *proved.Access) phase.Rival { return exact.New(access, usual) }
	return []path{
		exact.New(state.Access(), usual),
		pipeline.New(state.Access(), pipeline.Usual, opt.Skew),
		given.New(state.Access(), opt.Given),
		phase.New(state.Access(), phase.Usual, rival, opt.OnShortfall),
	}
}

// Solver computes the values of one game. It is not safe for concurrent use, and the sink of Advance must not call it.
type Solver struct {
	state   *proved.State
	paths   []path
	kernels kernel.Set
	opt     Options
}

// New returns a solver that goes on from st, and takes over its slices.
// It refuses a state that does not hang together.
func New(rule game.Octal, st State, opt Options) (*Solver, error) {
	kernels, ok := kernel.Named(opt.Kernels)
	if !ok {
		return nil, fmt.Errorf("this machine has no %q kernels, only %q", opt.Kernels, budget.Kernels())
	}
	state, err := proved.Restore(proved.Setting{
		Rule: rule, Kernels: kernels, Budget: opt.Budget, OnSuspect: opt.OnSuspect,
		History: opt.History, HistoryKeepsUp: opt.HistoryKeepsUp, Census: opt.Census,
		Limits: Limits{Value: cmp.Or(opt.Limits.Value, proved.Widest.Value), Window: cmp.Or(opt.Limits.Window, proved.Widest.Window)},
	}, st, opt.Resume)
	if err != nil {
		return nil, err
	}
	return &Solver{state: state, paths: newPaths(state, kernels, opt), kernels: kernels, opt: opt}, nil
}

// Advance proves the heaps below `to` and hands them to sink in order, one call at a time, though
// not always on the same goroutine. It returns early, within about a second, if ctx ends or sink fails.
// A batch that sink refuses does not count. Whatever the error, State is whole and Advance may be called again.
func (s *Solver) Advance(ctx context.Context, to uint64, sink func(Batch) error) error {
	s.state.DeliverTo(sink)
	for {
		if err := s.state.ReviseMask(ctx); err != nil || s.Heaps() >= to {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		// The mask is next revised at a power of two.
		end, err := s.state.EnsureWindow(ctx, min(to, 1<<bits.Len64(s.Heaps())))
		if err == nil {
			// A value that faulty memory has changed may lie outside a path's tables.
			err = budget.Guard(func() error { return s.cheapest(end).Advance(ctx, end) })
		}
		switch {
		case errors.Is(err, ErrValueLimit), errors.Is(err, ErrWindowLimit):
			return fmt.Errorf("stopped at heap %d: %w", s.Heaps(), err)
		case errors.Is(err, budget.ErrPanic):
			return &FaultError{Heap: checkpoint.Heap{Heap: s.Heaps()}, Reason: "the solver met an " + err.Error()}
		case err != nil:
			return err
		}
	}
}

func (s *Solver) cheapest(end uint64) path {
	best, least := s.paths[0], s.paths[0].Cost(end)
	for _, p := range s.paths[1:] {
		if cost := p.Cost(end); cost < least {
			best, least = p, cost
		}
	}
	return best
}

// Kernels names the instruction set in use.
func (s *Solver) Kernels() string { return s.kernels.Name() }

// Heaps is the number of heaps delivered.
func (s *Solver) Heaps() uint64 { return s.state.Heaps() }

// Memory is about the number of bytes that the solver holds now. History may call it.
func (s *Solver) Memory() uint64 { return s.state.Memory() }

// Shrink frees what the paths hold, for another solver to use. The next Advance builds it again.
func (s *Solver) Shrink() {
	s.state.Revoke()
	s.paths = newPaths(s.state, s.kernels, s.opt)
}

// Space is State without the values, and so cheap.
func (s *Solver) Space() checkpoint.Space { return s.state.Space() }

// State returns a copy of the state after the last delivered heap.
func (s *Solver) State() State { return s.state.Save() }

// Trail describes the values that the far taps read.
func (s *Solver) Trail() Trail { return s.state.Trail() }

// Check holds the values in memory against their hashes, and fails with a *FaultError if any has changed.
func (s *Solver) Check() error { return s.state.Check() }

// Held fills dst with the values from heap `from` on, if they are all in memory.
func (s *Solver) Held(from uint64, dst []uint16) bool { return s.state.Held(from, dst) }
