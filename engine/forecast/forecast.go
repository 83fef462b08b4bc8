// Package forecast foretells the time, memory and disk that a run will take, and warns of what lies in its way.
//
// A trial computes some heaps (trial.go). Their shape, with what is known from longer searches, says how the cost of a heap
// will grow (growth.go), what the run must hold (needs.go), and what may stop it (warnings.go).
package forecast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/proved"
	"nimseq/engine/period"
)

// Goal is a game, and how far to take it.
type Goal struct {
	Game game.Game
	// Heaps is the number of heaps at which to stop; 0 is no limit.
	Heaps uint64
	// Record, unless 0, is the number of heaps that it would be news to pass.
	Record uint64
	Known  Known
}

// Options say how the run would be made, and how long a trial it deserves.
type Options struct {
	engine.Tuning
	// For, unless 0, asks how far the run gets in that time. The goal's Heaps are then ignored.
	For time.Duration
	// Trial is the amount of work to try, as very roughly the time of one core; 0 means a few seconds.
	Trial time.Duration

	// clock stands in for the processor time in tests.
	clock func() time.Duration
}

// work is by default enough for most openings, which are far slower than what follows.
func (o Options) work() time.Duration { return cmp.Or(o.Trial, 3*time.Second) }

func (o Options) oneThread() engine.Tuning {
	o.Threads = 1
	return o.Tuning
}

// Range is where a figure is expected to lie.
type Range struct {
	Least float64 `json:"least"`
	Most  float64 `json:"most"`
}

// Middle is as many times the least as the most is times it.
func (r Range) Middle() float64 { return math.Sqrt(r.Least * r.Most) }

func (r Range) end(c course) float64 {
	if c.hopeful {
		return r.Least
	}
	return r.Most
}

// Outlook says whether a goal can be reached.
type Outlook string

// The outlooks.
const (
	InReach    Outlook = "in reach"
	Unknown    Outlook = "unknown"
	OutOfReach Outlook = "out of reach"
)

// Forecast is what a run would take on this machine, if that had nothing else to do.
type Forecast struct {
	// The run goes from heap From to Heaps, which is a range only for Options.For. Without a goal, Heaps and the next four are 0.
	From  uint64
	Heaps Range
	// Seconds is the time of the run. Replay is the time of one core for computing it all again, from heap 0.
	Seconds, Replay Range
	// Memory is a budget under which it keeps that pace, and Disk what it would store if it may.
	Memory, Disk uint64
	// UsefulThreads is how many of the threads it can keep busy.
	UsefulThreads int

	// Outlook is empty without a goal. Obstacle says why that is OutOfReach, and Warnings what else lies in the way.
	Outlook  Outlook
	Obstacle string
	Warnings []string

	// TrialHeaps is where the trial was, and Rate the heaps a second that the threads would make there.
	TrialHeaps uint64
	Rate       float64
	// Period is set if the trial or the run proved one. The figures are then for that.
	Period *period.Certificate
}

// Plan foretells a run from heap 0. It stores nothing. Its trial is timed in the process's processor time,
// so the program should do nothing else meanwhile.
func Plan(ctx context.Context, goal Goal, o Options) (*Forecast, error) {
	if err := o.check(goal); err != nil {
		return nil, err
	}
	if o.For > 0 {
		goal.Heaps = 0
	}
	t, err := tryFromStart(ctx, goal, o)
	if err != nil {
		return nil, err
	}
	return t.forecast(0, goal.Heaps, o, o.Resolve(0)), nil
}

// PlanRun is Plan for going on from a run's last save. The run may be live, and the goal's game must be its own.
func PlanRun(ctx context.Context, snap *checkpoint.Snapshot, goal Goal, o Options) (*Forecast, error) {
	if err := o.check(goal); err != nil {
		return nil, err
	}
	report, err := engine.NewReport(snap, o.Tuning)
	if err != nil {
		return nil, err
	}
	var t *trial
	switch s := shapeOf(report, goal.Known); {
	case report.Proved != nil:
		t = solvedRun(s, report)
	case s.heaps <= judgedHeaps || float64(s.heaps)*s.work() < o.work().Seconds():
		// A trial from heap 0 sees as much as so short a run has.
		t, err = tryFromStart(ctx, Goal{Game: goal.Game, Known: goal.Known}, o)
	default:
		t, err = tryFromSave(ctx, snap, report, goal.Known, o)
	}
	if err != nil {
		return nil, err
	}
	return t.forecast(snap.Heaps, goal.Heaps, o, o.Resolve(snap.Memory)), nil
}

func (o Options) check(goal Goal) error {
	return engine.Config{Game: &goal.Game, Dir: ".", Heaps: goal.Heaps, Tuning: o.Tuning}.Check()
}

func usefulThreads(cost float64) int {
	return budget.UsefulThreads(time.Duration(min(cost, 1) * float64(time.Second)))
}

// leg is a run that begins at some heap, with so many threads.
type leg struct {
	*trial
	from    float64
	threads int
}

func (l leg) secondsTo(heaps float64, c course) float64 {
	if heaps <= l.from {
		return 0
	}
	seconds := max(l.coreSeconds(l.from, heaps, c), leastCost)
	return seconds / budget.Gain(seconds/(heaps-l.from), l.threads)
}

