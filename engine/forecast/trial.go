package forecast

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/phase"
	"nimseq/engine/internal/solver"
	"nimseq/engine/internal/stopwatch"
)

// trial is a short search with one thread. A count of its work says how far it goes, and it is timed in
// processor time, so the machine's other work changes neither.
type trial struct {
	shape
	report *engine.Report
	timings
	// last is measured at the trial's end, and withoutPhase at the last heaps that the phase path did not take.
	last, withoutPhase measure
	sawPhase           bool
	// recorded says that the cost is from a run's own record, since nothing was computed.
	recorded bool
	// failure is what ended the trial early, and would end a run.
	failure error
}

// timings are the seconds of one core after each batch.
type timings []timing

type timing struct{ heaps, seconds float64 }

func (t timings) timeAt(heaps float64) float64 {
	if len(t) < 2 {
		return 0
	}
	i := max(sort.Search(len(t)-1, func(i int) bool { return t[i].heaps >= heaps }), 1)
	a, b := t[i-1], t[i]
	return a.seconds + (b.seconds-a.seconds)*(heaps-a.heaps)/max(b.heaps-a.heaps, 1)
}

// costBetween is the seconds a heap over a span of heaps. A long run may or may not feel the pauses in which a short one
// looks for a period or learns a layout, so the range goes from the median of five parts to their mean.
func (t timings) costBetween(from, to float64) Range {
	const parts = 5
	costs, step := make([]float64, parts), max(to-from, 1)/parts
	for i := range costs {
		costs[i] = (t.timeAt(from+float64(i+1)*step) - t.timeAt(from+float64(i)*step)) / step
	}
	slices.Sort(costs)
	mean := max((t.timeAt(to)-t.timeAt(from))/(parts*step), leastCost)
	// A clock that ticks seldom leaves most parts of a short span at 0.
	median := max(costs[parts/2], mean/2)
	return Range{min(median, mean), max(median, mean)}
}

// leastCost is less than any heap takes.
const leastCost = 1e-10

// timer takes the timings, and ends a trial that runs far over its work, as a search for a deep witness may.
type timer struct {
	timings
	now         func() time.Duration
	began, most time.Duration
	stop        context.CancelFunc
}

func (o Options) startTimer(ctx context.Context, heaps uint64) (context.Context, *timer) {
	t := &timer{timings: timings{{heaps: float64(heaps)}}, now: o.clock, most: time.Minute + 20*min(o.work(), 1000*time.Hour)}
	if t.now == nil {
		t.now = stopwatch.ProcessTime
	}
	t.began = t.now()
	ctx, t.stop = stopwatch.WithProcessTime(ctx, t.most)
	return ctx, t
}

func (t *timer) reached(heaps uint64) {
	t.timings = append(t.timings, timing{float64(heaps), (t.now() - t.began).Seconds()})
}

// tryFromStart goes through whole doublings from heap 0.
func tryFromStart(outer context.Context, goal Goal, o Options) (*trial, error) {
	ctx, clock := o.startTimer(outer, 0)
	defer clock.stop()
	course := doublings{work: o.work().Seconds(), shapes: map[uint64]shape{}}
	cfg := engine.FindConfig{Heaps: goal.Heaps, Tuning: o.oneThread(), Progress: clock.reached}
	cfg.AtPower = func(sp checkpoint.Space) {
		if !course.goesOn(shapeAt(goal.Game, sp)) {
			clock.stop()
		}
	}
	report, err := engine.Find(ctx, goal.Game, cfg)
	if report == nil || outer.Err() != nil {
		return nil, cmp.Or(outer.Err(), err)
	}
	t := &trial{shape: shapeOf(report, goal.Known), report: report, timings: clock.timings}
	if !errors.Is(err, context.Canceled) {
		t.failure = err
	}
	t.takeMeasures(course.shapes)
	return t, nil
}

// doublings counts the work of a trial from heap 0.
type doublings struct {
	work, done float64
	// shapes has one for each power of two.
	shapes map[uint64]shape
}

// goesOn takes the shape at a power of two, and reports whether the trial is to have another doubling.
func (d *doublings) goesOn(s shape) bool {
	d.shapes[s.heaps] = s
	last := float64(s.heaps/2) * s.work()
	eased := s.phaseApplies(float64(s.heaps), float64(s.rare))
	if eased && s.heaps > phase.Usual.LeastHeaps {
		last /= phaseGain
	}
	d.done += last
	// What comes before the phase path says little of it, so a trial goes well over its work to see some.
	const overrun, nextDoubling = 8, 5
	if !s.sparse && s.heaps <= phase.Usual.LeastHeaps && s.splits > 0 {
		next := last * nextDoubling
		if eased {
			next /= phaseGain
		}
		return s.heaps < judgedHeaps || d.done+next < overrun*d.work
	}
	return s.heaps < judgedHeaps || d.done < d.work
}

