package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"nimseq/engine"
)

// Exit statuses. A signal gives exitSignal plus its number.
const (
	exitDone     = 0
	exitMismatch = 1 // a check found a mismatch or damage
	exitUsage    = 2 // a wrong call or unusable input
	exitMachine  = 3 // disk, memory, a lock or permissions are in the way
	exitSignal   = 128
)

// statusError is an error that knows its exit status.
type statusError struct {
	status int
	error
}

func (e statusError) Unwrap() error { return e.error }

func withStatus(status int, err error) error { return statusError{status, err} }

// errMismatch ends a command with exit status 1 and no more words, once its result has said what differs.
var errMismatch = withStatus(exitMismatch, errors.New("mismatch"))

// machineErrors are the system's ways of being in the way.
var machineErrors = []error{
	fs.ErrPermission, syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EROFS, syscall.EIO,
	syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.EPIPE,
}

// statusOf takes an error for the caller's unless it is known to be something else.
func statusOf(err error) int {
	if known, ok := errors.AsType[statusError](err); ok {
		return known.status
	}
	if cause, ok := engine.Blame(err); ok {
		return int(cause)
	}
	if slices.ContainsFunc(machineErrors, func(target error) bool { return errors.Is(err, target) }) {
		return exitMachine
	}
	return exitUsage
}

// finish prints the one line that an error gets, and returns the exit status.
func finish(ctx context.Context, stderr io.Writer, args []string, err error) int {
	if err == nil {
		return exitDone
	}
	err = signalCause(ctx, err)
	if closed, ok := errors.AsType[*fs.PathError](err); ok && closed.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE) {
		return exitSignal + int(syscall.SIGPIPE) // A reader such as head has had enough, and wants no message.
	}
	if !errors.Is(err, errMismatch) {
		say(stderr, strings.ReplaceAll(advised(err, args), "\n", "; "))
	}
	return statusOf(err)
}

// signalCause names the signal behind a cancellation.
func signalCause(ctx context.Context, err error) error {
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// say writes a line to standard error, where a failure has nowhere to be reported.
func say(stderr io.Writer, line string) { _, _ = fmt.Fprintln(stderr, "nimseq:", line) }
