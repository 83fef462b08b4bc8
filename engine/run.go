package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/given"
	"nimseq/engine/internal/solver"
	"nimseq/engine/status"
	"nimseq/engine/trace"
)

// run is one process's work on a run directory.
type run struct {
	*directory
	cfg      Config
	started  time.Time
	reporter *reporter
	// keeper is nil until the last save is loaded.
	keeper *diskKeeper
	// given are the heaps that the cousin has.
	given given.Source
}

// Run starts or resumes a run, and goes on until it reaches a limit, proves a period, or ctx ends.
//
// Once the directory is open, Run returns the report of the last save even with an error, unless that save is unsound.
// If ctx ends, the work is saved and the error is ctx's. Blame tells the cause of the others.
func Run(ctx context.Context, cfg Config) (report *Report, err error) {
	trace.InOrder(ctx, "drive", func(ctx context.Context) { report, err = cfg.platform().run(ctx, cfg) })
	return report, err
}

func (p platform) run(ctx context.Context, cfg Config) (*Report, error) {
	started := time.Now()
	d, err := p.acquire(cfg, false)
	if err != nil {
		return reportIfProved(cfg, err)
	}
	defer d.close()
	r := &run{directory: d, cfg: cfg, started: started}
	r.reporter = newReporter(cfg, d.game, d.store.Snapshot().Space, d.share.Workers, started)
	defer r.reporter.status.Stop()
	before := d.books.ledger
	if len(before.Stretches) == 0 {
		before = checkpoint.Ledger{} // No budget has worked yet.
	}
	err = d.blame(r.carryOut(ctx))
	r.keeper = nil // The report may need the room.
	short, isShort := errors.AsType[*budget.ShortError](err)
	if isShort {
		_ = d.books.forgetBudget(short, before) // The shortfall is the news, whether or not this is saved.
	}
	report, reading := NewReport(d.store.Snapshot(), d.share.Request())
	return report, cmp.Or(err, reading)
}

// reportIfProved gives the report of a proved run that cannot be written to, and otherwise the error.
func reportIfProved(cfg Config, err error) (*Report, error) {
	_, known := Blame(err)
	if known && !errors.Is(err, checkpoint.ErrNoLocks) {
		return nil, err
	}
	r, reading := ReadReport(cfg.Dir)
	if reading == nil && r.Proved != nil {
		return r, nil
	}
	return nil, blameMachine(err)
}

// checkedWhole is the size up to which a resume reads every file. A larger run gets a glance.
const checkedWhole = 64 << 20

func (r *run) carryOut(ctx context.Context) error {
	if _, err := r.mend(ctx, r.store.Snapshot().Size() <= checkedWhole); err != nil {
		return err
	}
	if r.cfg.Cousin != "" {
		var err error
		r.given, err = r.openCousin(r.cfg.Cousin)
		if err != nil || r.given.Heaps <= r.store.Snapshot().Heaps {
			return err
		}
		r.cfg.Heaps = min(cmp.Or(r.cfg.Heaps, r.given.Heaps), r.given.Heaps)
	}
	snap, limit := r.store.Snapshot(), cmp.Or(r.cfg.Heaps, checkpoint.MaxHeaps)
	_, watch, err := savedWatch(snap)
	if err != nil {
		return err
	}
	if watch.Proved() != nil || snap.Heaps > limit || snap.Heaps == limit && snap.Heaps < watch.Stop() {
		return r.books.setBudgets(r.cfg.Disk, r.cfg.Memory)
	}
	// The state is loaded first, so that a run is not thinned for a call that cannot go on.
	err = r.resume(ctx)
	if err == nil {
		err = r.books.setBudgets(r.cfg.Disk, r.cfg.Memory)
	}
	if err != nil {
		return err
	}
	r.books.openStretch(r.started, r.cfg.Version, r.keeper.solver.Kernels(), r.share.Workers)
	r.reporter.begin(r.keeper.work)
	if r.share.Workers > 1 {
		r.store.WriteBeside(crew.NewErrands(ctx, "save"))
	}

	if r.cfg.For <= 0 {
		err = r.work(ctx)
	} else {
		err = r.workFor(ctx)
	}
	if ctx.Err() != nil && isCancellation(err) {
		err = nil
	}
	return cmp.Or(err, ctx.Err())
}

// workFor is work within the time limit. One step may have to compute dropped values again, and if that took longer
// than the limit no series of resumes would get past it. So the limit doubles for as long as nothing at all has been gained.
func (r *run) workFor(ctx context.Context) error {
	before := r.keeper.gains()
	for from, limit := r.started, r.cfg.For; ; from, limit = time.Now(), max(2*limit, time.Since(r.started)) {
		limited, cancel := context.WithDeadline(ctx, from.Add(limit))
		err := r.work(limited)
		timeIsUp := limited.Err() != nil && isCancellation(err)
		cancel()
		if !timeIsUp {
			return err
		}
		if r.keeper.gains() != before || ctx.Err() != nil {
			return nil
		}
		if limit == r.cfg.For {
			r.notice.say("the time is too short for one step in %s, so the run goes on until it has made one", r.keeper.task())
		}
	}
}

// resume loads the last save, and mends the run if that needs it.
func (r *run) resume(ctx context.Context) error {
	r.keeper = nil // Two solvers would not fit in the budget.
	r.reporter.turnTo(status.Loading)
	heaps, share := r.store.Snapshot().Heaps, r.share.ForJob().Sub(budget.Solver)
	st, err := archive.Load(r.store.Snapshot(), heaps, share)
	if is[*checkpoint.Damage](err) {
		if _, err = r.mend(ctx, true); err == nil {
			st, err = archive.Load(r.store.Snapshot(), heaps, share)
		}
	}
	if err != nil {
		return err
	}
	r.keeper, err = r.newKeeper(ctx, st, r.reporter, r.given)
	return err
}

// work drives the run, and takes it back to the last save after each fault.
func (r *run) work(ctx context.Context) error {
	for faults := 1; ; faults++ {
		err := drive(ctx, r.keeper.work, r.keeper, r.cfg.Heaps)
		fault, ok := errors.AsType[*solver.FaultError](err)
		if !ok {
			r.reporter.show()
			return err
		}
		if err := r.books.rollBack(fault.Heap); err != nil {
			return err
		}
		saved := r.store.Snapshot().Heaps
		if faults == FaultLimit {
			return TooManyFaults(fault, saved)
		}
		r.notice.say("hardware fault? %v; going back to the save at heap %d", fault, saved)
		if err = r.resume(ctx); err != nil {
			return err
		}
	}
}
