package engine

import (
	"context"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// Batch is a stretch of proved heaps. Its slices are valid only during the call that delivers it.
type Batch struct {
	From   uint64
	Values []uint16
	// Counts[v] is how often v stands in Values. It may end in zeros.
	Counts []uint64
}

// replaySkew moves a replay's blocks off those of the run.
const replaySkew = 4099

// Replay computes a run's heaps again from one of its states, with other block edges than the run used.
// It writes nothing, and is not safe for concurrent use.
type Replay struct {
	solver *solver.Solver
	tuning Tuning
}

// NewReplay starts at a state that snap.State gave, and takes over its slices.
// It reads snap again only if a witness lies beyond that state's window.
func NewReplay(snap *checkpoint.Snapshot, start checkpoint.State, t Tuning) (*Replay, error) {
	t.forced.Skew = replaySkew
	a, err := openArchive(snap, t)
	if err != nil {
		return nil, err
	}
	s, err := a.solverAt(snap, start)
	if err != nil {
		return nil, err
	}
	return &Replay{s, a.tuning}, nil
}

// Heaps is the number of heaps so far, from heap 0 on.
func (r *Replay) Heaps() uint64 { return r.solver.Heaps() }

// Advance proves the heaps below `to` and hands them to sink in order, one call at a time.
// Each call drains a pipeline, so go many segments at once where they are short.
func (r *Replay) Advance(ctx context.Context, to uint64, sink func(Batch) error) error {
	err := r.solver.Advance(ctx, to, func(b solver.Batch) error { return sink(Batch(b)) })
	return explain(err, r.tuning, r.solver.Heaps())
}

// State returns a copy of the state reached. Honest runs agree on its counts, on Sparse and what hangs on it, and on
// every value; they may differ in Depth, in DepthFrom and in the lengths of Prefix and Window.
func (r *Replay) State() checkpoint.State { return r.solver.State() }

// unsound is the damage of a state that has a good checksum and that the solver refuses.
func unsound(snap *checkpoint.Snapshot, heap uint64, err error) error {
	damage := &checkpoint.Damage{File: snap.SaveFile, Problem: fmt.Sprintf("holds a state that does not hang together (%v)", err)}
	for _, p := range snap.Points {
		if p.To == heap && heap != snap.Heaps {
			damage.File, damage.From, damage.To = p.Name, p.From, p.To
		}
	}
	return damage
}
