//go:build unix

package checkpoint

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func rename(root *os.Root, from, to string) error { return root.Rename(from, to) }

func syncDir(open func(string) (*os.File, error), name string) error {
	dir, err := open(name)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	// Some network file systems cannot sync a directory, and do not need to.
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func freeSpace(path string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(path, &stat)
	return freeBytes(&stat), err
}

func inUse(error) bool { return false }
