package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
)

// Dir returns the FS of a directory on disk. While it is locked it goes through a handle, and so follows
// the directory if that is moved. Each write then fails with ErrLockLost unless the lock file is still its own.
func Dir(path string) FS { return &diskFS{dir: path, flock: lockFileAt} }

// DirWithoutLocks is Dir, but its Lock goes on where Dir's fails with ErrNoLocks. Nothing then turns
// a second writer away: that one takes over, and the first stops at its next write.
func DirWithoutLocks(path string) FS {
	return &diskFS{dir: path, flock: lockFileAt, lockOptional: true}
}

type diskFS struct {
	dir          string
	flock        func(path string) (heldFile, error)
	lockOptional bool
	// lease is nil unless the directory is locked.
	lease atomic.Pointer[lease]
}

func (d *diskFS) path(name string) string { return filepath.Join(d.dir, filepath.FromSlash(name)) }

func (d *diskFS) Open(name string) (fs.File, error) { return look(d, name, (*os.Root).Open, os.Open) }

func (d *diskFS) Stat(name string) (fs.FileInfo, error) {
	return look(d, name, (*os.Root).Stat, os.Stat)
}

// look reads through the handle if there is one.
func look[T any](d *diskFS, name string, byHandle func(*os.Root, string) (T, error), byPath func(string) (T, error)) (T, error) {
	if l := d.lease.Load(); l != nil {
		found, err := byHandle(l.root, name)
		// An error that is not the system's is os.Root's refusal of a link that leads out, which a reader may follow.
		if _, system := errors.AsType[syscall.Errno](err); err == nil || system {
			return found, err
		}
	}
	return byPath(d.path(name))
}

// change writes through the handle of the lock, or without one through a handle of its own.
func (d *diskFS) change(do func(*os.Root) error) error {
	if l := d.lease.Load(); l != nil {
		if err := l.check(); err != nil {
			return err
		}
		return do(l.root)
	}
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return do(root)
}

func (d *diskFS) Create(name string) (w Writer, err error) {
	err = d.change(func(root *os.Root) error {
		w, err = root.Create(name)
		return err
	})
	return w, err
}

func (d *diskFS) Remove(name string) error {
	return d.change(func(root *os.Root) error { return root.Remove(name) })
}

func (d *diskFS) Rename(from, to string) error {
	return d.change(func(root *os.Root) error { return rename(root, from, to) })
}

func (d *diskFS) SyncDir(name string) error {
	return d.change(func(root *os.Root) error { return syncDir(root.Open, name) })
}

func (d *diskFS) Free() (uint64, error) { return freeSpace(d.dir) }

func (d *diskFS) Mkdir(name string) error {
	if d.lease.Load() == nil {
		return makeDir(d.path(name))
	}
	return d.change(func(root *os.Root) error { return root.MkdirAll(name, 0o777) })
}

func makeDir(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDir(os.Open, filepath.Dir(path))
}
