package engine

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// Cause says who is to blame for an error.
type Cause int

// The causes have the numbers of nimseq's exit statuses.
const (
	CauseDamage  Cause = 1 // a stored file is damaged
	CauseCall    Cause = 2 // the call is wrong, or asks for what cannot be done
	CauseMachine Cause = 3 // disk, memory, a lock, permissions or faulty hardware
)

// Blame finds the cause of an error of this package or of package checkpoint.
// It reports false for any other, such as one that comes straight from the system.
func Blame(err error) (Cause, bool) {
	if known, ok := errors.AsType[*causedError](err); ok {
		return known.cause, true
	}
	switch {
	case is[*checkpoint.Damage](err):
		return CauseDamage, true
	case is[*checkpoint.Refusal](err):
		return CauseCall, true
	case is[*BudgetError](err), is[*checkpoint.FullError](err), errors.Is(err, checkpoint.ErrLocked):
		return CauseMachine, true
	}
	return 0, false
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

type causedError struct {
	cause Cause
	error
}

func (e *causedError) Unwrap() error { return e.error }

func wrongCall(format string, args ...any) error {
	return &causedError{CauseCall, fmt.Errorf(format, args...)}
}

// BudgetError says that a budget is too small for the game.
type BudgetError struct {
	// Budget is "disk" or "memory".
	Budget string
	// Have is the budget in bytes, and Need one that would do.
	Have, Need uint64
}

func (e *BudgetError) Error() string {
	const mebibyte = 1 << 20
	return fmt.Sprintf("a %s budget of %s is too small for this game; give --%s %dMiB or more",
		e.Budget, humanize.IBytes(e.Have), e.Budget, (e.Need+mebibyte-1)/mebibyte)
}

// explain puts the solver's errors into the words of a user.
func explain(err error, t Tuning, heaps uint64) error {
	if short, ok := errors.AsType[*solver.MemoryError](err); ok {
		return &BudgetError{"memory", t.memory(), max(budgetFor(short.Need), t.memory()+1)}
	}
	if errors.Is(err, solver.ErrValueLimit) && !is[*causedError](err) {
		return wrongCall("stopped at heap %d: %w (%d)", heaps, err, solver.MaxValue)
	}
	if errors.Is(err, solver.ErrWindowLimit) && !is[*causedError](err) {
		return wrongCall("stopped at heap %d: %w", heaps, err)
	}
	return err
}