// heapsAfter is the inverse of secondsTo.
func (l leg) heapsAfter(seconds float64, c course) float64 {
	low, high := max(l.from, 1), float64(checkpoint.MaxHeaps)
	for range 40 {
		middle := math.Sqrt(low * high)
		if l.secondsTo(middle, c) < seconds {
			low = middle
		} else {
			high = middle
		}
	}
	return math.Round(low)
}

// reach is how far the run gets in some time, or before a limit of nimseq's.
func (l leg) reach(seconds float64) Range {
	r := Range{l.heapsAfter(seconds, fearful), l.heapsAfter(seconds, hopeful)}
	switch {
	case l.failure != nil:
		r.Most = min(r.Most, float64(l.heaps))
	case l.dense():
		limit := l.valueLimit()
		r.Least = min(r.Least, max(limit/2, l.seenHeaps()), proved.LargestWindow)
		r.Most = min(r.Most, proved.LargestWindow)
		if l.valueLimitIsNear() {
			r.Most = min(r.Most, 2*limit)
		}
	}
	r.Most = math.Floor(max(r.Most, l.from, 1))
	r.Least = math.Floor(min(max(r.Least, l.from), r.Most))
	return r
}

func (t *trial) forecast(from, goal uint64, o Options, share budget.Share) *Forecast {
	l := leg{t, float64(from), share.Workers}
	if t.splits == 0 || t.report.Proved != nil {
		l.threads = 1
	}
	f := &Forecast{From: from, TrialHeaps: t.heaps, Period: t.report.Proved, Warnings: []string{}}
	now := t.last.cost.Middle()
	f.Rate = budget.Gain(now, l.threads) / now
	switch {
	case f.Period != nil && (o.For > 0 || goal == 0 || goal >= t.heaps || from >= t.heaps):
		goal, o.For = t.heaps, 0
	case o.For > 0:
		f.Heaps = l.reach(o.For.Seconds())
		goal = uint64(f.Heaps.Most)
	default:
		f.Period = nil // The goal comes before the proof.
	}
	if o.For == 0 {
		f.Heaps = Range{float64(goal), float64(goal)}
	}
	f.UsefulThreads = 1
	if l.threads > 1 {
		f.UsefulThreads = min(usefulThreads(t.costAt(float64(max(goal, t.heaps, 1)), hopeful)), l.threads)
	}
	if goal > 0 {
		f.Seconds = spanning(l.secondsTo(f.Heaps.Most, hopeful), l.secondsTo(f.Heaps.Least, fearful))
		f.Replay = spanning(t.coreSeconds(0, f.Heaps.Most, hopeful), t.coreSeconds(0, f.Heaps.Least, fearful))
		f.Memory, f.Disk = t.memoryAt(goal), t.diskAt(goal, f.Replay.Most, t.report.Totals.Counts)
		f.Outlook = InReach
	}
	if f.Period == nil && (goal == 0 || goal > from) {
		l.judge(f, goal, o, share.Whole())
	}
	return f
}

func spanning(a, b float64) Range { return Range{min(a, b), max(a, b)} }

const (
	// longestRun is in seconds. A goal that takes longer is out of reach.
	longestRun = 2 * 365.25 * 24 * 3600
	// widestRange is the most times its least that a time may be, and still say something.
	widestRange = 20
)

// judge gives a forecast its outlook and its warnings.
func (l leg) judge(f *Forecast, goal uint64, o Options, memory uint64) {
	list := l.warnings(goal, memory)
	if !l.dense() && goal > 0 && !fits(f.Memory, memory) {
		list = append(list, slowerWithin(memory, f.Memory))
	}
	if l.recorded {
		list = append(list, warning{text: "the time goes by the run's own last rate, so it holds for that machine, as busy as it then was", outlook: InReach})
	}
	if l.failure != nil && (goal == 0 || goal > l.heaps || o.For > 0) {
		list = slices.Insert(list, 0, warning{text: l.failure.Error(), outlook: OutOfReach})
	}
	if o.For == 0 && goal > 0 {
		list = append(list, l.timeWarnings(f.Seconds, goal)...)
	}
	for _, w := range list {
		if w.trouble == littleMemory && o.Memory != 0 {
			w.outlook = OutOfReach // The default can be raised, but this budget is the user's own.
		}
		hasGoal := o.For == 0 && goal > 0
		switch {
		case w.outlook == OutOfReach && hasGoal && f.Obstacle == "":
			f.Outlook, f.Obstacle = OutOfReach, w.text
			continue
		case w.outlook == Unknown && hasGoal && f.Obstacle == "":
			f.Outlook = Unknown
		}
		f.Warnings = append(f.Warnings, w.text)
	}
}

func (l leg) timeWarnings(seconds Range, goal uint64) []warning {
	least := seconds.Least
	if l.dense() {
		// It might yet get a sparse space, and its heaps cost no more than now.
		cost := l.last.cost.Least / margin
		least = min(least, (float64(goal)-l.from)*cost/budget.Gain(cost, l.threads))
	}
	switch {
	case least > longestRun:
		return []warning{{text: "it would take over two years", outlook: OutOfReach}}
	case seconds.Most > longestRun:
		return []warning{{text: "it may take over two years", outlook: Unknown}}
	case seconds.Most > widestRange*seconds.Least:
		text := fmt.Sprintf("%s heaps do not show how its cost will grow; try more, or run it for a while and plan from the run", commas(l.heaps))
		return []warning{{text: text, outlook: Unknown}}
	}
	return nil
}
