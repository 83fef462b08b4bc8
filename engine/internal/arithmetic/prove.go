// Package arithmetic proves that G(n + p) = G(n) + s for ever, in hexadecimal and repeating codes.
//
// The values nominate a pattern, and one of three theorems, which docs/proofs.md states and proves, may
// then apply to a multiple of it. The names here are those of that page: the multiple has period P and
// saltus S and holds from heap N on, and the code's digits repeat from place T on.
package arithmetic

import (
	"context"

	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
	"nimseq/engine/period"
)

// Covers reports whether the theorems here are the ones for a game. An octal game has its own.
func Covers(g game.Game) bool {
	_, isOctal := g.Octal()
	_, _, isCode := g.Cycle()
	return isCode && !isOctal
}

// Prove returns the certificate of a game's period if its first values are enough to prove one, or else nil.
// Its only error is that of the context.
func Prove(ctx context.Context, g game.Game, values []uint32) (*period.Certificate, error) {
	if Covers(g) {
		if seen, ok := periodic.Observe(values); ok {
			return provePattern(ctx, g, values, seen)
		}
	}
	return nil, nil
}

// provePattern tries the theorem for a pattern that all the values show.
func provePattern(ctx context.Context, g game.Game, values []uint32, seen periodic.Pattern) (*period.Certificate, error) {
	from, length, _ := g.Cycle()
	c := claim{moves: g.ThroughCycle(), cycleFrom: int(from), cycle: int(length),
		values: values, start: max(int(seen.Preperiod), 1), period: int(seen.Period), saltus: int(seen.Saltus)}
	for c.cycle > 0 && c.period%c.cycle != 0 {
		c.period, c.saltus = c.period+int(seen.Period), c.saltus+int(seen.Saltus)
	}
	var kind period.Kind
	var end int
	switch {
	case !g.Splits():
		kind, end = period.Frontier, c.frontier()
	case seen.Saltus == 0:
		kind, end = period.ExtendedGuySmith, c.extendedGuySmith()
	default:
		kind, end = period.Austin, c.austin(ctx)
	}
	if end == 0 {
		return nil, ctx.Err()
	}
	least := c.least()
	return &period.Certificate{
		Game: g.String(), Preperiod: least.Preperiod, Period: least.Period, Saltus: least.Saltus,
		Kind: kind, Multiple: uint64(c.period) / least.Period,
		Start: uint64(c.start), End: uint64(end), Heaps: uint64(end + c.period),
	}, nil
}

// claim is that G(n + period) = G(n) + saltus for every n from start on. Each theorem is a method, which may
// move the start or take a multiple. It returns the end of its window, or 0 if it does not apply.
type claim struct {
	// moves goes to the end of the first cycle, which starts at place cycleFrom. A finite code has cycle 0.
	moves            []game.Move
	cycleFrom, cycle int

	values                []uint32
	start, period, saltus int
}

func (c *claim) repeats(m game.Move) bool { return int(m.Removed) >= c.cycleFrom }

// holdsTo reports whether there are values for a window that ends here, and they bear the claim out.
func (c *claim) holdsTo(end int) bool {
	if end+c.period > len(c.values) {
		return false
	}
	for n := c.start; n < end; n++ {
		if int(c.values[n+c.period]) != int(c.values[n])+c.saltus {
			return false
		}
	}
	return true
}

// extendedGuySmith is the theorem for saltus 0.
func (c *claim) extendedGuySmith() int {
	parts, unequal := 2, false
	for _, m := range c.moves {
		if unequal = unequal || m.Unequal; m.Leaves&game.LeaveThree != 0 {
			parts = 3
		}
	}
	end := parts*(c.start+c.period) + c.cycleFrom
	if unequal {
		end += parts * (parts - 1) * c.period
	}
	if c.cycle == 0 {
		end -= c.period
	}
	if !c.holdsTo(end) {
		return 0
	}
	return end
}

// least returns the least period of a claim that is proved, with its exact preperiod.
func (c *claim) least() periodic.Pattern {
	value := func(n int) int {
		laps := max(n-c.start, 0) / c.period
		return int(c.values[n-laps*c.period]) + laps*c.saltus
	}
	for p := 1; ; p++ {
		if c.period%p != 0 || c.saltus%(c.period/p) != 0 {
			continue
		}
		s, n := c.saltus/(c.period/p), c.start+c.period
		for n > 0 && value(n-1+p) == value(n-1)+s {
			n--
		}
		if n <= c.start {
			return periodic.Pattern{Preperiod: uint64(n), Period: uint64(p), Saltus: uint64(s)}
		}
	}
}
