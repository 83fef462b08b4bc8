package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// isDamage tells a fault of the file from one of the machine.
func isDamage(err error) bool {
	return slices.ContainsFunc([]error{errMissing, errEmpty, errMalformed, errLength, errUnreadable},
		func(problem error) bool { return errors.Is(err, problem) })
}

// obstacles are errors that say nothing of the file that met them: it may read well once they are out of the way.
var obstacles = []error{
	fs.ErrPermission, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENOSPC, syscall.EDQUOT,
	syscall.EAGAIN, syscall.EINTR, syscall.ETIMEDOUT, syscall.ESTALE, syscall.ENOTCONN, syscall.EHOSTDOWN,
}

// problemOf turns an error of reading into the file's problem, unless it is an obstacle.
func problemOf(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return errMissing
	case inUse(err), slices.ContainsFunc(obstacles, func(obstacle error) bool { return errors.Is(err, obstacle) }):
		return err
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return fmt.Errorf("%w (%w)", errUnreadable, err)
}

// readWhole reads a file of at most limit bytes.
func readWhole(fsys fs.FS, name string, limit uint64) ([]byte, error) {
	return readPart(fsys, name, func(size uint64) (uint64, uint64, bool) { return 0, size, size <= limit })
}

// readPart reads the part of a file that choose names, given the file's size.
func readPart(fsys fs.FS, name string, choose func(size uint64) (offset, length uint64, ok bool)) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, problemOf(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, problemOf(err)
	}
	at, ok := file.(io.ReaderAt)
	if !ok || !info.Mode().IsRegular() {
		return nil, errMalformed
	}
	if info.Size() == 0 {
		return nil, errEmpty
	}
	offset, length, ok := choose(uint64(info.Size()))
	if !ok {
		return nil, errLength
	}
	data := make([]byte, length)
	if n, err := at.ReadAt(data, int64(offset)); n < len(data) {
		return nil, problemOf(err)
	}
	return data, nil
}

// readText is readWhole for a file that an editor may have saved with a byte order mark.
func readText(fsys fs.FS, name string, limit uint64) ([]byte, error) {
	data, err := readWhole(fsys, name, limit)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, errMalformed
	}
	return text, nil
}

// sameJSON allows for the line ends and the spacing that git and editors give a file.
func sameJSON(file, want []byte) bool {
	var a, b bytes.Buffer
	return bytes.Equal(file, want) || json.Compact(&a, file) == nil && json.Compact(&b, want) == nil && bytes.Equal(a.Bytes(), b.Bytes())
}
