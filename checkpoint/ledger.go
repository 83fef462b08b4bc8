package checkpoint

import (
	"slices"
	"time"
)

// Ledger is what a save holds beside the values: budgets and provenance, in which honest runs differ.
type Ledger struct {
	// Disk and Memory are the budgets in bytes that the user chose, or 0 for the default.
	Disk   uint64 `json:"disk"`
	Memory uint64 `json:"memory"`
	// Rate is the heaps a second of the latest work.
	Rate      float64   `json:"rate"`
	Stretches []Stretch `json:"stretches"`
	Faults    []Fault   `json:"faults"`
	Suspects  []Suspect `json:"suspects"`
	// Watch is the state of the period watch, and Certificate the text of CertificateFile once
	// a period is proved. This package does not look into either.
	Watch       []byte `json:"-"`
	Certificate []byte `json:"-"`
}

// Stretch is the work of one process: heaps From to To-1.
type Stretch struct {
	From    uint64    `json:"from"`
	To      uint64    `json:"to"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	// Version is the release of nimseq, and System its operating system and architecture.
	Version string `json:"version"`
	System  string `json:"system"`
	CPU     string `json:"cpu"`
	Kernels string `json:"kernels"`
	Threads int    `json:"threads"`
}

// Fault is a heap at or soon after which a recheck disagreed with the run.
type Fault struct {
	Time time.Time `json:"time"`
	Heap uint64    `json:"heap"`
	// Value is what the run had, where that is known.
	Value uint16 `json:"value"`
	// RolledBackTo is the number of heaps that were kept.
	RolledBackTo uint64 `json:"rolled_back_to"`
	// UnsettledBelow is 0, unless a third computation of the heaps below it has yet to say whether the run or a replay was wrong.
	UnsettledBelow uint64 `json:"unsettled_below,omitempty"`
}

// Outcome is how the search for a suspect's witness stands.
type Outcome string

// The outcomes of a search.
const (
	Searching Outcome = "searching"
	Witnessed Outcome = "witnessed" // A deep witness was found.
	RareHeap  Outcome = "rare"      // There is none: the heap is rare.
)

// Suspect is a heap with a rare value that had no witness among the values in memory.
type Suspect struct {
	Heap  uint64 `json:"heap"`
	Value uint16 `json:"value"`
	// Searched: no witness has a smaller part of this size or less.
	Searched uint64  `json:"searched"`
	Outcome  Outcome `json:"outcome"`
}

// Seconds is the time of all stretches together.
func (l Ledger) Seconds() float64 {
	total := 0.0
	for _, s := range l.Stretches {
		total += s.Seconds
	}
	return total
}

// Unsettled returns the fault that awaits a third computation, if there is one.
func (l Ledger) Unsettled() (Fault, bool) {
	i := slices.IndexFunc(l.Faults, Fault.IsUnsettled)
	if i < 0 {
		return Fault{}, false
	}
	return l.Faults[i], true
}

// IsUnsettled reports whether the fault awaits a third computation.
func (f Fault) IsUnsettled() bool { return f.UnsettledBelow > 0 }

// Clone returns a ledger whose lists may be changed freely.
func (l Ledger) Clone() Ledger {
	l.Stretches, l.Faults, l.Suspects = slices.Clone(l.Stretches), slices.Clone(l.Faults), slices.Clone(l.Suspects)
	return l
}
