//go:build !linux

package trace

const haveThreadClock = false

func threadID() int { return 0 }
