//go:build !(linux || darwin || freebsd)

package stopwatch

import "time"

const haveThreadClock = false

// ThreadTime is 0 on a system that has no such clock.
func ThreadTime() time.Duration { return 0 }
