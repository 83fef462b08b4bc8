package atlas

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

// Result is what one run found: a proved period, or how far there is none.
type Result struct {
	// Game is the game that was run. The rare heaps and Digest are always its own, even in the Result of a cousin.
	Game string
	// Date is the month in which the run last worked, as 2026-12.
	Date     string
	Heaps    uint64
	MaxValue uint64
	// RareHeaps leaves out heap 0, and is nil without a sparse space. LastRareHeap is 0 if it was not noted.
	RareHeaps    *uint64
	LastRareHeap uint64

	// Period is 0 unless one is proved, by Certificate.
	Preperiod, Period uint64
	Certificate       period.Kind

	// Without a period, every eventual one has preperiod + period > ExcludedThrough,
	// and Digest is that of all the run's heaps.
	ExcludedThrough uint64
	Digest          checkpoint.Digest
}

// In returns the result in the heaps of a game that has the same root as the one that was run.
func (r Result) In(g game.Game) (Result, error) {
	run, err := game.Parse(r.Game)
	if err != nil {
		return Result{}, err
	}
	into := restatement{run.Root(), g.Root(), g}
	if into.from.Form.String() != into.to.Form.String() {
		return Result{}, fmt.Errorf("%s and %s are different games, and share no result", g, run)
	}
	return into.result(r), nil
}

// finding is a result with its game read.
type finding struct {
	Result
	game game.Game
	root game.Root
}

// best picks among the findings of one root: a proof if there is one, and otherwise the longest search.
// Among equals it takes the game that repeats least, then the one with the shortest name, and then the first.
func best(findings []finding) finding {
	reach := func(f finding) uint64 {
		if f.Period > 0 {
			return checkpoint.MaxHeaps + 1
		}
		return f.root.Heap(f.Heaps)
	}
	return slices.MinFunc(findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(reach(b), reach(a)), cmp.Compare(a.root.Times, b.root.Times),
			cmp.Compare(len(a.Game), len(b.Game)), cmp.Compare(a.Game, b.Game))
	})
}

// ErrContradiction says that two results for one game cannot both be right.
var ErrContradiction = errors.New("two results contradict each other")

// agree holds the findings of one root against each other.
func agree(findings []finding) error {
	for _, a := range findings {
		for _, b := range findings {
			if what := a.contradicts(b); what != "" {
				return fmt.Errorf("%w: those of %s at %d heaps and of %s at %d differ in %s", ErrContradiction, a.Game, a.Heaps, b.Game, b.Heaps, what)
			}
		}
	}
	return nil
}

// contradicts names what f rules out in another finding of the same root, or is empty.
func (f finding) contradicts(other finding) string {
	if f.Period == 0 {
		if other.Period == 0 && f.Game == other.Game && f.Heaps == other.Heaps && f.Heaps > 0 && f.Digest != other.Digest {
			return "their digests"
		}
		return ""
	}
	preperiod, length := restatement{f.root, other.root, other.game}.period(f.Preperiod, f.Period)
	switch {
	case other.Period == 0 && preperiod+length <= other.ExcludedThrough:
		return "a period that one proves and the other excludes"
	case other.Period > 0 && (length != other.Period || preperiod != other.Preperiod):
		return "the period or its preperiod"
	}
	return ""
}
