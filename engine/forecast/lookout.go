package forecast

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// Lookout warns early in a run of what would slow or stop it days later.
type Lookout struct {
	shape
	dir    string
	goal   Goal
	memory uint64
	// read says that the run's past has been taken in.
	read   bool
	warned map[trouble]bool
}

// NewLookout returns a lookout for the run in dir, which need not have started. A memory budget of 0 is the run's own.
func NewLookout(dir string, goal Goal, memory uint64) *Lookout {
	return &Lookout{dir: dir, goal: goal, memory: memory, warned: map[trouble]bool{}}
}

// See takes the run's progress, and returns the warnings that it has not given before.
func (l *Lookout) See(p engine.Progress) (warnings []string) {
	if !p.Game.Splits() {
		return nil // It needs no sparse space, and its moves bound its values.
	}
	if n := len(l.peaks); p.Heaps > 0 && (n == 0 || float64(p.Heaps) >= l.peaks[n-1].heaps*peakSpacing) {
		l.peaks = append(l.peaks, peak{float64(p.Heaps), float64(p.MaxValue)})
	}
	l.heaps, l.rare, l.sparse = p.Heaps, uint64(p.RareHeaps), p.Sparse
	// Reading a large save takes long, and a run that has one has nothing to be warned of.
	if !l.read && (l.dense() || l.heaps < l.goal.LastRareHeap) {
		l.readPast(p.Game)
	}
	for _, w := range l.warnings(l.goal, l.memory) {
		if !l.warned[w.trouble] {
			l.warned[w.trouble], warnings = true, append(warnings, "warning: "+w.text)
		}
	}
	return warnings
}

// readPast takes the budget and the earlier peaks from the run's last save. The first heaps go by
// between two looks, so if none is saved yet they are computed again, which takes milliseconds.
func (l *Lookout) readPast(g game.Game) {
	const firstHeaps = 1 << 13
	past, err := engine.ReadReport(l.dir)
	if err != nil {
		past = &engine.Report{}
	}
	l.memory, l.read = engine.Tuning{Memory: l.memory}.Resolve(past.Memory).Whole(), true
	if past.Heaps < firstHeaps {
		least := engine.Tuning{Threads: 1, Memory: budget.MinMemory}
		if past, err = engine.Find(context.Background(), g, engine.FindConfig{Heaps: firstHeaps, Tuning: least}); err != nil {
			return
		}
	}
	l.peaks = append(peaksOf(past), slices.DeleteFunc(l.peaks, func(p peak) bool { return p.heaps <= float64(past.Heaps) })...)
}

type trouble int

const (
	noSparseSpace trouble = iota
	largeValues
	longWindow
	littleMemory
)

type warning struct {
	trouble
	text string
	// stops says that no budget would get the run to its goal.
	stops bool
}

// warnings says what lies between the heaps so far and a goal.
func (s shape) warnings(goal Goal, memory uint64) []warning {
	switch last := goal.LastRareHeap; {
	case s.heaps < last && (goal.Heaps == 0 || goal.Heaps > last) && !fits(memoryFor(last, 0), memory):
		return []warning{{trouble: littleMemory, text: fmt.Sprintf("the published rare heap %s will need a memory budget of about %s, not %s",
			commas(last), humanize.IBytes(memoryFor(last, 0)), humanize.IBytes(memory))}}
	// A goal that is this near holds no surprise.
	case s.dense() && (goal.Heaps == 0 || goal.Heaps > 4*s.heaps):
		return s.denseWarnings(goal.Heaps, memory)
	}
	return nil
}

// denseWarnings is for a game without a sparse space, whose goal may be 0 for none.
func (s shape) denseWarnings(goal, memory uint64) (list []warning) {
	list = append(list, warning{trouble: noSparseSpace,
		text: "it shows no sparse space, so each heap takes longer than the last and every value stays in memory"})

	// The estimate of the heap is good to about a factor of two.
	limit, end := s.valueLimit(), float64(cmp.Or(goal, proved.LargestWindow))
	if limit < 2*end {
		course := "may"
		if limit < end/2 {
			course = "are on course to"
		}
		list = append(list, warning{largeValues, fmt.Sprintf("its values %s outgrow %s, the largest that nimseq holds, near heap %s",
			course, commas(space.MaxValue), nearestPower(limit)), goal != 0 && limit < end/2})
	}
	if goal >= proved.LargestWindow {
		list = append(list, warning{longWindow, "without a sparse space nimseq holds fewer than 2^30 heaps", true})
	}
	held := uint64(judgedHeaps)
	for held < proved.LargestWindow && fits(s.denseMemory(2*held-held/8), memory) {
		held *= 2
	}
	switch need := s.denseMemory(goal); {
	case goal != 0 && goal < proved.LargestWindow && !fits(need, memory):
		list = append(list, warning{trouble: littleMemory, text: fmt.Sprintf("a memory budget of %s lasts to about heap %s, and heap %s needs %s",
			humanize.IBytes(memory), nearestPower(float64(held)), commas(goal), humanize.IBytes(need))})
	case goal == 0 && float64(held) < min(limit, end):
		list = append(list, warning{trouble: littleMemory, text: fmt.Sprintf("a memory budget of %s lasts to about heap %s",
			humanize.IBytes(memory), nearestPower(float64(held)))})
	}
	return list
}

func commas(n uint64) string { return humanize.Comma(int64(n)) }

func nearestPower(heaps float64) string { return fmt.Sprintf("2^%.0f", math.Log2(heaps)) }
