//go:build !unix

package main

import "syscall"

// cpuLimitSignal never comes here.
const cpuLimitSignal = syscall.Signal(-1)
