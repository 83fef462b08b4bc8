package engine

import (
	"cmp"
	"context"
	"math/bits"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
	"nimseq/engine/internal/stopwatch"
	"nimseq/engine/trace"
)

// FindConfig says how far Find looks, and how.
type FindConfig struct {
	// Heaps is the most to compute; 0 means no limit.
	Heaps uint64
	Tuning
	// Progress, if set, is told the heaps so far after each batch, though not always on the same goroutine.
	Progress func(heaps uint64)
	// AtPower, if set, is told how the heaps stand at each power of two. If it ends the context, the search stops just there.
	AtPower func(checkpoint.Space)
}

// Find computes a game until its period is proved or the heaps run out, and stores nothing.
// If it is stopped early, by ctx for instance, it returns the report so far with the error.
func Find(ctx context.Context, g game.Game, c FindConfig) (*Report, error) {
	if err := cmp.Or(checkGame(g), c.Check()); err != nil {
		return nil, err
	}
	share := c.Resolve(0)
	// The archive's states have the other half of the portion.
	room := share.ForJob().Sub(budget.Values).Memory / 2
	k := &memoryKeeper{progress: c.Progress, atPower: c.AtPower, openingHeaps: min(briefHeaps, room/valueBytes)}
	old := archive.OfGame(g, share)
	old.Gathered = func() (uint64, []uint16) { return 0, k.opening }
	var err error
	if k.work, err = newWork(old, share, checkpoint.State{}, solver.Options{}); err != nil {
		return nil, err
	}

	started, clock := time.Now(), stopwatch.Start()
	defer clock.Stop()
	trace.InOrder(ctx, "drive", func(ctx context.Context) { err = drive(ctx, k.work, k, c.Heaps) })
	r, seconds := &Report{Game: g, Space: k.solver.Space()}, clock.Elapsed().Seconds()
	r.Rate = float64(r.Heaps) / max(seconds, 1e-9)
	r.Stretches = []checkpoint.Stretch{{To: r.Heaps, Started: started, Seconds: seconds, Kernels: k.solver.Kernels(), Threads: share.Workers}}
	r.sumUp(k.tally.Segments())
	r.Status = k.watch.Status(r.Largest().Heap)
	return r, err
}

// memoryKeeper keeps the first values, which the watch reads again and again, and has the archive keep some states.
type memoryKeeper struct {
	*work
	progress     func(heaps uint64)
	atPower      func(checkpoint.Space)
	opening      []uint16
	openingHeaps uint64
}

func (k *memoryKeeper) prepare(context.Context) error { return nil }

func (k *memoryKeeper) take(b solver.Batch) error {
	if b.From < k.openingHeaps {
		k.opening = append(k.opening, b.Values...)
	}
	if k.progress != nil {
		k.progress(b.From + uint64(len(b.Values)))
	}
	return nil
}

// due asks for a state every 2^23 heaps, and on a long search 64 times in each doubling.
func (k *memoryKeeper) due(heaps uint64) bool {
	return heaps%max(1<<23, uint64(1)<<bits.Len64(heaps)>>7) == 0
}

func (k *memoryKeeper) stopped(last bool) error {
	if last {
		return k.solver.Check()
	}
	if k.atPower != nil && bits.OnesCount64(k.solver.Heaps()) == 1 {
		k.atPower(k.solver.Space())
	}
	if k.due(k.solver.Heaps()) {
		k.old.Remember(k.solver)
	}
	return nil
}

func (k *memoryKeeper) examining(bool) error { return nil }
