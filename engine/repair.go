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
// and the run goes back to heap 0. Of the Config it heeds Dir, the budgets, which it does not store, NoLock and Notice, which hears of each file
// before the work on it. Once the directory is open, it returns what it has done even with an error.
func RepairRun(ctx context.Context, cfg Config) (*Repairs, error) {
	cfg = Config{Dir: cfg.Dir, DiskShare: cfg.Disk, Tuning: cfg.Tuning, NoLock: cfg.NoLock, Notice: cfg.Notice}
	d, err := cfg.platform().acquire(cfg, true)
	if err != nil {
		return nil, blameMachine(err)
	}
	defer d.close()
	aside := d.store.SetAside
	if aside != nil {
		d.notice.say("the files that no sound save lists, such as %s, are set aside in %s", aside.Files[0], aside.Dir)
	}
	files, err := d.mend(ctx, true)
	var proof []*checkpoint.Damage
	if err == nil {
		proof, err = d.mendProof(ctx)
	}
	return &Repairs{d.store.Snapshot().Heaps, slices.Concat(d.store.Mended, files, proof), aside}, d.blame(err)
}
