// Package status lets a process say what it is doing in a directory, so that others can ask, from any machine that shares it.
//
// The answer is a small file that is replaced every second and removed at the end. It is no part of the run: no save
// lists it, nothing that computes or checks reads it, and a failure to write it is ignored.
package status

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"time"

	"nimseq/checkpoint"
)

// Activity is what a run is doing, in words that follow "it is".
type Activity string

// The activities of a run.
const (
	Computing        Activity = "computing"
	Loading          Activity = "loading its window"
	StoringTrail     Activity = "storing values for far taps"
	SearchingWitness Activity = "searching for a suspect's witness"
	SearchingPeriod  Activity = "looking for a period"
	Replaying        Activity = "computing heaps a second time"
	Saving           Activity = "saving"
)

// Record is the content of the file.
type Record struct {
	Host    string    `json:"host"`
	PID     int       `json:"pid"`
	Written time.Time `json:"written"`
	Terms
	Work
	// Rate is the heaps a second of the last minute or so, and 0 before any are done.
	Rate float64 `json:"rate"`
}

// Terms are those on which a process was started.
type Terms struct {
	// Limit is the number of heaps at which it stops, and Deadline the time. Either may be zero.
	Limit    uint64    `json:"limit,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	Threads  int       `json:"threads"`
	// NoLock says that it may hold no lock, whose absence then proves nothing.
	NoLock bool `json:"no_lock,omitzero"`
}

// Work is how far a process has come. A campaign has only Games, and a run all the rest.
type Work struct {
	Game   string   `json:"game,omitzero"`
	Heaps  uint64   `json:"heaps"`
	Sparse bool     `json:"sparse,omitzero"`
	Doing  Activity `json:"doing,omitzero"`
	// Twice is how many of the heaps have been computed twice.
	Twice uint64     `json:"twice,omitzero"`
	Games GameCounts `json:"games,omitzero"`
}

// GameCounts says how the games of a campaign stand.
type GameCounts struct {
	All      int `json:"all"`
	Solved   int `json:"solved"`
	Stopped  int `json:"stopped"`
	SetAside int `json:"set_aside"`
}

const (
	fileName, draftName = "status.json", "status.tmp"
	// longestFile has room for the longest name of a game.
	longestFile = 4 << 20
	// patience allows for a network file system's caches, and for clocks that differ.
	patience = time.Minute
)

// Read reports whether a process is at work in dir, and returns its record. That is nil if the process
// has only just begun, cannot write, or is of an earlier release.
func Read(dir string) (r *Record, live bool) {
	r = readRecord(dir)
	locked := checkpoint.Live(dir)
	if r == nil {
		return nil, locked
	}
	if checkpoint.SavedAt(dir).Sub(r.Written) > patience && r.Silence() > patience {
		return nil, locked // Its writer was killed, and a later one has written none.
	}
	// A lock need not show on another machine, so there a record stands until it is old.
	lockShows := !r.NoLock && r.Host == hostName()
	if locked || !lockShows && time.Since(r.Written).Abs() < patience {
		return r, true
	}
	return nil, false
}

// Live is Read for a caller that needs no record.
func Live(dir string) bool {
	_, live := Read(dir)
	return live
}

// Silence is the time since the record was written.
func (r *Record) Silence() time.Duration { return max(time.Since(r.Written), 0) }

// readRecord returns nil for a file that cannot be read, as one that a power cut has emptied.
func readRecord(dir string) *Record {
	file, err := os.Open(filepath.Join(dir, fileName))
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var r Record
	if err := json.NewDecoder(io.LimitReader(file, longestFile)).Decode(&r); err != nil || r.Written.IsZero() {
		return nil
	}
	return &r
}

func hostName() string {
	name, _ := os.Hostname() // A machine without one is still a machine.
	return name
}
