package period

import (
	"context"

	"nimseq/engine/internal/periodic"
)

// examineOpening tries every period on all the values.
func (w *Watch) examineOpening(ctx context.Context, src Source) error {
	heaps := w.Heaps()
	values, err := src.read(ctx, 0, heaps)
	if err != nil {
		return err
	}
	matched := periodic.Matches(values)
	w.notes.OpeningHeaps, w.notes.OpeningBound = heaps, periodic.Bound(matched)
	if w.rules.splitsWhole {
		w.notes.Zeros = firstZeros(values)
	}

	// A preperiod can only grow, so nothing is provable before the least need of any period. A proper
	// multiple of a period has the same preperiod and needs more, so a period proved here is the least.
	// A longer period can need less only by matching further back.
	best, longest := w.rules.plain(0, heaps), int32(-1)
	for p := uint64(1); p < heaps; p++ {
		if matched[p] <= longest {
			continue
		}
		longest = matched[p]
		if c := w.rules.plain(heaps-p-uint64(longest), p); c.Heaps < best.Heaps {
			best = c
		}
	}
	if best.Heaps <= heaps {
		return w.conclude(ctx, &comparer{heldSource(values), w.maxHeld, w.maxHeld}, best, newExceptionCount())
	}

	w.notes.Candidate = nil
	if streak := heaps - best.Period - best.Preperiod; streak >= max(16, heaps/8) && w.rules.admits(best.Preperiod, best.Period, 0, values) {
		w.notes.Candidate = best
	}
	if w.notes.Due = best.Heaps; w.rules.kind == Window {
		// Here the need is always just ahead, and reading all the values each time would be quadratic.
		w.notes.Due = roundUp(w.notes.Due)
	}
	if heaps < w.opening {
		w.notes.Due = min(w.notes.Due, w.opening)
	} else {
		w.notes.Due = nextEdge(heaps)
	}
	return nil
}
