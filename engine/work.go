package engine

import (
	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
	"nimseq/engine/period"
)

// work is a game in the course of being computed. Between two batches its parts are all at the same heap.
type work struct {
	solver archive.Solver
	old    *archive.Archive
	tally  *checkpoint.Tally
	watch  *period.Watch
	// share is the budget of them all, and records the memory that the tally held when that was last checked.
	share   budget.Share
	records uint64
}

// newWork goes on from the save that the archive has in view, whose state is st. The share is the archive's.
func newWork(old *archive.Archive, share budget.Share, st checkpoint.State, opt solver.Options) (*work, error) {
	snap := old.Files()
	_, watch, err := savedWatch(snap)
	if err != nil {
		return nil, err
	}
	w := &work{old: old, tally: snap.Tally(), watch: watch, share: share.ForJob()}
	watch.Within(w.share.Sub(budget.Watch))
	old.Census = w.tally.Census
	old.Others = func() uint64 {
		_, gathered := old.Gathered()
		return w.share.Sub(budget.Watch).Memory + w.records + valueBytes*uint64(cap(gathered))
	}
	if w.solver, err = old.NewSolver(st, opt); err != nil {
		return nil, err
	}
	return w, w.affordRecords()
}

// affordRecords finds room for the one thing that grows for as long as a run goes on, in what the others leave unused.
func (w *work) affordRecords() error {
	w.records = 0
	free := w.old.Free()
	for _, s := range w.tally.Segments() {
		w.records += uint64(400 + 12*len(s.Counts)) // with its copies on the way to a save
	}
	return free.Reserve(w.records)
}

// makeWay shrinks the solver, where memory is tight, for the one that computes dropped values again.
func (w *work) makeWay() {
	if w.old.Free().Memory < w.share.Memory/3*2 {
		w.solver.Shrink()
	}
}

// valueBytes is the size of a value in memory.
const valueBytes = 2
