package trace

import "golang.org/x/sys/unix"

const haveThreadClock = true

func threadID() int { return unix.Gettid() }
