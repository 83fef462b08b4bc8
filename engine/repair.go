package engine

import (
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// Repair reads every file of the run in dir, computes the damaged ones again, and returns what it has mended.
// If no save is sound it takes the run back to heap 0. notice, if not nil, hears of each file before the work on it.
func Repair(ctx context.Context, dir string, t Tuning, notice func(string)) ([]*checkpoint.Damage, error) {
	r, err := acquire(Config{Dir: dir, Tuning: t, Notice: notice}, true)
	if err != nil {
		return nil, err
	}
	defer r.store.Close()
	mended, err := r.mend(ctx, true)
	return slices.Concat(r.store.Mended, mended), r.blame(err)
}

// mend finds damaged files, by reading them all or at a glance, and writes them anew.
// Values come first and in order, since restart points stand on the prefix.
func (r *run) mend(ctx context.Context, readAll bool) (mended []*checkpoint.Damage, err error) {
	snap := r.store.Snapshot()
	find := snap.Glance
	if readAll {
		find = snap.Check
	}
	found, err := find(ctx)
	if err != nil {
		return nil, err
	}
	for _, damage := range found {
		r.notify("%v; making it anew", damage)
		if err := r.mendFile(ctx, damage); err != nil {
			return mended, err
		}
		if err := r.store.Amend(r.store.Snapshot().Ledger); err != nil {
			return mended, err
		}
		mended = append(mended, damage)
	}
	if len(mended) == 0 {
		return nil, nil
	}
	// The older save is replaced too, since it lists what was damaged.
	return mended, r.store.Amend(r.store.Snapshot().Ledger)
}

func (r *run) mendFile(ctx context.Context, damage *checkpoint.Damage) error {
	snap := r.store.Snapshot()
	if damage.File == checkpoint.CertificateFile {
		return r.store.MendCertificate()
	}
	if f, ok := snap.ValuesAt(damage.From); ok && f.Name == damage.File {
		values := make([]uint16, f.To-f.From)
		if err := r.archive.read(ctx, f.From, values); err != nil {
			return err
		}
		return r.store.MendValues(f.From, values)
	}
	if !slices.ContainsFunc(snap.Points, func(f checkpoint.File) bool { return f.Name == damage.File && f.To == damage.To }) {
		return nil // It has been thinned meanwhile.
	}
	s, err := r.archive.approach(snap, damage.To-1, nil)
	if err != nil {
		return err
	}
	if err := s.Advance(ctx, damage.To, func(solver.Batch) error { return nil }); err != nil {
		return err
	}
	return r.store.MendPoint(s.State())
}
