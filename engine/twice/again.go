package twice

import (
	"errors"
	"slices"

	"nimseq/engine"
)

var errNoAgreement = errors.New("three computations in memory gave three results")

// Again repeats a search that keeps nothing, such as engine.Find, and returns a report on which two computations agree.
func Again(first *engine.Report, search func() (*engine.Report, error)) (*engine.Report, error) {
	reports := []*engine.Report{first}
	for len(reports) < engine.FaultLimit {
		next, err := search()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(reports, func(r *engine.Report) bool { return agree(r, next) }) {
			return next, nil
		}
		reports = append(reports, next)
	}
	return nil, engine.TooManyFaults(errNoAgreement, 0)
}

// agree does not ask that two proofs end at the same heap.
func agree(a, b *engine.Report) bool {
	if a.Proved != nil && b.Proved != nil {
		return a.Proved.Period == b.Proved.Period && a.Proved.Preperiod == b.Proved.Preperiod && a.Largest() == b.Largest()
	}
	return a.Proved == b.Proved && a.Totals.Digest == b.Totals.Digest && a.Bound == b.Bound
}
