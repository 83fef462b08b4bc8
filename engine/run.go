// Package engine carries out runs: it drives the solver, watches for a period, keeps the run directory
// within its budgets, and reads results and values back from it.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
	"nimseq/engine/period"
)

// Config says what Run is to do.
type Config struct {
	// Game may be nil to resume whatever run is in Dir.
	Game *game.Game
	Dir  string
	// Heaps is the number of heaps in all at which to stop, and For the time after which to; 0 is no limit.
	Heaps uint64
	For   time.Duration
	// Disk is a budget in bytes. Like Tuning.Memory it is stored with the run, and 0 leaves it as it is.
	Disk uint64
	Tuning
	// SaveEvery is the time between saves; 0 means 30 seconds.
	SaveEvery time.Duration
	// Version is the program's release, for the record.
	Version string
	// Progress, if set, is called at the start and then a few times a second. It must be quick.
	Progress func(Progress)
	// Notice, if set, is told in one line of a damaged file, a hardware fault or a suspect heap.
	// Neither is called while the other is.
	Notice func(string)

	// These are for tests.
	fsys   checkpoint.FS
	pace   pace
	tamper func(*checkpoint.State)
}

// Progress is how far a run has come.
type Progress struct {
	Game game.Game
	// From is where this process began, and Heaps how many are proved now.
	From, Heaps uint64
	MaxValue    uint16
	// RareHeaps counts only if Sparse. Both may be some seconds old.
	Sparse    bool
	RareHeaps int
}

// run is one process's work on a run directory.
type run struct {
	Config
	game    game.Game
	rule    game.Octal
	store   *checkpoint.Store
	archive *archive

	solver *solver.Solver
	tally  *checkpoint.Tally
	ledger checkpoint.Ledger
	watch  *period.Watch
	keeper keeper
	audit  audit

	shown            Progress
	started, shownAt time.Time
	// The times of the last save and the last restart point, and the values in the last state saved.
	savedAt, pointAt time.Time
	stateSize        int
	// searchSavedAt is when a suspect was last put on record.
	searchSavedAt time.Time
	// stopClock keeps the present step from being cut short, as a witness search must not be.
	stopClock func() bool
}

// Run starts or resumes a run, and goes on until it reaches a limit, proves a period, or ctx ends.
//
// Once the directory is open, Run returns the report of the last save even with an error.
// If ctx ends, the work is saved and the error is ctx's. Blame tells the cause of the others.
func Run(ctx context.Context, cfg Config) (*Report, error) {
	r, err := acquire(cfg, false)
	if err != nil {
		return finished(cfg, err)
	}
	defer r.store.Close()
	defer limitGarbage(r.memory())()
	err = r.blame(r.carryOut(ctx))
	report, reading := NewReport(r.store.Snapshot())
	return report, cmp.Or(err, reading)
}

// finished gives the report of a proved run that cannot be written to, and otherwise the error.
func finished(cfg Config, err error) (*Report, error) {
	if _, known := Blame(err); known {
		return nil, err
	}
	if r, reading := ReadReport(cfg.Dir); reading == nil && len(r.Certificate) > 0 {
		return r, nil
	}
	return nil, &causedError{CauseMachine, err}
}

func acquire(cfg Config, startOver bool) (*run, error) {
	r := &run{Config: cfg, started: time.Now()}
	claim := checkpoint.Claim{Dir: cfg.Dir, Disk: cfg.Disk, Memory: cfg.memory(), StartOver: startOver}
	if err := cfg.check(); err != nil {
		return nil, err
	}
	if cfg.Game != nil {
		claim.Game = cfg.Game.String()
	}
	if r.fsys == nil {
		r.fsys = checkpoint.Dir(cfg.Dir)
	}
	r.pace = cmp.Or(r.pace, usualPace)
	r.pace.save = cmp.Or(r.SaveEvery, r.pace.save)
	r.pace.step = min(r.pace.step, r.pace.save)
	var err error
	if r.store, err = checkpoint.Acquire(r.fsys, claim); is[*checkpoint.Damage](err) && !startOver {
		return nil, fmt.Errorf("%s: %w; restore a copy, or go back to heap 0 with nimseq repair %[1]s", cfg.Dir, err)
	} else if err != nil {
		return nil, err
	}
	snap := r.store.Snapshot()
	if r.game, r.rule, err = savedGame(snap); err != nil {
		r.store.Close()
		return nil, err
	}
	r.Tuning, r.ledger = r.within(snap.Ledger), snap.Clone()
	r.archive = &archive{rule: r.rule, tuning: r.Tuning, view: r.store.Latest}
	for _, damage := range r.store.Mended {
		r.notify("%v; it is replaced, and the run goes on from the save at heap %d", damage, snap.Heaps)
	}
	return r, nil
}

