package engine

import (
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

// An examination reads the same stretches of dropped values again and again, and the way from a restart point takes
// seconds each time. So its replays leave bookmarks: states in memory, from which the next replay may start.
const (
	bookmarksPerReplay = 8
	leastBookmarkGap   = 1 << 20
	mostBookmarks      = 64
)

// withBookmarks lets replays leave bookmarks for as long as the work lasts.
func (a *archive) withBookmarks(work func() error) error {
	a.bookmarking = true
	defer func() { a.bookmarking, a.bookmarks = false, nil }()
	return work()
}

// replay is deliver, with stops for bookmarks if they are wanted.
func (a *archive) replay(ctx context.Context, s heapSolver, from, to uint64, sink Sink) error {
	gap := max((to-s.Heaps())/bookmarksPerReplay, leastBookmarkGap)
	for s.Heaps() < to {
		stop := to
		if a.bookmarking {
			stop = min(to, (s.Heaps()+gap)/solver.BatchEdge*solver.BatchEdge)
		}
		if err := deliver(ctx, s, from, stop, sink); err != nil {
			return err
		}
		if a.bookmarking {
			a.bookmark(s.State())
		}
	}
	return nil
}

// bookmark keeps a state in the memory that the replay's solver leaves. The oldest make way,
// and one that is too large by itself ends the bookmarking.
func (a *archive) bookmark(st checkpoint.State) {
	free := a.free()
	a.bookmarks = append(a.bookmarks, st)
	for len(a.bookmarks) > mostBookmarks || statesMemory(a.bookmarks) > free.Sub(budget.States).Memory {
		a.bookmarks = slices.Delete(a.bookmarks, 0, 1)
	}
	a.bookmarking = len(a.bookmarks) > 0
}
