package engine

import (
	"fmt"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/audit"
	"nimseq/engine/internal/given"
	"nimseq/engine/internal/solver"
)

// diskKeeper keeps a driver's work in a run directory, from one save on: after a fault, the run makes a new one.
type diskKeeper struct {
	*work
	books    *bookkeeper
	schedule *schedule
	file     *checkpoint.Gatherer
	audit    *audit.Sampler
	suspects suspects
	reporter *reporter
	// step is the solver's work since it last stopped.
	step step
	// urgent asks for a save at once, after a discovery.
	urgent bool
}

type step struct {
	began, ended time.Duration
	heaps        uint64
	searches     int
}

func (k *diskKeeper) take(b solver.Batch) error {
	rare, err := k.suspects.settle(b)
	k.urgent = k.urgent || rare
	if err != nil {
		return err
	}
	if err := k.file.Add(b.From, b.Values, k.schedule.storesValues(b.From, k.books.rate())); err != nil {
		return err
	}
	k.step.heaps, k.step.ended = k.step.heaps+uint64(len(b.Values)), k.books.worked()
	k.reporter.advanced(k.tally)
	return nil
}

func (k *diskKeeper) due(heaps uint64) bool {
	point, save := k.schedule.due(heaps)
	return point || save || k.urgent
}

func (k *diskKeeper) stopped(last bool) error {
	// A witness search is no part of the rate.
	if k.step.searches == k.suspects.searches || k.books.rate() == 0 {
		k.books.measure(k.step.heaps, k.step.ended-k.step.began)
	}
	k.old.Forget() // The copy of the state may need the room.
	point, save := k.schedule.due(k.solver.Heaps())
	if err := k.store(point, save || last || k.urgent); err != nil {
		return err
	}
	k.reporter.stopped(k.solver.Space(), k.watch)
	k.beginStep()
	return nil
}

func (k *diskKeeper) beginStep() {
	k.step, k.urgent = step{began: k.books.worked(), searches: k.suspects.searches}, false
}

// examining keeps the progress of a long examination, and lets little work be at stake in it.
func (k *diskKeeper) examining(beforeReplay bool) error {
	heaps, since := k.solver.Heaps(), k.schedule.sinceSave()
	switch {
	case heaps <= briefHeaps:
	case heaps == k.books.store.Snapshot().Heaps && since >= k.schedule.save:
		defer k.schedule.saved()
		return k.books.saveWatch(k.watch)
	case heaps > k.books.store.Snapshot().Heaps && beforeReplay && since >= min(workAtStake, k.schedule.save):
		point, _ := k.schedule.due(heaps)
		return k.store(point, true)
	}
	return nil
}

// store makes a restart point, a save, or both from one copy of the state.
func (k *diskKeeper) store(point, save bool) error {
	if !point && !save {
		return nil
	}
	st := k.solver.State()
	err := k.audit.Check(st)
	if err == nil && save {
		err = k.file.Flush()
	}
	if err == nil && point {
		err = k.books.store.AddPoint(st)
	}
	if err == nil && save {
		err = k.books.commit(st, k.tally, k.watch)
	}
	k.schedule.stored(st, point, save)
	return err
}

// newKeeper goes on from the last save, whose state is st. It takes the first heaps from a source that has them.
func (d *directory) newKeeper(st checkpoint.State, r *reporter, source given.Source) (*diskKeeper, error) {
	file, err := d.store.Gather(d.share.ForJob().Sub(budget.Values).Memory / valueBytes)
	if err != nil {
		return nil, err
	}
	k := &diskKeeper{
		books: d.books, reporter: r,
		schedule: newSchedule(d.pace, d.clock.Elapsed, d.store.Snapshot(), st),
		file:     file,
		audit:    audit.New(d.rule, d.clock.Elapsed, st.Heaps),
		suspects: suspects{books: d.books, notice: d.notice, saveEvery: d.pace.save},
	}
	old := d.archive(d.share)
	old.Gathered = file.Values
	open, _ := d.books.openSuspect()
	k.work, err = newWork(old, d.share, st, solver.Options{
		OnSuspect: k.suspects.searching, OnShortfall: d.noteShortfall, Resume: open, Given: source,
	})
	k.beginStep()
	return k, err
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
