package engine

import (
	"context"
	"slices"

	"nimseq/checkpoint"
)

// Repairs says what RepairRun has done.
type Repairs struct {
	// Heaps is what the run holds now.
	Heaps  uint64               `json:"heaps"`
	Mended []*checkpoint.Damage `json:"mended"`
	// SetAside, unless nil, names the files that no sound save lists, and that the run has not come far enough to give again.
	SetAside *checkpoint.Aside `json:"set_aside"`
}

// RepairRun reads every file of a run, and computes the damaged ones again. It deletes nothing that it could not
// compute again: files that lie beyond the last sound save are set aside. If no save is sound, that is all of them,
// and the run goes back to heap 0. Of the Config it heeds Dir, Tuning, NoLock and Notice, which hears of each file
// before the work on it. Once the directory is open, it returns what it has done even with an error.
func RepairRun(ctx context.Context, cfg Config) (*Repairs, error) {
	cfg = Config{Dir: cfg.Dir, Tuning: cfg.Tuning, NoLock: cfg.NoLock, Notice: cfg.Notice}
	r, err := cfg.platform().acquire(cfg, true)
	if _, known := Blame(err); known {
		return nil, err
	} else if err != nil {
		return nil, &causedError{CauseMachine, err}
	}
	defer r.close()
	if aside := r.store.SetAside; aside != nil {
		r.notify("the files that no sound save lists, such as %s, are set aside in %s", aside.Files[0], aside.Dir)
	}
	files, err := r.mend(ctx, true)
	var proof []*checkpoint.Damage
	if err == nil {
		proof, err = r.mendProof(ctx)
	}
	return &Repairs{r.store.Snapshot().Heaps, slices.Concat(r.store.Mended, files, proof), r.store.SetAside}, r.blame(err)
}

// Repair is RepairRun, and returns only what it has mended. It is not for new programs.
func Repair(ctx context.Context, dir string, t Tuning, notice func(string)) ([]*checkpoint.Damage, error) {
	done, err := RepairRun(ctx, Config{Dir: dir, Tuning: t, Notice: notice})
	if done == nil {
		return nil, err
	}
	return done.Mended, err
}
