package solver

import (
	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/given"
	"nimseq/engine/internal/phase"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// BatchEdge is the spacing of the heaps that no Batch straddles.
const BatchEdge = tape.Edge

// MaxValue is the largest value that the solver can hold.
const MaxValue = space.MaxValue

// These are defined where the proved state is kept, and repeated so that a caller needs one import.
type (
	// State is all that the solver needs to go on. The zero State is the start of a game.
	State = checkpoint.State
	// Batch is some proved heaps in a row.
	Batch = proved.Batch
	// History gives back proved values that the solver no longer holds.
	History = proved.History
	// Suspect is a heap whose witness search has left the memory.
	Suspect = proved.Suspect
	// Trail is the newest values, as far back as the taps of late rare heaps read.
	Trail = proved.Trail
	// FaultError says that a value in memory is wrong.
	FaultError = proved.FaultError
	// Limits cap the values and the window.
	Limits = proved.Limits
	// Shortfall says that a larger budget would allow a faster path.
	Shortfall = phase.Shortfall
)

// The limits that no budget lifts.
var (
	ErrValueLimit  = proved.ErrValueLimit
	ErrWindowLimit = proved.ErrWindowLimit
)

// Options tune a Solver. None of them changes a value.
type Options struct {
	// Budget is all the memory and all the workers that the solver may use.
	Budget budget.Share
	// Kernels names an instruction set from budget.Kernels(); empty means the best.
	Kernels string
	// Skew moves the edges of the blocks, so that a replay does not repeat the run's steps.
	Skew uint64
	// Limits that are 0 are the widest.
	Limits Limits
	// History may be nil if the budget is sure to hold every value needed.
	History History
	// HistoryKeepsUp says that History stores the values that are delivered, for as long as far taps read them.
	// Otherwise a trail that does not fit the memory goes to temporary files.
	HistoryKeepsUp bool
	// Census, if set, spares a search of History the heaps that cannot hold a witness.
	Census proved.Census
	// OnSuspect, if set, is called before a search goes to History and again as it advances.
	// Every heap below the suspect has been delivered. An error ends the search and Advance.
	OnSuspect func(Suspect) error
	// OnShortfall, if set, is called when the solver goes on more slowly for lack of memory.
	OnShortfall func(Shortfall)
	// Resume is the last Suspect of an earlier search, which then need not start again.
	Resume Suspect
	// Given are first heaps that have been proved elsewhere, and are not computed again.
	Given given.Source
}
