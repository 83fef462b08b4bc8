// Package crashfs is a run directory in memory, for tests. It knows what has been synced, so it can show
// what a power cut would leave; killing a process cannot, since the page cache survives.
package crashfs

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"syscall"
	"testing/fstest"

	"nimseq/checkpoint"
)

// node is a file or a directory, whatever its name.
type node struct {
	dir          bool
	data, synced []byte
}

// FS is a checkpoint.FS.
type FS struct {
	// Before, if set, is called before each operation. An error fails that operation.
	Before func(op, name string) error

	names, durable map[string]*node
	locked         bool
}

// New returns an empty directory.
func New() *FS { return &FS{names: map[string]*node{}, durable: map[string]*node{}} }

// AfterKill returns a copy as the death of the process would leave it: all is there, but no more is durable.
func (f *FS) AfterKill() *FS {
	after, copies := New(), map[*node]*node{}
	clone := func(n *node) *node {
		if copies[n] == nil {
			copies[n] = &node{n.dir, slices.Clone(n.data), n.synced}
		}
		return copies[n]
	}
	for name, n := range f.names {
		after.names[name] = clone(n)
	}
	for name, n := range f.durable {
		after.durable[name] = clone(n)
	}
	return after
}

// AfterPowerCut returns a copy without the data that was not synced. Each change of a name
// that was not synced is lost too, unless lucky says that it had reached the disk.
func (f *FS) AfterPowerCut(lucky func(name string) bool) *FS {
	all := maps.Clone(f.durable)
	maps.Copy(all, f.names)
	after := New()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		n := f.durable[name]
		if lucky(name) {
			n = f.names[name]
		}
		if n != nil && after.hasDir(path.Dir(name)) {
			after.names[name] = &node{n.dir, n.synced, n.synced}
		}
	}
	after.durable = maps.Clone(after.names)
	return after
}

// Size is the number of bytes in all files.
func (f *FS) Size() uint64 {
	size := 0
	for _, n := range f.names {
		size += len(n.data)
	}
	return uint64(size)
}

func (f *FS) hasDir(name string) bool { return name == "." || f.names[name] != nil }

func (f *FS) begin(op, name string, exists bool) error {
	var err error
	if f.Before != nil {
		err = f.Before(op, name)
	}
	if err == nil && !exists {
		err = fs.ErrNotExist
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: name, Err: err}
	}
	return nil
}

// Open implements checkpoint.FS.
func (f *FS) Open(name string) (fs.File, error) {
	if err := f.begin("open", name, true); err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for name, n := range f.names {
		files[name] = &fstest.MapFile{Data: n.data}
		if n.dir {
			files[name].Mode = fs.ModeDir
		}
	}
	return files.Open(name)
}

// Create implements checkpoint.FS.
func (f *FS) Create(name string) (checkpoint.Writer, error) {
	if err := f.begin("create", name, f.hasDir(path.Dir(name))); err != nil {
		return nil, err
	}
	if f.names[name] == nil {
		f.names[name] = &node{}
	}
	f.names[name].data = nil
	return writer{f, name, f.names[name]}, nil
}

// Mkdir implements checkpoint.FS.
func (f *FS) Mkdir(name string) error {
	err := f.begin("mkdir", name, true)
	if err == nil && !f.hasDir(name) {
		f.names[name] = &node{dir: true}
	}
	return err
}

// Rename implements checkpoint.FS.
func (f *FS) Rename(from, to string) error {
	err := f.begin("rename", to, f.names[from] != nil && f.hasDir(path.Dir(to)))
	if err == nil {
		f.names[to] = f.names[from]
		delete(f.names, from)
	}
	return err
}

// Remove implements checkpoint.FS.
func (f *FS) Remove(name string) error {
	err := f.begin("remove", name, f.names[name] != nil)
	if err == nil {
		delete(f.names, name)
	}
	return err
}

// SyncDir implements checkpoint.FS.
func (f *FS) SyncDir(dir string) error {
	if err := f.begin("syncdir", dir, f.hasDir(dir)); err != nil {
		return err
	}
	maps.DeleteFunc(f.durable, func(name string, _ *node) bool { return path.Dir(name) == dir })
	for name, n := range f.names {
		if path.Dir(name) == dir {
			f.durable[name] = n
		}
	}
	return nil
}

// Lock implements checkpoint.FS.
func (f *FS) Lock() (func(), error) {
	if err := f.begin("lock", ".", true); err != nil {
		return nil, err
	}
	if f.locked {
		return nil, checkpoint.ErrLocked
	}
	f.locked = true
	return func() { f.locked = false }, nil
}

// Free implements checkpoint.FS. It cannot tell.
func (f *FS) Free() (uint64, error) { return 0, syscall.ENOSYS }

type writer struct {
	fs   *FS
	name string
	*node
}

// Write writes half of the data if it fails.
func (w writer) Write(data []byte) (int, error) {
	err := w.fs.begin("write", w.name, true)
	if err != nil {
		data = data[:len(data)/2]
	}
	w.data = append(w.data, data...)
	return len(data), err
}

func (w writer) Sync() error {
	err := w.fs.begin("sync", w.name, true)
	if err == nil {
		w.synced = slices.Clip(w.data)
	}
	return err
}

func (w writer) Close() error { return w.fs.begin("close", w.name, true) }
