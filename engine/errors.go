package engine

import (
	"context"
	"errors"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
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
	case is[*checkpoint.Refusal](err), errors.Is(err, ErrUnsupportedGame), errors.Is(err, budget.ErrKernels),
		errors.Is(err, solver.ErrValueLimit), errors.Is(err, solver.ErrWindowLimit):
		return CauseCall, true
	case is[*budget.ShortError](err), is[*checkpoint.FullError](err), errors.Is(err, checkpoint.ErrLocked),
		errors.Is(err, checkpoint.ErrLockLost), errors.Is(err, checkpoint.ErrNoLocks):
		return CauseMachine, true
	}
	return 0, false
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func isCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

type causedError struct {
	cause Cause
	error
}

func (e *causedError) Unwrap() error { return e.error }

// blameMachine gives a cause to any error that has none, but the context's.
func blameMachine(err error) error {
	_, known := Blame(err)
	if known || err == nil || isCancellation(err) {
		return err
	}
	return &causedError{CauseMachine, err}
}

func wrongCall(format string, args ...any) error {
	return &causedError{CauseCall, fmt.Errorf(format, args...)}
}

// FaultLimit is the number of faults at which a process gives up.
const FaultLimit = 3

// TooManyFaults is the error of a run that has met the last of them, and is left with so many heaps.
func TooManyFaults(last error, heaps uint64) error {
	return &causedError{CauseMachine, fmt.Errorf("%w; that is fault %d, so the run stops at heap %d: "+
		"test this machine's memory and cooling, and verify the run on another", last, FaultLimit, heaps)}
}

// ErrUnsupportedGame says that a game is not of a kind that the engine computes. Package sequence takes every game.
var ErrUnsupportedGame = errors.New("a run takes finite octal codes, finite subtraction sets and codes that end in 1s")

// SaveError says that a run has no save to go by, so that only a copy or RepairRun can help.
type SaveError struct {
	Dir    string
	Damage *checkpoint.Damage
	// FalseProof says that the save can be read, but holds a proof of a period that does not stand a check.
	FalseProof bool
}

func (e *SaveError) Error() string { return e.Dir + ": " + e.Damage.Error() }

func (e *SaveError) Unwrap() error { return e.Damage }
