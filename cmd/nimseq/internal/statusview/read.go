// Package statusview is the result of the status command: what is going on in a run or a campaign at this moment.
package statusview

import (
	"os"
	"path/filepath"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/atlas"
	"nimseq/engine/campaign"
	"nimseq/engine/forecast"
	"nimseq/engine/game"
	"nimseq/engine/status"
	"nimseq/verify"
)

// Process is what a run and a campaign both have. All the JSON here is promised to scripts, with null for what is not known.
type Process struct {
	Dir     string  `json:"dir"`
	Live    bool    `json:"live"`
	Host    *string `json:"host"`
	PID     *int    `json:"pid"`
	Threads *int    `json:"threads"`
	// Silence is the age of what the process last said.
	Silence *float64 `json:"seconds_silent"`
	// ToLimit is the time to the nearest of its limits.
	ToLimit *float64 `json:"seconds_to_limit"`
}

// Run is the status of one run.
type Run struct {
	Process
	Game string `json:"game"`
	// Heaps are those of this moment if Doing is known, and otherwise those of the last save.
	Heaps   uint64           `json:"heaps"`
	Rate    *float64         `json:"rate"`
	Doing   *status.Activity `json:"doing"`
	SaveAge *float64         `json:"seconds_since_save"`
	// Twice is the share of the heaps, from 0 to 1, that have been computed twice.
	Twice   float64  `json:"computed_twice"`
	Limit   *uint64  `json:"limit"`
	Bound   *uint64  `json:"published_bound"`
	ToBound *float64 `json:"seconds_to_bound"`

	solved bool
	// byDeadline says that the time will be up before the heaps are reached.
	byDeadline bool
}

// Campaign is the status of a campaign, a hunt, or any directory of runs.
type Campaign struct {
	Process
	Counts *status.GameCounts `json:"counts"`
	// Games are those that are running.
	Games []Run `json:"games"`
}

func processOf(dir string, record *status.Record, live bool) Process {
	p := Process{Dir: dir, Live: live}
	if record == nil {
		return p
	}
	p.Host, p.PID, p.Threads, p.Silence = &record.Host, &record.PID, &record.Threads, new(record.Silence().Seconds())
	if !record.Deadline.IsZero() {
		p.ToLimit = new(max(time.Until(record.Deadline), 0).Seconds())
	}
	return p
}

// ReadRun reads the last save only if the run does not say how it stands.
func ReadRun(dir string) (*Run, error) {
	record, live := status.Read(dir)
	return runOf(dir, record, live)
}

func runOf(dir string, record *status.Record, live bool) (*Run, error) {
	r := &Run{Process: processOf(dir, record, live)}
	if saved := checkpoint.SavedAt(dir); !saved.IsZero() {
		r.SaveAge = new(max(time.Since(saved), 0).Seconds())
	}
	if record != nil {
		r.takeRecord(record)
		return r, nil
	}
	snap, err := checkpoint.Open(dir)
	if err != nil {
		return nil, err
	}
	r.Game, r.Heaps, r.solved = snap.Game, snap.Heaps, len(snap.Certificate) > 0
	r.findBound()
	receipts, err := verify.ReadReceipts(snap)
	if err != nil {
		return nil, err
	}
	r.Twice = float64(receipts.Heaps) / float64(max(r.Heaps, 1))
	return r, nil
}

// findBound returns the game, which is the zero one if its name cannot be read.
func (r *Run) findBound() game.Game {
	g, err := game.Parse(r.Game)
	if err != nil {
		return game.Game{}
	}
	if bound, known := atlas.Record(g); known {
		r.Bound = &bound
	}
	return g
}

func (r *Run) takeRecord(record *status.Record) {
	r.Game, r.Heaps, r.Doing = record.Game, record.Heaps, &record.Doing
	r.Twice = float64(record.Twice) / float64(max(r.Heaps, 1))
	r.byDeadline = r.ToLimit != nil
	if record.Limit > 0 {
		r.Limit = &record.Limit
	}
	g := r.findBound()
	if record.Rate <= 0 {
		return
	}
	r.Rate = &record.Rate
	pace := forecast.Pace{Heaps: r.Heaps, Rate: record.Rate, Slowing: !record.Sparse && g.Splits()}
	if r.Bound != nil && r.Heaps <= *r.Bound {
		r.ToBound = new(pace.SecondsTo(*r.Bound + 1))
	}
	if r.Limit == nil {
		return
	}
	if seconds := pace.SecondsTo(*r.Limit); r.ToLimit == nil || seconds < *r.ToLimit {
		r.ToLimit, r.byDeadline = &seconds, false
	}
}

// ReadCampaign looks into each directory, since a run there need not be the campaign's.
func ReadCampaign(dir string) (*Campaign, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	home := campaign.Home(dir)
	own, live := status.Read(home)
	c := &Campaign{Process: processOf(dir, own, live), Games: []Run{}}
	if own != nil {
		c.Counts = &own.Games
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if path == home || entry.Type().IsRegular() {
			continue
		}
		record, live := status.Read(path)
		if !live {
			continue
		}
		if record != nil && own != nil && record.Host == own.Host && record.PID == own.PID {
			record.Deadline = own.Deadline
		}
		// A run that has only just begun has no save to read, and damage is for report to name.
		if r, err := runOf(path, record, live); err == nil {
			c.Live, c.Games = true, append(c.Games, *r)
		}
	}
	return c, nil
}
