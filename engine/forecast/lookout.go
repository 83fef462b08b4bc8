package forecast

import (
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
)

// Lookout warns early in a run of what would slow or stop it days later.
type Lookout struct {
	shape
	dir    string
	goal   uint64
	memory uint64
	// read says that the run's past has been taken in.
	read   bool
	warned map[trouble]bool
}

// NewLookout returns a lookout for the run in dir, which need not have started. A memory budget of 0 is the run's own.
func NewLookout(dir string, goal Goal, memory uint64) *Lookout {
	return &Lookout{shape: shape{known: goal.Known}, dir: dir, goal: goal.Heaps, memory: memory, warned: map[trouble]bool{}}
}

// See takes the run's progress, and returns the warnings that it has not given before.
func (l *Lookout) See(p engine.Progress) (warnings []string) {
	if !p.Game.Splits() {
		return nil // It needs no sparse space, and its moves bound its values.
	}
	n := len(l.peaks)
	if p.Heaps > 0 && (n == 0 || float64(p.Heaps) >= l.peaks[n-1].heaps*peakSpacing) {
		l.peaks = append(l.peaks, peak{float64(p.Heaps), float64(p.MaxValue)})
	}
	l.heaps, l.rare, l.sparse, l.largest = p.Heaps, uint64(p.RareHeaps), p.Sparse, uint64(p.MaxValue)
	// Reading a large save takes long, and a run that has one has nothing to be warned of.
	if !l.read && l.dense() {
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
	rules := shapeAt(g, checkpoint.Space{})
	l.splits, l.reach = rules.splits, rules.reach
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
