package campaign

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"nimseq/engine"
	"nimseq/engine/period"
)

// Hunt makes a campaign look for periods. Each game is screened in memory first, and gets a run only with its first turn.
// The time goes to the games with few rare heaps, and what earlier commands gave counts.
type Hunt struct {
	// Families are kept with the campaign, for Hunted to return.
	Families []string
	// Keep, if set, is given the goals of this shard, and returns those that are worth hunting.
	Keep func([]Goal) []Goal
	// Replay checks a period before it is announced, and names the method or else returns "".
	// After an error the game is set aside. It is called from several goroutines.
	Replay func(context.Context, Proof, engine.Tuning) (method string, err error)
}

// Proof is a period that a hunt has found, with what it took.
type Proof struct {
	*period.Certificate
	// RareHeaps is nil without a sparse space, and Seconds is the time of one core.
	RareHeaps *uint64
	Seconds   float64
}

// Hunted returns the families of the hunts in dir, or nil if it is an ordinary campaign.
func Hunted(dir string) []string {
	entries, _ := readJournals(dir) // Run and List say what is wrong with them.
	return familiesIn(entries)
}

func familiesIn(entries []entry) (families []string) {
	for _, e := range entries {
		for _, family := range e.Families {
			if !slices.Contains(families, family) {
				families = append(families, family)
			}
		}
	}
	return families
}

// takeUp returns the goals to hunt, and the families that the journals lack.
func (h *Hunt) takeUp(goals []Goal, entries []entry) (kept []Goal, added []string) {
	if h.Keep != nil {
		goals = h.Keep(slices.Clone(goals))
	}
	listed := familiesIn(entries)
	return goals, slices.DeleteFunc(slices.Clone(h.Families), func(family string) bool { return slices.Contains(listed, family) })
}

// LikelyRareHeaps is the most rare heaps of any game that is known to have a period above a million.
const LikelyRareHeaps = 36

// Promise is an open game's claim on a hunt's time, given its rare heaps, or nil if it has no sparse space.
// No way is known to tell which of the likely games will settle next, so they all get 1.
func Promise(rareHeaps *uint64) float64 {
	const leastIfSparse, withoutSparseSpace = 1e-4, 1e-5
	if rareHeaps == nil {
		return withoutSparseSpace
	}
	return max(math.Pow(LikelyRareHeaps/float64(max(*rareHeaps, LikelyRareHeaps)), 3), leastIfSparse)
}

// huntWeight is Promise, but for a game with a candidate, which is nearly a period.
func huntWeight(rareHeaps *uint64, awaitsProof bool) float64 {
	if awaitsProof {
		return candidateWeight
	}
	return Promise(rareHeaps)
}

// judge gives a run's standing its weight in a hunt, and any proof that is to be replayed.
func (s *standing) judge(r *engine.Report) {
	s.weight = huntWeight(rareHeapsOf(r), r.AwaitsProof)
	if r.Proved != nil {
		s.proof = &Proof{new(*r.Proved), rareHeapsOf(r), s.had.Seconds()}
		s.findings = slices.DeleteFunc(s.findings, func(n News) bool { return n.Kind == PeriodProved })
	}
}

func rareHeapsOf(r *engine.Report) *uint64 {
	if !r.Sparse {
		return nil
	}
	return new(uint64(len(r.Rare)))
}

// screenCredit is the time that every game is taken to have had already. Divided by a small weight, it keeps an
// unlikely game waiting, and without a directory, until the likely ones have had long.
const screenCredit = 100 * time.Millisecond

// lineUp puts the screened games in the order of their first turns.
func (c *campaign) lineUp() {
	for _, f := range c.forms {
		for _, p := range f.players {
			if s := p.Screened; s != nil && !p.Started {
				p.solved, p.weight = s.Certificate != nil, huntWeight(s.RareHeaps, s.AwaitsProof)
			}
		}
		f.served = screenCredit + f.had()
		f.settle(c.Each)
	}
	slices.SortStableFunc(c.forms, func(a, b *form) int { return cmp.Compare(a.screenedRareHeaps(), b.screenedRareHeaps()) })
}

func (f *form) screenedRareHeaps() uint64 {
	if s := f.players[0].Screened; s != nil && s.RareHeaps != nil {
		return *s.RareHeaps
	}
	return math.MaxUint64
}

// confirm replays a run's proof, and returns the work that announces it.
func (c *campaign) confirm(ctx context.Context, p *player, proof Proof, tuning engine.Tuning) func() {
	method, err := c.Hunt.Replay(ctx, proof, tuning)
	return func() {
		switch {
		case ctx.Err() != nil: // The next command takes it up.
		case err != nil:
			c.setAside(p, err)
		default:
			news := periodNews(proof.Certificate)
			news.Replayed = method
			if method != "" {
				news.Text += fmt.Sprintf(", and replayed by the %s method", method)
			}
			c.announce(p, news)
		}
	}
}

// confirmSaved deals with the periods that were saved, but whose replay a stop cut short.
func (c *campaign) confirmSaved(ctx context.Context) {
	for _, p := range c.players {
		announced := slices.ContainsFunc(p.News, func(n News) bool { return n.Kind == PeriodProved })
		if p.proof != nil && !announced {
			c.confirm(ctx, p, *p.proof, c.machine.Request())()
		}
	}
}
