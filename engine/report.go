package engine

import (
	"cmp"
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/space"
	"nimseq/engine/period"
	"nimseq/engine/status"
)

// Report is what a run has found, as of a save.
type Report struct {
	Game game.Game
	// Dir is the run directory, and Live says that another process is still writing to it.
	Dir  string
	Live bool
	// Space has the number of heaps, and the mask, rare heaps and witness depth if it is Sparse.
	checkpoint.Space
	// LateRare lists the rare heaps from the first on that was worth an Event.
	LateRare []checkpoint.Heap
	Logbook
	// Status has the proved period with its exceptions, or else the bound and any candidate.
	period.Status
	// ProofSample is how many pairs of values, one period apart, were compared when a stored proof was read.
	// It is 0 if none came cheaply. Only package verify checks a stored proof whole.
	ProofSample uint64
	// Totals are over all the heaps, and Powers over those below each power of two, in order.
	Totals Totals
	Powers []Totals
	// Chain is the last link of the hash chain over the records, of which there are Segments.
	Chain    checkpoint.Digest
	Segments int
	// Records are the first heaps of the record values. The last has the largest value.
	Records []checkpoint.Heap
	// Zeros are the first checkpoint.ZerosListed heaps of value 0; Totals.Counts[0] is how many there are.
	Zeros []uint64
	// StoredHeaps have their values on the disk. With the RestartPoints they take StoredBytes.
	StoredHeaps, StoredBytes uint64
	RestartPoints            int
	// Damage is what is wrong with the files that were read. Only verify reads them all.
	Damage []*checkpoint.Damage
}

// Logbook says how a run was made, in which honest runs differ.
type Logbook struct {
	// Disk and Memory are the budgets in bytes: those stored, or else the defaults.
	Disk   uint64 `json:"disk"`
	Memory uint64 `json:"memory"`
	// Rate is the heaps a second of the latest work.
	Rate float64 `json:"rate"`
	// Stretches are the work of each process, with its time and hardware.
	Stretches []checkpoint.Stretch `json:"stretches"`
	Faults    []checkpoint.Fault   `json:"faults"`
	Suspects  []checkpoint.Suspect `json:"suspects"`
}

// Seconds is the time of all stretches together.
func (l Logbook) Seconds() float64 { return checkpoint.Ledger{Stretches: l.Stretches}.Seconds() }

// Totals sum up heaps 0 to Heaps-1.
type Totals struct {
	Heaps  uint64            `json:"heaps"`
	Digest checkpoint.Digest `json:"digest"`
	// Counts has an entry for each value from 0 to the largest.
	Counts []uint64 `json:"counts"`
}

// ReadReport reads the report of a run or a bundle. It writes nothing, and computes at most a sample of the values:
// if that refutes a stored proof, the error is a *SaveError.
func ReadReport(dir string) (*Report, error) {
	snap, err := checkpoint.Inspect(context.Background(), dir)
	if err != nil {
		return nil, err
	}
	r, err := NewReport(snap, Tuning{Threads: 1})
	if err != nil {
		return nil, err
	}
	r.Live = status.Live(dir)
	return r, nil
}

// NewReport is ReadReport for a run that is open already. It leaves Live false.
func NewReport(snap *checkpoint.Snapshot, t Tuning) (*Report, error) {
	g, watch, err := savedWatch(snap)
	if err != nil {
		return nil, err
	}
	r := &Report{Game: g, Dir: snap.Dir, Space: snap.Space, Damage: snap.Damage, StoredBytes: snap.Size(), RestartPoints: len(snap.Points)}
	r.Logbook = Logbook{Disk: cmp.Or(snap.Disk, checkpoint.DefaultDisk), Memory: cmp.Or(snap.Memory, budget.DefaultMemory),
		Rate: snap.Rate, Stretches: snap.Stretches, Faults: snap.Faults, Suspects: snap.Suspects}
	r.sumUp(snap.Segments)
	r.Status = watch.Status(r.Largest().Heap)
	if r.ProofSample, err = checkProof(snap, r.Status, t.Resolve(snap.Memory)); err != nil {
		return nil, err
	}
	for _, f := range snap.Values {
		r.StoredHeaps += f.To - f.From
	}
	return r, nil
}

// sumUp fills in all that follows from the records and the space.
func (r *Report) sumUp(segments []checkpoint.Segment) {
	r.Totals, r.Segments = Totals{Counts: []uint64{}}, len(segments)
	late := space.Discoveries(r.Game, r.Space, 0)
	if len(late) > 0 {
		r.LateRare = r.Rare[slices.Index(r.Rare, late[0]):]
	}
	for i, link := range checkpoint.Chain(r.Game.String(), segments) {
		s := segments[i]
		r.Chain, r.Records, r.Zeros = link, append(r.Records, s.Records...), append(r.Zeros, s.Zeros...)
		power := s.To&(s.To-1) == 0
		if power || i == len(segments)-1 {
			r.Totals = Totals{s.To, s.Digest, checkpoint.Counts(segments[:i+1])}
			if power {
				r.Powers = append(r.Powers, Totals{s.To, s.Digest, slices.Clone(r.Totals.Counts)})
			}
		}
	}
}

// Largest is the largest value, with its first heap.
func (r *Report) Largest() checkpoint.Heap {
	if len(r.Records) == 0 {
		return checkpoint.Heap{}
	}
	return r.Records[len(r.Records)-1]
}
