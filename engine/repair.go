package engine

import (
	"context"
	"slices"

	"nimseq/checkpoint"
)

// Repair reads every file of the run in dir, computes the damaged ones again, and returns what it has mended.
// If no save is sound it takes the run back to heap 0. notice, if not nil, hears of each file before the work on it.
func Repair(ctx context.Context, dir string, t Tuning, notice func(string)) ([]*checkpoint.Damage, error) {
	cfg := Config{Dir: dir, Tuning: t, Notice: notice}
	r, err := cfg.platform().acquire(cfg, true)
	if err != nil {
		return nil, err
	}
	defer r.close()
	files, err := r.mend(ctx, true)
	var proof []*checkpoint.Damage
	if err == nil {
		proof, err = r.mendProof(ctx)
	}
	return slices.Concat(r.store.Mended, files, proof), r.blame(err)
}
