// Package codes checks the certificates of hexadecimal and repeating codes.
//
// It holds the three theorems of docs/proofs.md for those games a second time, and computes their values
// itself. It takes only the rules and the certificate's type from the engine, so that a slip in one of the
// two does not pass the other. The capital letters in its comments are those of that page.
package codes

import (
	"context"
	"fmt"
	"slices"

	"nimseq/engine/game"
	"nimseq/engine/period"
)

// FalseError says why a certificate is false. It reads on from the file's name.
type FalseError string

func (e FalseError) Error() string { return string(e) }

func falsef(format string, args ...any) error { return FalseError(fmt.Sprintf(format, args...)) }

// Proof is a certificate whose numbers fit its theorem.
type Proof struct {
	// Certificate has its game in the canonical spelling.
	Certificate period.Certificate
	// digits holds a move for each place through the first cycle, with Leaves 0 where there is none.
	digits []game.Move
	// The digits repeat from place cycleFrom, T, every `cycle` places. A finite code has cycle 0.
	cycleFrom, cycle int
	// The theorem's N, P and S, the end of its window, and the heaps that it takes.
	start, period, saltus, end, heaps int

	values []int
}

// Read checks all that needs no values.
func Read(c period.Certificate) (*Proof, error) {
	g, err := game.Parse(c.Game)
	from, cycle, isCode := g.Cycle()
	if _, isOctal := g.Octal(); err != nil || !isCode || isOctal {
		return nil, falsef("is for %q, which is no hexadecimal or repeating code", c.Game)
	}
	const huge = 1 << 29 // far above every limit, and small enough to multiply
	switch {
	case c.Period == 0 || c.Multiple == 0 || max(c.Period, c.Saltus, c.Multiple, c.Start) > huge:
		return nil, falsef("has a period, a saltus, a multiple or a start that no game within reach can have")
	case c.Start < max(c.Preperiod, 1):
		return nil, falsef("starts its window at heap %d, which must be at least 1 and at least the preperiod, %d", c.Start, c.Preperiod)
	}
	c.Game = g.String()
	p := &Proof{
		Certificate: c, cycleFrom: int(from), cycle: int(cycle),
		start: int(c.Start), period: int(c.Multiple * c.Period), saltus: int(c.Multiple * c.Saltus),
	}
	kind, end := p.theorem(g)
	p.end, p.heaps = end, end+p.period
	switch limit, _ := g.Limit(); {
	case c.Kind != kind || c.Space != nil:
		return nil, falsef("names the theorem %q, which does not apply to %s in this form", c.Kind, c.Game)
	case p.cycle > 0 && p.period%p.cycle != 0:
		return nil, falsef("takes a period of %d, which is no multiple of the %d digits that repeat", p.period, p.cycle)
	case c.End != uint64(p.end) || c.Heaps != uint64(p.heaps):
		return nil, falsef("has a window that does not fit period %d of %s: from heap %d the theorem needs it to end at %d, and %d heaps",
			p.period, c.Game, p.start, p.end, p.heaps)
	case p.heaps > limit:
		return nil, fmt.Errorf("the certificate takes %d heaps of %s, whose limit is %d, so it cannot be checked", p.heaps, c.Game, limit)
	}
	for m := range g.Moves(from + cycle) {
		p.digits = append(p.digits, make([]game.Move, int(m.Removed)+1-len(p.digits))...)
		p.digits[m.Removed] = m
	}
	return p, nil
}

// theorem returns the one that applies, and the end of its window.
func (p *Proof) theorem(g game.Game) (period.Kind, int) {
	moves := slices.Collect(g.Moves(uint64(p.cycleFrom + p.cycle)))
	if !g.Splits() {
		return period.Frontier, p.start + p.cycleFrom
	}
	if p.saltus > 0 {
		return period.Austin, 3*p.start + 6*p.period + p.cycleFrom
	}
	parts, spare := 2, 1
	if slices.ContainsFunc(moves, func(m game.Move) bool { return m.Leaves >= game.LeaveThree }) {
		parts = 3
	}
	if slices.ContainsFunc(moves, func(m game.Move) bool { return m.Unequal }) {
		spare = parts
	}
	end := parts*(p.start+spare*p.period) + p.cycleFrom
	if p.cycle == 0 {
		return period.ExtendedGuySmith, end - p.period
	}
	return period.ExtendedGuySmith, end
}

