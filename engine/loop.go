package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// pace says how often a run does what.
type pace struct {
	// save is the time between saves, and point the least between restart points.
	save, point time.Duration
	// step is the time between looks at the solver, each of which drains its pipeline.
	step time.Duration
	// The powers of two from firstPoint to earlyHeaps get a restart point, and the values
	// below earlyHeaps are stored, however fast they come.
	firstPoint, earlyHeaps uint64
	// storedRate is the heaps a second below which later values are stored too.
	storedRate float64
}

var usualPace = pace{
	save: 30 * time.Second, point: 2 * time.Second, step: 5 * time.Second,
	firstPoint: 1 << 16, earlyHeaps: 1 << 22,
	storedRate: 5e6, // Packing and writing a value takes about 6 ns, which is then 3% of the run at most.
}

// pointGap is the time between restart points. Copying and packing a state takes up to 6 ns a value, and may have 1%.
func (r *run) pointGap() time.Duration {
	return max(r.pace.point, min(time.Duration(r.stateSize)*600*time.Nanosecond, 2*r.pace.save))
}

// sincePoint estimates the work since the last restart point, so that many short stretches also get some.
func (r *run) sincePoint(snap *checkpoint.Snapshot) time.Duration {
	heaps := snap.Heaps
	if len(snap.Points) > 0 {
		heaps -= snap.Points[len(snap.Points)-1].To
	}
	return seconds(min(float64(heaps)/max(snap.Rate, 1), r.pointGap().Seconds()))
}

func seconds(s float64) time.Duration { return time.Duration(min(s, 9e9) * float64(time.Second)) }

func (r *run) loop(ctx context.Context) error {
	limited := ctx
	if r.For > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, r.started.Add(r.For))
		defer cancel()
	}
	for {
		err := r.step(limited)
		if err == nil {
			err = r.examine(limited, limited.Err() != nil)
		}
		if limited.Err() != nil && errors.Is(err, limited.Err()) {
			err = nil
		}
		stop := err != nil || limited.Err() != nil || r.solver.Heaps() == r.limit() || r.watch.Proved() != nil
		var storing error
		if is[*faultError](err) {
			storing, err = err, nil
		} else {
			storing = r.pause(stop)
		}
		if fault, ok := errors.AsType[*faultError](storing); ok {
			if storing = r.rollBack(ctx, fault); storing == nil && err == nil && limited.Err() == nil {
				continue
			}
		}
		if stop || storing != nil {
			r.show()
			return cmp.Or(storing, err, ctx.Err())
		}
	}
}

func (r *run) limit() uint64 { return cmp.Or(r.Heaps, checkpoint.MaxHeaps) }

// aim chooses where the next step ends: at a segment's edge, unless that would hold up a save.
func (r *run) aim() uint64 {
	from := r.solver.Heaps()
	after := func(d time.Duration) uint64 {
		return from + uint64(min(max(r.ledger.Rate*d.Seconds(), 0), float64(from)))
	}
	span := min(r.pace.step, time.Until(r.savedAt.Add(r.pace.save)))
	to := checkpoint.SegmentEnd(after(min(span, time.Until(r.pointAt.Add(r.pointGap())))))
	if to > after(span+r.pace.step/2) {
		to = max(after(span), from+1+min(from/4096, 1024))
	}
	if from < r.pace.earlyHeaps {
		to = min(to, powerAbove(from))
	}
	return max(from, min(to, r.limit(), r.watch.Stop()))
}

// step computes for some seconds. The clock cuts it short only if it is far slower than
// foreseen, since stopping the solver in its stride throws work away.
func (r *run) step(ctx context.Context) error {
	from, to, began := r.solver.Heaps(), r.aim(), time.Now()
	timed, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(max(time.Until(r.savedAt.Add(r.pace.save)), 0)+usualPace.step, cancel)
	defer timer.Stop()
	r.stopClock = timer.Stop

	err := r.solver.Advance(timed, to, r.take)
	if errors.Is(err, errWatchDue) || timed.Err() != nil && errors.Is(err, timed.Err()) {
		err = nil
	}
	// Short steps count for little, so that the rate is that of the last seconds. A witness search is no part of it.
	if took := time.Since(began).Seconds(); r.solver.Heaps() > from && took > 0 && (r.searchSavedAt.Before(began) || r.ledger.Rate == 0) {
		weight := min(1, took/min(time.Since(r.started).Seconds(), r.pace.step.Seconds()))
		r.ledger.Rate += weight * (float64(r.solver.Heaps()-from)/took - r.ledger.Rate)
	}
	return err
}

// take is the solver's sink. All that can fail comes first, since a batch that is refused does not count.
func (r *run) take(b solver.Batch) error {
	if b.From >= r.watch.Stop() {
		return errWatchDue
	}
	if err := r.settleSuspect(b); err != nil {
		return err
	}
	if err := r.keep(b); err != nil {
		return err
	}
	r.tally.Add(b.Values, b.Counts)
	r.watch.Add(b.Values)
	if time.Since(r.shownAt) > 100*time.Millisecond {
		r.show()
	}
	return nil
}

// pause stores whatever is due: a restart point, a save, or both from one copy of the state.
func (r *run) pause(stop bool) error {
	heaps := r.solver.Heaps()
	early := heaps&(heaps-1) == 0 && heaps >= r.pace.firstPoint && heaps <= r.pace.earlyHeaps
	atEdge := heaps > 0 && checkpoint.SegmentEnd(heaps-1) == heaps && heaps > r.store.Snapshot().Heaps
	point := atEdge && (early || time.Since(r.pointAt) >= r.pointGap()*7/8)
	// A large state is worth a save whenever it has been packed anyway.
	save := stop || time.Since(r.savedAt) >= r.pace.save*7/8 || point && r.pointGap() >= r.pace.save
	if !point && !save {
		space := r.solver.Space()
		r.shown.Sparse, r.shown.RareHeaps = space.Sparse, len(space.Rare)
		return nil
	}
	st := r.solver.State()
	r.shown.Sparse, r.shown.RareHeaps, r.stateSize = st.Sparse, len(st.Rare), len(st.Prefix)+len(st.Window)
	if r.tamper != nil {
		r.tamper(&st)
	}
	if err := r.audit.check(r.rule, st); err != nil {
		return err
	}
	if save {
		if err := r.flushValues(); err != nil {
			return err
		}
	}
	if point {
		if err := r.store.AddPoint(st); err != nil {
			return err
		}
		r.pointAt = time.Now()
	}
	if !save {
		return nil
	}
	r.clockStretch(heaps)
	r.savedAt, r.ledger.Watch = time.Now(), r.watch.Bytes()
	return r.store.Commit(st, r.tally, r.ledger)
}

// clockStretch brings this process's stretch up to date.
func (r *run) clockStretch(heaps uint64) {
	stretch := &r.ledger.Stretches[len(r.ledger.Stretches)-1]
	stretch.To, stretch.Seconds = heaps, time.Since(r.started).Seconds()
}

// amend puts the faults and suspects on record at once, with the heaps of the last save.
func (r *run) amend() error {
	saved := r.store.Snapshot()
	r.clockStretch(saved.Heaps)
	ledger := r.ledger
	ledger.Watch, ledger.Certificate = saved.Watch, saved.Certificate
	return r.store.Amend(ledger)
}
