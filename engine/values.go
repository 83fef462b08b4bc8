package engine

import (
	"context"
	"fmt"
	"math/big"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

// Sink takes values in order, the first being that of heap `from`. The slice is valid only during the call.
type Sink func(from uint64, values []uint16) error

// Values hands sink the values of heaps from to to-1 of a run: stored ones from its files, and dropped ones by
// computing them again. A damaged file is an error, a *checkpoint.Damage, if onDamage is nil; otherwise onDamage
// hears of it, and its values too are computed again. Heaps beyond the run's are refused unless it has proved a period.
//
// It is not for new programs: package sequence gives the values of a run.
func Values(ctx context.Context, snap *checkpoint.Snapshot, from, to uint64, t Tuning, onDamage func(*checkpoint.Damage), sink Sink) error {
	t = t.Within(snap.Ledger)
	a, err := openArchive(snap, t)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if a.onDamage = onDamage; onDamage == nil {
		a.onDamage = func(d *checkpoint.Damage) { cancel(d) }
	}
	if from >= to || to <= snap.Heaps {
		err = a.stream(ctx, from, to, sink)
	} else {
		err = a.streamByPeriod(ctx, from, to, t, sink)
	}
	if cause := context.Cause(ctx); is[*checkpoint.Damage](cause) {
		return cause
	}
	return t.explain(err, snap.Heaps)
}

// streamByPeriod is stream for heaps that go beyond the run's.
func (a *archive) streamByPeriod(ctx context.Context, from, to uint64, t Tuning, sink Sink) error {
	r, err := newReport(a.view(), t)
	if err != nil {
		return err
	}
	if r.Proved == nil {
		return fmt.Errorf("%w and no proved period", &ShortRunError{r.Dir, r.Heaps, to})
	}
	pattern, room := periodic.Pattern{Preperiod: r.Proved.Preperiod, Period: r.Proved.Period}, valuesPortion.of(a.budget)
	_, a.budget = a.budget.Split(room)
	read := periodic.Reader[uint16](func(ctx context.Context, from, to uint64, sink func([]uint16) error) error {
		return a.stream(ctx, from, to, func(_ uint64, values []uint16) error { return sink(values) })
	})
	reduced, _ := pattern.Reduce(new(big.Int).SetUint64(from))
	return read.Repeat(ctx, pattern, reduced, to-from, room/valueBytes, func(values []uint16) error {
		from += uint64(len(values))
		return sink(from-uint64(len(values)), values)
	})
}

// GameValues hands sink the values of heaps from to to-1 of a game that a run takes, with no directory.
// It is not for new programs: package sequence gives the values of any game.
func GameValues(ctx context.Context, g game.Game, from, to uint64, t Tuning, sink Sink) error {
	nothing, err := emptyRun(g)
	if err != nil {
		return err
	}
	t = t.Within(nothing.Ledger)
	a, err := openArchive(nothing, t)
	if err != nil {
		return err
	}
	return t.explain(a.stream(ctx, from, to, sink), from)
}

// Below returns the digest and the value counts of heaps 0 to heaps-1 of a run, which must have that many.
// Only the heaps after the last segment edge among them are read or computed. It is not for new programs.
func Below(ctx context.Context, snap *checkpoint.Snapshot, heaps uint64, t Tuning) (checkpoint.Digest, []uint64, error) {
	if heaps > snap.Heaps {
		return checkpoint.Digest{}, nil, &ShortRunError{snap.Dir, snap.Heaps, heaps}
	}
	below := checkpoint.Save{Segments: snap.Segments}
	for len(below.Segments) > 0 && below.Segments[len(below.Segments)-1].To > heaps {
		below.Segments = below.Segments[:len(below.Segments)-1]
	}
	if tally := checkpoint.NewTally(below.Segments); tally.Heaps() < heaps {
		err := Values(ctx, snap, tally.Heaps(), heaps, t, nil, func(_ uint64, values []uint16) error {
			tally.Add(values, nil)
			return nil
		})
		if err != nil {
			return checkpoint.Digest{}, nil, err
		}
		below.Segments = tally.Segments()
	}
	return below.Digest(), checkpoint.Counts(below.Segments), nil
}
