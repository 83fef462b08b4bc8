package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/audit"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/given"
	"nimseq/engine/internal/solver"
	"nimseq/engine/internal/space"
	"nimseq/engine/status"
)

// diskKeeper keeps a driver's work in a run directory, from one save on: after a fault, the run makes a new one.
type diskKeeper struct {
	*work
	books     *bookkeeper
	schedule  *schedule
	file      *checkpoint.Gatherer
	trail     trailKeeper
	rule      game.Octal
	afterSave func(*checkpoint.Snapshot) (uint64, error)
	suspects  suspects
	reporter  *reporter
	// step is the solver's work since it last stopped.
	step step
	// urgent asks for a save at once, after a discovery, and lateRare for a stop to see whether there is one.
	urgent, lateRare bool
	// owed says that afterSave has yet to be handed the save that is being written.
	owed bool
	pool crew.Pool
}

type step struct {
	began, ended time.Duration
	heaps        uint64
	searches     int
}

// prepare stores what the trail lacks. All the heaps so far are saved, and the new files are saved as they come.
func (k *diskKeeper) prepare(ctx context.Context) error {
	defer k.reporter.turnTo(status.Computing)
	if !k.trail.lacking {
		return nil
	}
	if k.solver.Trail().Heaps > 0 {
		k.reporter.turnTo(status.StoringTrail)
	}
	defer k.beginStep()
	return k.trail.storeAll(ctx, func(uint64, []uint16) error {
		if k.schedule.sinceSave() < k.schedule.save {
			return nil
		}
		k.books.store.ListValues()
		k.schedule.saved()
		return k.books.amend()
	})
}

func (k *diskKeeper) take(b solver.Batch) error {
	rare, err := k.suspects.settle(b)
	k.urgent, k.lateRare = k.urgent || rare, k.lateRare || b.LateRare
	if err != nil {
		return err
	}
	if err := k.file.Add(b.From, b.Values, k.trail.last.Streamed || k.schedule.storesValues(b.From, k.books.rate())); err != nil {
		return err
	}
	k.step.heaps, k.step.ended = k.step.heaps+uint64(len(b.Values)), k.books.worked()
	k.reporter.turnTo(status.Computing)
	return nil
}

func (k *diskKeeper) due(heaps uint64) bool {
	point, save := k.schedule.due(heaps)
	return point || save || k.urgent || k.lateRare || k.owed && k.books.store.Idle()
}

func (k *diskKeeper) stopped(last bool) error {
	// A witness search is no part of the rate.
	if k.step.searches == k.suspects.searches || k.books.rate() == 0 {
		k.books.measure(k.step.heaps, k.step.ended-k.step.began)
	}
	k.old.Forget() // The copy of the state may need the room.
	sp, trail := k.solver.Space(), k.solver.Trail()
	point, save := k.schedule.due(sp.Heaps)
	// A new mask or a new rare heap may have lengthened the trail.
	outgrown := trail.Heaps > 0 && trail != k.trail.last && (trail.Streamed || !trail.Held)
	discovery := k.urgent || k.lateRare && len(space.Discoveries(k.reporter.progress.Game, sp, k.reporter.seen)) > 0
	urgent := last || discovery || outgrown
	err := k.store(point, save || urgent)
	if urgent || err != nil || k.books.store.Idle() {
		err = cmp.Or(k.settle(), err)
	}
	if err == nil || k.books.store.Snapshot().Heaps == sp.Heaps {
		k.reporter.stopped(sp, k.watch)
	}
	k.beginStep()
	return err
}

func (k *diskKeeper) beginStep() {
	k.step = step{began: k.books.worked(), searches: k.suspects.searches}
	k.urgent, k.lateRare = false, false
}

// examining keeps the progress of a long examination, and lets little work be at stake in it.
func (k *diskKeeper) examining(beforeReplay bool) error {
	k.reporter.turnTo(status.SearchingPeriod)
	heaps, since := k.solver.Heaps(), k.schedule.sinceSave()
	switch {
	case heaps <= briefHeaps:
	case heaps == k.books.store.Snapshot().Heaps && since >= k.schedule.save:
		defer k.schedule.saved()
		return k.books.saveWatch(k.watch)
	case heaps > k.books.store.Snapshot().Heaps && beforeReplay && since >= min(workAtStake, k.schedule.save):
		point, _ := k.schedule.due(heaps)
		return cmp.Or(k.store(point, true), k.settle())
	}
	return nil
}

