package engine

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/budget"
	"nimseq/engine/internal/solver"
)

// DefaultMemory is the memory budget of a new run, and MinMemory the least that is accepted.
const (
	DefaultMemory = 2 << 30
	MinMemory     = 32 << 20
)

// Tuning says how to compute. Nothing in it changes a value.
type Tuning struct {
	// Threads is the number of cores to use; 0 means all.
	Threads int
	// Kernels is one of Kernels(); empty means the best.
	Kernels string
	// Memory is a budget in bytes; 0 means the run's own, or DefaultMemory without a run.
	Memory uint64

	// forced lets tests reach the solver's rare paths with few heaps.
	forced solver.Options
}

// Kernels names the instruction sets that this machine can use, the best first.
func Kernels() []string { return solver.Kernels() }

func (t Tuning) check() error {
	if t.Kernels != "" && !slices.Contains(Kernels(), t.Kernels) {
		return wrongCall("this machine has no %q kernels; it has %s", t.Kernels, strings.Join(Kernels(), ", "))
	}
	if t.Memory != 0 && t.Memory < MinMemory {
		return &BudgetError{"memory", t.Memory, MinMemory}
	}
	return nil
}

func (t Tuning) threads() int {
	if t.Threads <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return t.Threads
}

func (t Tuning) memory() uint64 {
	if t.Memory == 0 {
		return DefaultMemory
	}
	return t.Memory
}

// within gives the tuning a run's memory budget, unless it has its own.
func (t Tuning) within(l checkpoint.Ledger) Tuning {
	if t.Memory == 0 {
		t.Memory = l.Memory
	}
	return t
}

// The solver gets three quarters of the memory above a fixed overhead. The rest is for the copy of
// its state that a save needs, and for values that come back from the disk.
const overhead = 20 << 20

func solverShare(budget uint64) uint64 { return (max(budget, MinMemory) - overhead) / 4 * 3 }

func budgetFor(share uint64) uint64 { return (share+2)/3*4 + overhead }

// limitGarbage makes the collector keep the process within a budget, where it would let the heap double.
// Its limit is a soft one, so it is set lower.
func limitGarbage(budget uint64) (restore func()) {
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(int64(min(budget/4*3, uint64(before))))
	return func() { debug.SetMemoryLimit(before) }
}

func (t Tuning) options() solver.Options {
	opt := t.forced
	opt.Kernels, opt.Budget = t.Kernels, budget.New(solverShare(t.memory()), t.Threads)
	return opt
}

func ruleOf(g game.Game) (game.Octal, error) {
	rule, ok := g.Octal()
	if !ok {
		return rule, wrongCall("a run takes finite octal codes, finite subtraction sets and codes that end in 1s, "+
			"and %s is none of them; use nimseq values, period or move for it", g)
	}
	return rule, nil
}

// savedGame returns the game of a run.
func savedGame(snap *checkpoint.Snapshot) (game.Game, game.Octal, error) {
	g, err := game.Parse(snap.Game)
	rule, ok := g.Octal()
	if err != nil || !ok {
		return g, rule, &checkpoint.Damage{File: snap.SaveFile, Problem: "names no game that a run takes"}
	}
	return g, rule, nil
}
