package checkpoint

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestFreeSpaceIsCountedInFragments(t *testing.T) {
	virtiofs := unix.Statfs_t{Bsize: 1 << 20, Frsize: 4096, Bavail: 1000}
	if free := freeBytes(&virtiofs); free != 4096_000 {
		t.Errorf("%d bytes are free", free)
	}
}