// store makes a restart point, a save, or both from one copy of the state. They are packed and written beside the search.
func (k *diskKeeper) store(point, save bool) error {
	if !point && !save && !k.owed {
		return nil
	}
	// The budget has room for one copy, and afterSave must hear of a save before any later finding is announced.
	if err := k.settle(); err != nil || !point && !save {
		return err
	}
	defer k.reporter.turnTo(k.reporter.progress.Doing)
	k.reporter.turnTo(status.Saving)
	st := k.solver.State()
	err := audit.Check(k.pool, k.rule, st)
	if save || st.Trail > 0 { // A restart point counts only from the next save on.
		err = cmp.Or(k.solver.Check(), err)
	}
	if err != nil {
		return err
	}
	// If a budget cannot hold the trail, the work is saved without it.
	var short error
	if save || st.Trail > 0 {
		short = k.trail.storeHeld()
		save = save || short != nil || k.trail.lacking
	}
	if short == nil && point {
		err = k.books.store.Later(func(s *checkpoint.Store) error { return s.AddPoint(st) })
	}
	if err == nil && save {
		err = k.books.commit(st, k.tally, k.watch)
	}
	k.schedule.stored(st, point, save)
	k.owed = err == nil && save && k.afterSave != nil
	return cmp.Or(err, short)
}

// settle waits for what is being written, and gives afterSave the save that it is owed.
func (k *diskKeeper) settle() error {
	owed, err := k.owed, k.books.store.Wait()
	k.owed = false
	if err != nil || !owed {
		return err
	}
	defer k.schedule.saved()
	defer k.reporter.turnTo(k.reporter.progress.Doing)
	k.reporter.turnTo(status.Replaying)
	k.reporter.twice, err = k.afterSave(k.books.store.Snapshot())
	return err
}

// gains is all that a save keeps of the work.
type gains struct {
	heaps, storedHeaps uint64
	suspect            solver.Suspect
	watch              string
}

func (k *diskKeeper) gains() gains {
	g := gains{heaps: k.solver.Heaps(), watch: string(k.watch.Bytes())}
	g.suspect, _ = k.books.openSuspect()
	for _, f := range k.books.store.Latest().Values {
		g.storedHeaps += f.To - f.From
	}
	return g
}

// task names what the run has to do next.
func (k *diskKeeper) task() string {
	suspect, searching := k.books.openSuspect()
	switch heaps := k.solver.Heaps(); {
	case heaps >= k.watch.Stop():
		return "the search for a period"
	case searching && suspect.Heap == heaps:
		return "the search for a witness"
	}
	return "loading the values that the next heap needs"
}

// newKeeper goes on from the last save, whose state is st. It takes the first heaps from a source that has them.
func (d *directory) newKeeper(ctx context.Context, st checkpoint.State, r *reporter, source given.Source) (*diskKeeper, error) {
	file, err := d.store.Gather(d.share.ForJob().Sub(budget.Values).Memory / valueBytes)
	if err != nil {
		return nil, err
	}
	k := &diskKeeper{
		books: d.books, reporter: r, pool: crew.NewPool(ctx, d.share),
		schedule: newSchedule(d.pace.within(d.share), d.clock.Elapsed, d.store.Snapshot(), st),
		file:     file,
		rule:     d.rule, afterSave: d.afterSave,
		suspects: suspects{books: d.books, notice: d.notice, reporter: r, saveEvery: d.pace.save},
	}
	old := d.archive(d.share)
	old.Gathered, old.OnRead = file.Values, r.reading
	open, _ := d.books.openSuspect()
	k.work, err = newWork(old, d.share, st, solver.Options{
		OnSuspect: k.suspects.searching, OnShortfall: d.noteShortfall, Resume: open, Given: source, HistoryKeepsUp: true,
	})
	if err != nil {
		return nil, err
	}
	r.tally = k.tally
	k.trail = trailKeeper{work: k.work, store: d.store, file: file, lacking: true}
	k.beginStep()
	return k, nil
}

// noteShortfall says what more memory would gain, when the phase path's lists do not fit.
func (d *directory) noteShortfall(s solver.Shortfall) {
	gain := "which makes some games several times as fast"
	if s.Gain > 0 {
		gain = fmt.Sprintf("which has made this game %.1f times as fast", s.Gain)
	}
	d.notice.say("from heap %d on every split is tried; a memory budget of %d MiB would hold the lists that spare most of them, %s",
		s.Heap, s.Need>>20+1, gain)
}
