package engine

import (
	"context"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// Sink takes values in order, the first being that of heap `from`. The slice is valid only during the call.
type Sink func(from uint64, values []uint16) error

// Values hands sink the values of heaps from to to-1 of a run: stored ones from its files, and dropped ones by
// computing them again. A damaged file is an error, a *checkpoint.Damage, if onDamage is nil; otherwise onDamage
// hears of it, and its values too are computed again. Heaps beyond the run's are refused.
//
// It is not for new programs: package sequence gives the values of a run.
func Values(ctx context.Context, snap *checkpoint.Snapshot, from, to uint64, t Tuning, onDamage func(*checkpoint.Damage), sink Sink) error {
	if from < to && to > snap.Heaps {
		return &ShortRunError{snap.Dir, snap.Heaps, to}
	}
	a, err := openArchive(snap, t.Resolve(snap.Memory))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if a.onDamage = onDamage; onDamage == nil {
		a.onDamage = func(d *checkpoint.Damage) { cancel(d) }
	}
	err = a.stream(ctx, from, to, sink)
	if cause := context.Cause(ctx); is[*checkpoint.Damage](cause) {
		return cause
	}
	return explainLimit(err, snap.Heaps)
}

// GameValues hands sink the values of heaps from to to-1 of a game that a run takes, with no directory.
// It is not for new programs: package sequence gives the values of any game.
func GameValues(ctx context.Context, g game.Game, from, to uint64, t Tuning, sink Sink) error {
	nothing, err := emptyRun(g)
	if err != nil {
		return err
	}
	a, err := openArchive(nothing, t.Resolve(0))
	if err != nil {
		return err
	}
	return explainLimit(a.stream(ctx, from, to, sink), from)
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
