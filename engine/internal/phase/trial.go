package phase

import (
	"cmp"
	"math"
	"slices"
	"time"
)

const (
	// mostLayouts are tried in a doubling of the heaps.
	mostLayouts = 4
	// What a trial loses is made up by so many times as much plain work before the next, if the exact path
	// is ahead and if it is behind. The first bounds what a game that gains nothing pays.
	patienceBehind, patienceAhead = 64, 8
)

// pace is nanoseconds for a heap, divided by the rare heaps before it. The exact path's time grows with those,
// and a layout's more slowly, so that an old measurement never flatters a layout.
type pace float64

func paceOf(took time.Duration, heaps, rare int) pace {
	return pace(max(took, 1)) / pace(heaps) / pace(rare)
}

func (p pace) time(heaps, rare int) time.Duration { return time.Duration(p * pace(heaps) * pace(rare)) }

// trial compares some layouts with each other and with the exact path, for one doubling of the heaps.
// It only keeps the books: Path does the work, and reads the clock.
type trial struct {
	// end is the power of two at which it all starts again.
	end uint64
	// rival is the exact path's pace, or 0 until that is measured.
	rival   pace
	learned bool
	untried []layout
	tried   []timedLayout
	// due is the heap before which nothing more is tried.
	due uint64

	// champion is the layout that led at the end of the last doubling, if its q is not 0.
	champion layout
	// gain is how many times as fast as the exact path the leader of the last trial was, or 0 before any.
	gain float64
}

// timedLayout has a layout's pace by the clock, and by a count of its work. Layouts differ by less than a busy
// machine does from one second to the next, so the count ranks them. The clock compares them with the exact path.
type timedLayout struct {
	layout
	pace, work pace
}

// restart forgets the measurements.
func (t *trial) restart(end uint64) {
	next := trial{end: end, due: t.due, gain: t.gain}
	if t.learned {
		next.gain = float64(t.rival / t.leading())
	}
	if t.ahead() {
		next.champion, next.due = t.best().layout, 0
	}
	*t = next
}

// giveUp leaves the rest of the doubling to the exact path.
func (t *trial) giveUp() {
	if t.ahead() {
		t.gain = float64(t.rival / t.best().pace)
	}
	t.learned, t.tried, t.due = false, nil, t.end
}

// enter lists the layouts to try. The champion goes first.
func (t *trial) enter(layouts []layout) {
	if t.champion.q > 0 {
		layouts = slices.DeleteFunc(layouts, func(l layout) bool { return l.q == t.champion.q })
		layouts = slices.Insert(layouts, 0, t.champion)
	}
	t.learned, t.untried = true, layouts[:min(len(layouts), mostLayouts)]
}

// best returns the layout that takes the least work, or nil.
func (t *trial) best() *timedLayout {
	if len(t.tried) == 0 {
		return nil
	}
	slices.SortStableFunc(t.tried, func(a, b timedLayout) int { return cmp.Compare(a.work, b.work) })
	return &t.tried[0]
}

func (t *trial) ahead() bool { return len(t.tried) > 0 && t.best().pace < t.rival }

// leading is the quickest pace of all.
func (t *trial) leading() pace {
	if t.ahead() {
		return t.best().pace
	}
	return t.rival
}

// isDue reports whether something is to be tried at heap n. In the last quarter of a doubling a better layout
// would come too late.
func (t *trial) isDue(n uint64) bool {
	return n >= t.due && (!t.learned || len(t.untried) > 0 && n < t.end-t.end/8)
}

// cost is the time for heap n, as a multiple of the exact path's.
func (t *trial) cost(n uint64) float64 {
	switch {
	case t.isDue(n):
		return 0
	case len(t.tried) == 0:
		return math.Inf(1)
	}
	return float64(t.best().pace / t.rival)
}

// record takes the measure of one block. Blocks differ, so one counts for little.
func (t *trial) record(block timedLayout) {
	i := slices.IndexFunc(t.tried, func(tried timedLayout) bool { return tried.layout == block.layout })
	if i < 0 {
		t.tried = append(t.tried, block)
		return
	}
	follow := func(mean *pace, next pace) { *mean += (min(next, 2**mean) - *mean) / 4 }
	follow(&t.tried[i].pace, block.pace)
	follow(&t.tried[i].work, block.work)
}

// charge puts off the next trial for the time that one has taken at heap n.
func (t *trial) charge(took time.Duration, n uint64, rare int) {
	heaps := uint64(paceOf(took, 1, rare) / t.leading())
	if t.ahead() {
		t.due = n + patienceAhead*heaps
	} else {
		// The heaps so far have earned the first trials.
		t.due += patienceBehind * heaps
	}
}
