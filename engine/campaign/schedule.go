package campaign

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/status"
)

// tick is how often the turns are looked at.
const tick = 50 * time.Millisecond

// schedule gives out turns until none is wanted or allowed, and all have ended.
func (c *campaign) schedule(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ticks := 0; ; {
		over := ctx.Err() != nil || c.unkept != nil || c.For > 0 && time.Until(c.deadline) <= 0
		blocked := false
		if !over {
			blocked = c.startTurns(ctx)
		}
		if len(c.turns) == 0 {
			c.show()
			return
		}
		c.endTurns(over, blocked)
		select {
		case work := <-c.inbox:
			work()
		case <-ticker.C:
			if ticks++; ticks%4 == 0 {
				c.show()
			}
		}
	}
}

func (f *form) waiting() bool { return !f.running && (f.wanted || f.behind) }

// light reports whether the form's next turn is an opening, or a little copying.
func (f *form) light() bool {
	switch {
	case f.wide, f.leader.Screened != nil:
		return false
	case f.wanted:
		return f.leader.heaps < openingHeaps
	}
	return f.leader.heaps <= lightHeaps
}

// next returns the waiting form that is to go next, or nil.
func (c *campaign) next() (next *form) {
	for _, f := range c.forms {
		switch {
		case !f.waiting():
		case f.light():
			return f
		case next == nil || f.before(next):
			next = f
		}
	}
	return next
}

// load is what the present turns hold.
type load struct {
	light, heavy, threads int
	// memory is a fraction of the whole.
	memory float64
}

func (c *campaign) load() (l load) {
	for _, t := range c.turns {
		if t.light && c.machine.lanes > 0 {
			l.light++
		} else {
			l.heavy, l.threads, l.memory = l.heavy+1, l.threads+t.share.Workers, l.memory+1/float64(t.ways)
		}
	}
	return l
}

// startTurns starts as many turns as fit. It reports whether the next one is held up by memory or disk.
// None goes ahead of that one, or a large game would wait for ever.
func (c *campaign) startTurns(ctx context.Context) (blocked bool) {
	first := len(c.turns)
	for f := c.next(); f != nil; f = c.next() {
		t, l := &turn{form: f, leader: f.leader, light: f.light(), now: c.clock.Elapsed}, c.load()
		t.share, t.ways = c.machine.share(min(c.contenders(), cmp.Or(f.ways, c.machine.Workers)))
		if t.light && c.machine.lanes > 0 {
			if l.light >= c.machine.lanes {
				break
			}
		} else if l.threads >= c.machine.Workers {
			break
		} else if blocked = l.memory+1/float64(t.ways) > 1+1e-9; blocked {
			break
		}
		if c.grantDisk(ctx, t) {
			f.running, c.turns = true, append(c.turns, t)
		} else if blocked = len(c.turns) > 0; blocked {
			break
		} else {
			c.setAside(f.leader, c.diskShortage(2*f.leastRoom()))
			f.settle(c.Each)
		}
	}
	spare := c.machine.Workers - c.load().threads
	for i, threads := range c.idealThreads() {
		if t := c.turns[i]; i >= first {
			more := min(threads-1, spare)
			t.share.Workers, spare = 1+more, spare-more
			c.start(ctx, t)
		}
	}
	return blocked
}

// contenders is the number of forms that will want a core.
func (c *campaign) contenders() (n int) {
	for _, f := range c.forms {
		if f.wanted || f.behind {
			if n++; n == c.machine.Workers {
				break
			}
		}
	}
	return n
}

// idealThreads is how many cores each turn would get if they were dealt now.
func (c *campaign) idealThreads() []int {
	var costs []time.Duration
	cores := c.machine.Workers
	for _, t := range c.turns {
		if t.computes() {
			costs = append(costs, t.cost())
		} else {
			cores-- // It copies, or is an opening and will soon want its core.
		}
	}
	if f := c.next(); f != nil && f.light() {
		cores = 0
	}
	dealt, ideal := budget.DealThreads(costs, cores), make([]int, len(c.turns))
	for i, t := range c.turns {
		if ideal[i] = 1; t.computes() {
			ideal[i], dealt = dealt[0], dealt[1:]
		}
	}
	return ideal
}

// endTurns ends each turn that has had its time, if anything is gained by that. With a core for every game, they just run.
func (c *campaign) endTurns(over, blocked bool) {
	next, spare := c.next(), c.machine.Workers-c.load().threads
	for i, ideal := range c.idealThreads() {
		t := c.turns[i]
		if over {
			t.end()
		}
		if !t.computes() {
			continue
		}
		ran, paid := t.timing()
		spent, threads := ran*time.Duration(t.share.Workers), t.share.Workers
		due := paid && spent >= t.length
		switch heaps := t.seen().Heaps; {
		case c.Each > 0 && t.form.had()+spent >= c.Each,
			// A record is announced once it is saved.
			t.passesRecord(heaps),
			due && (c.Pick != nil || ideal < threads),
			due && next != nil && (threads > 1 || (t.form.served+spent).Seconds()/t.leader.weight > next.debt()),
			blocked && paid && spent >= min(t.length, usualTurn):
			t.end()
		case next == nil && paid && ideal > threads && spare > 0 && c.timeLeft(t) > max(ran/100, shortestTurn):
			t.end()
		}
	}
}

// timeLeft estimates how long a turn could go on.
func (c *campaign) timeLeft(t *turn) time.Duration {
	left := time.Hour
	if c.For > 0 {
		left = min(left, time.Until(c.deadline))
	}
	if t.goal > 0 {
		heaps := float64(t.goal) - float64(t.seen().Heaps)
		left = time.Duration(min(float64(left), heaps*float64(t.cost())/float64(t.share.Workers)))
	}
	return left
}

func (c *campaign) show() {
	p := Progress{Games: len(c.players), Unscreened: c.unscreened}
	for _, t := range c.turns {
		if seen := t.seen(); t.computes() && seen.Heaps > 0 {
			c.lookOut(t.leader, seen)
			p.Running = append(p.Running, Running{Progress: seen, Goal: t.leader.Goal.Heaps, Threads: t.share.Workers})
		}
	}
	for _, member := range c.players {
		switch {
		case member.failed:
			p.SetAside++
		case member.form.leader.solved:
			p.Solved++
		case !member.form.wanted:
			p.Stopped++
		}
	}
	c.status.Set(status.Work{Games: status.GameCounts{All: p.Games, Solved: p.Solved, Stopped: p.Stopped, SetAside: p.SetAside}})
	if c.Progress != nil {
		c.Progress(p)
	}
}

// leave takes an ended turn off the machine.
func (c *campaign) leave(t *turn, last engine.Progress) {
	f := t.form
	c.turns = slices.DeleteFunc(c.turns, func(other *turn) bool { return other == t })
	if t.computes() {
		c.lookOut(t.leader, last)
		f.served += (t.now() - t.began) * time.Duration(t.share.Workers)
	}
	f.running, f.behind, f.worked = false, t.retry, f.worked || t.goes
	f.settle(c.Each)
	if !f.wanted {
		t.leader.lookout = nil
	}
	// The cousins of a leader that has failed have followed nobody.
	if f.leader != nil && f.leader != t.leader && t.leader.failed {
		f.behind = true
		f.settle(c.Each)
	}
}
