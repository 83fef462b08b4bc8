package engine

import (
	"cmp"
	"errors"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/stopwatch"
)

// directory is a run that this process has locked.
type directory struct {
	platform
	game   game.Game
	rule   game.Octal
	share  budget.Share
	store  *checkpoint.Store
	books  *bookkeeper
	clock  *stopwatch.Stopwatch
	notice notifier
	// afterSave is that of the Config.
	afterSave func(*checkpoint.Snapshot) (uint64, error)
}

// acquire locks and opens a run, which the caller must close. With startOver, one with no sound save goes back to heap 0.
func (p platform) acquire(cfg Config, startOver bool) (*directory, error) {
	if err := cfg.Check(); err != nil {
		return nil, err
	}
	claim := checkpoint.Claim{Dir: cfg.Dir, Disk: cfg.Disk, Memory: cfg.Memory, StartOver: startOver}
	if cfg.Game != nil {
		claim.Game = cfg.Game.String()
	}
	store, err := checkpoint.Acquire(p.fsys, claim)
	damage, damaged := errors.AsType[*checkpoint.Damage](err)
	if damaged && !startOver {
		return nil, &SaveError{Dir: cfg.Dir, Damage: damage}
	} else if err != nil {
		return nil, err
	}
	snap := store.Snapshot()
	d := &directory{platform: p, share: cfg.Resolve(snap.Memory), store: store, notice: cfg.Notice, afterSave: cfg.AfterSave}
	if d.game, d.rule, err = archive.GameOf(snap); err != nil {
		store.Close()
		return nil, err
	}
	store.Within(d.share.Workers, d.share.Memory, cmp.Or(cfg.DiskShare, cfg.Disk))
	d.clock = stopwatch.Start()
	d.books = newBookkeeper(store, d.clock.Elapsed)
	for _, damage := range store.Mended {
		d.notice.say("%v; it is replaced, and the run goes on from the save at heap %d", damage, snap.Heaps)
	}
	return d, nil
}

func (d *directory) close() {
	d.clock.Stop()
	d.store.Close()
}

// archive returns one that follows the files as they change. Damage is for mend to deal with.
func (d *directory) archive(share budget.Share) *archive.Archive {
	old := archive.Open(d.store.Latest(), share, archive.IgnoreDamage)
	old.Files, old.MakeSolver = d.store.Latest, d.makeSolver
	return old
}

// blame gives every error but the context's a cause.
func (d *directory) blame(err error) error {
	full, isFull := errors.AsType[*checkpoint.FullError](err)
	if isFull {
		have := d.store.DiskBudget()
		return &budget.ShortError{Budget: budget.Disk, Have: have, Need: max(full.Need, have+1)}
	}
	return blameMachine(err)
}