func (c Config) check() error {
	if c.Game != nil {
		if _, err := ruleOf(*c.Game); err != nil {
			return err
		}
	}
	switch {
	case c.Dir == "":
		return wrongCall("a run needs a directory")
	case c.Heaps > checkpoint.MaxHeaps:
		return wrongCall("a run takes at most 2^62 heaps")
	case c.Disk != 0 && c.Disk < checkpoint.MinDisk:
		return &BudgetError{"disk", c.Disk, checkpoint.MinDisk}
	}
	return c.Tuning.check()
}

func (r *run) notify(format string, args ...any) {
	if r.Notice != nil {
		r.Notice(fmt.Sprintf(format, args...))
	}
}

// blame gives every error but the context's a cause.
func (r *run) blame(err error) error {
	if full, ok := errors.AsType[*checkpoint.FullError](err); ok {
		return &BudgetError{"disk", r.ledger.Disk, max(full.Need, r.ledger.Disk+1)}
	}
	err = explain(err, r.Tuning, r.store.Snapshot().Heaps)
	if _, known := Blame(err); known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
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
	snap := r.store.Snapshot()
	r.ledger.Disk, r.ledger.Memory = cmp.Or(r.Disk, snap.Disk), r.memory()
	watch, err := savedWatch(r.game, snap)
	if err != nil {
		return err
	}
	done := watch.Proved() != nil || snap.Heaps > r.limit() || snap.Heaps == r.limit() && snap.Heaps < watch.Stop()
	// The state is loaded first, so that a memory budget that is too small for it is never stored.
	if !done {
		if err := r.load(ctx); err != nil {
			return err
		}
	}
	if r.ledger.Disk != snap.Disk || r.ledger.Memory != snap.Memory {
		if err := r.store.Amend(r.ledger); err != nil {
			return err
		}
	}
	if done {
		return nil
	}
	r.ledger.Stretches = append(r.ledger.Stretches, newStretch(r, snap.Heaps))
	r.shown.Game, r.shown.From = r.game, snap.Heaps
	r.show()
	return r.loop(ctx)
}

// load goes to the last save.
func (r *run) load(ctx context.Context) error {
	r.solver = nil
	st, err := r.store.Snapshot().State(r.store.Snapshot().Heaps)
	if is[*checkpoint.Damage](err) {
		if _, err = r.mend(ctx, true); err == nil {
			st, err = r.store.Snapshot().State(r.store.Snapshot().Heaps)
		}
	}
	if err != nil {
		return err
	}
	snap := r.store.Snapshot()
	r.tally, r.stateSize, r.audit = snap.Tally(), len(st.Prefix)+len(st.Window), newAudit(st, r.audit.faults)
	r.shown.Sparse, r.shown.RareHeaps = st.Sparse, len(st.Rare)
	r.savedAt, r.pointAt = time.Now(), time.Now().Add(-r.sincePoint(snap))
	if err := r.keeper.resume(snap); err != nil {
		return err
	}
	if r.watch, err = savedWatch(r.game, snap); err != nil {
		return err
	}
	r.watch.Budget(r.memory())
	opt := r.options()
	opt.History, opt.OnSuspect, opt.Resume = r.archive, r.onSuspect, r.openSuspect()
	r.archive.proved, r.archive.slabs, r.archive.marks = st.Heaps, nil, nil
	if r.solver, err = solver.New(r.rule, st, opt); err != nil && !is[*solver.MemoryError](err) {
		return unsound(snap, st.Heaps, err)
	}
	return err
}

func (r *run) show() {
	r.shownAt = time.Now()
	if r.Progress != nil {
		r.shown.Heaps, r.shown.MaxValue = r.tally.Heaps(), r.tally.MaxValue()
		r.Progress(r.shown)
	}
}
