package checkpoint

import (
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strings"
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

var litter = []string{
	".ds_store", ".localized", ".fseventsd", ".spotlight-v100", ".trashes", ".temporaryitems", ".appledouble", "icon\r", "__macosx",
	"thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information",
	"lost+found", ".directory", ".snapshot", "@eadir", ".stfolder", ".gitkeep", ".keep",
}

// Litter reports whether a name is one that file managers, file systems and version control leave
// in a directory unasked, such as .DS_Store. A directory with nothing else counts as empty.
func Litter(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains(litter, name) ||
		slices.ContainsFunc([]string{"._", ".nfs", ".trash-", ".fuse_hidden"}, func(start string) bool { return strings.HasPrefix(name, start) })
}

// writing returns the fill of a file whose contents are at hand.
func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// writeFile puts a whole file in place at once. Its name is not yet durable.
func writeFile(fsys FS, name string, data []byte) error { return streamFile(fsys, name, writing(data)) }

// streamFile is writeFile for contents that come in pieces.
func streamFile(fsys FS, name string, fill func(io.Writer) error) error {
	w, err := fsys.Create(tempFile)
	if err != nil {
		return err
	}
	if err = fill(w); err == nil {
		err = w.Sync()
	}
	if err = cmp.Or(err, w.Close()); err == nil {
		err = fsys.Rename(tempFile, name)
	}
	if err != nil {
		_ = fsys.Remove(tempFile) // The next run sweeps it up if this fails too.
	}
	return err
}
