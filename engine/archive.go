package engine

import (
	"context"
	"errors"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
)

// archive gives back the values of a run: from its files where they are stored, and otherwise by
// computing them again from the restart point before them. It is not safe for concurrent use.
type archive struct {
	rule   game.Octal
	tuning Tuning
	// view returns the files as they stand, which changes while the run goes on.
	view func() *checkpoint.Snapshot
	// onDamage, if set, hears of each damaged file that is passed over.
	onDamage func(*checkpoint.Damage)

	// proved is a number of heaps that the solver which reads this archive is known to have passed.
	proved uint64
	// slabs are the stretches that Values read last, the newest first.
	slabs []slab
	// marks are states passed while filling slabs. A search that walks backwards starts from them,
	// and so does not go through all the heaps since the restart point for each slab.
	marks []checkpoint.State
}

type slab struct {
	from   uint64
	values []uint16
}

func openArchive(snap *checkpoint.Snapshot, t Tuning) (*archive, error) {
	_, rule, err := savedGame(snap)
	if err != nil {
		return nil, err
	}
	return &archive{rule: rule, tuning: t.within(snap.Ledger), view: func() *checkpoint.Snapshot { return snap }}, t.check()
}

// solverAt returns a solver that goes on from st, and that looks for deep witnesses in an archive of its own.
// That one is asked only for earlier heaps, so the nesting ends.
func (a *archive) solverAt(snap *checkpoint.Snapshot, st checkpoint.State) (*solver.Solver, error) {
	opt := a.tuning.options()
	opt.History = &archive{rule: a.rule, tuning: a.tuning, view: a.view, onDamage: a.onDamage, proved: st.Heaps}
	s, err := solver.New(a.rule, st, opt)
	if is[*solver.MemoryError](err) {
		return nil, explain(err, a.tuning, st.Heaps)
	} else if err != nil {
		return nil, unsound(snap, st.Heaps, err)
	}
	return s, nil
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
func (a *archive) approach(snap *checkpoint.Snapshot, heap uint64, s *solver.Solver) (*solver.Solver, error) {
	starts := map[uint64]func() (checkpoint.State, error){}
	for _, p := range snap.Points {
		starts[p.To] = func() (checkpoint.State, error) { return snap.ReadPoint(p) }
	}
	for _, at := range []uint64{0, snap.Heaps} {
		starts[at] = func() (checkpoint.State, error) { return snap.State(at) }
	}
	for _, mark := range a.marks {
		starts[mark.Heaps] = func() (checkpoint.State, error) { return cloneState(mark), nil }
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
			return a.solverAt(snap, st)
		}
		if !a.passOver(err) {
			return nil, err
		}
		delete(starts, nearest)
	}
}

func cloneState(st checkpoint.State) checkpoint.State {
	st.Prefix, st.Window = slices.Clone(st.Prefix), slices.Clone(st.Window)
	st.Counts = [2][]uint64{slices.Clone(st.Counts[0]), slices.Clone(st.Counts[1])}
	return st
}

// stream hands the values of heaps from to to-1 to sink, in order.
func (a *archive) stream(ctx context.Context, from, to uint64, sink func(from uint64, values []uint16) error) error {
	snap := a.view()
	var s *solver.Solver
	for from < to {
		if err := ctx.Err(); err != nil {
			return err
		}
		if f, ok := snap.ValuesAt(from); ok {
			values, err := snap.ReadValues(f)
			if err == nil {
				end := min(f.To, to)
				err = sink(from, values[from-f.From:end-f.From])
				from = end
			} else if a.passOver(err) {
				err = nil
				snap = without(snap, f)
			}
			if err != nil {
				return err
			}
			continue
		}
		end := to
		if i := slices.IndexFunc(snap.Values, func(f checkpoint.File) bool { return f.From > from }); i >= 0 {
			end = min(end, snap.Values[i].From)
		}
		var err error
		if s, err = a.approach(snap, from, s); err != nil {
			return err
		}
		if err := deliver(ctx, s, from, end, sink); err != nil {
			return explain(err, a.tuning, s.Heaps())
		}
		from = end
	}
	return nil
}

