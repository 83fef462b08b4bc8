package twice

import (
	"context"
	"errors"
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/internal/stopwatch"
	"nimseq/engine/status"
)

const (
	// leastSearchCores are the search's in any case: even the fastest game proves on one and proposes on another.
	leastSearchCores = 2
	// headroom is how many times the cores that it was seen to use are left to the search.
	headroom = 1.25
	// watchFor is how long the search is watched to see that.
	watchFor = time.Second
)

// meter measures the cores that a search leaves idle. The search keeps all its workers, so a wrong figure costs it little.
type meter struct {
	workers int
	// A search uses few cores while it is paused from computing. pauses counts those times.
	paused atomic.Bool
	pauses atomic.Uint64
	heaps  atomic.Uint64
}

func (m *meter) see(p engine.Progress) {
	paused := p.Doing != status.Computing && p.Doing != status.Saving && p.Doing != status.Replaying
	m.heaps.Store(p.Heaps)
	m.paused.Store(paused)
	if paused {
		m.pauses.Add(1)
	}
}

// awaitSpare returns their number once there are any, or 0 when ctx ends.
func (m *meter) awaitSpare(ctx context.Context) int {
	for {
		began, usedBefore := time.Now(), stopwatch.ProcessTime()
		heapsBefore, pauses := m.heaps.Load(), m.pauses.Load()
		computing := !m.paused.Load() && heapsBefore > 0
		select {
		case <-ctx.Done():
			return 0
		case <-time.After(watchFor):
		}
		used := stopwatch.ProcessTime() - usedBefore
		cores := float64(used) / float64(time.Since(began))
		useful := budget.UsefulThreads(used / time.Duration(max(m.heaps.Load()-heapsBefore, 1)))
		spare := spareThreads(m.workers, runtime.NumCPU(), cores, useful)
		if spare > 0 && computing && m.pauses.Load() == pauses {
			return spare
		}
	}
}

// spareThreads is what a search leaves of its threads, if it was seen to use so many of the machine's cores.
// On a busy machine it gets fewer than it could use, so the useful threads for the cost of its heaps count too.
func spareThreads(threads, machine int, used float64, useful int) int {
	if threads > machine && useful > leastSearchCores {
		// The threads share cores, so a replay would slow the search. It gets only those that are plainly of no use.
		useful *= 2
	}
	return max(threads-max(int(math.Ceil(headroom*used)), useful, leastSearchCores), 0)
}

// searchAhead never holds up the search. That has all the memory until it is seen to leave cores idle.
func (r *run) searchAhead(ctx context.Context) (*engine.Report, error) {
	cfg, m := r.Config.Config, &meter{workers: r.share().Workers}
	cfg.Progress = func(p engine.Progress) {
		m.see(p)
		if r.Progress != nil {
			r.Progress(p)
		}
	}
	if r.alone {
		return r.search(ctx, cfg, r.awaitEnd)
	}
	if r.sharing {
		return r.searchBeside(ctx, cfg, m)
	}
	return r.search(ctx, cfg, func(ctx context.Context) error {
		r.sharing = m.awaitSpare(ctx) > 0
		if r.sharing {
			return errShareAnew
		}
		return nil
	})
}

// searchBeside replays each save's legs on the idle cores, until the search needs its memory back or the replay fails.
func (r *run) searchBeside(ctx context.Context, cfg engine.Config, m *meter) (*engine.Report, error) {
	half := r.half()
	snap, err := checkpoint.Open(r.Dir)
	if err != nil || !suffices(half, snap) || r.see(snap) != nil {
		r.alone = true
		return nil, errShareAnew
	}
	var newest atomic.Pointer[checkpoint.Snapshot]
	newest.Store(snap)
	var failure atomic.Pointer[error]
	cfg.Tuning = half.Request()
	cfg.AfterSave = func(snap *checkpoint.Snapshot) (uint64, error) {
		newest.Store(snap)
		twice, _ := r.follower.Replayed()
		failed := failure.Swap(nil)
		if failed != nil {
			r.say("the heaps are no longer computed twice: " + (*failed).Error())
		}
		if failed != nil || !suffices(half, snap) {
			return twice, errShareAnew
		}
		return twice, r.see(snap)
	}
	report, err := r.search(ctx, cfg, func(ctx context.Context) error {
		err := r.follow(ctx, half, m, &newest)
		if errors.As(err, new(mismatchError)) {
			return err
		}
		if ctx.Err() == nil {
			failure.Store(&err)
			<-ctx.Done()
		}
		return nil
	})
	short, isShort := errors.AsType[*budget.ShortError](err)
	if errors.Is(err, errShareAnew) || isShort && short.Budget == budget.Memory {
		r.alone = true
		return report, errShareAnew
	}
	return report, err
}

// follow goes on until it fails or ctx ends. It watches the search anew before each round of replays.
func (r *run) follow(ctx context.Context, share budget.Share, m *meter, newest *atomic.Pointer[checkpoint.Snapshot]) error {
	var done *checkpoint.Snapshot
	for {
		share.Workers = m.awaitSpare(ctx)
		snap := newest.Load()
		if share.Workers == 0 {
			return ctx.Err()
		}
		if snap == done {
			continue
		}
		gained, err := r.round(ctx, snap, false, share)
		if err != nil {
			return err
		}
		if !gained {
			done = snap
		}
	}
}

// suffices reports whether a search has room to spare in a share, and so is no slower there.
func suffices(share budget.Share, snap *checkpoint.Snapshot) bool {
	const bytesPerHeap, least = 16, 48 << 20
	prefix, window := snap.Lengths(snap.Heaps)
	reach := max(prefix, window)
	if len(snap.Rare) > 0 {
		reach = max(reach, snap.Rare[len(snap.Rare)-1].Heap)
	}
	if !snap.Sparse {
		reach *= 4 // Such a game has lists as well, which last to the next power of two.
	}
	return bytesPerHeap*reach+least <= share.Memory
}
