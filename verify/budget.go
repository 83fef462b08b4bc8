package verify

import (
	"errors"

	"nimseq/engine/budget"
	"nimseq/verify/internal/plain"
)

const (
	// bytesPerPlace is what a replay takes for each value of a state's window: two bytes there and two
	// in the prefix, for the state that it starts from, its own and the one that it must arrive at.
	bytesPerPlace = 12
	// bytesPerOpening is what the bound of the opening takes for each heap: two bytes for its value, four for the length of a match, and room for the collector.
	bytesPerOpening = 10
)

// request is what the options ask of the machine.
func (o Options) request() budget.Request {
	return budget.Request{Threads: o.Threads, Memory: o.Memory}
}

// hold takes the room for a certificate's values, which stay in memory to the end.
func (a *audit) hold(values []Range) (err error) {
	const withinOverhead = 1 << 20
	a.share, err = a.share.Keep(max(2*total(values), withinOverhead) - withinOverhead)
	return err
}

func plainConfig(share budget.Share) plain.Config {
	const least = 2 << 20 // With 0 it would take what it likes.
	return plain.Config{Threads: share.Workers, Memory: max(share.ForJob().Memory, least)}
}

// withReplays makes the shortfall of an earlier check name a budget that holds the replays as well.
func (a *audit) withReplays(err error, legs []Range) error {
	_, _, later := a.sideBySide(legs)
	first, isShort := errors.AsType[*budget.ShortError](err)
	second, alsoShort := errors.AsType[*budget.ShortError](later)
	if isShort && alsoShort && second.Need > first.Need {
		return second
	}
	return err
}

// sideBySide says how many legs are replayed at once, and on what share.
// The plain proposer takes up to a third of the work, and so feeds three threads. The engine uses them all.
func (a *audit) sideBySide(legs []Range) (each budget.Share, workers int, err error) {
	if a.Plain {
		return a.divide(legs, (a.share.Workers+2)/3)
	}
	return a.divide(legs, 1)
}

// divide shares the budget among at most so many legs, unless it is too small for one.
func (a *audit) divide(legs []Range, most int) (each budget.Share, workers int, err error) {
	places := uint64(0)
	for _, r := range legs {
		for _, heap := range []uint64{r.From, r.To} {
			prefix, window := a.snap.Lengths(heap)
			places = max(places, prefix, window)
		}
		if !a.snap.Sparse && len(a.rule.Splits()) > 0 {
			places = max(places, r.To)
		}
	}
	fit := a.share.Memory / max(2*bytesPerPlace*places, budget.MinMemory)
	each, workers = a.share.Divide(min(most, len(legs), int(fit)))
	err = each.ForJob().Reserve(bytesPerPlace * places)
	if err != nil && !a.snap.Sparse {
		// The engine's window then holds them all, and is a power of two with room ahead.
		err = each.ForJob().Sub(budget.Solver).Short(2 * bytesPerPlace * places)
	}
	return each, workers, err
}
