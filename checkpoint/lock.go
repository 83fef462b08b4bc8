package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// heldFile is an open lock file. Keeping it open keeps a new file from taking its identity.
type heldFile interface {
	Stat() (fs.FileInfo, error)
	Close() error
}

// lease is a directory that this process may write to.
type lease struct {
	root     *os.Root
	file     heldFile
	identity fs.FileInfo
}

// check fails with ErrLockLost unless the directory's lock file is the one that is held.
func (l *lease) check() error {
	named, err := l.root.Stat(lockFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(named, l.identity) {
		return ErrLockLost
	}
	return err
}

func (l *lease) close() { _, _ = l.file.Close(), l.root.Close() }

func (d *diskFS) Lock() (func(), error) {
	// The last holder may remove the file between our opening and locking it.
	const tries = 10
	for range tries {
		l, err := d.takeLease()
		if errors.Is(err, ErrLockLost) {
			continue
		} else if err != nil {
			return nil, err
		}
		d.lease.Store(l)
		return sync.OnceFunc(func() {
			_ = d.Remove(lockFile) // A lock file that nobody holds is harmless.
			d.lease.CompareAndSwap(l, nil)
			l.close()
		}), nil
	}
	return nil, ErrLocked
}

func (d *diskFS) takeLease() (*lease, error) {
	root, err := os.OpenRoot(d.dir)
	if err != nil {
		return nil, err
	}
	file, err := d.flock(d.path(lockFile))
	if errors.Is(err, syscall.ENOLCK) || errors.Is(err, errors.ErrUnsupported) {
		if err = ErrNoLocks; d.lockOptional {
			_ = root.Remove(lockFile) // If it stays, making it anew fails.
			file, err = root.OpenFile(lockFile, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o666)
		}
	}
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	l := &lease{root: root, file: file}
	if l.identity, err = file.Stat(); err == nil {
		err = l.check()
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// lockFileAt waits a moment, since a reader that asks whether the run is live holds the lock for an instant.
func lockFileAt(path string) (heldFile, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	// The first try has no deadline, which a process that was held up could miss with the lock free.
	locked, err := lock.TryLock()
	if !locked && err == nil {
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = ErrLocked
	}
	return lock, err
}

// Live reports whether a process is writing to the run in dir.
func Live(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Close()
	return err == nil && !free
}

// SavedAt is when the run in dir was last saved, by the dates of its files. It is zero if there is no save.
func SavedAt(dir string) (last time.Time) {
	for _, name := range saveFiles {
		info, err := os.Stat(filepath.Join(dir, name))
		if err == nil && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}
