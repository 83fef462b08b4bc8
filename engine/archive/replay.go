package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/solver"
)

// Batch is some proved heaps in a row, with the counts of their values. Its slices are valid only during the call that delivers it.
type Batch = solver.Batch

// Solver computes heaps in order. Package solver says what each method does.
type Solver interface {
	Advance(ctx context.Context, to uint64, sink func(Batch) error) error
	Heaps() uint64
	Space() checkpoint.Space
	State() checkpoint.State
	Check() error
	Trail() solver.Trail
	Held(from uint64, dst []uint16) bool
	Kernels() string
	Memory() uint64
	Shrink()
}

// MakeSolver is the usual Live.MakeSolver.
func MakeSolver(rule game.Octal, st checkpoint.State, opt solver.Options) (Solver, error) {
	return solver.New(rule, st, opt)
}

// NewSolver returns the solver that the archive serves, which goes on from st and takes over its slices.
// It has the solver's portion of the share, and what it holds is read from it.
func (a *Archive) NewSolver(st checkpoint.State, opt solver.Options) (s Solver, err error) {
	opt.Budget = a.share.Sub(budget.Solver)
	a.owner, err = a.start(st, opt)
	return a.owner, err
}

// Replay is NewSolver for a check of a run: its blocks have other edges than the run's had.
func (a *Archive) Replay(st checkpoint.State) (Solver, error) {
	const skew = 4099
	return a.NewSolver(st, solver.Options{Skew: skew})
}

// start returns a solver with the archive for its history.
func (a *Archive) start(st checkpoint.State, opt solver.Options) (Solver, error) {
	_, rule, err := GameOf(a.Files())
	if err == nil {
		err = a.share.Request().Check()
	}
	if err != nil {
		return nil, err
	}
	h := &history{archive: a}
	opt.Kernels, opt.History, opt.Census = a.share.Kernels, h, a.Census
	h.solver, err = a.MakeSolver(rule, st, opt)
	if err != nil {
		return nil, unsound(a.Files(), st.Heaps, err)
	}
	return h.solver, nil
}

// unsound is the damage of a state that has a good checksum and that the solver refuses.
func unsound(snap *checkpoint.Snapshot, heap uint64, err error) error {
	if _, short := errors.AsType[*budget.ShortError](err); short {
		return err
	}
	damage := &checkpoint.Damage{File: snap.SaveFile, Problem: fmt.Sprintf("holds a state that does not hang together (%v)", err)}
	for _, p := range snap.Points {
		if p.To == heap && heap != snap.Heaps {
			damage.File, damage.From, damage.To = p.Name, p.From, p.To
		}
	}
	return damage
}

// MayOpen fails unless a share holds the saves of the run in a directory. The budget that it names holds their state too.
func MayOpen(dir string, share budget.Share) error {
	// Two saves take about a byte for each value of a window, and a solver up to twelve.
	const unpacked = 12
	bytes, share := checkpoint.OpenBytes(dir), share.ForJob()
	if bytes > share.Memory {
		return share.Sub(budget.Solver).Short(unpacked * bytes)
	}
	return nil
}

// Load reads the state at one of a run's starts, unless a solver with this share could not take it over.
func Load(snap *checkpoint.Snapshot, heap uint64, share budget.Share) (checkpoint.State, error) {
	prefix, window := snap.Lengths(heap)
	// The solver copies the window into a ring.
	need := valueBytes * (prefix + window + proved.PowerOfTwo(window))
	switch {
	case need <= share.Memory:
		return snap.State(heap)
	case !snap.Sparse:
		// Going on takes more than loading, and up to half of the heaps are rare.
		need = proved.Need(window, window/2)
	}
	return checkpoint.State{}, share.Short(need)
}

// approach gives the cursor a replay that is at or before a heap, and as near it as may be.
func (c *Cursor) approach(heap uint64) error {
	a := c.archive
	for {
		nearest := uint64(0)
		for _, start := range slices.Concat(a.Files().Starts(), a.states.heaps()) {
			if start <= heap && !a.badStarts[start] {
				nearest = max(nearest, start)
			}
		}
		if c.replay != nil && nearest <= c.replay.Heaps() && c.replay.Heaps() <= heap {
			return nil
		}
		c.replay = nil // Two would not fit in the budget.
		if c.BeforeReplay != nil {
			if err := c.BeforeReplay(nearest); err != nil {
				return err
			}
		}
		share := a.replayShare()
		st, err := a.stateAt(nearest, share)
		if err == nil {
			c.replay, err = a.start(st, solver.Options{Budget: share})
			return err
		}
		if !a.passOver(err) {
			return err
		}
		a.badStarts[nearest] = true
	}
}

// replayShare is what the run and the replays that are waiting leave for one more.
func (a *Archive) replayShare() budget.Share {
	share := a.Free().Sub(budget.Replay)
	for _, s := range a.waiting {
		share = share.Beside(s.Memory(), budget.Solver)
	}
	return share
}

// stateAt returns a copy from the cache, or else reads the run's.
func (a *Archive) stateAt(heap uint64, share budget.Share) (checkpoint.State, error) {
	st, cached := a.states.get(heap)
	if cached {
		return st, nil
	}
	snap := a.Files()
	if !slices.Contains(snap.Starts(), heap) {
		return st, checkpoint.ErrThinned // BeforeReplay may have saved the run.
	}
	return Load(snap, heap, share)
}

// A replay stops to leave states on its way, at least leastGap heaps apart. Before the heaps that are wanted, each stop
// halves the distance that is left, which serves a search that walks backwards. Among them the stops are even.
const leastGap, evenStops = 1 << 20, 8

// compute replays the heaps below `to`.
func (c *Cursor) compute(ctx context.Context, to uint64, sink Sink) error {
	from := c.heap
	err := c.approach(from)
	for err == nil && c.replay.Heaps() < to {
		heap, gap := c.replay.Heaps(), (to-from)/evenStops
		if heap < from {
			gap = (from - heap) / 2
		}
		stop := (heap + max(gap, leastGap)) / solver.BatchEdge * solver.BatchEdge
		err = c.replay.Advance(ctx, min(stop, to), func(b Batch) error {
			skip := max(from, b.From) - b.From
			if skip >= uint64(len(b.Values)) {
				return nil
			}
			return sink(b.From+skip, b.Values[skip:])
		})
		if err == nil && stop <= to {
			c.archive.Remember(c.replay)
		}
	}
	return err
}

// Recompute returns the state at a heap, from the start before it.
func (a *Archive) Recompute(ctx context.Context, heap uint64) (checkpoint.State, error) {
	c := a.Cursor(heap - 1)
	if err := c.compute(ctx, heap, func(uint64, []uint16) error { return nil }); err != nil {
		return checkpoint.State{}, err
	}
	return c.replay.State(), nil
}
