package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/given"
	"nimseq/engine/internal/stopwatch"
)

// run is one process's work on a run directory.
type run struct {
	Config
	pace  pace
	share budget.Share

	started  time.Time
	clock    *stopwatch.Stopwatch
	store    *checkpoint.Store
	books    *bookkeeper
	job      *job
	reporter *reporter
	// keeper is nil until the last save is loaded.
	keeper *diskKeeper
	// given are the heaps that Cousin has.
	given given.Source
}

// Run starts or resumes a run, and goes on until it reaches a limit, proves a period, or ctx ends.
//
// Once the directory is open, Run returns the report of the last save even with an error, unless that save is unsound.
// If ctx ends, the work is saved and the error is ctx's. Blame tells the cause of the others.
func Run(ctx context.Context, cfg Config) (*Report, error) { return cfg.platform().run(ctx, cfg) }

func (p platform) run(ctx context.Context, cfg Config) (*Report, error) {
	r, err := p.acquire(cfg, false)
	if err != nil {
		return reportIfProved(cfg, err)
	}
	defer r.close()
	err = r.blame(r.carryOut(ctx))
	report, reading := newReport(r.store.Snapshot(), r.share)
	return report, cmp.Or(err, reading)
}

// reportIfProved gives the report of a proved run that cannot be written to, and otherwise the error.
func reportIfProved(cfg Config, err error) (*Report, error) {
	if _, known := Blame(err); known && !errors.Is(err, checkpoint.ErrNoLocks) {
		return nil, err
	}
	if r, reading := ReadReport(cfg.Dir); reading == nil && len(r.Certificate) > 0 {
		return r, nil
	}
	return nil, &causedError{CauseMachine, err}
}

// acquire locks and opens a run, which the caller must close. With startOver, one with no sound save goes back to heap 0.
func (p platform) acquire(cfg Config, startOver bool) (*run, error) {
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	r := &run{Config: cfg, pace: p.pace, started: time.Now(),
		reporter: &reporter{onProgress: cfg.Progress, onEvent: cfg.OnEvent}}
	fresh := cfg.Resolve(0)
	claim := checkpoint.Claim{Dir: cfg.Dir, Disk: cfg.Disk, Memory: fresh.Whole(),
		Threads: fresh.Workers, StartOver: startOver}
	if cfg.Game != nil {
		claim.Game = cfg.Game.String()
	}
	var err error
	r.store, err = checkpoint.Acquire(p.fsys, claim)
	if damage, ok := errors.AsType[*checkpoint.Damage](err); ok && !startOver {
		return nil, &SaveError{Dir: cfg.Dir, Damage: damage}
	} else if err != nil {
		return nil, err
	}
	snap := r.store.Snapshot()
	r.share, r.clock = cfg.Resolve(snap.Memory), stopwatch.Start()
	if r.job, err = newJob(snap, r.share); err != nil {
		r.close()
		return nil, err
	}
	r.job.view, r.job.newSolver, r.books = r.store.Latest, p.newSolver, newBookkeeper(r.store, r.clock.Elapsed)
	for _, damage := range r.store.Mended {
		r.notify("%v; it is replaced, and the run goes on from the save at heap %d", damage, snap.Heaps)
	}
	return r, nil
}

func (r *run) close() {
	r.clock.Stop()
	r.store.Close()
}

func (r *run) notify(format string, args ...any) { notifier(r.Notice).say(format, args...) }

// blame gives every error but the context's a cause.
func (r *run) blame(err error) error {
	if full, ok := errors.AsType[*checkpoint.FullError](err); ok {
		return &budget.ShortError{Budget: budget.Disk, Have: r.books.diskBudget(), Need: max(full.Need, r.books.diskBudget()+1)}
	}
	err = explainLimit(err, r.store.Snapshot().Heaps)
	if _, known := Blame(err); known || err == nil || isCancellation(err) {
		return err
	}
	return &causedError{CauseMachine, err}
}

// checkedWhole is the size up to which a resume reads every file. A larger run gets a glance.
const checkedWhole = 64 << 20

