package engine

import (
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/internal/budget"
)

// A portion is the most that one use may take of a job's memory, in 32nds.
//
// The portions add up to more than the whole because they are not all in use at once. A third of the solver's
// is for the copy of its state that a save needs, and no save copies it while the watch or an archive is at work.
// A solver that computes dropped values again gets only what the others do not hold at that moment.
type portion uint64

const (
	solverPortion portion = 24
	// replayPortion is for the solver of an archive, which has no watch or files beside it.
	replayPortion  portion = 28
	watchPortion   portion = 4
	recordsPortion portion = 8
	// valuesPortion is for values held in one piece: a file in the making, or one period.
	valuesPortion  portion = 4
	openingPortion portion = 2
	slabsPortion   portion = 2
	pointsPortion  portion = 2
)

func (p portion) of(b budget.Budget) uint64 { return b.Memory / 32 * uint64(p) }

func (p portion) split(b budget.Budget) budget.Budget {
	part, _ := b.Split(p.of(b))
	return part
}

// budgetFor is the least memory of which the portion is more than so many bytes.
func (p portion) budgetFor(bytes uint64) uint64 { return (bytes/uint64(p) + 1) * 32 }

// needs is the error of a use that needs this many bytes, and has less.
func (p portion) needs(bytes uint64) error { return &shortfallError{p.budgetFor(bytes)} }

// shortfallError says how large a job's budget would have to be. Tuning.explain makes a BudgetError of it.
type shortfallError struct{ need uint64 }

func (e *shortfallError) Error() string {
	return fmt.Sprintf("going on needs %d bytes of memory", e.need)
}

// valueBytes is the size of a value in memory.
const valueBytes = 2

func stateMemory(st checkpoint.State) uint64 {
	return uint64(valueBytes*(len(st.Prefix)+len(st.Window)) + 16*len(st.Rare) + 8*(len(st.Counts[0])+len(st.Counts[1])))
}

func statesMemory(states []checkpoint.State) (bytes uint64) {
	for _, st := range states {
		bytes += stateMemory(st)
	}
	return bytes
}

// recordsMemory counts the records, and their copies on the way to a save.
func recordsMemory(segments []checkpoint.Segment) (bytes uint64) {
	for _, s := range segments {
		bytes += uint64(400 + 12*len(s.Counts))
	}
	return bytes
}
