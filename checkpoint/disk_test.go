package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func skipOnWindows(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows neither moves nor removes a file that is open")
	}
}

func (r *testRun) acquire(fsys FS, game string) *Store {
	r.t.Helper()
	store, err := Acquire(fsys, Claim{Dir: r.dir, Game: game})
	r.must(err)
	r.t.Cleanup(store.Close)
	return store
}

func TestWriterFollowsItsDirectory(t *testing.T) {
	skipOnWindows(t)
	r := newStore(t, 0)
	r.grow(1000)
	moved := r.dir + "-moved"
	r.must(os.Rename(r.dir, moved))
	r.acquire(Dir(r.dir), "other")
	r.grow(70_000)
	r.Close()
	if snap := r.mustHold(moved); snap.Heaps != 70_000 || Live(moved) {
		t.Errorf("the moved run has %d heaps, or is still locked", snap.Heaps)
	}
	if snap := r.mustHold(r.dir); snap.Game != "other" || snap.Heaps != 0 || !Live(r.dir) {
		t.Errorf("the run that took its place is now %d heaps of %s, or has lost its lock", snap.Heaps, snap.Game)
	}
}

func TestWriterStopsWithoutItsLock(t *testing.T) {
	skipOnWindows(t)
	for _, taken := range []bool{false, true} {
		r := newStore(t, 0)
		r.grow(1000)
		r.must(os.Remove(filepath.Join(r.dir, lockFile)))
		if taken {
			r.acquire(Dir(r.dir), "")
		}
		before := r.mustHold(r.dir)
		if err := r.Amend(before.Ledger); !errors.Is(err, ErrLockLost) {
			t.Errorf("a save without the lock: %v", err)
		}
		if r.Close(); r.mustHold(r.dir).generation != before.generation || Live(r.dir) != taken {
			t.Error("the first writer has touched the run, or the second writer's lock")
		}
	}
}

func TestFileSystemWithoutLocks(t *testing.T) {
	skipOnWindows(t)
	for _, errno := range []error{syscall.ENOLCK, syscall.ENOSYS, syscall.EOPNOTSUPP} {
		r := newStore(t, 0)
		if _, err := DirWithoutLocks(r.dir).Lock(); !errors.Is(err, ErrLocked) {
			t.Errorf("the override must heed a lock that works: %v", err)
		}
		r.Close()
		without := func(fsys FS) FS {
			fsys.(*diskFS).flock = func(string) (heldFile, error) { return nil, errno }
			return fsys
		}
		if _, err := Acquire(without(Dir(r.dir)), Claim{Dir: r.dir}); !errors.Is(err, ErrNoLocks) {
			t.Errorf("%v without the override: %v", errno, err)
		}
		first := r.acquire(without(DirWithoutLocks(r.dir)), "")
		r.Store = r.acquire(without(DirWithoutLocks(r.dir)), "")
		r.grow(1000)
		if err := first.Amend(first.Snapshot().Ledger); !errors.Is(err, ErrLockLost) || r.mustHold(r.dir).Heaps != 1000 {
			t.Errorf("the writer that was displaced: %v", err)
		}
	}
}

// failingFS fails to open one file, or to read it.
type failingFS struct {
	FS
	name   string
	err    error
	atOpen bool
}

type failingFile struct {
	fs.File
	err error
}

func (f failingFile) ReadAt([]byte, int64) (int, error) { return 0, f.err }

func (f failingFS) Open(name string) (fs.File, error) {
	if name == f.name && f.atOpen {
		return nil, f.err
	}
	file, err := f.FS.Open(name)
	if name == f.name && err == nil {
		file = failingFile{file, f.err}
	}
	return file, err
}

func TestUnreadableIsDamaged(t *testing.T) {
	r := newStore(t, 0)
	r.grow(1000)
	ledger := r.Snapshot().Ledger
	ledger.Certificate = []byte("{}")
	r.must(r.Commit(stateOf(r.values), r.tally, ledger))
	snap := r.mustHold(r.dir)
	r.Close()
	for _, name := range []string{snap.Values[0].Name, snap.Points[0].Name, CertificateFile, identityFile, saveFiles[0], saveFiles[1]} {
		for _, atOpen := range []bool{false, true} {
			check := func(failure error) ([]*Damage, error) {
				snap, err := OpenFS(failingFS{Dir(r.dir), name, failure, atOpen}, r.dir)
				if err != nil {
					return nil, err
				}
				return snap.Check(t.Context())
			}
			if found, err := check(syscall.EIO); err != nil || len(found) != 1 || found[0].File != name || !strings.HasPrefix(found[0].Problem, "cannot be read") {
				t.Errorf("EIO on %s: %v, %v", name, found, err)
			}
			if _, err := check(syscall.EMFILE); !errors.Is(err, syscall.EMFILE) {
				t.Errorf("too many open files are no fault of %s: %v", name, err)
			}
		}
	}
	store := r.acquire(failingFS{Dir(r.dir), snap.SaveFile, syscall.EIO, false}, "")
	if len(store.Mended) != 1 || r.mustHold(r.dir).Heaps != 1000 {
		t.Errorf("a writer must go on from the other save; it mended %v", store.Mended)
	}
}

func TestLitterIsNoContent(t *testing.T) {
	for name, admitted := range map[string]bool{".DS_Store": true, "._save-a": true, "Thumbs.db": true, "Desktop.ini": true, ".gitkeep": true, ".bashrc": false} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		store, err := Acquire(Dir(dir), Claim{Dir: dir, Game: "dice"})
		if err == nil {
			store.Close()
		}
		if _, gone := os.Stat(filepath.Join(dir, name)); (err == nil) != admitted || gone != nil {
			t.Errorf("a directory with %s: %v, %v", name, err, gone)
		}
	}
}

func TestTextFilesAsEditorsSaveThem(t *testing.T) {
	r := newStore(t, 0)
	r.grow(100)
	r.must(r.Commit(stateOf(r.values), r.tally, Ledger{Disk: MinDisk, Certificate: []byte("{\n  \"period\": 12\n}\n")}))
	for name, clean := range map[string][]byte{CertificateFile: r.saved.Certificate, identityFile: r.saved.identity()} {
		for _, saved := range [][]byte{
			slices.Concat([]byte("\xef\xbb\xbf"), clean), clean[:len(clean)-1],
			[]byte(strings.ReplaceAll(string(clean), "\n", "\r\n")),
			must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(clean)),
		} {
			r.must(writeFile(r.fsys, name, saved))
			r.mustHold(r.dir)
		}
	}
}
