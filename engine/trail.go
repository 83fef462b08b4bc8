package engine

import (
	"context"
	"errors"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

// trailKeeper stores the values that the far taps of late rare heaps read.
type trailKeeper struct {
	*work
	store *checkpoint.Store
	file  *checkpoint.Gatherer
	// last is the trail as it was last stored. If it is streamed, every new value is wanted.
	last solver.Trail
	// lacking says that some are neither stored nor in memory.
	lacking bool
}

var errDropped = errors.New("the values are neither stored nor in memory")

// storeHeld stores as much of the trail as needs no computing.
func (t *trailKeeper) storeHeld() error {
	err := t.storeFrom(func(from, to uint64, sink func(uint64, []uint16) error) error {
		c := t.old.Cursor(from)
		c.BeforeReplay = func(uint64) error { return errDropped }
		return c.Each(context.Background(), to, sink)
	})
	t.lacking = errors.Is(err, errDropped)
	if t.lacking {
		return nil
	}
	return err
}

// storeAll computes again what the trail lacks, and calls `meanwhile` often.
func (t *trailKeeper) storeAll(ctx context.Context, meanwhile archive.Sink) error {
	err := t.storeFrom(func(from, to uint64, sink func(uint64, []uint16) error) error {
		t.makeWay()
		return t.old.Each(ctx, from, to, func(from uint64, values []uint16) error {
			if err := sink(from, values); err != nil {
				return err
			}
			return meanwhile(from, values)
		})
	})
	t.lacking = err != nil
	return err
}

func (t *trailKeeper) storeFrom(source checkpoint.Source) error {
	heaps, trail := t.solver.Heaps(), t.solver.Trail()
	t.last = trail
	if err := t.file.Flush(); err != nil {
		return err
	}
	if trail.Heaps > 0 {
		if err := t.share.Sub(budget.Values).Reserve(valueBytes * checkpoint.ValuesLength(heaps)); err != nil {
			return err
		}
	}
	gaps, err := t.store.KeepTrail(heaps, trail.Heaps)
	if err != nil {
		return err
	}
	return t.file.Fill(gaps, heaps, source)
}
