package engine

import (
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
	"nimseq/engine/internal/space"
	"nimseq/engine/period"
	"nimseq/engine/status"
)

// Progress is how far a run has come.
type Progress struct {
	Game game.Game
	// From is where this process began, and Heaps how many are proved now.
	// Twice is how many Config.AfterSave has said to be computed twice.
	From, Heaps, Twice uint64
	MaxValue           uint16
	// RareHeaps are under the best mask so far, which makes a sparse space only if Sparse.
	// Both may be as old as the last save.
	Sparse    bool
	RareHeaps int
	Doing     status.Activity
	// Searched is the share of a suspect's splits that have been tried, while that is what the run is doing.
	Searched float64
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

// reporter tells a run's caller of its progress and its findings, and keeps its status up to date.
type reporter struct {
	onProgress func(Progress)
	onEvent    func(Event)
	status     *status.Writer
	// name is the game's, which may take long to spell.
	name     string
	progress Progress
	// tally is nil until the last save is loaded.
	tally   *checkpoint.Tally
	shownAt time.Time
	twice   uint64
	// The findings below heap `seen`, and this candidate, are no news.
	seen      uint64
	candidate *period.Certificate
}

// newReporter begins with the last save. Stop its status before the run is unlocked.
func newReporter(cfg Config, g game.Game, saved checkpoint.Space, threads int, started time.Time) *reporter {
	r := &reporter{onProgress: cfg.Progress, onEvent: cfg.OnEvent, name: g.String()}
	r.progress = Progress{Game: g, From: saved.Heaps, Heaps: saved.Heaps, Sparse: saved.Sparse, RareHeaps: countRare(saved), Doing: status.Loading}
	r.progress.MaxValue = uint16(max(len(saved.Counts[0]), len(saved.Counts[1]), 1) - 1)
	terms := status.Terms{Limit: cfg.Heaps, Threads: threads, NoLock: cfg.NoLock}
	if cfg.For > 0 {
		terms.Deadline = started.Add(cfg.For).UTC()
	}
	r.status = status.Start(cfg.Dir, terms, r.work())
	return r
}

func (r *reporter) begin(w *work) {
	sp := w.solver.Space()
	r.progress.From, r.progress.Sparse, r.progress.RareHeaps = sp.Heaps, sp.Sparse, countRare(sp)
	r.seen, r.candidate = sp.Heaps, w.watch.Status(0).Candidate
	r.turnTo(status.Computing)
}

// turnTo shows a new activity at once, since the next word may be minutes away, and the same one now and then.
func (r *reporter) turnTo(doing status.Activity) {
	if doing != r.progress.Doing || time.Since(r.shownAt) > progressEvery {
		r.progress.Doing = doing
		r.show()
	}
}

// reading is told whenever the solver wants values that it does not hold. That may be part of another activity.
func (r *reporter) reading() {
	if r.progress.Doing == status.Computing {
		r.turnTo(status.Loading)
	}
}

func (r *reporter) searching(s solver.Suspect) {
	r.progress.Searched = float64(s.Searched) / float64(max(s.Heap/2, 1))
	r.turnTo(status.SearchingWitness)
}

func (r *reporter) show() {
	r.shownAt, r.progress.Twice = time.Now(), r.twice
	if r.tally != nil {
		r.progress.Heaps, r.progress.MaxValue = r.tally.Heaps(), r.tally.MaxValue()
	}
	r.status.Set(r.work())
	if r.onProgress != nil {
		r.onProgress(r.progress)
	}
}

func (r *reporter) work() status.Work {
	return status.Work{Game: r.name, Heaps: r.progress.Heaps, Sparse: r.progress.Sparse, Doing: r.progress.Doing, Twice: r.twice}
}

// stopped announces what is new since the solver last stopped.
func (r *reporter) stopped(sp checkpoint.Space, watch *period.Watch) {
	r.progress.Sparse, r.progress.RareHeaps = sp.Sparse, countRare(sp)
	if r.onEvent == nil {
		return
	}
	for _, h := range space.Discoveries(r.progress.Game, sp, r.seen) {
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
