package exact

import (
	"context"
	"slices"

	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/space"
)

const (
	// longestStrip is the most heaps in a strip.
	longestStrip = 512
	// commitHeaps are committed at a time, while the block goes on.
	commitHeaps = 4096
)

var (
	siftTask    = &crew.Kind{Name: "sift"}
	sampleTask  = &crew.Kind{Name: "sample"}
	catchUpTask = &crew.Kind{Name: "catch up", Urgent: true}
	finishTask  = &crew.Kind{Name: "finish", Serial: true}
	commitTask  = &crew.Kind{Name: "commit", Serial: true}
)

// strip is some heaps in a row, which one worker takes at a time.
type strip struct {
	// Its sift reads only heaps below known. The rare ones among them that the block has not listed are here.
	first, known uint64
	unlisted     []space.Rare
	heaps        []pendingHeap
	// depth is at least the smaller part of every witness of the sift, and tileDepths of those of the catching up.
	depth      uint64
	tileDepths []uint64
}

func (s *strip) end() uint64 { return s.first + uint64(len(s.heaps)) }

// conveyor keeps a lag's worth of a block's strips in hand: the finish of one adds the tasks of the next. What each task
// reads depends only on its place in the block, and not on how the workers happen to take turns.
type conveyor struct {
	*block
	// One heap in `spacing` is sampled.
	stripHeaps, spacing uint64
	// Strips are planned up to heap `planned`, and will be up to `last`.
	planned, last uint64
	// finishes holds the last task of each strip in hand, by slot.
	finishes   []*crew.Task
	lastCommit *crew.Task
}

func (b *block) runStrips(ctx context.Context) error {
	b.follow(b.end)
	c := &conveyor{block: b, stripHeaps: b.stripLength(), spacing: b.sampleSpacing(), planned: b.start, last: b.end}
	c.finishes = make([]*crew.Task, b.lag/c.stripHeaps)
	return crew.Run(ctx, b.path.access.Budget, func(w *crew.Worker) {
		for c.planned < min(c.last, b.start+b.lag) {
			c.plan(ctx, w)
		}
	})
}

// stripLength is a power of two. Long strips read the same parts, and short ones let the workers end together.
func (b *block) stripLength() uint64 {
	least := uint64(sift.TileHeaps)
	if b.path.probing.sifted > 0 {
		// A probe costs as much for one heap as for all its lanes, and reads them all.
		least = kernel.Lanes
	}
	workers := uint64(len(b.path.workers))
	most := min(b.lag/(2*workers), (b.end-b.start)/(8*workers), longestStrip)
	return max(proved.PowerOfTwo(most+1)/2, least)
}

// slot is the place among the strips in hand of the one that holds heap n.
func (c *conveyor) slot(n uint64) uint64 { return (n - c.start) % c.lag / c.stripHeaps }

// finishBefore returns the task that finishes the last heap below n, which is in hand, or nil if the block has no such heap.
func (c *conveyor) finishBefore(n uint64) *crew.Task {
	if n <= c.start {
		return nil
	}
	return c.finishes[c.slot(n-1)]
}

// plan adds the tasks of the next strip, which takes the slot of the one that has just been finished.
func (c *conveyor) plan(ctx context.Context, w *crew.Worker) {
	workers, slot := c.path.workers, c.slot(c.planned)
	s := &strip{first: c.planned, known: c.next, unlisted: c.unlisted}
	s.heaps = c.path.heaps[slot*c.stripHeaps:][:min(c.stripHeaps, c.last-s.first)]
	sifted := w.Add(siftTask, func(w *crew.Worker) error {
		scratch := &workers[w.Index]
		scratch.depth = 0
		c.tryOld(scratch, s)
		s.depth = scratch.depth
		return nil
	})
	before := append(c.planCatchUp(w, s, sifted), sifted, c.finishBefore(s.first))
	c.finishes[slot] = w.Add(finishTask, func(w *crew.Worker) error { return c.finishStrip(ctx, w, s) }, before...)
	c.planned = s.end()
	for turn := s.first / c.spacing; c.byRare && turn < s.end()/c.spacing; turn++ {
		w.Add(sampleTask, func(*crew.Worker) error {
			c.sample(s.known - 1 - turn%kernel.Lanes)
			return nil
		})
	}
}

// planCatchUp adds the tasks in which a strip catches up, if the lag calls for any. They are short,
// since the finish has only the near lag's heaps to go on with meanwhile.
func (c *conveyor) planCatchUp(w *crew.Worker, s *strip, sifted *crew.Task) []*crew.Task {
	near := c.path.tuning.NearLag
	if near == 0 || c.lag <= 2*near {
		return nil
	}
	known := max(s.first-near, s.known)
	s.tileDepths = make([]uint64, len(s.heaps)/sift.TileHeaps)
	tasks := make([]*crew.Task, len(s.tileDepths), len(s.tileDepths)+2)
	for tile := range tasks {
		tasks[tile] = w.Add(catchUpTask, func(w *crew.Worker) error {
			scratch := &c.path.workers[w.Index]
			scratch.depth = 0
			c.catchUp(scratch, s.heaps[tile*sift.TileHeaps:][:sift.TileHeaps], known)
			s.tileDepths[tile] = scratch.depth
			return nil
		}, sifted, c.finishBefore(known))
	}
	return tasks
}

// finishStrip finishes a strip, and adds the tasks that this makes possible.
func (c *conveyor) finishStrip(ctx context.Context, w *crew.Worker, s *strip) error {
	scratch := &c.path.workers[w.Index]
	scratch.depth = slices.Max(append(s.tileDepths, s.depth))
	if err := c.finish(ctx, scratch, s); err != nil {
		return err
	}
	if to, depth := c.next-c.next%commitHeaps, c.depth; to > s.first {
		c.lastCommit = w.Add(commitTask, func(*crew.Worker) error {
			if err := c.commit(to, depth); err != nil {
				return refusedError{err}
			}
			return nil
		}, c.lastCommit)
	}
	// Beyond this many, the unlisted rare heaps cost more than a new list of taps.
	if ctx.Err() != nil || len(c.unlisted) > 32+len(c.listed)/256 {
		c.last = c.planned
	}
	if c.planned < c.last {
		c.path.parts.Extend(&c.view.Tape, c.next)
		if c.siftedClasses > 0 {
			c.path.taps.Extend(&c.view.Tape, c.next)
		}
		c.plan(ctx, w)
	}
	return nil
}
