//go:build linux || darwin || freebsd

package stopwatch

import (
	"time"

	"golang.org/x/sys/unix"
)

const haveThreadClock = true

// ThreadTime is the processor time of the calling thread so far.
func ThreadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // It fails only for an unknown clock.
	return time.Duration(t.Nano())
}
