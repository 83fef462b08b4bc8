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
	// Game is the game that was run. RareHeaps and Digest are always its own, even in the Result of a cousin.
	Game string
	// Date is the month in which the run last worked, as 2026-12.
	Date     string
	Heaps    uint64
	MaxValue uint64
	// RareHeaps leaves out heap 0, and is nil without a sparse space.
	RareHeaps *uint64

	// Period is 0 unless one is proved, by Certificate.
	Preperiod, Period uint64
	Certificate       period.Kind

	// Without a period, every eventual one has preperiod + period > ExcludedThrough,
	// and Digest is that of all the run's heaps.
	ExcludedThrough uint64
	Digest          checkpoint.Digest
}

// In returns the result in the heaps of a game that has the same reduced form as the one that was run.
func (r Result) In(g game.Game) (Result, error) {
	run, err := game.Parse(r.Game)
	if err != nil {
		return Result{}, err
	}
	form, shift := g.Reduced()
	runForm, runShift := run.Reduced()
	if form.String() != runForm.String() {
		return Result{}, fmt.Errorf("%s and %s are different games, and share no result", g, run)
	}
	return r.in(g, shift, runShift), nil
}

// in moves each heap by the difference between the shift of g and that of the game that was run.
func (r Result) in(g game.Game, shift, runShift uint64) Result {
	move := func(heap uint64) uint64 { return max(heap+shift, runShift) - runShift }
	r.Heaps = move(r.Heaps)
	switch {
	case r.Period == 0:
		// More zeros in front never shorten a preperiod, but they need not lengthen it.
		r.ExcludedThrough = min(r.ExcludedThrough, move(r.ExcludedThrough))
	case r.Preperiod > 0 || shift <= runShift:
		r.Preperiod = move(r.Preperiod)
	default:
		// The run was periodic from heap 0, and the zeros in front may fit its period or not.
		added := shift - runShift
		ends := g.Values(int(added + r.Period))[r.Period:]
		for r.Preperiod = added; r.Preperiod > 0 && ends[r.Preperiod-1] == 0; {
			r.Preperiod--
		}
	}
	return r
}

// row is a line of the table: the best result for the games of one standard form.
type row struct {
	standard, reduced string
	Result
}

// best picks among the rows of one reduced form: a proof if there is one, and otherwise the longest search.
// It favours a standard form's own row over any other proof, and over a search that is no longer.
func best(rows []row, standard string) Result {
	rank := func(r row) []uint64 {
		var own uint64
		if r.standard == standard {
			own = 1
		}
		if r.Period > 0 {
			return []uint64{1, own, r.Heaps}
		}
		return []uint64{0, r.Heaps, own}
	}
	return slices.MaxFunc(rows, func(a, b row) int { return slices.Compare(rank(a), rank(b)) }).Result
}

func byReducedForm(rows []row) map[string][]row {
	forms := map[string][]row{}
	for _, r := range rows {
		forms[r.reduced] = append(forms[r.reduced], r)
	}
	return forms
}

// ErrContradiction says that two results for one game cannot both be right.
var ErrContradiction = errors.New("two results contradict each other")

// agree holds the results of each reduced form against each other.
func agree(rows []row) error {
	forms := byReducedForm(rows)
	for _, a := range rows {
		for _, b := range forms[a.reduced] {
			if what := a.contradicts(b.Result); what != "" {
				return fmt.Errorf("%w: those of %s at %d heaps and of %s at %d differ in %s", ErrContradiction, a.Game, a.Heaps, b.Game, b.Heaps, what)
			}
		}
	}
	return nil
}

// contradicts names what r rules out in another result of the same reduced form, or is empty.
func (r Result) contradicts(other Result) string {
	if r.Period == 0 {
		if other.Period == 0 && r.Game == other.Game && r.Heaps == other.Heaps && r.Heaps > 0 && r.Digest != other.Digest {
			return "their digests"
		}
		return ""
	}
	r = r.in(mustParse(other.Game), shiftOf(other.Game), shiftOf(r.Game))
	switch {
	case other.Period == 0 && r.Preperiod+r.Period <= other.ExcludedThrough:
		return "a period that one proves and the other excludes"
	case other.Period > 0 && (r.Period != other.Period || r.Preperiod != other.Preperiod):
		return "the period or its preperiod"
	}
	return ""
}

// bestOfEachForm returns a row for each standard form, in order.
func bestOfEachForm(rows []row) []row {
	forms := byReducedForm(rows)
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.standard, b.standard) })
	rows = slices.CompactFunc(rows, func(a, b row) bool { return a.standard == b.standard })
	for i, r := range rows {
		rows[i].Result = best(forms[r.reduced], r.standard)
	}
	return rows
}
