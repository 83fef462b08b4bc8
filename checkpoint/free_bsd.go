//go:build unix && !linux

package checkpoint

import "golang.org/x/sys/unix"

// freeBytes counts blocks of Bsize, which on these systems is the fundamental size.
func freeBytes(stat *unix.Statfs_t) uint64 { return uint64(stat.Bavail) * uint64(stat.Bsize) }
