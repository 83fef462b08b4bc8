//go:build !(linux || darwin || freebsd)

package stopwatch

import "time"

const haveThreadClock = false

func threadTime() time.Duration { return 0 }