func (r *run) carryOut(ctx context.Context) error {
	if _, err := r.mend(ctx, r.store.Snapshot().Size() <= checkedWhole); err != nil {
		return err
	}
	if r.Cousin != "" {
		var err error
		if r.given, err = r.openCousin(); err != nil || r.given.Heaps <= r.store.Snapshot().Heaps {
			return err
		}
		r.Heaps = min(cmp.Or(r.Heaps, r.given.Heaps), r.given.Heaps)
	}
	snap, limit := r.store.Snapshot(), cmp.Or(r.Heaps, checkpoint.MaxHeaps)
	watch, err := savedWatch(r.job.game, snap)
	if err != nil {
		return err
	}
	if watch.Proved() != nil || snap.Heaps > limit || snap.Heaps == limit && snap.Heaps < watch.Stop() {
		return r.books.setBudgets(r.Disk, r.Memory)
	}
	// The state is loaded first, so that a memory budget that is too small for it is never stored.
	err = r.resume(ctx)
	if err == nil {
		err = r.books.setBudgets(r.Disk, r.Memory)
	}
	if err != nil {
		return err
	}
	r.books.openStretch(r.started, r.Version, r.keeper.solver.Kernels(), r.share.Workers)
	r.reporter.begin(r.job.game, r.keeper.driver)

	if r.For <= 0 {
		err = r.work(ctx)
	} else {
		err = r.workFor(ctx)
	}
	if ctx.Err() != nil && isCancellation(err) {
		err = nil
	}
	return cmp.Or(err, ctx.Err())
}

// workFor is work within the time limit. One step of an examination may have to compute dropped values
// again, and if that took longer than the limit no series of resumes would get past it. So the limit
// doubles for as long as an examination is due and nothing at all has been gained.
func (r *run) workFor(ctx context.Context) error {
	heaps, before := r.keeper.watch.Heaps(), r.keeper.watch.Bytes()
	for from, limit := r.started, r.For; ; from, limit = time.Now(), max(2*limit, time.Since(r.started)) {
		limited, cancel := context.WithDeadline(ctx, from.Add(limit))
		err := r.work(limited)
		timeIsUp := limited.Err() != nil && isCancellation(err)
		if cancel(); !timeIsUp {
			return err
		}
		if stuck := r.keeper.watch.Stop() == heaps && bytes.Equal(r.keeper.watch.Bytes(), before); !stuck || ctx.Err() != nil {
			return nil
		}
		if limit == r.For {
			r.notify("the time is too short for one step in the search for a period, so the run goes on until it has made one")
		}
	}
}

// resume loads the last save, and mends the run if that needs it.
func (r *run) resume(ctx context.Context) error {
	r.keeper = nil // Two solvers would not fit in the budget.
	st, err := r.store.Snapshot().State(r.store.Snapshot().Heaps)
	if is[*checkpoint.Damage](err) {
		if _, err = r.mend(ctx, true); err == nil {
			st, err = r.store.Snapshot().State(r.store.Snapshot().Heaps)
		}
	}
	if err != nil {
		return err
	}
	r.keeper, err = r.newKeeper(st)
	return err
}

// faultLimit is the number of faults at which a process gives up.
const faultLimit = 3

// work drives the run, and takes it back to the last save after each fault.
func (r *run) work(ctx context.Context) error {
	for faults := 1; ; faults++ {
		err := r.keeper.drive(ctx)
		fault, ok := errors.AsType[*faultError](err)
		if !ok {
			r.reporter.show(r.keeper.tally)
			return err
		}
		if err := r.books.rollBack(fault.Heap); err != nil {
			return err
		}
		saved := r.store.Snapshot().Heaps
		if faults == faultLimit {
			return fmt.Errorf("%w; that is fault %d, so the run stops at heap %d: test this machine's memory and cooling, "+
				"and verify the run on another", fault, faults, saved)
		}
		r.notify("hardware fault? %v; going back to the save at heap %d", fault, saved)
		if err = r.resume(ctx); err != nil {
			return err
		}
	}
}
