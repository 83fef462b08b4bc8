package checkpoint

import (
	"archive/zip"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// destination is where a bundle goes.
type destination interface {
	// checkFree refuses a place that holds anything.
	checkFree() error
	// wrapping is more than the bytes that it adds to each file.
	wrapping() uint64
	// write leaves all the files that fill adds, or none. It returns the bytes that they take.
	write(fill func(addFile) error) (uint64, error)
}

type addFile func(name string, fill func(io.Writer) error) error

func newDestination(path string) destination {
	if hasZipName(path) {
		return zipDestination(path)
	}
	return dirDestination{DirWithoutLocks(path), path}
}

type dirDestination struct {
	fsys FS
	dir  string
}

func (d dirDestination) wrapping() uint64 { return 0 }

func (d dirDestination) checkFree() error {
	isRun, err := survey(d.fsys, d.dir)
	if isRun {
		return &Refusal{d.dir, "already holds a run; choose a new directory"}
	}
	return err
}

func (d dirDestination) write(fill func(addFile) error) (size uint64, err error) {
	if err := d.fsys.Mkdir("."); err != nil {
		return 0, err
	}
	unlock, err := d.fsys.Lock()
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := d.checkFree(); err != nil {
		return 0, err
	}
	var written []string
	err = fill(func(name string, contents func(io.Writer) error) error {
		written = append(written, name)
		bytes, err := d.add(name, contents)
		size += bytes
		return err
	})
	if err != nil {
		for _, name := range slices.Backward(written) {
			_ = d.fsys.Remove(name) // The error that counts is the first.
			_ = d.fsys.Remove(path.Dir(name))
		}
	}
	return size, err
}

func (d dirDestination) add(name string, contents func(io.Writer) error) (size uint64, err error) {
	if err := d.fsys.Mkdir(path.Dir(name)); err != nil {
		return 0, err
	}
	if err := streamFile(d.fsys, name, contents); err != nil {
		return 0, err
	}
	info, err := fs.Stat(d.fsys, name)
	if err != nil {
		return 0, err
	}
	return uint64(info.Size()), cmp.Or(d.fsys.SyncDir(path.Dir(name)), d.fsys.SyncDir("."))
}

// zipDestination is the path of a zip file. Its files are packed already, so it stores them as they are.
type zipDestination string

// folder is the one directory that the zip unpacks to. It is named after the zip, if any system would take that name.
func (z zipDestination) folder() string {
	name := filepath.Base(string(z))
	name = name[:len(name)-len(zipSuffix)]
	if strings.Trim(name, ".") == "" || strings.ContainsAny(name, `\:`) || !fs.ValidPath(name) || Litter(name) {
		return "bundle"
	}
	return name
}

// A zip has two headers for a file, each with its path.
func (z zipDestination) wrapping() uint64 { return 2 * uint64(128+len(z.folder())) }

func (z zipDestination) checkFree() error {
	_, err := os.Lstat(string(z))
	switch {
	case err == nil:
		return &Refusal{string(z), "exists already; choose a new name"}
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

func (z zipDestination) write(fill func(addFile) error) (uint64, error) {
	if err := makeDir(filepath.Dir(string(z))); err != nil {
		return 0, err
	}
	err := replaceFile(string(z), func(file io.Writer) error {
		archive := zip.NewWriter(file)
		err := fill(func(name string, contents func(io.Writer) error) error {
			entry, err := archive.CreateHeader(&zip.FileHeader{Name: z.folder() + "/" + name, Method: zip.Store, Modified: time.Now()})
			if err != nil {
				return err
			}
			return contents(entry)
		})
		return cmp.Or(err, archive.Close(), z.checkFree())
	})
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(string(z))
	if err != nil {
		return 0, err
	}
	return uint64(info.Size()), nil
}
