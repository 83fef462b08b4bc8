package period

import (
	"context"
	"math"

	"nimseq/checkpoint"
)

// maxFailures is where the wait after a false period stops doubling.
const maxFailures = 4

// examineLate takes a period from nomination to proof when most values are gone: a short trial on the
// newest values, the search for the preperiod, the wait for enough heaps, and the exact check.
func (w *Watch) examineLate(ctx context.Context, src Source, space checkpoint.Space) error {
	if w.Heaps() < w.notes.Due {
		return nil
	}
	if w.notes.Candidate == nil {
		if err := w.seekCandidate(ctx, src, space); err != nil {
			return err
		}
	} else if lasts, err := w.holdsLately(ctx, src, w.notes.Candidate.Period, anchorWidth); err != nil {
		return err
	} else if !lasts {
		w.notes.Candidate = nil
	}
	if w.notes.Candidate == nil {
		w.notes.Due = math.MaxUint64
		return nil
	}

	// The depth of the witnesses may have grown since the candidate was found.
	c := w.rules.earliest(w.notes.Candidate.Preperiod, w.notes.Candidate.Period, space)
	if w.notes.Candidate = c; c.Heaps > w.Heaps() {
		w.notes.Due = nextEdge(min(c.Heaps-1, w.Heaps()+w.Heaps()/32))
		return nil
	}
	proved, err := w.check(ctx, src, c)
	if err != nil {
		return err
	}
	if !proved {
		w.reject()
		return nil
	}
	if c, err = w.least(ctx, src, c, space); err != nil {
		return err
	}
	return w.conclude(ctx, src, c)
}

// seekCandidate makes a candidate of the nominee, if that stands a trial.
func (w *Watch) seekCandidate(ctx context.Context, src Source, space checkpoint.Space) error {
	if w.notes.Nominee == 0 && w.inDrought() {
		if err := w.examineDrought(ctx, src); err != nil {
			return err
		}
	}
	p := w.notes.Nominee
	if p == 0 {
		return nil
	}
	trial := max(w.rules.reach, anchorWidth)
	if terms := termsOf(space); terms != nil {
		trial = max(trial, min(terms.Depth+w.rules.reach, leafHeaps))
	}
	if !w.zerosAdmit(p) {
		w.reject()
		return nil
	}
	holds, err := w.holdsLately(ctx, src, p, trial)
	if err != nil {
		return err
	}
	if !holds {
		w.reject()
		return nil
	}
	preperiod, err := w.locate(ctx, src, p)
	if err != nil {
		return err
	}
	w.notes.Nominee, w.notes.Candidate = 0, w.rules.plain(preperiod, p)
	return nil
}

// reject drops a false period. A trial may cost a replay, so the next one waits, up to 1% of the heaps.
func (w *Watch) reject() {
	w.notes.Failures = min(w.notes.Failures+1, maxFailures)
	w.notes.Nominee, w.notes.Candidate, w.notes.Due, w.notes.Quiet = 0, nil, math.MaxUint64, w.Heaps()+w.Heaps()>>(11-w.notes.Failures)
}

// holdsLately reports whether the newest values equal those p before.
func (w *Watch) holdsLately(ctx context.Context, src Source, p, heaps uint64) (bool, error) {
	if p >= w.Heaps() {
		return false, nil
	}
	to := w.Heaps() - p
	from := to - min(to, heaps)
	agrees, err := src.agreesFrom(ctx, from, to, p, w.room)
	return agrees == from, err
}

// locate nominates the preperiod of p. It goes back from the newest heap in growing stretches.
func (w *Watch) locate(ctx context.Context, src Source, p uint64) (uint64, error) {
	to, bound := w.Heaps()-p, w.Status(0).Bound
	// The preperiod is above bound - p, and usually not by much, so one stretch will do.
	for span := max(min(w.Heaps()-bound, w.Heaps()/64), 1); to > 0; span *= 4 {
		from := to - min(to, span)
		agrees, err := src.seemsToAgreeFrom(ctx, from, to, p)
		if err != nil || agrees > from {
			return agrees, err
		}
		to = from
	}
	return 0, nil
}

// check reports whether exact values bear out the certificate's window, and differ just before its preperiod.
func (w *Watch) check(ctx context.Context, src Source, c *Certificate) (bool, error) {
	agrees, err := src.agreesFrom(ctx, max(c.Preperiod, 1)-1, c.End, c.Period, w.room)
	return agrees == c.Preperiod, err
}

// least returns the certificate of the least period, given a proved one. The least period divides it
// and has the same preperiod, so it is reached by dividing out primes. Anchors refute most divisors for nothing.
func (w *Watch) least(ctx context.Context, src Source, c *Certificate, space checkpoint.Space) (*Certificate, error) {
	for _, prime := range primeFactors(c.Period) {
		p := c.Period / prime
		if w.levels.refutes(c.Preperiod, p) {
			continue
		}
		shorter := w.rules.plain(c.Preperiod, p)
		if c.Kind == SparseSpace {
			// By position, an odd period would put a common value at a heap where it is rare.
			if shorter = w.rules.sparse(c.Preperiod, p, space); shorter == nil {
				continue
			}
		}
		proved, err := w.check(ctx, src, shorter)
		if err != nil {
			return nil, err
		}
		if proved {
			c = shorter
		}
	}
	return c, nil
}

// primeFactors lists each prime as often as it divides n.
func primeFactors(n uint64) []uint64 {
	var primes []uint64
	for d := uint64(2); d*d <= n; d++ {
		for ; n%d == 0; n /= d {
			primes = append(primes, d)
		}
	}
	if n > 1 {
		primes = append(primes, n)
	}
	return primes
}
