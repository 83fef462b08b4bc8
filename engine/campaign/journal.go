package campaign

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nimseq/checkpoint"
)

const (
	// homeDir is the campaign's own directory, beside those of its games. No game has that name.
	homeDir       = "campaign"
	journalSuffix = ".jsonl"
)

// Kind says what News is about.
type Kind string

// The kinds of News.
const (
	PeriodProved Kind = "period"
	LateRareHeap Kind = "rare heap"
	RecordPassed Kind = "record"
	SetAside     Kind = "set aside"

	// started has what a command asked for, screened has a Screening, and takenUp undoes SetAside. None is news.
	started  Kind = "started"
	screened Kind = "screened"
	takenUp  Kind = "taken up"
)

// News is something that a campaign announced and keeps.
type News struct {
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	Game string    `json:"game,omitempty"`
	// Heap is the preperiod, the rare heap, the heaps of the record, or where the game was set aside.
	Heap uint64 `json:"heap,omitempty"`
	// Text reads on from the game's name and a colon.
	Text string `json:"text,omitempty"`
	// Replayed names the method by which a hunt checked a period.
	Replayed string `json:"replayed,omitempty"`
}

// entry is one line of a journal.
type entry struct {
	News
	// Games are those that the command added, and Memory and Disk the budgets that it named.
	Games  []string `json:"games,omitempty"`
	Memory uint64   `json:"memory,omitempty"`
	Disk   uint64   `json:"disk,omitempty"`
	// Found is the size of the runs that were there before the first command.
	Found uint64 `json:"found,omitempty"`
	// Dealt are the standard forms that it dealt out to so many Shards, in order.
	Shards int      `json:"shards,omitempty"`
	Dealt  []string `json:"dealt,omitempty"`
	// Families are those that a hunt added.
	Families []string   `json:"families,omitempty"`
	Screened *Screening `json:"screened,omitempty"`
}

// journal appends to a file that no other process writes, here or on another machine.
// That is why the directories of shards can be copied together.
type journal struct {
	home string
	file *os.File
}

// add keeps an entry through a kill. Only sync keeps it through a power cut.
func (j *journal) add(e entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if j.file == nil {
		name := e.Time.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:10]) + journalSuffix
		if j.file, err = os.OpenFile(filepath.Join(j.home, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666); err != nil {
			return err
		}
	}
	_, err = j.file.Write(append(line, '\n'))
	return err
}

func (j *journal) sync() error {
	if j.file == nil {
		return nil
	}
	return errors.Join(j.file.Sync(), checkpoint.Dir(j.home).SyncDir("."))
}

func (j *journal) close() error {
	if j.file == nil {
		return nil
	}
	return errors.Join(j.sync(), j.file.Close())
}

// readJournals returns the entries of all a campaign's journals, the oldest first.
func readJournals(dir string) ([]entry, error) {
	files, err := os.ReadDir(filepath.Join(dir, homeDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []entry
	for _, f := range files {
		if !strings.HasSuffix(f.Name(), journalSuffix) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, homeDir, f.Name()))
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(text) {
			// A crash may tear a line. Its finding is in the game's save too, and is announced again from there.
			if e := (entry{}); json.Unmarshal(line, &e) == nil {
				entries = append(entries, e)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.Time.Compare(b.Time) })
	return entries, nil
}
