package campaign

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/forecast"
	"nimseq/engine/status"
	"nimseq/engine/twice"
)

// turn is a form's time on the machine: its leader's run goes on, and then its cousins copy the new values.
type turn struct {
	form   *form
	leader *player
	light  bool
	// goes says that the leader goes on, to heap `goal` unless that is 0. Otherwise there is only copying.
	goes bool
	goal uint64
	// share is one of `ways` equal shares of the memory.
	share budget.Share
	ways  int
	// size is the form's on the disk, room what the turn may add to it, and offer what its runs' budgets allow.
	size, room, offer uint64
	// length is the time of one core that it is to have.
	length time.Duration
	now    func() time.Duration
	began  time.Duration
	end    context.CancelFunc
	// retry says that a run of it is to try again with a larger share.
	retry bool

	// proof belongs to the run's goroutine.
	proof *Proof

	// The run's goroutine writes these.
	mu sync.Mutex
	// loaded is the time at which the run began to compute, and 0 before that.
	loaded   time.Duration
	progress engine.Progress
}

func (t *turn) computes() bool { return !t.light && t.form.wanted }

func (t *turn) seen() engine.Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.progress
}

func (t *turn) see(p engine.Progress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress = p
	if t.loaded == 0 && p.Doing != status.Loading {
		t.loaded = max(t.now(), 1)
	}
}

// timing says how long the run has computed, and whether that has paid for loading it ten times over.
func (t *turn) timing() (ran time.Duration, paid bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loaded == 0 {
		return 0, false
	}
	ran = t.now() - t.loaded
	return ran, ran >= max(10*(t.loaded-t.began), shortestTurn)
}

// cost is the time of one core that a heap takes, in this turn if it has shown that yet.
func (t *turn) cost() time.Duration {
	ran, _ := t.timing()
	if p := t.seen(); ran > time.Second && p.Heaps > p.From {
		return costOf(float64(p.Heaps-p.From)/ran.Seconds(), t.share.Workers)
	}
	return t.leader.cost
}

func (t *turn) passesRecord(heaps uint64) bool {
	record := t.leader.Goal.Record
	return record > 0 && t.leader.heaps <= record && heaps > record
}

// start sets a turn going on a goroutine of its own, which leaves all else to the campaign's inbox.
func (c *campaign) start(ctx context.Context, t *turn) {
	f := t.form
	t.goes, t.goal, t.began = f.wanted, f.goal(), t.now()
	switch {
	case f.onlyOwing:
		t.goal = t.leader.heaps
	case t.light:
		t.goal = min(cmp.Or(t.goal, openingHeaps), openingHeaps)
	case c.Pick != nil && t.leader.heaps < judgedHeaps:
		t.goal = min(cmp.Or(t.goal, judgedHeaps), judgedHeaps)
	}
	if t.computes() {
		t.length = c.turnLength(f)
		if t.leader.lookout == nil {
			t.leader.lookout = forecast.NewLookout(t.leader.Dir, t.leader.Goal, c.machine.Whole())
		}
	}
	lead, followers := c.configOf(t, t.leader), f.followers()
	lead.Heaps, lead.Progress = t.goal, t.see
	follow := make([]engine.Config, len(followers))
	for i, p := range followers {
		follow[i] = c.configOf(t, p)
		follow[i].Cousin = lead.Dir
	}

	var timed context.Context
	timed, t.end = context.WithCancel(ctx)
	go func() {
		defer t.end()
		sound := !t.goes || c.carryOut(ctx, timed, t, t.leader, lead)
		if sound && t.proof != nil {
			c.inbox <- c.confirm(ctx, t.leader, *t.proof, lead.Tuning)
		}
		for i, p := range followers {
			if sound && ctx.Err() == nil {
				c.carryOut(ctx, ctx, t, p, follow[i])
			}
		}
		c.inbox <- func() { c.leave(t, t.seen()) }
	}()
}

func (c *campaign) configOf(t *turn, p *player) engine.Config {
	return engine.Config{
		Game: p.Game, Dir: p.Dir, Heaps: p.Goal.Heaps, DiskShare: t.diskOf(p), Tuning: t.share.Request(),
		SaveEvery: c.SaveEvery, Version: c.Version, NoLock: c.NoLock,
		Notice: func(line string) { c.inbox <- func() { c.notify(p, line) } },
		OnEvent: func(e engine.Event) {
			if e.Kind == engine.LateRareHeap {
				c.inbox <- func() { c.announce(p, rareHeapNews(e.Heap, e.Value)) }
			}
		},
	}
}

// carryOut runs one game on the turn's goroutine until `timed` ends, and reports whether all went well.
func (c *campaign) carryOut(ctx, timed context.Context, t *turn, p *player, cfg engine.Config) bool {
	var report *engine.Report
	err := budget.Guard(func() (err error) {
		report, err = twice.Run(ctx, twice.Config{Config: cfg, Wait: c.Twice, NoSpare: true, EndSearch: timed.Done()})
		return err
	})
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	var s standing
	if report != nil {
		s = c.standingOf(report, p.Goal)
		t.proof = s.proof
	}
	c.inbox <- func() {
		if report != nil {
			c.take(p, report, s)
		}
		if err != nil && !c.enlarge(t, p, err) {
			c.setAside(p, err)
		}
		c.review(p)
	}
	return err == nil
}

// enlarge reports whether a run has only outgrown its share, and if so gives its form a larger one next time.
func (c *campaign) enlarge(t *turn, p *player, err error) bool {
	short, ok := errors.AsType[*budget.ShortError](err)
	switch f := t.form; {
	case !ok:
		return false
	case short.Budget == "disk":
		f.room = max(t.room+checkpoint.MinDisk, (short.Need-min(short.Need, p.size))*uint64(len(f.players)))
	case t.ways == 1:
		return false
	default:
		f.ways = min(t.ways-1, max(1, int(float64(t.ways)*float64(short.Have)/float64(short.Need))))
		c.notify(p, "it has outgrown its share of the memory, so fewer games will run beside it")
	}
	t.retry = true
	return true
}
