package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/period"
	"nimseq/engine/twice"
)

// Screening is what a hunt's screen found of a game. It is kept in the journal, and most games need nothing more.
type Screening struct {
	Time     time.Time `json:"-"`
	Heaps    uint64    `json:"heaps"`
	MaxValue uint64    `json:"max_value"`
	// RareHeaps leaves out heap 0, and is nil without a sparse space.
	RareHeaps    *uint64 `json:"rare_heaps,omitempty"`
	LastRareHeap uint64  `json:"last_rare_heap,omitempty"`
	// Certificate is nil unless a period is proved, and Replayed names the method that checked it.
	Certificate *period.Certificate `json:"certificate,omitempty"`
	Replayed    string              `json:"replayed,omitempty"`
	// Without one, every eventual period has preperiod + period > ExcludedThrough. AwaitsProof says that there is a candidate.
	ExcludedThrough uint64            `json:"excluded_through,omitempty"`
	AwaitsProof     bool              `json:"awaits_proof,omitempty"`
	Digest          checkpoint.Digest `json:"digest,omitzero"`
	Seconds         float64           `json:"seconds"`
}

// Every game is screened to shortScreen heaps, which takes milliseconds even without a sparse space.
// One with few rare heaps takes little longer to reach longScreen.
const (
	shortScreen, longScreen = 1 << 14, 1 << 20
	fewRareHeaps            = 200
)

// ScreenHeaps is how far the screen takes a game with so many rare heaps, or nil for no sparse space.
func ScreenHeaps(rareHeaps *uint64) uint64 {
	if rareHeaps != nil && *rareHeaps <= fewRareHeaps {
		return longScreen
	}
	return shortScreen
}

// screen takes each game that has neither a run nor a screening through the screen, one on each core.
func (c *campaign) screen(ctx context.Context) {
	if c.For > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, c.deadline)
		defer cancel()
	}
	waiting := slices.DeleteFunc(slices.Clone(c.players), func(p *player) bool { return p.Started || p.Screened != nil })
	share, lanes := c.machine.share(c.machine.Workers)
	ticker := time.NewTicker(4 * tick)
	defer ticker.Stop()
	for busy := 0; ; {
		for ; busy < lanes && len(waiting) > 0 && ctx.Err() == nil && c.unkept == nil; busy++ {
			p := waiting[0]
			waiting = waiting[1:]
			go func() {
				s, err := c.screenGame(ctx, p.Goal.Game, share.Request())
				c.inbox <- func() { c.keepScreening(p, s, err) }
			}()
		}
		if busy == 0 {
			c.unscreened = 0
			return
		}
		select {
		case work := <-c.inbox:
			work()
			busy--
		case <-ticker.C:
			c.unscreened = len(waiting) + busy
			c.show()
		}
	}
}

func (c *campaign) screenGame(ctx context.Context, g game.Game, tuning engine.Tuning) (s *Screening, err error) {
	find := func() (*engine.Report, error) {
		r, err := engine.Find(ctx, g, engine.FindConfig{Heaps: shortScreen, Tuning: tuning})
		if err == nil && r.Proved == nil && ScreenHeaps(rareHeapsOf(r)) > shortScreen {
			return engine.Find(ctx, g, engine.FindConfig{Heaps: longScreen, Tuning: tuning})
		}
		return r, err
	}
	err = budget.Guard(func() error {
		r, err := find()
		if err == nil && c.Twice {
			r, err = twice.Again(r, find)
		}
		if err != nil {
			return err
		}
		s = screeningOf(r)
		if r.Proved != nil {
			s.Replayed, err = c.Hunt.Replay(ctx, Proof{r.Proved, s.RareHeaps, s.Seconds}, tuning)
		}
		return err
	})
	return s, err
}

func screeningOf(r *engine.Report) *Screening {
	s := &Screening{Time: time.Now().UTC(), Heaps: r.Heaps, MaxValue: uint64(r.Largest().Value), RareHeaps: rareHeapsOf(r),
		Certificate: r.Proved, Digest: r.Totals.Digest, Seconds: r.Seconds()}
	if r.Sparse && len(r.Rare) > 0 {
		s.LastRareHeap = r.Rare[len(r.Rare)-1].Heap
	}
	if r.Proved == nil {
		s.ExcludedThrough, s.AwaitsProof = r.Bound, r.AwaitsProof
	}
	return s
}

func (c *campaign) keepScreening(p *player, s *Screening, err error) {
	_, outgrown := errors.AsType[*budget.ShortError](err)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
	case outgrown: // Its run can have a larger share.
	case err != nil:
		c.setAside(p, err)
		p.form.settle(c.Each)
	default:
		p.Screened, p.solved = s, s.Certificate != nil
		if err := c.journal.add(entry{News: News{Time: s.Time, Kind: screened, Game: p.Game.String()}, Screened: s}); err != nil {
			c.unkept = cmp.Or(c.unkept, fmt.Errorf("cannot write the journal of %s: %w", c.Dir, err))
		}
		c.review(p)
	}
}

// SolvedInScreen reports whether the game's period is in its Screening, and in no run.
func (m Member) SolvedInScreen() bool {
	return !m.Started && m.Screened != nil && m.Screened.Certificate != nil
}
