package engine

import (
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/space"
	"nimseq/engine/period"
)

// Progress is how far a run has come.
type Progress struct {
	Game game.Game
	// From is where this process began, and Heaps how many are proved now.
	From, Heaps uint64
	MaxValue    uint16
	// RareHeaps are under the best mask so far, which makes a sparse space only if Sparse.
	// Both may be as old as the last save.
	Sparse    bool
	RareHeaps int
}

// Event is a finding that is worth announcing. A run that was killed before it saved one finds it again.
type Event struct {
	Kind EventKind
	// Heap and Value are those of a late rare heap.
	Heap  uint64
	Value uint16
	// Period is the certificate of a proved period, or the one that a candidate will have if it lasts.
	Period *period.Certificate
}

// EventKind says what was found.
type EventKind int

// The kinds of Event.
const (
	PeriodProved EventKind = iota + 1
	// CandidateFound is a period that holds so far, and is not proved.
	CandidateFound
	// LateRareHeap is a rare heap n from 2^20 on, with at most three others between n/2 and n.
	LateRareHeap
)

const progressEvery = 100 * time.Millisecond

// reporter tells a run's caller of its progress and its findings.
type reporter struct {
	onProgress func(Progress)
	onEvent    func(Event)
	progress   Progress
	shownAt    time.Time
	// The findings below heap `seen`, and this candidate, are no news.
	seen      uint64
	candidate *period.Certificate
}

func (r *reporter) begin(g game.Game, w *work) {
	sp := w.solver.Space()
	r.progress = Progress{Game: g, From: sp.Heaps, Sparse: sp.Sparse, RareHeaps: countRare(sp)}
	r.seen, r.candidate = sp.Heaps, w.watch.Status(0).Candidate
	r.show(w.tally)
}

func (r *reporter) advanced(tally *checkpoint.Tally) {
	if time.Since(r.shownAt) > progressEvery {
		r.show(tally)
	}
}

func (r *reporter) show(tally *checkpoint.Tally) {
	r.shownAt = time.Now()
	if r.onProgress != nil {
		r.progress.Heaps, r.progress.MaxValue = tally.Heaps(), tally.MaxValue()
		r.onProgress(r.progress)
	}
}

// stopped announces what is new since the solver last stopped.
func (r *reporter) stopped(sp checkpoint.Space, watch *period.Watch) {
	r.progress.Sparse, r.progress.RareHeaps = sp.Sparse, countRare(sp)
	if r.onEvent == nil {
		return
	}
	for _, h := range lateRareHeaps(r.progress.Game, sp, r.seen) {
		r.onEvent(Event{Kind: LateRareHeap, Heap: h.Heap, Value: h.Value})
	}
	status := watch.Status(0)
	c, old := status.Candidate, r.candidate
	if c != nil && (old == nil || c.Period != old.Period || c.Preperiod != old.Preperiod) {
		r.onEvent(Event{Kind: CandidateFound, Period: c})
	}
	if status.Proved != nil {
		r.onEvent(Event{Kind: PeriodProved, Period: status.Proved})
	}
	r.seen, r.candidate = sp.Heaps, status.Candidate
}

func countRare(sp checkpoint.Space) int {
	if sp.Sparse {
		return len(sp.Rare)
	}
	return int(space.MaskOf(sp).RareHeaps(sp.Counts))
}
