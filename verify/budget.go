package verify

import (
	"cmp"
	"runtime"

	"nimseq/engine"
	"nimseq/verify/internal/plain"
)

const (
	// overhead is the memory of the program itself, the records and the buffers for reading files.
	overhead = 20 << 20
	// bytesPerPlace is what a replay takes for each value of a state's window: two bytes there and two
	// in the prefix, for the state that it starts from, its own and the one that it must arrive at.
	bytesPerPlace = 12
	// bytesPerOpening is what the bound of the opening takes for each heap: its value, and the length of a match.
	bytesPerOpening = 6
)

func (o Options) threads() int { return cmp.Or(o.Threads, runtime.GOMAXPROCS(0)) }

// memory is the budget of the whole check.
func (a *audit) memory() uint64 { return cmp.Or(a.Memory, a.snap.Memory, engine.DefaultMemory) }

// afford fails with an *engine.BudgetError unless the budget has room for so many bytes more.
func (a *audit) afford(bytes uint64) error {
	if need := max(overhead+a.held+bytes, engine.MinMemory); need > a.memory() {
		return &engine.BudgetError{Budget: "memory", Have: a.memory(), Need: need}
	}
	return nil
}

// hold takes the room for a certificate's values, which stay in memory to the end.
func (a *audit) hold(values []Range) error {
	err := a.afford(2 * total(values))
	a.held += 2 * total(values)
	return err
}

// share is what each of some replays side by side may use.
func (a *audit) share(replays int) engine.Tuning {
	spare := a.memory() - min(a.memory(), overhead+a.held)
	return engine.Tuning{Threads: max(a.threads()/replays, 1), Memory: max(overhead+spare/uint64(replays), engine.MinMemory)}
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
	fit := (a.memory() - overhead - a.held) / max(2*bytesPerPlace*places, engine.MinMemory)
	return max(1, min((a.threads()+2)/3, len(legs), int(fit))), nil
}
