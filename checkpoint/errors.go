// Package checkpoint reads and writes a run directory, in the format that docs/format.md specifies.
// It knows heaps and values, and nothing of games.
//
// A save is the root of everything: it holds the records and the newest state, and lists every other
// file with its checksum. Those files are durable before a save lists them, are deleted only once the
// newest save has dropped them, and can all be computed again.
//
// Open gives a Snapshot, which writes nothing and works beside a live run. Acquire gives the Store of
// the one process that may write.
package checkpoint

import (
	"errors"
	"fmt"
)

// ErrThinned says that a live run has dropped a file since the snapshot was taken. It is no damage.
var ErrThinned = errors.New("the run has dropped this file to stay within its disk budget")

// ErrLocked says that another process is writing to the directory.
var ErrLocked = errors.New("another nimseq is running there; stop it, or choose another directory")

// ErrLockLost says that a writer's lock file was removed or replaced, so that another may be writing there.
var ErrLockLost = errors.New("its lock file was removed or replaced, so another nimseq may be writing there; if none is, run again")

// ErrNoLocks says that the file system cannot lock a file. DirWithoutLocks goes on regardless.
var ErrNoLocks = errors.New("its file system has no locks (flock), so a second writer could not be kept out; " +
	"choose a directory on another disk, or make sure that no other nimseq writes there")

// Damage names a file that is missing, cannot be read, or is not what the run wrote.
type Damage struct { //nolint:errname // It is listed as a finding as often as it is returned.
	// File is the path within the run directory, with forward slashes.
	File string `json:"file"`
	// From and To, unless equal, say that the file holds heaps From to To-1.
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	// Problem reads on from the file's name, as "is missing" does.
	Problem string `json:"problem"`
}

func (d *Damage) Error() string {
	if d.From == d.To {
		return d.File + " " + d.Problem
	}
	return fmt.Sprintf("%s (heaps %d to %d) %s", d.File, d.From, d.To-1, d.Problem)
}

// Refusal says that a directory cannot be used as asked. Nothing in it was touched.
type Refusal struct { //nolint:errname // The noun says it.
	Dir string
	// Reason reads on from the directory's name.
	Reason string
}

func (r *Refusal) Error() string { return r.Dir + " " + r.Reason }

// FullError says that the disk budget cannot hold even what a run needs to go on.
type FullError struct {
	// Need is a budget in bytes that would do.
	Need uint64
}

func (e *FullError) Error() string {
	return fmt.Sprintf("going on needs a disk budget of %d bytes", e.Need)
}

// The problems of a damaged file.
var (
	errMissing    = errors.New("is missing")
	errEmpty      = errors.New("is empty")
	errUnreadable = errors.New("cannot be read")
	errLength     = errors.New("has the wrong length")
	errChecksum   = errors.New("does not match its checksum")
	errMalformed  = errors.New("is malformed")
	errForeign    = errors.New("belongs to another run")
)
