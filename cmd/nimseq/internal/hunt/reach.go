package hunt

import (
	"cmp"
	"slices"

	"nimseq/engine/campaign"
)

// Searched is the most heaps in which anyone is known to have found no period.
func (q *Quarry) Searched() (heaps uint64) {
	for _, b := range slices.Concat(q.Known.Bounds, q.Known.OlderBounds) {
		heaps = max(heaps, b.Heaps)
	}
	if ours := q.Known.Computed; ours != nil {
		heaps = max(heaps, ours.Heaps)
	}
	return heaps
}

func (q *Quarry) rareHeaps() *uint64 {
	if q.Known.Computed == nil {
		return nil
	}
	return q.Known.Computed.RareHeaps
}

// secondsTo is a low estimate of the time that one core takes to reach a heap, so that no game is left out in doubt.
func (q *Quarry) secondsTo(heaps uint64) float64 {
	const perHeap, perRareHeap, perSplit = 3e-9, 0.15e-9, 5e-12
	n := float64(heaps)
	if rare := q.rareHeaps(); rare != nil {
		return n * (perHeap + perRareHeap*float64(*rare))
	}
	return n * n * perSplit
}

// LeaveOut marks the games that would not pass what is known of them in their share of so many seconds of one core.
// Each leaves more time for the others, so the most hopeless go first. reached gives the heaps of a game's run so far.
func LeaveOut(quarries []*Quarry, coreSeconds float64, reached func(*Quarry) uint64) {
	type chase struct {
		*Quarry
		weight, seconds float64
	}
	var behind []chase
	weights := 0.0
	for _, q := range quarries {
		weight := campaign.Promise(q.rareHeaps())
		weights += weight
		if q.Searched() > campaign.ScreenHeaps(q.rareHeaps()) {
			behind = append(behind, chase{q, weight, q.secondsTo(q.Searched()) - q.secondsTo(reached(q))})
		}
	}
	slices.SortStableFunc(behind, func(a, b chase) int { return cmp.Compare(b.seconds/b.weight, a.seconds/a.weight) })
	for _, c := range behind {
		if c.seconds <= coreSeconds*c.weight/max(weights, c.weight) {
			return
		}
		c.LeftOut = true
		weights -= c.weight
	}
}
