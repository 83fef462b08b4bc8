//go:build !linux

package trace

import "time"

const haveThreadClock = false

func threadID() int { return 0 }

func threadTime() time.Duration { return 0 }

// ProcessTime is 0 where no run can be recorded.
func ProcessTime() time.Duration { return 0 }
