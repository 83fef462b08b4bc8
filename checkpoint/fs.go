package checkpoint

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// FS is a run directory as a Store sees it. Names are those of io/fs. Nothing is durable
// until it is synced: a file's bytes by Sync, and its name by SyncDir.
type FS interface {
	fs.FS
	// Create makes an empty file, or empties one.
	Create(name string) (Writer, error)
	// Mkdir makes a directory unless it exists. Mkdir(".") makes the run directory, durably.
	Mkdir(name string) error
	Rename(from, to string) error
	Remove(name string) error
	SyncDir(name string) error
	// Lock fails with ErrLocked if another holds the lock. It dies with the process.
	Lock() (unlock func(), err error)
	// Free is the number of bytes left on the disk.
	Free() (uint64, error)
}

// Writer is a file that is being written.
type Writer interface {
	io.WriteCloser
	Sync() error
}

// Dir returns the FS of a directory on disk.
func Dir(path string) FS { return diskFS(path) }

type diskFS string

func (d diskFS) path(name string) string { return filepath.Join(string(d), filepath.FromSlash(name)) }

func (d diskFS) Open(name string) (fs.File, error) { return os.Open(d.path(name)) }

func (d diskFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.path(name)) }

func (d diskFS) Create(name string) (Writer, error) { return os.Create(d.path(name)) }

func (d diskFS) Remove(name string) error { return os.Remove(d.path(name)) }

func (d diskFS) Rename(from, to string) error { return rename(d.path(from), d.path(to)) }

func (d diskFS) SyncDir(name string) error { return syncDir(d.path(name)) }

func (d diskFS) Free() (uint64, error) { return freeSpace(string(d)) }

func (d diskFS) Mkdir(name string) error { return makeDir(d.path(name)) }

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
	return syncDir(filepath.Dir(path))
}

// Lock waits a moment, since a reader that asks whether the run is live holds the lock for an instant.
func (d diskFS) Lock() (func(), error) {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	for {
		lock := flock.New(d.path(lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
			return nil, ErrLocked
		} else if err != nil {
			return nil, err
		}
		// The last holder may have removed the file between our opening and locking it.
		held, err := lock.Stat()
		if err != nil {
			return nil, errors.Join(err, lock.Close())
		}
		if named, err := os.Stat(lock.Path()); err == nil && os.SameFile(held, named) {
			return func() {
				_ = os.Remove(lock.Path()) // A lock file that nobody holds is harmless.
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
	}
}

// Live reports whether a process is writing to the run in dir.
func Live(dir string) bool {
	lock := flock.New(diskFS(dir).path(lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return err == nil && !free
}

// writeFile puts a whole file in place at once. Its name is not yet durable.
func writeFile(fsys FS, name string, data []byte) error {
	w, err := fsys.Create(tempFile)
	if err != nil {
		return err
	}
	if _, err = w.Write(data); err == nil {
		err = w.Sync()
	}
	if closing := w.Close(); err == nil {
		err = closing
	}
	if err == nil {
		err = fsys.Rename(tempFile, name)
	}
	if err != nil {
		_ = fsys.Remove(tempFile) // The next run sweeps it up if this fails too.
	}
	return err
}