func without(snap *checkpoint.Snapshot, f checkpoint.File) *checkpoint.Snapshot {
	less := *snap
	less.Values = slices.DeleteFunc(slices.Clone(snap.Values), func(other checkpoint.File) bool { return other == f })
	return &less
}

// deliver advances a solver to heap `to`, and hands sink the values from heap `from` on.
func deliver(ctx context.Context, s *solver.Solver, from, to uint64, sink func(uint64, []uint16) error) error {
	return s.Advance(ctx, to, func(b solver.Batch) error {
		if skip := max(from, b.From) - b.From; skip < uint64(len(b.Values)) {
			return sink(b.From+skip, b.Values[skip:])
		}
		return nil
	})
}

// read fills dst with the values from heap `from` on.
func (a *archive) read(ctx context.Context, from uint64, dst []uint16) error {
	return a.stream(ctx, from, from+uint64(len(dst)), func(at uint64, values []uint16) error {
		copy(dst[at-from:], values)
		return nil
	})
}

// slabsKept serves a search that walks up from heap 0 and down from the suspect at once, across an edge of each.
const slabsKept = 4

// slabSize lets the slabs take a sixteenth of the memory.
func (a *archive) slabSize() uint64 { return a.tuning.memory() / 16 / 2 / slabsKept }

// Values is read for the many small, neighbouring requests of a witness search.
func (a *archive) Values(ctx context.Context, from uint64, dst []uint16) error {
	a.proved = max(a.proved, from+uint64(len(dst)))
	for len(dst) > 0 {
		edge := from - from%a.slabSize()
		i := slices.IndexFunc(a.slabs, func(s slab) bool { return s.from == edge })
		held := slab{from: edge}
		if i >= 0 {
			held = a.slabs[i]
			a.slabs = slices.Delete(a.slabs, i, i+1)
		}
		// A slab must stop short of the suspect, or filling it would start the same search again.
		have, want := edge+uint64(len(held.values)), min(from+uint64(len(dst)), edge+a.slabSize())
		if have < want {
			end := min(a.proved, edge+a.slabSize())
			held.values = append(held.values, make([]uint16, end-have)...)
			if err := a.fill(ctx, have, held.values[have-edge:]); err != nil {
				return err
			}
		}
		a.slabs = slices.Insert(a.slabs[:min(len(a.slabs), slabsKept-1)], 0, held)
		n := copy(dst, held.values[from-edge:])
		from, dst = from+uint64(n), dst[n:]
	}
	return nil
}

// fill is read, but leaves marks on the way if it has far to go: each halves the distance that is left.
func (a *archive) fill(ctx context.Context, from uint64, dst []uint16) error {
	snap := a.view()
	if _, stored := snap.ValuesAt(from); stored || from < 4*a.slabSize() {
		return a.read(ctx, from, dst)
	}
	a.marks = slices.DeleteFunc(a.marks, func(st checkpoint.State) bool { return st.Heaps > from && st.Heaps < from+2*a.slabSize() })
	s, err := a.approach(snap, from, nil)
	if err != nil {
		return err
	}
	for from-s.Heaps() > a.slabSize() {
		if err := s.Advance(ctx, (s.Heaps()+from)/2, func(solver.Batch) error { return nil }); err != nil {
			return err
		}
		mark := s.State()
		fit := int(a.tuning.memory() / 32 / uint64(2*(len(mark.Prefix)+len(mark.Window))+1<<16))
		if fit == 0 {
			break
		}
		a.marks = append(a.marks[max(len(a.marks)+1-fit, 0):], mark)
	}
	return deliver(ctx, s, from, from+uint64(len(dst)), func(at uint64, values []uint16) error {
		copy(dst[at-from:], values)
		return nil
	})
}
