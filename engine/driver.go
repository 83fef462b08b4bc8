package engine

import (
	"cmp"
	"context"
	"errors"
	"math/bits"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
	"nimseq/engine/period"
)

// keeper keeps what a driver proves: Run's does so in a directory, and Find's in memory.
type keeper interface {
	// take is handed each batch before it counts. An error refuses it.
	take(b solver.Batch) error
	// due reports whether the keeper wants the solver stopped at this heap, which it has just reached.
	due(heaps uint64) bool
	// stopped is called each time the solver has stopped, and the watch has had its turn.
	stopped(last bool) error
	// examining is called again and again while the watch examines the values, and may keep its state.
	// With beforeReplay, what comes next may take minutes, and no other solver is at work yet.
	examining(beforeReplay bool) error
	// values returns those that the keeper holds in memory, from heap `from` on.
	values() (from uint64, values []uint16)
}

// driver takes a solver and a period watch through the heaps, until a limit or a proof.
// It stops the solver only when the keeper or the watch is due, and at each power of two, where the solver pauses anyway.
type driver struct {
	keeper  keeper
	limit   uint64
	solver  heapSolver
	archive *archive
	tally   *checkpoint.Tally
	watch   *period.Watch
	// records is the memory that the tally held at the last stop.
	records uint64
}

// newDriver goes on from the save that j has in view, whose state is st. A limit of 0 is none.
func newDriver(j *job, b budget.Share, st checkpoint.State, k keeper, limit uint64, opt solver.Options) (*driver, error) {
	snap := j.view()
	d := &driver{keeper: k, limit: cmp.Or(limit, checkpoint.MaxHeaps), tally: snap.Tally()}
	var err error
	if d.watch, err = savedWatch(j.game, snap); err != nil {
		return nil, err
	}
	d.watch.Budget(b.Memory)
	d.watch.UseKernels(j.kernels)
	others := func() uint64 {
		_, kept := k.values()
		return b.Sub(budget.Watch).Memory + d.records + valueBytes*uint64(cap(kept))
	}
	if d.solver, d.archive, err = j.startSolver(st, b, budget.Solver, others, opt); err != nil {
		return nil, err
	}
	return d, d.affordRecords()
}

// affordRecords checks the one thing that grows for as long as a run goes on.
func (d *driver) affordRecords() error {
	d.records = recordsMemory(d.tally.Segments())
	return d.archive.budget.Beside(0).Reserve(d.records)
}

// drive returns ctx's error if that ends the work. Whatever the error, the keeper has been told of the last stop,
// unless the error is its own.
func (d *driver) drive(ctx context.Context) error {
	for {
		err := d.advance(ctx)
		if err == nil || ctx.Err() != nil && isCancellation(err) {
			err = d.examine(ctx)
		}
		if is[*faultError](err) {
			return err
		}
		finished := d.solver.Heaps() == d.limit || d.watch.Proved() != nil
		if err == nil && !finished {
			err = cmp.Or(ctx.Err(), d.affordRecords())
		}
		if err = cmp.Or(d.keeper.stopped(finished || err != nil), err); finished || err != nil {
			return err
		}
	}
}

// errDue refuses a batch that the solver delivers after it was asked to stop.
var errDue = errors.New("the solver is due to stop")

// advance computes until something is due. It asks the solver to stop between two batches, so that none is thrown away.
func (d *driver) advance(ctx context.Context) error {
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
		d.tally.Add(b.Values, b.Counts)
		d.watch.Add(b.Values)
		// At `to` the solver stops by itself, and may still have to revise its mask.
		if end := d.watch.Heaps(); end < to && (end >= d.watch.Stop() || d.keeper.due(end)) {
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
	switch heaps := d.solver.Heaps(); {
	case ctx.Err() != nil && heaps <= briefHeaps:
		ctx = context.WithoutCancel(ctx) // This brings the bound up to date.
	case heaps < d.watch.Stop() && heaps != d.limit:
		return nil
	}
	return d.archive.withBookmarks(func() error { return d.watch.Examine(ctx, d.provedValues, d.solver.Space()) })
}

// provedValues is the watch's period.Source. It takes values from memory where it can.
func (d *driver) provedValues(ctx context.Context, from, to uint64, sink func([]uint16) error) error {
	var buffer []uint16
	for from < to {
		if err := cmp.Or(ctx.Err(), d.keeper.examining(false)); err != nil {
			return err
		}
		end := min(to, from+solver.BatchEdge)
		keptFrom, kept := d.keeper.values()
		var err error
		if keptTo := keptFrom + uint64(len(kept)); keptFrom <= from && from < keptTo {
			end = min(to, keptTo)
			err = sink(kept[from-keptFrom : end-keptFrom])
		} else if buffer = slices.Grow(buffer[:0], int(end-from))[:end-from]; d.solver.Held(from, buffer) {
			err = sink(buffer)
		} else {
			if end = to; len(kept) > 0 && from < keptFrom {
				end = min(to, keptFrom)
			}
			err = d.archived(ctx, from, end, sink)
		}
		if err != nil {
			return err
		}
		from = end
	}
	return nil
}

func (d *driver) archived(ctx context.Context, from, to uint64, sink func([]uint16) error) error {
	if err := d.keeper.examining(true); err != nil {
		return err
	}
	// Where memory is tight, the solver makes way for the one that computes dropped values again.
	if !allStored(d.archive.view(), from, to) && d.archive.held() > d.archive.budget.Memory/3 {
		d.solver.Shrink()
	}
	return d.archive.stream(ctx, from, to, func(_ uint64, values []uint16) error {
		if err := sink(values); err != nil {
			return err
		}
		return d.keeper.examining(false)
	})
}
