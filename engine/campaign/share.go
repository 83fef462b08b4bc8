package campaign

import (
	"cmp"
	"time"

	"nimseq/engine"
	"nimseq/engine/budget"
)

// machine is what the turns have to share.
type machine struct {
	// Share is what is left beside the light turns and the list of games.
	budget.Share
	// lanes is how many light turns may run beside the others.
	lanes int
}

const (
	// A light turn takes a few milliseconds of a core, and many more waiting for the disk to sync, so several
	// run at once and none is counted against a core. Openings are light, and so is copying for a short run.
	openingHeaps, lightHeaps = 1 << 11, 1 << 16
	mostLanes, laneMemory    = 16, 4 << 20
	// playerMemory is for a waiting game.
	playerMemory = 2 << 10
)

// machineFor keeps back a little memory for the light turns and the list of games.
func machineFor(whole budget.Share, games int) (machine, error) {
	// The table comes once the turns are over, but is not to be refused only then.
	_, err := whole.KeepRows(games)
	rest := whole.Less(uint64(games) * playerMemory)
	lanes := min(mostLanes, uint64(games), rest.Sub(budget.Lanes).Memory/laneMemory)
	return machine{Share: rest.Beside(lanes*laneMemory, budget.Lanes), lanes: int(lanes)}, err
}

// share returns one thread and one of up to `most` equal shares of the memory, and how many those are.
func (m machine) share(most int) (share budget.Share, ways int) {
	share, ways = m.Divide(most)
	share.Workers = 1
	return share, ways
}

// candidateWeight is that of a game whose period awaits its proof.
const candidateWeight = 4

// weightOf is a game's claim on time. Games that have settled had few rare heaps, and a candidate is nearly a period.
func weightOf(r *engine.Report) float64 {
	switch {
	case r.AwaitsProof:
		return candidateWeight
	case r.Sparse && len(r.Rare) < 200:
		return 3
	case r.Sparse && len(r.Rare) < 2000:
		return 2
	}
	return 1
}

// costOf is the time of one core that a heap takes.
func costOf(rate float64, threads int) time.Duration {
	return time.Duration(float64(threads) / rate * float64(time.Second))
}

// The first turns last this long: longest where only the end matters, and shorter if the time would not go round thrice.
const (
	shortestTurn, usualTurn, longestTurn = 100 * time.Millisecond, 2 * time.Second, 10 * time.Second
	leastRounds                          = 3
)

// turnLength is the time of one core for a form's next turn. It is half of what the form has had, so turns grow
// and resuming costs ever less, yet no game is ahead of its share by more than half.
func (c *campaign) turnLength(f *form) time.Duration {
	if c.For == 0 {
		if f.goal() > 0 {
			return max(longestTurn, f.served/2)
		}
		return max(usualTurn, f.served/2)
	}
	weights := 0.0
	for _, other := range c.forms {
		if other.wanted {
			weights += other.leader.weight
		}
	}
	part := float64(c.machine.Workers) * f.leader.weight / max(weights, 1)
	first := min(max(time.Duration(float64(c.For)*min(part/leastRounds, 1)), shortestTurn), usualTurn)
	// Towards the end the turns shorten again, so that the shares come out even.
	return max(first, min(f.served/2, time.Duration(float64(time.Until(c.deadline))*min(part/2, 1))))
}

// debt orders the forms: the one that has had least for its weight goes next.
func (f *form) debt() float64 { return f.served.Seconds() / f.leader.weight }

// before reports whether f goes before another. Among those yet to be served, earlier commands count,
// so that many short commands are as fair as a long one.
func (f *form) before(other *form) bool {
	if f.wanted != other.wanted {
		return !f.wanted
	}
	return cmp.Or(cmp.Compare(f.debt(), other.debt()),
		cmp.Compare(f.leader.had.Seconds()/f.leader.weight, other.leader.had.Seconds()/other.leader.weight)) < 0
}
