package engine

import (
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

// diskKeeper keeps a driver's work in a run directory, from one save on: after a fault, the run makes a new one.
type diskKeeper struct {
	*driver
	books    *bookkeeper
	schedule *schedule
	file     valueFile
	audit    audit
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
	if k.urgent = k.urgent || rare; err != nil {
		return err
	}
	if err := k.file.add(b.From, b.Values, k.schedule.storesValues(b.From, k.books.rate())); err != nil {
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

func (k *diskKeeper) values() (uint64, []uint16) { return k.file.from, k.file.values }

// store makes a restart point, a save, or both from one copy of the state.
func (k *diskKeeper) store(point, save bool) error {
	if !point && !save {
		return nil
	}
	st := k.solver.State()
	err := k.audit.check(st)
	if err == nil && save {
		err = k.file.flush()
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

// newKeeper goes on from the last save, whose state is st.
func (r *run) newKeeper(st checkpoint.State) (*diskKeeper, error) {
	b := r.share.ForJob()
	k := &diskKeeper{
		books: r.books, reporter: r.reporter,
		schedule: newSchedule(r.pace, r.clock.Elapsed, r.store.Snapshot(), st),
		file:     valueFile{store: r.store, mostHeaps: b.Sub(budget.Values).Memory / valueBytes},
		audit:    newAudit(r.job.rule, r.clock.Elapsed, st.Heaps),
		suspects: suspects{books: r.books, notice: r.Notice, saveEvery: r.pace.save},
	}
	if err := k.file.resume(); err != nil {
		return nil, err
	}
	open, _ := r.books.openSuspect()
	var err error
	k.driver, err = newDriver(r.job, b, st, k, r.Heaps, solver.Options{
		OnSuspect: k.suspects.searching, OnShortfall: r.noteShortfall, Resume: open, Given: r.given,
	})
	k.beginStep()
	return k, err
}
