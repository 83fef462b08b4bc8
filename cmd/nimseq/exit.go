package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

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
func finish(ctx context.Context, stderr io.Writer, err error) int {
	if err == nil {
		return exitDone
	}
	err = withReachAdvice(signalCause(ctx, err))
	if !errors.Is(err, errMismatch) {
		say(stderr, strings.ReplaceAll(err.Error(), "\n", "; "))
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

var signalNames = map[os.Signal]string{syscall.SIGINT: "SIGINT", syscall.SIGTERM: "SIGTERM", syscall.SIGHUP: "SIGHUP"}

// watchSignals returns a context that the first signal cancels, with the exit status in its cause.
// A later signal ends the process at once, which a store survives as it does any kill.
func watchSignals(stderr io.Writer) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup it must stay ignored
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		first := <-signals
		status := exitSignal + int(first.(syscall.Signal))
		cancel(withStatus(status, fmt.Errorf("stopped by %s", signalNames[first])))
		// timeout(1) and `go run` deliver one signal twice, which is not impatience.
		for since := time.Now(); time.Since(since) < time.Second; {
			<-signals
		}
		say(stderr, "stopped at once by a second signal; a run goes on from its last save")
		os.Exit(status)
	}()
	return ctx
}
