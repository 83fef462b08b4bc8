package trace

import (
	"time"

	"golang.org/x/sys/unix"
)

const haveThreadClock = true

func threadID() int { return unix.Gettid() }

func threadTime() time.Duration { return readClock(unix.CLOCK_THREAD_CPUTIME_ID) }

// ProcessTime is the processor time of all threads so far, with what no task counts: the collector and the scheduler.
func ProcessTime() time.Duration { return readClock(unix.CLOCK_PROCESS_CPUTIME_ID) }

func readClock(clock int32) time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(clock, &t) // It fails only for an unknown clock.
	return time.Duration(t.Nano())
}
