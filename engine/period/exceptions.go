package period

import (
	"context"
	"math"

	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/internal/periodic"
)

const (
	// blockShown is the longest period whose values are kept with it.
	blockShown = 1024
	// exceptionHeaps limits the passes over the preperiod that find the exceptions.
	exceptionHeaps = 1 << 28
	// exceptionsListed is how many exceptions of each kind are listed. The rest are only counted.
	exceptionsListed = 1000
)

// Exceptions are the heaps before the preperiod that break the pattern, under three conventions.
type Exceptions struct {
	// Shift: G(n) differs from G(n+p).
	Shift ExceptionList `json:"shift"`
	// Continuation: G(n) differs from the periodic part continued backwards.
	Continuation ExceptionList `json:"continuation"`
	// Absent: G(n) is a value that the periodic part never takes.
	Absent ExceptionList `json:"absent"`
}

// ExceptionList is the exceptions under one convention.
type ExceptionList struct {
	Count uint64 `json:"count"`
	// Last is 0 if there are none.
	Last uint64 `json:"last"`
	// Heaps lists the first thousand.
	Heaps []uint64 `json:"heaps"`
}

// Add takes the next exception.
func (l *ExceptionList) Add(n uint64) {
	l.Count, l.Last = l.Count+1, n
	if l.Count <= exceptionsListed {
		l.Heaps = append(l.Heaps, n)
	}
}

// describe returns the repeating block and the exceptions, each if it is within its limit.
func describe(ctx context.Context, values *comparer, c *Certificate, count *exceptionCount) (block []uint16, e *Exceptions, err error) {
	p := periodic.Pattern{Preperiod: c.Preperiod, Period: c.Period}
	if p.Period <= values.maxHeld && p.End() <= exceptionHeaps {
		if err := count.finish(ctx, values, p); err != nil {
			return nil, nil, err
		}
		e = &count.Exceptions
	}
	if p.Period <= blockShown {
		block, err = values.read(ctx, p.Preperiod, p.End())
	}
	return block, e, err
}

// addDiffering adds the heaps, from n on, at which two ranges of values differ.
func (l *ExceptionList) addDiffering(n uint64, a, b []uint16) {
	last, i := lastDifference(a, b), 0
	for ; i <= last && l.Count < exceptionsListed; i++ {
		if a[i] != b[i] {
			l.Add(n + uint64(i))
		}
	}
	// Most heaps of a long preperiod are exceptions, at random, so the rest are counted without a branch.
	for ; i <= last; i++ {
		l.Count += (uint64(a[i]^b[i]) + math.MaxUint16) >> 16
	}
	if last >= 0 {
		l.Last = n + uint64(last)
	}
}

// exceptionCount is the exceptions that three passes have found so far.
type exceptionCount struct {
	Exceptions
	// Taken is the bitset of the values of the first InPeriod heaps of the period.
	Taken    []uint64 `json:"taken"`
	InPeriod uint64   `json:"in_period"`
	// Shift is complete below heap Shifted, and the other two lists below Continued.
	Shifted   uint64 `json:"shifted"`
	Continued uint64 `json:"continued"`
}

func newExceptionCount() *exceptionCount {
	none := ExceptionList{Heaps: []uint64{}}
	return &exceptionCount{Exceptions: Exceptions{none, none, none}}
}

func (e *exceptionCount) finish(ctx context.Context, values *comparer, p periodic.Pattern) error {
	if p.Preperiod == 0 {
		return nil
	}
	taken := bitset.From(e.Taken)
	err := values.each(ctx, p.Preperiod+e.InPeriod, p.End(), func(_ uint64, values []uint16) error {
		for _, v := range values {
			taken.Set(uint(v))
		}
		e.Taken, e.InPeriod = taken.Words(), e.InPeriod+uint64(len(values))
		return nil
	})
	if err != nil {
		return err
	}
	err = values.pairs(ctx, e.Shifted, p.Preperiod, p.Period, func(n uint64, early, late []uint16) error {
		e.Shift.addDiffering(n, early, late)
		e.Shifted += uint64(len(early))
		return nil
	})
	if err != nil {
		return err
	}
	return values.continuation(ctx, e.Continued, p, func(n uint64, early, continued []uint16) error {
		e.Continuation.addDiffering(n, early, continued)
		for i, v := range early {
			if !taken.Test(uint(v)) {
				e.Absent.Add(n + uint64(i))
			}
		}
		e.Continued += uint64(len(early))
		return nil
	})
}

// continuation visits the values from a heap to the preperiod, with the periodic part continued backwards.
func (c *comparer) continuation(ctx context.Context, from uint64, p periodic.Pattern, visit pairVisitor) error {
	// distance leads from a heap before the preperiod into the first period.
	distance := func(n uint64) uint64 { return (p.End() - 1 - n) / p.Period * p.Period }
	for from < p.Preperiod && p.Period > c.chunk {
		end := p.End() - distance(from)
		if err := c.pairs(ctx, from, end, distance(from), visit); err != nil {
			return err
		}
		from = end
	}
	if from >= p.Preperiod {
		return nil
	}
	block, err := c.read(ctx, p.Preperiod, p.End())
	if err != nil {
		return err
	}
	return c.each(ctx, from, p.Preperiod, func(n uint64, values []uint16) error {
		for continued := block[n+distance(n)-p.Preperiod:]; len(values) > 0; continued = block {
			size := min(len(values), len(continued))
			if err := visit(n, values[:size], continued[:size]); err != nil {
				return err
			}
			n, values = n+uint64(size), values[size:]
		}
		return nil
	})
}
