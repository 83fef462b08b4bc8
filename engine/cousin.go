package engine

import (
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/given"
)

// openCousin returns the heaps that the run in dir can give this one without computing.
func (d *directory) openCousin(dir string) (given.Source, error) {
	snap, err := checkpoint.Open(dir)
	var other *Report
	if err == nil {
		other, err = NewReport(snap, d.share.Request())
	}
	if err != nil {
		return given.Source{}, fmt.Errorf("cannot copy from %s: %w", dir, err)
	}
	form, ours := d.game.Reduced()
	theirForm, theirs := other.Game.Reduced()
	if form.String() != theirForm.String() {
		return given.Source{}, wrongCall("%s holds a run of %s, whose reduced form is not that of %s", dir, other.Game, d.game)
	}
	d.books.adoptRate(other.Rate)
	old := archive.Open(snap, d.share.Sub(budget.Values), nil)
	return old.ForCousin(d.store.Snapshot().Heaps, ours, theirs, other.Proved), nil
}
