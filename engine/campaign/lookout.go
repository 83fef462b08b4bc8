package campaign

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// Lookout warns early in a run of what would slow or stop it days later.
type Lookout struct {
	shape
	goal, memory uint64
	warned       map[trouble]bool
}

// NewLookout returns a lookout for the run in dir, which need not have started. The run is to reach
// heap `goal`, unless that is 0, within a memory budget, which if 0 is the run's own.
func NewLookout(dir string, goal, memory uint64) *Lookout {
	l := &Lookout{goal: goal, warned: map[trouble]bool{}}
	var stored checkpoint.Ledger
	if r, err := engine.ReadReport(dir); err == nil {
		// Four doublings are all that is read, and a waiting game should hold little.
		for _, record := range r.Records {
			if n := len(l.records); n > 0 && record.Heap < r.Heaps>>5 {
				l.records = l.records[:n-1]
			}
			l.records = append(l.records, record)
		}
		stored = r.Ledger
	}
	l.memory = engine.Tuning{Memory: memory}.Within(stored).Memory
	return l
}

// See takes the run's progress, and returns the warnings that it has not given before.
func (l *Lookout) See(p engine.Progress) (warnings []string) {
	if float64(p.MaxValue) > l.largestBelow(p.Heaps) {
		// The record lies between this look and the last.
		l.records = append(l.records, checkpoint.Heap{Heap: (l.heaps + p.Heaps) / 2, Value: p.MaxValue})
	}
	l.heaps, l.rare, l.sparse = p.Heaps, uint64(p.RareHeaps), p.Sparse
	for _, w := range l.warnings(l.goal, l.memory) {
		if !l.warned[w.trouble] {
			l.warned[w.trouble], warnings = true, append(warnings, "warning: "+w.text)
		}
	}
	return warnings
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

// warnings says what lies between the heaps so far and a goal, which may be 0 for none.
func (s shape) warnings(goal, memory uint64) (list []warning) {
	// What is this near is no surprise.
	if !s.dense() || goal != 0 && goal <= 4*s.heaps {
		return nil
	}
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
	for held < proved.LargestWindow && s.denseMemory(2*held-held/8) <= memory {
		held *= 2
	}
	switch need := s.denseMemory(goal); {
	case goal != 0 && goal < proved.LargestWindow && need > memory:
		list = append(list, warning{trouble: littleMemory, text: fmt.Sprintf("a memory budget of %s lasts to about heap %s, and heap %s needs %s",
			humanize.IBytes(memory), nearestPower(float64(held)), commas(goal), humanize.IBytes(need))})
	case goal == 0 && float64(held) < min(limit, end):
		list = append(list, warning{trouble: littleMemory, text: fmt.Sprintf("a memory budget of %s lasts to about heap %s",
			humanize.IBytes(memory), nearestPower(float64(held)))})
	}
	return list
}

func nearestPower(heaps float64) string { return fmt.Sprintf("2^%.0f", math.Log2(heaps)) }
