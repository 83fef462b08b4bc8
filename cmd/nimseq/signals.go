package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"golang.org/x/term"
)

var signalNames = map[os.Signal]string{syscall.SIGINT: "SIGINT", syscall.SIGTERM: "SIGTERM", syscall.SIGHUP: "SIGHUP", cpuLimitSignal: "SIGXCPU"}

// watchSignals returns a context that the first signal cancels, with the exit status in its cause.
// A later signal ends the process at once, which a store survives as it does any kill.
// A closed pipe or terminal stops nothing: writing to it fails, and the work goes on unseen.
func watchSignals(stderr io.Writer) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, len(signalNames))
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, cpuLimitSignal)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup it must stay ignored
		signal.Notify(signals, syscall.SIGHUP)
	}
	terminals := slices.DeleteFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, noTerminal)
	next := func() os.Signal {
		for {
			s := <-signals
			if s == cpuLimitSignal && ctx.Err() != nil {
				continue // The system repeats it every second.
			}
			if s != syscall.SIGHUP || !anyCloses(terminals) {
				return s
			}
		}
	}
	go func() {
		first := next()
		status := exitSignal + int(first.(syscall.Signal))
		cancel(withStatus(status, fmt.Errorf("stopped by %s", signalNames[first])))
		// timeout(1) and `go run` deliver one signal twice, which is not impatience.
		for since := time.Now(); time.Since(since) < time.Second; {
			next()
		}
		say(stderr, "stopped at once by a second signal; a run goes on from its last save")
		os.Exit(status)
	}()
	return ctx
}

func noTerminal(f *os.File) bool { return !term.IsTerminal(int(f.Fd())) }

// anyCloses tells the SIGHUP of a terminal that closes from one that was sent to stop the work. It waits
// for a second, since some terminals send the signal first.
func anyCloses(terminals []*os.File) bool {
	for since := time.Now(); len(terminals) > 0 && time.Since(since) < time.Second; time.Sleep(20 * time.Millisecond) {
		if slices.ContainsFunc(terminals, noTerminal) {
			return true
		}
	}
	return false
}
