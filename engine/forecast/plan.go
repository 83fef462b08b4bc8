// Package forecast foretells the time, memory and disk that a run will take, and warns of what lies in its way.
package forecast

import (
	"cmp"
	"context"
	"errors"
	"time"

	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/stopwatch"
	"nimseq/engine/period"
)

// Goal is a game, and how far to take it.
type Goal struct {
	Game game.Game
	// Heaps is the number of heaps at which to stop; 0 is no limit.
	Heaps uint64
	Known
}

// Known is what the caller knows of a game from elsewhere. It informs a forecast, and never gives a value.
type Known struct {
	// LastRareHeap is 0 if none is known.
	LastRareHeap uint64
}

// Forecast is what a run from heap 0 would take on this machine.
type Forecast struct {
	// Seconds, Memory and Disk are for reaching the goal, and are 0 without one. Memory is a budget
	// that would do, and Disk what the run would store if it may.
	Seconds      float64
	Memory, Disk uint64
	// UsefulThreads is how many of the threads it can keep busy.
	UsefulThreads int
	// Obstacle, unless empty, says why the goal cannot be reached. Warnings say what else lies in the way.
	Obstacle string
	Warnings []string

	// TrialHeaps is how far the trial came, and Rate its heaps a second at the end.
	TrialHeaps uint64
	Rate       float64
	// Period is set if the trial proved one. The figures are then for that.
	Period *period.Certificate
}

// usualTrial is long enough for most openings, which are far slower than what follows.
// A game that is still below slowHeaps then gets as long again.
const (
	usualTrial = 3 * time.Second
	slowHeaps  = 1 << 21
)

// Plan computes a game for a short time and foretells from that what reaching its goal would take.
// The trial lasts from one to two times `length`, or with 0 a few seconds. It stores nothing.
func Plan(ctx context.Context, goal Goal, length time.Duration, tuning engine.Tuning) (*Forecast, error) {
	if err := (engine.Config{Game: &goal.Game, Dir: ".", Heaps: goal.Heaps, Tuning: tuning}).Check(); err != nil {
		return nil, err
	}
	t, err := tryOut(ctx, goal.Game, goal.Heaps, cmp.Or(length, usualTrial), tuning)
	if t.Report == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	f := t.forecast(goal, tuning)
	if err != nil {
		f.Obstacle = err.Error()
	}
	return f, nil
}

// tryOut returns the trial even with an error, if it began.
func tryOut(ctx context.Context, g game.Game, heaps uint64, length time.Duration, tuning engine.Tuning) (trial, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The watch leaves out time stopped or asleep, and a timer would not.
	clock := stopwatch.Start()
	defer clock.Stop()
	t := trial{samples: []sample{{}}}
	report, err := engine.Find(ctx, g, engine.FindConfig{Heaps: heaps, Tuning: tuning, Progress: func(heaps uint64) {
		took := clock.Elapsed()
		t.samples = append(t.samples, sample{float64(heaps), took.Seconds()})
		if took >= 2*length || took >= length && heaps >= slowHeaps {
			cancel()
		}
	}})
	if t.Report, t.took = report, clock.Elapsed().Seconds(); errors.Is(err, context.Canceled) {
		err = nil
	}
	return t, err
}

func (t trial) forecast(goal Goal, tuning engine.Tuning) *Forecast {
	s, machine := shapeOf(t.Report), tuning.Resolve(0)
	threads := machine.Workers
	f := &Forecast{TrialHeaps: t.Heaps, Period: t.Proved, Warnings: []string{}, UsefulThreads: 1}
	cost := t.costs(s)
	if now := cost(float64(t.Heaps)); now > 0 {
		f.Rate = 1 / now
	}
	if t.Proved != nil {
		goal.Heaps = t.Heaps
	} else if t.Game.Splits() {
		atGoal := cost(float64(max(goal.Heaps, t.Heaps)))
		f.UsefulThreads = min(budget.UsefulThreads(time.Duration(atGoal*float64(threads)*float64(time.Second))), threads)
		for _, w := range s.warnings(goal, machine.Whole()) {
			if f.Obstacle == "" && (w.stops || w.trouble == littleMemory && goal.Heaps != 0 && tuning.Memory != 0) {
				f.Obstacle = w.text
			} else {
				f.Warnings = append(f.Warnings, w.text)
			}
		}
	}
	if goal.Heaps != 0 {
		f.Seconds = t.took + integral(cost, float64(t.Heaps), float64(goal.Heaps))
		f.Memory, f.Disk = t.needs(s, goal.Heaps, goal.LastRareHeap, f.Seconds)
	}
	return f
}
