package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/internal/space"
	"nimseq/engine/period"
)

func commas(n uint64) string { return humanize.Comma(int64(n)) }

// findingsOf is all the news that a report holds.
func findingsOf(r *engine.Report, goal Goal) (news []News) {
	for _, s := range r.Suspects {
		rule, _ := r.Game.Octal()
		if s.Outcome == checkpoint.RareHeap && !space.OnlyAwaitsMask(rule, r.Counts, checkpoint.Heap{Heap: s.Heap, Value: s.Value}) {
			news = append(news, rareHeapNews(s.Heap, s.Value))
		}
	}
	for _, h := range space.Discoveries(r.Game, r.Space, 0) {
		news = append(news, rareHeapNews(h.Heap, h.Value))
	}
	if c := r.Proved; c != nil {
		return append(news, periodNews(c))
	}
	if goal.Record > 0 && r.Heaps > goal.Record {
		news = append(news, News{Kind: RecordPassed, Heap: goal.Record,
			Text: fmt.Sprintf("passed the published bound of %s heaps", commas(goal.Record))})
	}
	return news
}

func periodNews(c *period.Certificate) News {
	return News{Kind: PeriodProved, Heap: c.Preperiod, Text: fmt.Sprintf("period %s from heap %s, proved", commas(c.Period), commas(c.Preperiod))}
}

func rareHeapNews(heap uint64, value uint16) News {
	return News{Kind: LateRareHeap, Heap: heap, Text: fmt.Sprintf("heap %s is a late rare heap, of value %d", commas(heap), value)}
}

// review announces whatever a game has found, and takes it off the list of those set aside once it is sound again.
func (c *campaign) review(p *player) {
	// A cousin makes no receipts, but copies only what the leader owes nothing for.
	if p.owes && p == p.form.leader {
		return
	}
	for _, n := range p.findings {
		c.announce(p, n)
	}
	p.findings = nil
	if !p.failed && (p.done() || p.heaps > p.asideAt) {
		c.announce(p, News{Kind: takenUp})
	}
}

// announce keeps a piece of news and passes it on, unless that has been done before.
func (c *campaign) announce(p *player, n News) {
	n.Time, n.Game = time.Now().UTC(), p.Game.String()
	fresh := p.note(n)
	if fresh {
		if err := c.journal.add(entry{News: n}); err != nil {
			c.unkept = cmp.Or(c.unkept, fmt.Errorf("cannot write the journal of %s, whose runs are saved: %w", c.Dir, err))
		}
	}
	// Whoever tries a game again wants to hear that it failed again.
	if c.OnNews != nil && n.Kind != takenUp && (fresh || n.Kind == SetAside) {
		c.OnNews(n)
	}
}

// setAside takes a game out of this command. The next one tries it again.
func (c *campaign) setAside(p *player, reason error) {
	p.failed = true
	c.announce(p, News{Kind: SetAside, Heap: p.heaps, Text: reason.Error()})
	cause, _ := engine.Blame(reason)
	_, outgrown := errors.AsType[*budget.ShortError](reason)
	if cause == engine.CauseCall || outgrown || errors.Is(reason, checkpoint.ErrLocked) {
		return
	}
	if earlier, _ := engine.Blame(c.failure); c.failure == nil || cause == engine.CauseDamage && earlier != cause {
		c.failure = fmt.Errorf("%s was set aside: %w", p.Game, reason)
	}
}

func (c *campaign) notify(p *player, line string) {
	if c.Notice != nil {
		c.Notice(p.Game.String() + ": " + line)
	}
}

func (c *campaign) lookOut(p *player, seen engine.Progress) {
	for _, warning := range p.lookout.See(seen) {
		c.notify(p, warning)
	}
}
