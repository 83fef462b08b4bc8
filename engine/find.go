package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
	"nimseq/engine/period"
)

// FindConfig says how far Find looks, and how.
type FindConfig struct {
	// Heaps is the most to compute; 0 means no limit.
	Heaps uint64
	Tuning
	// Progress, if set, is told the heaps so far after each batch, though not always on the same goroutine.
	Progress func(heaps uint64)
}

// Find computes a game until its period is proved or the heaps run out, and stores nothing.
// If it is stopped early, by ctx for instance, it returns the report so far with the error.
func Find(ctx context.Context, g game.Game, c FindConfig) (*Report, error) {
	rule, err := ruleOf(g)
	if err != nil {
		return nil, err
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	nothing := &checkpoint.Snapshot{Save: checkpoint.Save{Game: g.String()}}
	s := search{FindConfig: c, tally: checkpoint.NewTally(nil), watch: period.NewWatch(g),
		archive: &archive{rule: rule, tuning: c.Tuning, view: func() *checkpoint.Snapshot { return nothing }}}
	if s.solver, err = s.archive.solverAt(nothing, checkpoint.State{}); err != nil {
		return nil, err
	}

	s.watch.Budget(c.memory())
	began := time.Now()
	for err == nil && s.solver.Heaps() < s.limit() && s.watch.Proved() == nil {
		err = explain(s.step(ctx), c.Tuning, s.solver.Heaps())
	}
	took := time.Since(began).Seconds()

	r := &Report{Game: g, Space: s.solver.Space()}
	r.Rate = float64(r.Heaps) / max(took, 1e-9)
	r.Stretches = []checkpoint.Stretch{{To: r.Heaps, Started: began, Seconds: took, Kernels: s.solver.Kernels(), Threads: c.threads()}}
	r.sumUp(s.tally.Segments())
	r.Status = s.watch.Status(r.Largest().Heap)
	return r, err
}

// search is a run whose restart points lie in memory, as the marks of its archive.
type search struct {
	FindConfig
	solver  *solver.Solver
	tally   *checkpoint.Tally
	watch   *period.Watch
	archive *archive
	// opening holds the first values, which the watch reads again and again.
	opening []uint16
	// thinnings is how often the distance between marks has doubled.
	thinnings int
}

const (
	// firstGap is the least number of heaps between marks, and mostMarks the most that are kept.
	firstGap  = 1 << 23
	mostMarks = 128
)

func (s *search) limit() uint64 { return cmp.Or(s.Heaps, checkpoint.MaxHeaps) }

func (s *search) step(ctx context.Context) error {
	gap := uint64(firstGap) << s.thinnings
	nextMark := (s.solver.Heaps()/gap + 1) * gap
	if err := s.solver.Advance(ctx, min(s.limit(), s.watch.Stop(), nextMark), s.take); err != nil && !errors.Is(err, errWatchDue) {
		return err
	}
	heaps := s.solver.Heaps()
	if heaps == nextMark {
		s.mark()
	}
	if heaps < min(s.watch.Stop(), s.limit()) {
		return nil
	}
	return s.watch.Examine(ctx, s.provedValues, s.solver.Space())
}

func (s *search) take(b solver.Batch) error {
	if b.From >= s.watch.Stop() {
		return errWatchDue
	}
	s.tally.Add(b.Values, b.Counts)
	s.watch.Add(b.Values)
	if b.From < min(briefHeaps, s.memory()/32) {
		s.opening = append(s.opening, b.Values...)
	}
	if s.Progress != nil {
		s.Progress(s.watch.Heaps())
	}
	return nil
}

// provedValues is the period.Source of a search.
func (s *search) provedValues(ctx context.Context, from, to uint64, sink func([]uint16) error) error {
	if to <= uint64(len(s.opening)) {
		return sink(s.opening[from:to])
	}
	for buffer := make([]uint16, min(1<<16, to-from)); from < to; {
		held := buffer[:min(uint64(len(buffer)), to-from)]
		if !s.solver.Held(from, held) {
			break
		}
		if err := sink(held); err != nil {
			return err
		}
		from += uint64(len(held))
	}
	return s.archive.stream(ctx, from, to, func(_ uint64, values []uint16) error { return sink(values) })
}

// mark keeps the present state, and drops every other mark if they outgrow a sixteenth of the memory.
func (s *search) mark() {
	st := s.solver.State()
	fit := min(mostMarks, s.memory()/16/uint64(2*(len(st.Prefix)+len(st.Window))+1<<16))
	marks := s.archive.marks
	marks = append(marks, st)
	for uint64(len(marks)) > fit {
		s.thinnings++
		marks = slices.DeleteFunc(marks, func(m checkpoint.State) bool { return m.Heaps%(firstGap<<s.thinnings) != 0 })
	}
	s.archive.marks = marks
}
