package stopwatch

import (
	"time"

	"golang.org/x/sys/windows"
)

// ProcessTime is the processor time of all the process's threads so far. Other processes add nothing to it.
func ProcessTime() time.Duration {
	var started, ended, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &started, &ended, &kernel, &user) // It fails only for a wrong call.
	ticks := func(t windows.Filetime) time.Duration {
		return time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)
	}
	return (ticks(kernel) + ticks(user)) * 100 * time.Nanosecond
}
