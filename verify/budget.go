package verify

import (
	"errors"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/verify/internal/plain"
)

const (
	// overhead is the memory of the program itself, the records and the buffers for reading files.
	overhead = 20 << 20
	// bytesPerPlace is what a replay takes for each value of a state's window: two bytes there and two
	// in the prefix, for the state that it starts from, its own and the one that it must arrive at.
	bytesPerPlace = 12
	// bytesPerOpening is what the bound of the opening takes for each heap: two bytes for its value, four for the length of a match, and room for the collector.
	bytesPerOpening = 10
)

// within settles the threads and the memory of a check of a run with this ledger.
func (o Options) within(l checkpoint.Ledger) Options {
	t := engine.Tuning{Threads: o.Threads, Memory: o.Memory}.Within(l)
	o.Threads, o.Memory = t.Threads, t.Memory
	return o
}

// inFull makes an error about a replay's share speak of the whole budget.
func (a *audit) inFull(err error) error {
	if short, ok := errors.AsType[*engine.BudgetError](err); ok && short.Have < a.Memory {
		return &engine.BudgetError{Budget: short.Budget, Have: a.Memory, Need: max(short.Need+a.held, a.Memory+short.Need-short.Have)}
	}
	return err
}

// afford fails with an *engine.BudgetError unless the budget has room for so many bytes more.
func (a *audit) afford(bytes uint64) error {
	if need := max(overhead+a.held+bytes, engine.MinMemory); need > a.Memory {
		return &engine.BudgetError{Budget: "memory", Have: a.Memory, Need: need}
	}
	return nil
}

// hold takes the room for a certificate's values, which stay in memory to the end.
func (a *audit) hold(values []Range) error {
	const withinOverhead = 1 << 20
	a.held += max(2*total(values), withinOverhead) - withinOverhead
	return a.afford(0)
}

// share is what each of some replays side by side may use.
func (a *audit) share(replays int) engine.Tuning {
	spare := a.Memory - min(a.Memory, overhead+a.held)
	return engine.Tuning{Threads: max(a.Threads/replays, 1), Memory: max(overhead+spare/uint64(replays), engine.MinMemory)}
}

// plainConfig gives the plain method a share, less the overhead.
func plainConfig(t engine.Tuning) plain.Config {
	return plain.Config{Threads: t.Threads, Memory: t.Memory - overhead}
}

// sideBySide is the number of legs to replay at once, unless the budget is too small for one.
// The plain proposer takes up to a third of the work, and so feeds three threads. The engine uses them all.
func (a *audit) sideBySide(legs []Range) (int, error) {
	places := uint64(0)
	for _, r := range legs {
		for _, heap := range []uint64{r.From, r.To} {
			point := a.fileAt(heap)
			places = max(places, point.Prefix, point.To-point.From)
		}
		if !a.snap.Sparse && len(a.rule.Splits()) > 0 {
			places = max(places, r.To)
		}
	}
	if err := a.afford(bytesPerPlace * places); err != nil || !a.Plain {
		return 1, err
	}
	fit := (a.Memory - overhead - a.held) / max(2*bytesPerPlace*places, engine.MinMemory)
	return max(1, min((a.Threads+2)/3, len(legs), int(fit))), nil
}
