package checkpoint

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile writes a file outside any run, whole or not at all: a full disk leaves what was there before.
// A link is followed, and a pipe or a device is written to as it is.
func WriteFile(path string, data []byte) error {
	old, err := os.Lstat(path)
	if err == nil && old.Mode()&fs.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return WriteFile(target, data)
		}
	}
	if err == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	return replaceFile(path, writing(data))
}

// replaceFile fills a file beside path, and then gives it that name.
func replaceFile(path string, fill func(io.Writer) error) error {
	temp := filepath.Join(filepath.Dir(path), ".nimseq-"+rand.Text())
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		if old, err := os.Stat(path); err == nil {
			_ = file.Chmod(old.Mode().Perm()) // Not every file system has permissions.
		}
		err = cmp.Or(fill(file), file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // The error that counts is the first.
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == temp {
		failed.Path = path
	}
	return err
}
