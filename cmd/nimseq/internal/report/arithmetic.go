package report

import (
	"cmp"
	"fmt"

	"nimseq/engine/period"
)

// prove records the proved period of a game that is not octal, whose values are in Opening.
func (r *Report) prove(c *period.Certificate) {
	r.observe(c.Preperiod, c.Period, c.Saltus)
	r.Period.Proved, r.Period.Certificate, r.Period.Window, r.proof = true, &c.Kind, &Range{c.Start, c.End}, c
	r.Period.Exceptions = exceptionsOf(c, r.Opening.Values)
}

// exceptionsOf lists the heaps before the preperiod that break a pattern which may have a saltus.
func exceptionsOf(c *period.Certificate, values []uint32) *period.Exceptions {
	none := period.ExceptionList{Heaps: []uint64{}}
	e := &period.Exceptions{Shift: none, Continuation: none, Absent: none}
	// The periodic part takes a value if it takes a lesser one with the same residue by the saltus.
	residue := func(v uint32) uint64 { return uint64(v) % cmp.Or(c.Saltus, 1<<32) }
	least := map[uint64]uint32{}
	for _, v := range values[c.Preperiod:][:c.Period] {
		if was, ok := least[residue(v)]; !ok || v < was {
			least[residue(v)] = v
		}
	}
	for n, v := range values[:c.Preperiod] {
		heap := uint64(n)
		differsAfter := func(laps uint64) bool { return uint64(values[heap+laps*c.Period]) != uint64(v)+laps*c.Saltus }
		first, taken := least[residue(v)]
		if differsAfter(1) {
			e.Shift.Add(heap)
		}
		if differsAfter((c.Preperiod - heap + c.Period - 1) / c.Period) {
			e.Continuation.Add(heap)
		}
		if !taken || v < first {
			e.Absent.Add(heap)
		}
	}
	return e
}

// equation is what a certificate's theorem compares, which may be a multiple of the least period.
func equation(c *period.Certificate) string {
	times := max(c.Multiple, 1)
	return fmt.Sprintf("G(n + %s) = %s", count(times*c.Period), raised(times*c.Saltus))
}

func raised(saltus uint64) string {
	if saltus == 0 {
		return "G(n)"
	}
	return "G(n) + " + count(saltus)
}
