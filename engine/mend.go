package engine

import (
	"context"
	"errors"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/period"
)

// wholeArchive has all of the run's budget, so it is for use while no solver is loaded.
func (r *run) wholeArchive() *archive {
	return &archive{job: r.job, budget: r.share.ForJob(), held: nothingElse}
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
		if err := r.books.amend(); err != nil {
			return mended, err
		}
		mended = append(mended, damage)
	}
	if len(mended) == 0 {
		return nil, nil
	}
	// The older save is replaced too, since it lists what was damaged.
	return mended, r.books.amend()
}

func (r *run) mendFile(ctx context.Context, damage *checkpoint.Damage) error {
	snap := r.store.Snapshot()
	if damage.File == checkpoint.CertificateFile {
		return r.store.MendCertificate()
	}
	if f, ok := snap.ValuesAt(damage.From); ok && f.Name == damage.File {
		a, size := r.wholeArchive(), valueBytes*(f.To-f.From)
		if err := a.budget.Reserve(2 * size); err != nil { // The other half is for packing them.
			return err
		}
		a.budget = a.budget.Less(size)
		values := make([]uint16, f.To-f.From)
		if err := a.read(ctx, f.From, values); err != nil {
			return err
		}
		return r.store.MendValues(f.From, values)
	}
	if !slices.ContainsFunc(snap.Points, func(f checkpoint.File) bool { return f.Name == damage.File && f.To == damage.To }) {
		return nil // It has been thinned meanwhile.
	}
	s, err := r.wholeArchive().approach(snap, damage.To-1, nil)
	if err != nil {
		return err
	}
	if err := s.Advance(ctx, damage.To, discard); err != nil {
		return err
	}
	return r.store.MendPoint(s.State())
}

// mendProof replaces a watch whose proof is false by one that has seen the same values and proved nothing.
// It returns the damage, if there was any.
func (r *run) mendProof(ctx context.Context) ([]*checkpoint.Damage, error) {
	snap := r.store.Snapshot()
	_, err := newReport(snap, r.share)
	damage, ok := errors.AsType[*checkpoint.Damage](err)
	if !ok {
		return nil, err
	}
	r.notify("%v; going through the values again, for the next run to examine", damage)
	watch, digester := period.NewWatch(r.job.game), checkpoint.NewDigester(0, checkpoint.Digest{})
	err = r.wholeArchive().stream(ctx, 0, snap.Heaps, func(_ uint64, values []uint16) error {
		watch.Add(values)
		digester.Write(values)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if digester.Sum() != snap.Digest() {
		return nil, &checkpoint.Damage{File: snap.SaveFile, Problem: "has a digest that is not that of the stored values, so the fault may lie in those"}
	}
	if err := r.books.saveWatch(watch); err != nil {
		return nil, err
	}
	return []*checkpoint.Damage{damage}, r.books.amend() // The older save may hold the same proof.
}
