package stopwatch

import (
	"time"

	"golang.org/x/sys/windows"
)

// ProcessTime is the processor time of all the process's threads so far. Other processes add nothing to it.
func ProcessTime() time.Duration {
	var started, ended, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &started, &ended, &kernel, &user) // It fails only for a wrong call.
	ticks := func(t windows.Filetime) uint64 { return uint64(t.HighDateTime)<<32 | uint64(t.LowDateTime) }
	return time.Duration(ticks(kernel)+ticks(user)) * 100 * time.Nanosecond
}
