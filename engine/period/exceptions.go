package period

import (
	"context"
	"math"
)

const (
	// blockShown is the longest period whose values are kept with it.
	blockShown = 1024
	// exceptionHeaps limits the two passes over the preperiod that find the exceptions.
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

func (l *ExceptionList) add(n uint64) {
	if l.Count, l.Last = l.Count+1, n; l.Count <= exceptionsListed {
		l.Heaps = append(l.Heaps, n)
	}
}

// describe returns the repeating block and the exceptions, each if it is within its limit.
// The exceptions need room for the values of one period.
func describe(ctx context.Context, src Source, c *Certificate, room uint64) (block []uint16, e *Exceptions, err error) {
	if c.Period <= blockShown {
		if block, err = src.read(ctx, c.Preperiod, c.Preperiod+c.Period); err != nil {
			return nil, nil, err
		}
	}
	if c.Period <= room && c.Preperiod+c.Period <= exceptionHeaps {
		e, err = findExceptions(ctx, src, c.Preperiod, c.Period)
	}
	return block, e, err
}

// addDiffering adds the heaps, from n on, at which two stretches differ.
func (l *ExceptionList) addDiffering(n uint64, a, b []uint16) {
	last := len(a) - 1
	for last >= 0 && a[last] == b[last] {
		last--
	}
	i := 0
	for ; i <= last && l.Count < exceptionsListed; i++ {
		if a[i] != b[i] {
			l.add(n + uint64(i))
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

func findExceptions(ctx context.Context, src Source, preperiod, p uint64) (*Exceptions, error) {
	none := ExceptionList{Heaps: []uint64{}}
	e := &Exceptions{none, none, none}

	// The ring holds the newest value of each residue, and so in the end the periodic one.
	ring := make([]uint16, p)
	around := func(to uint64, visit func(n uint64, values, held []uint16)) error {
		return src.each(ctx, 0, to, func(n uint64, values []uint16) {
			for residue := n % p; len(values) > 0; residue = 0 {
				size := min(uint64(len(values)), p-residue)
				visit(n, values[:size], ring[residue:][:size])
				n, values = n+size, values[size:]
			}
		})
	}
	err := around(preperiod+p, func(n uint64, values, held []uint16) {
		if n >= p {
			e.Shift.addDiffering(n-p, values, held)
		}
		copy(held, values)
	})
	if err != nil {
		return nil, err
	}

	var taken [math.MaxUint16 + 1]bool
	for _, v := range ring {
		taken[v] = true
	}
	return e, around(preperiod, func(n uint64, values, held []uint16) {
		e.Continuation.addDiffering(n, values, held)
		for i, v := range values {
			if !taken[v] {
				e.Absent.add(n + uint64(i))
			}
		}
	})
}
