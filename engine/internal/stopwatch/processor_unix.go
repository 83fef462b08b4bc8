//go:build unix

package stopwatch

import (
	"syscall"
	"time"
)

// ProcessTime is the processor time of all the process's threads so far. Other processes add nothing to it.
func ProcessTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for a wrong call.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
