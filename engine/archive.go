package engine

import (
	"context"
	"errors"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

// archive gives back the values of a run: from its files where they are stored, and otherwise by
// computing them again from the restart point before them. It is not safe for concurrent use.
type archive struct {
	*job
	// The archive's solvers get the budget, less what others hold of it.
	budget budget.Share
	held   func() uint64
	// memoryPoints are restart points that are held in memory.
	memoryPoints []checkpoint.State
	// bookmarks are more of them, oldest first, which replays leave while bookmarking is set.
	bookmarks   []checkpoint.State
	bookmarking bool
}

// openArchive returns an archive that has the whole of a share.
func openArchive(snap *checkpoint.Snapshot, share budget.Share) (*archive, error) {
	j, err := newJob(snap, share)
	return &archive{job: j, budget: share.ForJob(), held: nothingElse}, err
}

// free is what others do not hold of the budget.
func (a *archive) free() budget.Share {
	if a.held() == 0 {
		return a.budget
	}
	return a.budget.Beside(a.held())
}

// passOver reports whether an error only means that a file has to be done without.
func (a *archive) passOver(err error) bool {
	damage, ok := errors.AsType[*checkpoint.Damage](err)
	if ok && a.onDamage != nil {
		a.onDamage(damage)
	}
	return ok || errors.Is(err, checkpoint.ErrThinned)
}

// approach returns a solver that is at or before a heap and as near it as may be: the one given, if none is nearer.
func (a *archive) approach(snap *checkpoint.Snapshot, heap uint64, s heapSolver) (heapSolver, error) {
	starts := map[uint64]func() (checkpoint.State, error){}
	for _, p := range snap.Points {
		starts[p.To] = func() (checkpoint.State, error) { return snap.ReadPoint(p) }
	}
	for _, at := range []uint64{0, snap.Heaps} {
		starts[at] = func() (checkpoint.State, error) { return snap.State(at) }
	}
	for _, st := range slices.Concat(a.memoryPoints, a.bookmarks) {
		starts[st.Heaps] = func() (checkpoint.State, error) { return cloneState(st), nil }
	}
	for {
		nearest := uint64(0)
		for at := range starts {
			if at <= heap {
				nearest = max(nearest, at)
			}
		}
		if s != nil && s.Heaps() >= nearest && s.Heaps() <= heap {
			return s, nil
		}
		st, err := starts[nearest]()
		if err == nil {
			bookmarks := func() uint64 { return statesMemory(a.bookmarks) }
			s, _, err = a.startSolver(st, a.free(), budget.Replay, bookmarks, solver.Options{})
			return s, err
		}
		if !a.passOver(err) {
			return nil, err
		}
		delete(starts, nearest)
	}
}

func cloneState(st checkpoint.State) checkpoint.State {
	st.Prefix, st.Window, st.Rare = slices.Clone(st.Prefix), slices.Clone(st.Window), slices.Clone(st.Rare)
	st.Counts = [2][]uint64{slices.Clone(st.Counts[0]), slices.Clone(st.Counts[1])}
	return st
}

// stream hands the values of heaps from to to-1 to sink, in order.
func (a *archive) stream(ctx context.Context, from, to uint64, sink Sink) error {
	snap := a.view()
	var s heapSolver
	for from < to {
		if err := ctx.Err(); err != nil {
			return err
		}
		if f, ok := snap.ValuesAt(from); ok {
			var refused error
			err := snap.StreamValues(f, from, min(f.To, to), func(at uint64, values []uint16) error {
				from, refused = at+uint64(len(values)), sink(at, values)
				return refused
			})
			if refused != nil || err != nil && !a.passOver(err) {
				return err
			} else if err != nil {
				snap = without(snap, f)
			}
			continue
		}
		end := to
		if i := slices.IndexFunc(snap.Values, func(f checkpoint.File) bool { return f.From > from }); i >= 0 {
			end = min(end, snap.Values[i].From)
		}
		var err error
		if s, err = a.approach(snap, from, s); err == nil {
			err = a.replay(ctx, s, from, end, sink)
		}
		if err != nil {
			return err
		}
		from = end
	}
	return nil
}

// allStored reports whether the files hold the values of heaps from to to-1.
func allStored(snap *checkpoint.Snapshot, from, to uint64) bool {
	for f, ok := snap.ValuesAt(from); ok; f, ok = snap.ValuesAt(f.To) {
		if f.To >= to {
			return true
		}
	}
	return false
}

func without(snap *checkpoint.Snapshot, f checkpoint.File) *checkpoint.Snapshot {
	less := *snap
	less.Values = slices.DeleteFunc(slices.Clone(snap.Values), func(other checkpoint.File) bool { return other == f })
	return &less
}

// deliver advances a solver to heap `to`, and hands sink the values from heap `from` on.
func deliver(ctx context.Context, s heapSolver, from, to uint64, sink Sink) error {
	err := s.Advance(ctx, to, func(b solver.Batch) error {
		if skip := max(from, b.From) - b.From; skip < uint64(len(b.Values)) {
			return sink(b.From+skip, b.Values[skip:])
		}
		return nil
	})
	return explainLimit(err, s.Heaps())
}

// read fills dst with the values from heap `from` on.
func (a *archive) read(ctx context.Context, from uint64, dst []uint16) error {
	return a.stream(ctx, from, from+uint64(len(dst)), copyInto(dst, from))
}

// copyInto is a sink that fills dst with the values from heap `from` on.
func copyInto(dst []uint16, from uint64) Sink {
	return func(at uint64, values []uint16) error {
		copy(dst[at-from:], values)
		return nil
	}
}