// digit is the rule for removing k counters.
func (p *Proof) digit(k int) game.Move {
	if p.cycle > 0 && k >= p.cycleFrom {
		k = p.cycleFrom + (k-p.cycleFrom)%p.cycle
	}
	if k < 0 || k >= len(p.digits) {
		return game.Move{}
	}
	return p.digits[k]
}

// places lists the numbers of counters below end whose digits have any of some bits.
func (p *Proof) places(leaves uint8, end int) (places []int) {
	for k := range end {
		if p.digit(k).Leaves&leaves != 0 {
			places = append(places, k)
		}
	}
	return places
}

// Check computes the game from heap 0, telling progress of each heap, and holds the certificate against it.
func (p *Proof) Check(ctx context.Context, progress func(heaps int)) error {
	next := p.splittingValues()
	if p.Certificate.Kind == period.Frontier {
		next = p.subtractingValues()
	}
	for n := range p.heaps {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.values = append(p.values, next(n))
		if progress(1); n >= p.start+p.period && p.values[n] != p.values[n-p.period]+p.saltus {
			return p.breach(n-p.period, p.period, p.saltus, p.values[n])
		}
	}
	var err error
	switch p.Certificate.Kind {
	case period.Frontier:
		err = p.checkFrontier()
	case period.Austin:
		err = p.checkAustin(ctx)
	}
	if err != nil {
		return err
	}
	return p.checkLeast()
}

func (p *Proof) breach(n, length, saltus, later int) error {
	return falsef("is false: in %s heap %d has the value %d, so heap %d should have %d, and has %d",
		p.Certificate.Game, n, p.values[n], n+length, p.values[n]+saltus, later)
}

// checkFrontier compares the far options at N and at N + P, for each residue of the heap.
func (p *Proof) checkFrontier() error {
	size := slices.Max(p.values) + p.saltus + 1
	for residue := range p.cycle {
		// A heap beyond the window sees all those before it by repeating digits.
		n := p.heaps*p.cycle + residue
		before, after := make([]bool, size), make([]bool, size)
		before[0] = p.digit(n).Leaves&game.LeaveNone != 0
		after[0] = before[0]
		for m := 1; m < p.start+p.period; m++ {
			if v := p.values[m]; p.digit(n-m).Leaves&game.LeaveOne != 0 {
				before[v], after[v] = before[v] || m < p.start, true
			}
		}
		for v, is := range after {
			if is != (v < p.saltus || before[v-p.saltus]) {
				return falsef("is false: the far options at heap %d are not those at heap %d raised by %d, since they differ at the value %d",
					p.start+p.period, p.start, p.saltus, v)
			}
		}
	}
	return nil
}

// value is G(n) for any heap, once the theorem has been checked.
func (p *Proof) value(n int) int {
	if n < len(p.values) {
		return p.values[n]
	}
	return p.value(n-p.period) + p.saltus
}

// checkLeast checks that the period itself holds as its multiple does, from the preperiod and no sooner,
// and that no divisor of it does.
func (p *Proof) checkLeast() error {
	preperiod, length, saltus := int(p.Certificate.Preperiod), int(p.Certificate.Period), int(p.Certificate.Saltus)
	firstBreach := func(from, length, saltus int) (int, bool) {
		for n := from; n < p.start+p.period; n++ {
			if p.value(n+length) != p.value(n)+saltus {
				return n, true
			}
		}
		return 0, false
	}
	if n, found := firstBreach(preperiod, length, saltus); found {
		return p.breach(n, length, saltus, p.value(n+length))
	}
	if preperiod > 0 && p.value(preperiod-1+length) == p.value(preperiod-1)+saltus {
		return falsef("has a preperiod that is too large: the period holds at heap %d already", preperiod-1)
	}
	for times := 2; times <= length; times++ {
		if length%times != 0 || saltus%times != 0 {
			continue
		}
		if _, found := firstBreach(p.start, length/times, saltus/times); !found {
			return falsef("has a period that is not the least: the values repeat after %d as well", length/times)
		}
	}
	return nil
}
