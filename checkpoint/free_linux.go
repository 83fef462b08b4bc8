package checkpoint

import (
	"cmp"

	"golang.org/x/sys/unix"
)

// freeBytes counts blocks of Frsize. Bsize is only the best size of a transfer, and on virtiofs 256 times as much.
func freeBytes(stat *unix.Statfs_t) uint64 {
	return stat.Bavail * uint64(cmp.Or(stat.Frsize, stat.Bsize))
}
