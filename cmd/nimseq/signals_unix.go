//go:build unix

package main

import "syscall"

// cpuLimitSignal says that the process has passed a soft limit on its processor time, as clusters set.
const cpuLimitSignal = syscall.SIGXCPU