// takeMeasures reads the costs off the timings, given the shapes at the powers of two.
func (t *trial) takeMeasures(shapes map[uint64]shape) {
	for i := range t.rareBefore {
		earlier, seen := shapes[t.heaps>>(i+1)]
		if seen && !t.sparse {
			t.rareBefore[i] = earlier.rare
		}
	}
	end := float64(t.heaps)
	t.last = measure{t.costBetween(end/2, end), float64(t.rare+t.rareBefore[0]) / 2}
	// A new rare heap is shown to be one by trying every split, which a run pays for only while they come.
	switch calm := 1.1 * float64(t.lastRare); {
	case !t.sparse || calm <= end/2:
	case calm <= end*3/4:
		t.last = measure{t.costBetween(calm, end), float64(t.rare)}
	case t.known.settles():
		t.last.cost.Least *= t.shareOfTaps()
	}
	t.withoutPhase = t.last
	t.sawPhase = t.phaseApplies(end*3/4, t.last.rare)
	if t.sawPhase {
		before := phase.Usual.LeastHeaps
		t.withoutPhase = measure{t.costBetween(float64(before/2), float64(before)), float64(shapes[before].rare+shapes[before/2].rare) / 2}
	}
}

// tryFromSave goes on from a run's last save, and stores nothing.
func tryFromSave(ctx context.Context, snap *checkpoint.Snapshot, report *engine.Report, known Known, o Options) (*trial, error) {
	t := &trial{shape: shapeOf(report, known), report: report}
	t.last.rare = float64(t.rare)
	// The phase path would take minutes and gigabytes to get going.
	t.sawPhase = t.phaseApplies(float64(t.heaps), float64(t.rare))
	t.recorded = t.sawPhase
	if !t.recorded {
		if err := t.timeNextHeaps(ctx, snap, o); err != nil {
			return nil, err
		}
	}
	if t.recorded {
		t.last.cost = recordedCost(report)
	}
	t.withoutPhase = t.last
	if t.sawPhase {
		t.withoutPhase.cost = Range{max(t.last.cost.Least, t.work()/2), max(t.last.cost.Most, t.work()*2)}
	}
	power, _ := t.rarePowers()
	past := float64(t.heaps) * t.last.cost.Middle() / (1 + power*fearful.phasePower)
	t.timings = timings{{}, {float64(t.heaps), past}}
	return t, nil
}

// timeNextHeaps leaves out the first half of its heaps, during which the solver loads its window and learns its lists.
func (t *trial) timeNextHeaps(outer context.Context, snap *checkpoint.Snapshot, o Options) error {
	ctx, clock := o.startTimer(outer, t.heaps)
	defer clock.stop()
	share := o.oneThread().Resolve(snap.Memory)
	state, err := archive.Load(snap, t.heaps, share.ForJob().Sub(budget.Solver))
	if err != nil {
		return err
	}
	s, err := archive.Open(snap, share, archive.IgnoreDamage).NewSolver(state, solver.Options{})
	if err != nil {
		return err
	}
	more := max(uint64(min(o.work().Seconds()/t.work(), checkpoint.MaxHeaps)), 2*solver.BatchEdge)
	end, tally := min(t.heaps+more, checkpoint.MaxHeaps), snap.Tally()
	err = s.Advance(ctx, end, func(b solver.Batch) error {
		tally.AddHashed(b.Values, b.Counts, b.Hash) // A run pays for that too.
		clock.reached(tally.Heaps())
		return nil
	})
	if outer.Err() != nil {
		return outer.Err()
	}
	if !errors.Is(err, context.Canceled) {
		t.failure = err
	}
	t.recorded = err != nil
	t.last.cost = clock.costBetween(float64(t.heaps+more/2), float64(end))
	return nil
}

// solvedRun has nothing left to try, and so goes by its own record.
func solvedRun(s shape, r *engine.Report) *trial {
	seconds := 0.0
	for _, stretch := range r.Stretches {
		cost := stretch.Seconds * float64(stretch.Threads) / float64(max(stretch.To-stretch.From, 1))
		seconds += stretch.Seconds * budget.Gain(cost, stretch.Threads)
	}
	return &trial{shape: s, report: r, timings: timings{{}, {float64(s.heaps), seconds}}, last: measure{cost: recordedCost(r)}}
}

// recordedCost turns the rate of a run's latest work into the seconds of one core.
func recordedCost(r *engine.Report) Range {
	threads := 1
	if n := len(r.Stretches); n > 0 {
		threads = r.Stretches[n-1].Threads
	}
	cost := 1 / max(r.Rate, 1)
	cost *= budget.Gain(cost*float64(threads), threads)
	return Range{cost, cost}
}
