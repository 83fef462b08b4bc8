package forecast

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

type trouble int

const (
	noSparseSpace trouble = iota
	largeValues
	longWindow
	littleMemory
	slowerForMemory
)

type warning struct {
	trouble
	text string
	// outlook is the goal's, whatever the budgets, if nothing else is in the way.
	outlook Outlook
}

// warnings says what lies between the heaps so far and a goal, which is 0 for none. Only a game without a sparse space has any.
func (s shape) warnings(goal, memory uint64) (list []warning) {
	if !s.dense() || goal != 0 && goal <= s.heaps {
		return nil
	}
	if goal == 0 || goal > 4*s.heaps {
		list = append(list, warning{noSparseSpace,
			"it shows no sparse space, so each heap takes longer than the last and every value stays in memory", InReach})
	}
	end := float64(cmp.Or(goal, proved.LargestWindow))
	list = append(list, s.valueWarnings(end)...)
	if goal >= proved.LargestWindow {
		list = append(list, warning{longWindow, "unless it gets a sparse space, nimseq holds fewer than 2^30 heaps", Unknown})
		return list
	}
	return append(list, s.memoryWarnings(goal, memory)...)
}

// valueLimitIsNear reports whether the values have no time left to level off, as those of 0.244 and 0.004 do near 7,000.
func (s shape) valueLimitIsNear() bool { return s.valueLimit() < 16*s.seenHeaps() }

// valueWarnings takes its estimate of the heap to be good to a factor of two, if the values keep their course.
func (s shape) valueWarnings(end float64) []warning {
	limit := s.valueLimit()
	if limit >= 2*end || end <= s.seenHeaps() {
		return nil
	}
	w, course := warning{trouble: largeValues, outlook: Unknown}, "may"
	if limit < end/2 && s.valueLimitIsNear() {
		w.outlook, course = OutOfReach, "are on course to"
	}
	w.text = fmt.Sprintf("its values %s outgrow %s, the largest that nimseq holds, near heap %s", course, commas(space.MaxValue), nearestPower(limit))
	return []warning{w}
}

func (s shape) memoryWarnings(goal, memory uint64) []warning {
	held := uint64(judgedHeaps)
	for held < proved.LargestWindow && s.getsThere(2*held-held/8, memory) {
		held *= 2
	}
	lasts := fmt.Sprintf("a memory budget of %s lasts to about heap %s", humanize.IBytes(memory), nearestPower(float64(held)))
	if goal == 0 {
		if float64(held) >= min(s.valueLimit(), proved.LargestWindow) {
			return nil
		}
		return []warning{{littleMemory, lasts, InReach}}
	}
	switch need := s.memoryAt(goal); {
	case !s.getsThere(goal, memory):
		return []warning{{littleMemory, fmt.Sprintf("%s, and heap %s needs %s", lasts, commas(goal), humanize.IBytes(need)), InReach}}
	case !fits(need, memory):
		return []warning{slowerWithin(memory, need)}
	}
	return nil
}

func slowerWithin(memory, need uint64) warning {
	return warning{slowerForMemory, fmt.Sprintf("it will be slower under a memory budget of %s than under one of %s",
		humanize.IBytes(memory), humanize.IBytes(need)), InReach}
}

func commas(n uint64) string { return humanize.Comma(int64(n)) }

func nearestPower(heaps float64) string { return fmt.Sprintf("2^%.0f", math.Log2(heaps)) }
