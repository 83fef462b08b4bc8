package engine

import (
	"context"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
	"nimseq/engine/internal/stopwatch"
)

// FindConfig says how far Find looks, and how.
type FindConfig struct {
	// Heaps is the most to compute; 0 means no limit.
	Heaps uint64
	Tuning
	// Progress, if set, is told the heaps so far after each batch, though not always on the same goroutine.
	Progress func(heaps uint64)
}

// Find computes a game until its period is proved or the heaps run out, and stores nothing.
// If it is stopped early, by ctx for instance, it returns the report so far with the error.
func Find(ctx context.Context, g game.Game, c FindConfig) (*Report, error) {
	nothing, err := emptyRun(g)
	if err != nil {
		return nil, err
	}
	t := c.Resolve(0)
	j, err := newJob(nothing, t)
	if err != nil {
		return nil, err
	}
	k := &memoryKeeper{progress: c.Progress, pointGap: firstPointGap, openingHeaps: min(briefHeaps, t.ForJob().Sub(budget.Values).Memory/2/valueBytes)}
	if k.driver, err = newDriver(j, t.ForJob(), checkpoint.State{}, k, c.Heaps, solver.Options{}); err != nil {
		return nil, explainLimit(err, 0)
	}

	started, clock := time.Now(), stopwatch.Start()
	defer clock.Stop()
	err = k.drive(ctx)
	r, seconds := &Report{Game: g, Space: k.solver.Space()}, clock.Elapsed().Seconds()
	r.Rate = float64(r.Heaps) / max(seconds, 1e-9)
	r.Stretches = []checkpoint.Stretch{{To: r.Heaps, Started: started, Seconds: seconds, Kernels: k.solver.Kernels(), Threads: t.Workers}}
	r.sumUp(k.tally.Segments())
	r.Status = k.watch.Status(r.Largest().Heap)
	return r, explainLimit(err, r.Heaps)
}

// memoryKeeper keeps the first values, which the watch reads again and again, and evenly spread restart points.
type memoryKeeper struct {
	*driver
	progress     func(heaps uint64)
	opening      []uint16
	openingHeaps uint64
	// pointGap is the heaps between restart points. It doubles whenever they would outgrow their portion.
	pointGap uint64
}

const (
	firstPointGap    = 1 << 23
	mostMemoryPoints = 128
)

func (k *memoryKeeper) take(b solver.Batch) error {
	if b.From < k.openingHeaps {
		k.opening = append(k.opening, b.Values...)
	}
	if k.progress != nil {
		k.progress(b.From + uint64(len(b.Values)))
	}
	return nil
}

func (k *memoryKeeper) due(heaps uint64) bool { return heaps%k.pointGap == 0 }

func (k *memoryKeeper) stopped(last bool) error {
	if last || !k.due(k.solver.Heaps()) {
		return nil
	}
	a := k.archive
	a.memoryPoints = append(a.memoryPoints, k.solver.State())
	for len(a.memoryPoints) > mostMemoryPoints || statesMemory(a.memoryPoints) > a.budget.Sub(budget.States).Memory {
		k.pointGap *= 2
		a.memoryPoints = slices.DeleteFunc(a.memoryPoints, func(st checkpoint.State) bool { return !k.due(st.Heaps) })
	}
	return nil
}

func (k *memoryKeeper) examining(bool) error { return nil }

func (k *memoryKeeper) values() (uint64, []uint16) { return 0, k.opening }
