package period

import (
	"context"
	"errors"
	"slices"
)

// prove checks the certificate in Checking, if there is one, and concludes with that of the least period.
// The least period divides any other and has the same preperiod, so it is reached by dividing out primes.
func (e *examination) prove(ctx context.Context) error {
	for e.Checking != nil {
		holds, err := e.check(ctx)
		switch {
		case err != nil:
			return err
		case holds && e.Holds == nil:
			e.Holds, e.Primes = e.Checking, primeFactors(e.Checking.Period)
		case holds:
			e.Holds = e.Checking
		case e.Holds == nil:
			e.reject()
		}
		e.Checking, e.Checked = e.nextDivisor(), 0
	}
	if e.Holds == nil {
		return nil
	}
	if e.Exceptions == nil {
		e.Exceptions = newExceptionCount()
	}
	return e.conclude(ctx, e.values, e.Holds, e.Exceptions)
}

// errRefuted ends a check early.
var errRefuted = errors.New("the values refute the certificate")

// check reports whether exact values bear out the window of Checking, and differ just before its preperiod.
func (e *examination) check(ctx context.Context) (bool, error) {
	c := e.Checking
	from := max(e.Checked, max(c.Preperiod, 1)-1)
	err := e.values.pairs(ctx, from, c.End, c.Period, func(n uint64, early, late []uint16) error {
		// The one difference must lie at the heap before the preperiod, which is the first.
		want := -1
		if n < c.Preperiod && len(early) > 0 {
			want = 0
		}
		if lastDifference(early, late) != want {
			return errRefuted
		}
		e.Checked = n + uint64(len(early))
		return nil
	})
	if errors.Is(err, errRefuted) {
		return false, nil
	}
	return err == nil, err
}

// nextDivisor uses up Primes until one gives a certificate that is worth checking. Anchors refute most for nothing.
func (e *examination) nextDivisor() *Certificate {
	for len(e.Primes) > 0 {
		c, p := e.Holds, e.Holds.Period/e.Primes[0]
		if e.Primes = e.Primes[1:]; e.levels.refutes(c.Preperiod, p) {
			continue
		}
		if c.Kind != SparseSpace {
			return e.rules.plain(c.Preperiod, p)
		}
		// By position, an odd period would put a common value at a heap where it is rare.
		if shorter := e.rules.sparse(c.Preperiod, p, e.space); shorter != nil {
			return shorter
		}
	}
	return nil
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

// sound reports whether stored progress fits the rest of a watch's state.
func (p *progress) sound(r rules, h *header) bool {
	due := func(c *Certificate) bool { return c == nil || r.fits(c) && c.Heaps <= h.Heaps }
	if !due(p.Checking) || !due(p.Holds) || p.Checked > 0 && (p.Checking == nil || p.Checked > p.Checking.End) {
		return false
	}
	if p.Holds == nil {
		return len(p.Primes) == 0 && p.Exceptions == nil &&
			(p.Slide == nil || h.Hashes != nil && p.Slide.Heaps <= h.Hashes.Block) &&
			(p.SeemsFrom == nil || h.Nominee > 0 && h.Nominee < h.Heaps && *p.SeemsFrom <= h.Heaps-h.Nominee)
	}
	// The primes that are left are the largest.
	primes := primeFactors(p.Holds.Period)
	return len(p.Primes) <= len(primes) && slices.Equal(p.Primes, primes[len(primes)-len(p.Primes):])
}
