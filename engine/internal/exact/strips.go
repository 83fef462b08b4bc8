package exact

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync"

	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/space"
)

// longestStrip is the most heaps in a strip.
const longestStrip = 512

var (
	siftTask    = &crew.Kind{Name: "sift"}
	catchUpTask = &crew.Kind{Name: "catch up", Urgent: true}
	finishTask  = &crew.Kind{Name: "finish", Serial: true}
	planTask    = &crew.Kind{Name: "plan", Serial: true}
	rankTask    = &crew.Kind{Name: "rank runs", Serial: true}
	proveTask   = &crew.Kind{Name: "prove"}
	commitTask  = &crew.Kind{Name: "commit", Serial: true}
	sampleTask  = &crew.Kind{Name: "sample"}
)

// strip is some heaps in a row, which one worker takes at a time.
type strip struct {
	// Its sift reads only heaps below known. The rare ones among them that the block has not listed are here.
	first, known uint64
	unlisted     []space.Rare
	heaps        []pendingHeap
	// Its finish leaves this for the plans that follow.
	after progress
}

// progress is how far the finish has come.
type progress struct {
	next     uint64
	unlisted []space.Rare
	stopped  bool
}

func (s *strip) end() uint64 { return s.first + uint64(len(s.heaps)) }

// conveyor keeps a lag's worth of a block's strips in hand: once one is finished, the next is planned. What each task
// reads depends only on its place in the block, and not on how the workers happen to take turns.
type conveyor struct {
	*block
	// One heap in `spacing` is sampled.
	stripHeaps, spacing uint64

	// Only the plans use these. Strips are planned up to heap `planned`, and will be up to `last`.
	planned, last uint64
	// finishes holds the finish of each strip in hand, by slot.
	finishes []*crew.Task
	lastPlan *crew.Task
	// uncommitted lists what the next commit waits for: the last one, and the proofs since.
	uncommitted []*crew.Task

	// stop is why the finish has ended early.
	stop error

	mu sync.Mutex
	// depth is at least the smaller part of every witness of the tasks that are done.
	depth uint64
	// The heaps from `void` on are not to be committed.
	void uint64
}

func (b *block) runStrips(ctx context.Context) error {
	b.follow(b.end)
	c := &conveyor{block: b, stripHeaps: b.stripLength(), spacing: b.sampleSpacing(), planned: b.start, last: b.end, void: math.MaxUint64}
	c.finishes = make([]*crew.Task, b.lag/c.stripHeaps)
	err := crew.Run(ctx, b.path.access.Budget, func(w *crew.Worker) {
		if b.path.ranking.Due() {
			w.Add(rankTask, func(*crew.Worker) error {
				b.path.ranking.Prepare()
				return nil
			})
		}
		for c.planned < min(c.last, b.start+b.lag) {
			c.plan(ctx, w, progress{next: b.start, unlisted: b.unlisted})
		}
	})
	if c.void < b.next || errors.Is(c.stop, errUnproved) {
		b.path.firstGuess, c.stop = c.void+1, nil
	}
	if err == nil {
		err = cmp.Or(c.commitBelow(b.next), c.stop)
	}
	// The sifts must not keep a guess that was wrong.
	heaps := b.path.access.View().Heaps
	b.path.parts.Forget(heaps)
	b.path.taps.Forget(heaps)
	return err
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

// task makes a task of some work on a strip. It is left out if the strip has become void.
func (c *conveyor) task(s *strip, work func(*crew.Worker, *worker)) func(*crew.Worker) error {
	return func(w *crew.Worker) error {
		c.mu.Lock()
		void := s.first >= c.void
		c.mu.Unlock()
		if void {
			return nil
		}
		scratch := &c.path.workers[w.Index]
		scratch.depth = 0
		work(w, scratch)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.depth = max(c.depth, scratch.depth)
		return nil
	}
}

func (c *conveyor) voidFrom(n uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.void = min(c.void, n)
}

// plan adds the tasks of the next strip, which takes the slot of the one that has just been finished.
func (c *conveyor) plan(ctx context.Context, w *crew.Worker, now progress) {
	slot := c.slot(c.planned)
	s := &strip{first: c.planned, known: now.next, unlisted: now.unlisted}
	s.heaps = c.path.heaps[slot*c.stripHeaps:][:min(c.stripHeaps, c.last-s.first)]
	ready := w.Add(siftTask, c.task(s, func(_ *crew.Worker, scratch *worker) { c.tryOld(scratch, s) }))
	if c.catchesUp() {
		// The strips in between are finished while this one catches up, and with many workers they must be more.
		known := max(s.first-max(c.path.tuning.NearLag, c.lag/4), s.known)
		catchUp := c.task(s, func(_ *crew.Worker, scratch *worker) { c.catchUp(scratch, s.heaps, known) })
		ready = w.Add(catchUpTask, catchUp, ready, c.finishBefore(known))
	}
	finish := c.task(s, func(_ *crew.Worker, scratch *worker) { c.finishStrip(ctx, scratch, s) })
	c.finishes[slot], c.planned = w.Add(finishTask, finish, ready, c.finishBefore(s.first)), s.end()
	c.lastPlan = w.Add(planTask, c.task(s, func(w *crew.Worker, _ *worker) { c.goOn(ctx, w, s) }), c.finishes[slot], c.lastPlan)

	for turn := s.first / c.spacing; c.byRare && turn < s.end()/c.spacing; turn++ {
		w.Add(sampleTask, c.task(s, func(*crew.Worker, *worker) { c.sample(s.known - 1 - turn%kernel.Lanes) }))
	}
}

func (c *conveyor) finishStrip(ctx context.Context, scratch *worker, s *strip) {
	c.stop = c.finish(ctx, scratch, s)
	s.after = progress{c.next, c.unlisted, c.stop != nil}
	if c.stop != nil {
		c.voidFrom(c.next)
	}
}

// goOn adds the tasks that a strip's finish has made possible. The next finish does not wait for it.
func (c *conveyor) goOn(ctx context.Context, w *crew.Worker, s *strip) {
	finished := s.after.next
	if c.guessing {
		c.uncommitted = append(c.uncommitted, w.Add(proveTask, c.task(s, func(_ *crew.Worker, scratch *worker) {
			reached := c.prove(scratch, s.first, finished)
			if reached < finished {
				c.voidFrom(reached)
			}
		})))
	}
	if s.after.stopped {
		return
	}
	to := finished - finished%c.path.tuning.LongestLag
	if to > s.first {
		c.uncommitted = []*crew.Task{w.Add(commitTask, func(*crew.Worker) error { return c.commitBelow(to) }, c.uncommitted...)}
	}
	// Beyond this many, the unlisted rare heaps cost more than a new list of taps.
	if ctx.Err() != nil || len(s.after.unlisted) > 32+len(c.listed)/256 {
		c.last = c.planned
	}
	if c.planned < c.last {
		c.path.parts.Extend(&c.view.Tape, finished)
		if c.siftedClasses > 0 {
			c.path.taps.Extend(&c.view.Tape, finished)
		}
		c.plan(ctx, w, s.after)
	}
}

// commitBelow commits the heaps below `to` that are not void. All their tasks are done.
func (c *conveyor) commitBelow(to uint64) error {
	c.mu.Lock()
	to, depth := min(to, c.void), c.depth
	c.mu.Unlock()
	return c.commit(to, depth)
}
