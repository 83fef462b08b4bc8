package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

// errWatchDue ends a step at the heap where the period watch wants to examine the values.
var errWatchDue = errors.New("the period watch is due")

// savedWatch returns the period watch of a save.
func savedWatch(g game.Game, snap *checkpoint.Snapshot) (*period.Watch, error) {
	w, err := period.LoadWatch(g, snap.Watch)
	if err == nil && w.Heaps() != snap.Heaps {
		err = fmt.Errorf("it has seen %d heaps of %d", w.Heaps(), snap.Heaps)
	}
	if err != nil {
		return nil, &checkpoint.Damage{File: snap.SaveFile, Problem: fmt.Sprintf("holds a period watch that is unsound (%v)", err)}
	}
	return w, nil
}

// provedPeriod returns the preperiod and the period that a run has proved, or a period of 0.
func provedPeriod(snap *checkpoint.Snapshot) (start, length uint64, err error) {
	if len(snap.Certificate) == 0 {
		return 0, 0, nil
	}
	c, err := period.ParseCertificate(snap.Certificate)
	if err != nil || c.Game != snap.Game || c.Heaps > snap.Heaps {
		return 0, 0, &checkpoint.Damage{File: snap.SaveFile, Problem: "holds a certificate that is not this run's"}
	}
	return c.Preperiod, c.Period, nil
}

// briefHeaps is the length of run up to which the watch examines it in a moment.
const briefHeaps = 1 << 22

// examine lets the watch look for a period if it is due, or if the run is about to end.
func (r *run) examine(ctx context.Context, ending bool) error {
	heaps := r.solver.Heaps()
	switch {
	case ending && heaps <= briefHeaps && heaps > 0:
		ctx = context.WithoutCancel(ctx)
	case heaps < r.watch.Stop() && heaps != r.limit():
		return nil
	case heaps >= r.watch.Stop() && heaps > briefHeaps && time.Since(r.savedAt) > r.pace.step:
		// Checking a long period may take minutes, during which no work must be at stake.
		if err := r.pause(true); err != nil {
			return err
		}
	}
	if err := r.watch.Examine(ctx, r.provedValues, r.solver.Space()); err != nil {
		return err
	}
	if c := r.watch.Proved(); c != nil {
		r.ledger.Certificate = c.Bytes()
	}
	return nil
}

// provedValues is the period.Source of a run. It takes values from memory where it can.
func (r *run) provedValues(ctx context.Context, from, to uint64, sink func([]uint16) error) error {
	buffer := make([]uint16, min(1<<16, max(to, from)-from))
	for from < to {
		k, end := &r.keeper, min(to, from+uint64(len(buffer)))
		var err error
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case k.on && from >= k.from:
			return sink(k.values[from-k.from : to-k.from])
		case r.solver.Held(from, buffer[:end-from]):
			err = sink(buffer[:end-from])
		default:
			if end = to; k.on {
				end = min(to, k.from)
			}
			err = r.archive.stream(ctx, from, end, func(_ uint64, values []uint16) error { return sink(values) })
		}
		if err != nil {
			return err
		}
		from = end
	}
	return nil
}
