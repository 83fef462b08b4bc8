package checkpoint

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A zipped bundle is read where it lies. Nothing is unpacked to the disk, or held in memory.

const (
	zipSuffix = ".zip"

	// A zip may unpack to zipGrowth times its size, and zipAllowance more. Most of a bundle is packed already.
	zipGrowth, zipAllowance = 4, 16 << 20
)

// leadsOutside matches a path from the root, from a drive, or through "..".
var leadsOutside = regexp.MustCompile(`^(/|[A-Za-z]:)|(^|/)\.\.(/|$)`)

func hasZipName(path string) bool { return strings.HasSuffix(strings.ToLower(path), zipSuffix) }

// IsZip reports whether Open takes a path for a zip file.
func IsZip(path string) bool {
	if !hasZipName(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// zipFS is the run within a zip file.
type zipFS struct {
	archive *zip.Reader
	// root is the run's directory, and entries has each file by its path from the top of the zip.
	root    string
	entries map[string]*zipEntry
}

// openZip looks only at the zip's list of files, and so refuses quickly.
func openZip(path string) (*zipFS, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(fileAt(absolute), info.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		if !isDamage(problemOf(err)) {
			return nil, err
		}
		return nil, &Refusal{path, "is not a zip file, or is cut short; copy it again"}
	}
	z := &zipFS{archive: archive, entries: map[string]*zipEntry{}}
	if err := z.list(zipGrowth*uint64(info.Size()) + zipAllowance); err != nil {
		return nil, &Refusal{path, err.Error()}
	}
	if err := z.findRun(); err != nil {
		return nil, &Refusal{path, err.Error()}
	}
	return z, nil
}

// list takes in the entries, which may unpack to so many bytes. Its error reads on from the zip's name.
func (z *zipFS) list(limit uint64) error {
	const encrypted, askAgain = 1, "ask for one that nimseq export wrote"
	room := limit
	for _, f := range z.archive.File {
		f.Name = strings.ReplaceAll(f.Name, `\`, "/") // as some programs for Windows write it
		name := path.Clean(f.Name)
		switch {
		case leadsOutside.MatchString(f.Name):
			return fmt.Errorf("holds the path %.80q, which leads outside it; do not unpack it, and %s", f.Name, askAgain)
		case f.Mode()&fs.ModeSymlink != 0:
			return fmt.Errorf("holds the link %.80q, which may lead outside it; %s", f.Name, askAgain)
		case f.UncompressedSize64 > room:
			return fmt.Errorf("would unpack to more than %d MiB: the limit is %d times a zip's own size and %d MiB more; %s",
				limit>>20, zipGrowth, zipAllowance>>20, askAgain)
		case f.Mode().IsDir():
			continue
		case z.entries[name] != nil:
			return fmt.Errorf("holds %.80q twice; %s", f.Name, askAgain)
		case f.Flags&encrypted != 0:
			return errors.New("has a password; unpack it, and name the directory that it holds")
		case f.Method != zip.Store && f.Method != zip.Deflate:
			return errors.New("is compressed by a method other than deflate; unpack it, and name the directory that it holds")
		}
		room -= f.UncompressedSize64
		z.entries[name] = &zipEntry{file: f}
	}
	return nil
}

// findRun allows for any directories around the run, and for other runs set aside within it.
func (z *zipFS) findRun() error {
	var runs []string
	for name := range z.entries {
		dir, file := path.Split(name)
		if file == identityFile || slices.Contains(saveFiles[:], file) {
			runs = append(runs, dir)
		}
	}
	if len(runs) == 0 {
		return errors.New("holds no run or bundle; if it holds a table, unpack it first")
	}
	z.root = slices.Min(runs)
	if slices.ContainsFunc(runs, func(dir string) bool { return !strings.HasPrefix(dir, z.root) }) {
		return errors.New("holds several runs; unpack it, and name the directory that it holds")
	}
	return nil
}

func (z *zipFS) Open(name string) (fs.File, error) {
	name = path.Join(z.root, name)
	if entry := z.entries[name]; entry != nil {
		return zipFile{io.NewSectionReader(entry, 0, int64(entry.file.UncompressedSize64)), entry.file.FileInfo()}, nil
	}
	return z.archive.Open(name)
}

type zipFile struct {
	*io.SectionReader
	info fs.FileInfo
}

func (f zipFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f zipFile) Close() error               { return nil }

// zipEntry reads any part of a file in a zip.
type zipEntry struct {
	file *zip.File

	// A compressed file can only be read in order. Its stream stays open at byte `at`, for the next restart point.
	mu     sync.Mutex
	stream io.Reader
	at     int64
}

func (e *zipEntry) ReadAt(p []byte, offset int64) (n int, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stream == nil || offset < e.at {
		if err := e.rewind(); err != nil {
			return 0, err
		}
	}
	if seeker, ok := e.stream.(io.Seeker); ok {
		_, err = seeker.Seek(offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, e.stream, offset-e.at)
	}
	if err == nil {
		n, err = io.ReadFull(e.stream, p)
	}
	e.at = offset + int64(n)
	if err != nil || e.at == int64(e.file.UncompressedSize64) {
		e.stream = nil
	}
	return n, err
}

func (e *zipEntry) rewind() (err error) {
	e.at = 0
	if e.file.Method == zip.Store {
		e.stream, err = e.file.OpenRaw()
	} else {
		e.stream, err = e.file.Open()
	}
	return err
}

// fileAt is the path of a file that is opened for each read, so that a Snapshot has nothing to close.
type fileAt string

func (path fileAt) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	return file.ReadAt(p, offset)
}
