package crew

import (
	"context"
	"sync/atomic"

	"nimseq/engine/budget"
	"nimseq/engine/trace"
)

// Pool is a share's workers, for work that falls into pieces which do not wait for each other.
// The zero Pool does it all on the caller's goroutine.
type Pool struct {
	// ctx only serves the trace.
	ctx   context.Context
	share budget.Share
}

// NewPool returns a pool for the task that ctx belongs to.
func NewPool(ctx context.Context, share budget.Share) Pool { return Pool{ctx, share} }

// Workers is their number.
func (p Pool) Workers() int { return max(p.share.Workers, 1) }

// Each calls do for every piece below count, in about that order, and returns when all are done.
// No two calls at a time have the same worker. A panic in one of them becomes the caller's.
func (p Pool) Each(name string, count int, do func(worker, piece int)) {
	if p.share.Workers <= 1 || count <= 1 {
		for piece := range count {
			do(0, piece)
		}
		return
	}
	group, join := trace.Fork(p.ctx)
	defer join()
	var taken atomic.Int64
	p.share.Workers = min(p.share.Workers, count)
	err := p.share.Parallel(func(worker int) error {
		perform := func(piece int) {
			group.Parallel(name)
			defer group.End()
			do(worker, piece)
		}
		for piece := int(taken.Add(1)) - 1; piece < count; piece = int(taken.Add(1)) - 1 {
			perform(piece)
		}
		return nil
	})
	if err != nil {
		panic(err)
	}
}
