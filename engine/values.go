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
// hears of it, and its values too are computed again. Heaps beyond the run's are refused unless it has proved a period.
func Values(ctx context.Context, snap *checkpoint.Snapshot, from, to uint64, t Tuning, onDamage func(*checkpoint.Damage), sink Sink) error {
	a, err := openArchive(snap, t)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if a.onDamage = onDamage; onDamage == nil {
		a.onDamage = func(d *checkpoint.Damage) { cancel(d) }
	}
	err = a.streamAny(ctx, snap, from, to, sink)
	if cause := context.Cause(ctx); is[*checkpoint.Damage](cause) {
		return cause
	}
	return err
}

// cycleKept is the longest period whose values are held in memory while they are repeated.
const cycleKept = 1 << 22

// streamAny is stream for any heaps: those beyond the run's come from its period.
func (a *archive) streamAny(ctx context.Context, snap *checkpoint.Snapshot, from, to uint64, sink Sink) error {
	if from >= to || to <= snap.Heaps {
		return a.stream(ctx, from, to, sink)
	}
	start, length, err := provedPeriod(snap)
	if err != nil {
		return err
	}
	if length == 0 {
		return wrongCall("%s has only %d heaps and no proved period; go further with nimseq run --dir %[1]s --heaps %[3]d",
			snap.Dir, snap.Heaps, to)
	}
	if err := a.stream(ctx, from, start, sink); err != nil {
		return err
	}
	from = max(from, start)
	var cycle []uint16
	if length <= cycleKept && to-from > length {
		cycle = make([]uint16, length)
		if err := a.read(ctx, start, cycle); err != nil {
			return err
		}
		for len(cycle) < 1<<15 {
			cycle = append(cycle, cycle...)
		}
		length = uint64(len(cycle))
	}
	for from < to && err == nil {
		phase := (from - start) % length
		count := min(length-phase, to-from)
		if cycle == nil {
			err = a.stream(ctx, start+phase, start+phase+count, func(at uint64, values []uint16) error {
				return sink(from+(at-start-phase), values)
			})
		} else if err = ctx.Err(); err == nil {
			err = sink(from, cycle[phase:phase+count])
		}
		from += count
	}
	return err
}

// GameValues hands sink the values of heaps from to to-1 of a game that a run takes, with no directory.
func GameValues(ctx context.Context, g game.Game, from, to uint64, t Tuning, sink Sink) error {
	if _, err := ruleOf(g); err != nil {
		return err
	}
	a, err := openArchive(&checkpoint.Snapshot{Save: checkpoint.Save{Game: g.String()}}, t)
	if err != nil {
		return err
	}
	return a.stream(ctx, from, to, sink)
}

// Below returns the digest and the value counts of heaps 0 to heaps-1 of a run, which must have that many.
// Only the heaps after the last segment edge among them are read or computed.
func Below(ctx context.Context, snap *checkpoint.Snapshot, heaps uint64, t Tuning) (checkpoint.Digest, []uint64, error) {
	if heaps > snap.Heaps {
		return checkpoint.Digest{}, nil, wrongCall("%s has only %d heaps; go further with nimseq run --dir %[1]s --heaps %[3]d",
			snap.Dir, snap.Heaps, heaps)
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
