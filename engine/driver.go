package engine

import (
	"cmp"
	"context"
	"errors"
	"math/bits"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// keeper keeps what a driver proves: Run's does so in a directory, and Find's in memory.
type keeper interface {
	// prepare is called each time before the solver goes on.
	prepare(ctx context.Context) error
	// take is handed each batch before it counts. An error refuses it.
	take(b solver.Batch) error
	// due reports whether the keeper wants the solver stopped at this heap, which it has just reached.
	due(heaps uint64) bool
	// stopped is called each time the solver has stopped, and the watch has had its turn.
	stopped(last bool) error
	// examining is called again and again while the watch examines the values, and may keep its state.
	// With beforeReplay, what comes next may take minutes, and no other solver is at work yet.
	examining(beforeReplay bool) error
}

// driver takes a solver and a period watch through the heaps, until a limit or a proof.
// It stops the solver only when the keeper or the watch is due, and at each power of two, where the solver pauses anyway.
type driver struct {
	*work
	keeper keeper
	limit  uint64
}

// drive returns ctx's error if that ends the work. Whatever the error, the keeper has been told of the last stop,
// unless the error is its own. A limit of 0 is none.
func drive(ctx context.Context, w *work, k keeper, limit uint64) error {
	d := driver{w, k, cmp.Or(limit, checkpoint.MaxHeaps)}
	for {
		err := d.advance(ctx)
		if err == nil || ctx.Err() != nil && isCancellation(err) {
			err = d.examine(ctx)
		}
		if is[*solver.FaultError](err) {
			return err
		}
		finished := d.solver.Heaps() == d.limit || d.watch.Proved() != nil
		if err == nil && !finished {
			err = cmp.Or(ctx.Err(), d.affordRecords())
		}
		err = cmp.Or(d.keeper.stopped(finished || err != nil), err)
		if finished || err != nil {
			return err
		}
	}
}

// errDue refuses a batch that the solver delivers after it was asked to stop.
var errDue = errors.New("the solver is due to stop")

// advance computes until something is due. It asks the solver to stop between two batches, so that none is thrown away.
func (d *driver) advance(ctx context.Context) error {
	if err := d.keeper.prepare(ctx); err != nil {
		return err
	}
	from := d.solver.Heaps()
	to := max(from, min(d.limit, d.watch.Stop(), 1<<bits.Len64(from)))
	step, stop := context.WithCancel(ctx)
	defer stop()
	due := false
	err := d.solver.Advance(step, to, func(b solver.Batch) error {
		if due {
			return errDue
		}
		if err := d.keeper.take(b); err != nil {
			return err
		}
		d.tally.AddHashed(b.Values, b.Counts, b.Hash)
		d.watch.Add(b.Values)
		// At `to` the solver stops by itself, and may still have to revise its mask.
		end := d.watch.Heaps()
		if end < to && (end >= d.watch.Stop() || d.keeper.due(end)) {
			due = true
			stop()
		}
		return nil
	})
	if due && (errors.Is(err, errDue) || errors.Is(err, context.Canceled)) {
		return nil
	}
	return err
}

// briefHeaps is the length of run up to which the watch examines it in a moment.
const briefHeaps = 1 << 22

// examine lets the watch look for a period if it is due, or if the work is about to end.
func (d *driver) examine(ctx context.Context) error {
	heaps := d.solver.Heaps()
	switch {
	case ctx.Err() != nil && heaps <= briefHeaps:
		ctx = context.WithoutCancel(ctx) // This brings the bound up to date.
	case heaps < d.watch.Stop() && heaps != d.limit:
		return nil
	}
	return d.watch.Examine(ctx, d.provedValues, d.solver.Space())
}

// provedValues is the watch's period.Source.
func (d *driver) provedValues(ctx context.Context, from, to uint64, sink func([]uint16) error) error {
	c := d.old.Cursor(from)
	c.BeforeReplay = func(uint64) error {
		d.makeWay()
		return d.keeper.examining(true)
	}
	return c.Each(ctx, to, func(_ uint64, values []uint16) error {
		if err := sink(values); err != nil {
			return err
		}
		return d.keeper.examining(false)
	})
}
