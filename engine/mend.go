package engine

import (
	"context"
	"errors"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/period"
)

// mend finds damaged files, by reading them all or at a glance, and writes them anew.
// It takes the whole budget, so no solver may be loaded. Values come first and in order, since restart points stand on the prefix.
func (d *directory) mend(ctx context.Context, readAll bool) (mended []*checkpoint.Damage, err error) {
	snap := d.store.Snapshot()
	find := snap.Glance
	if readAll {
		find = snap.Check
	}
	found, err := find(ctx)
	if err != nil {
		return nil, err
	}
	for _, damage := range found {
		d.notice.say("%v; making it anew", damage)
		if err := d.mendFile(ctx, damage); err != nil {
			return mended, err
		}
		if err := d.books.amend(); err != nil {
			return mended, err
		}
		mended = append(mended, damage)
	}
	if len(mended) == 0 {
		return nil, nil
	}
	// The older save is replaced too, since it lists what was damaged.
	return mended, d.books.amend()
}

func (d *directory) mendFile(ctx context.Context, damage *checkpoint.Damage) error {
	snap := d.store.Snapshot()
	if damage.File == checkpoint.CertificateFile {
		return d.store.MendCertificate()
	}
	f, stored := snap.ValuesAt(damage.From)
	if stored && f.Name == damage.File {
		size := valueBytes * (f.To - f.From)
		if err := d.share.ForJob().Reserve(2 * size); err != nil { // The other half is for packing them.
			return err
		}
		values := make([]uint16, f.To-f.From)
		if err := d.archive(d.share.Less(size)).Cursor(f.From).Read(ctx, values); err != nil {
			return err
		}
		return d.store.MendValues(f.From, values)
	}
	if !slices.ContainsFunc(snap.Points, func(f checkpoint.File) bool { return f.Name == damage.File && f.To == damage.To }) {
		return nil // It has been thinned meanwhile.
	}
	st, err := d.archive(d.share).Recompute(ctx, damage.To)
	if err != nil {
		return err
	}
	return d.store.MendPoint(st)
}

// mendProof replaces a watch whose proof is false by one that has seen the same values and proved nothing.
// It returns the damage, if there was any.
func (d *directory) mendProof(ctx context.Context) ([]*checkpoint.Damage, error) {
	snap := d.store.Snapshot()
	_, err := NewReport(snap, d.share.Request())
	damage, ok := errors.AsType[*checkpoint.Damage](err)
	if !ok {
		return nil, err
	}
	d.notice.say("%v; going through the values again, for the next run to examine", damage)
	watch, digester := period.NewWatch(d.game), checkpoint.NewDigester(0, checkpoint.Digest{})
	err = d.archive(d.share).Each(ctx, 0, snap.Heaps, func(_ uint64, values []uint16) error {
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
	if err := d.books.saveWatch(watch); err != nil {
		return nil, err
	}
	return []*checkpoint.Damage{damage}, d.books.amend() // The older save may hold the same proof.
}
