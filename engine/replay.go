package engine

import (
	"context"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

// Batch is some proved heaps in a row, from a Replay. Its slices are valid only during the call that delivers it.
type Batch struct {
	From   uint64
	Values []uint16
	// Counts[v] is how often v stands in Values. It may end in zeros.
	Counts []uint64
}

// replaySkew moves a replay's blocks off those of the run.
const replaySkew = 4099

// Replay computes a run's heaps again from one of its states, with other block edges than the run used.
// It writes nothing, and is not safe for concurrent use. It is not for new programs: package verify replays runs.
type Replay struct {
	solver heapSolver
}

// NewReplay starts at a state that snap.State gave, and takes over its slices.
// It reads snap again only if a witness lies beyond that state's window.
func NewReplay(snap *checkpoint.Snapshot, start checkpoint.State, t Tuning) (*Replay, error) {
	share := t.Resolve(snap.Memory)
	j, err := newJob(snap, share)
	if err != nil {
		return nil, err
	}
	s, _, err := j.startSolver(start, share.ForJob(), budget.Solver, nothingElse, solver.Options{Skew: replaySkew})
	if err != nil {
		return nil, explainLimit(err, start.Heaps)
	}
	return &Replay{s}, nil
}

// Heaps is the number of heaps so far, from heap 0 on.
func (r *Replay) Heaps() uint64 { return r.solver.Heaps() }

// Advance proves the heaps below `to` and hands them to sink in order, one call at a time.
func (r *Replay) Advance(ctx context.Context, to uint64, sink func(Batch) error) error {
	err := r.solver.Advance(ctx, to, func(b solver.Batch) error { return sink(Batch(b)) })
	return explainLimit(err, r.solver.Heaps())
}

// Space is State without the values, and so cheap.
func (r *Replay) Space() checkpoint.Space { return r.solver.Space() }

// State returns a copy of the state reached. Honest runs agree on its counts, on Sparse and what hangs on it, and on
// every value; they may differ in Depth, in DepthFrom and in the lengths of Prefix and Window.
func (r *Replay) State() checkpoint.State { return r.solver.State() }
