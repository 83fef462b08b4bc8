package solver

import (
	"context"
	"errors"
	"fmt"

	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/space"
)

// BatchEdge is the spacing of the heaps that no Batch straddles.
const BatchEdge = 1 << 16

// MaxValue is the largest value that the solver can hold.
const MaxValue = space.MaxValue

// Mask divides values into rare and common.
type Mask = space.Mask

// Rare is a rare heap with its value.
type Rare = space.Rare

// State is all that the solver needs to go on. The zero State is the start of a game.
type State struct {
	// Heaps are proved: 0 to Heaps-1.
	Heaps uint64
	// Prefix holds the values from heap 0 on, and Window those that end at heap Heaps-1. Each
	// is longer than the last rare heap and than Depth, or they hold every value between them.
	// They may overlap, and a longer Prefix than the one given out is welcome.
	Prefix, Window []uint16
	// Counts[p][v] is the number of heaps of parity p that have value v.
	Counts [2][]uint64
	// Sparse says that the game shows a sparse space; only then do Mask and Rare count.
	// They depend on the game and Heaps alone.
	Sparse bool
	Mask   Mask
	// Rare lists every rare heap under Mask in order, without heap 0.
	Rare []Rare
	// Each heap from DepthFrom on that is not rare has, for every rare value below its own, a witness
	// that does not split or has a part of at most Depth. Mask has not changed since DepthFrom.
	Depth, DepthFrom uint64
}

// Batch is a stretch of proved heaps. Its slices are valid only during the call that delivers it.
type Batch struct {
	From   uint64
	Values []uint16
	// Counts[v] is how often v stands in Values. It may end in zeros.
	Counts []uint64
}

// History gives back proved values that the solver no longer holds.
type History interface {
	// Values fills dst with the values from heap `from` on.
	Values(ctx context.Context, from uint64, dst []uint16) error
}

// Suspect is a heap with a rare value that has no witness among the values in memory.
// It is a new rare heap unless History yields one.
type Suspect struct {
	Heap  uint64
	Value uint16
	// Searched: no witness has a smaller part of this size or less. The search ends at Heap/2.
	Searched uint64
}

// Options tune a Solver. None of them changes a value.
type Options struct {
	// Threads is the number of cores to use; 0 means all.
	Threads int
	// Kernels names an instruction set from Kernels(); empty means the best.
	Kernels string
	// Memory is the budget in bytes; 0 means 1.5 GiB.
	Memory uint64
	// Skew moves the edges of the blocks, so that a replay does not repeat the run's steps.
	Skew uint64
	// Block, unless 0, caps the heaps in a block and starts the fast path early. It is for tests.
	Block int
	// Method, unless 0, is the proposer to use wherever it can be used. It is for tests.
	Method propose.Method
	// Window, unless 0, caps the prefix and the window however deep witnesses lie, though not below
	// the last rare heap. It is for tests.
	Window uint64
	// ValueLimit, unless 0, stands in for MaxValue. It is for tests.
	ValueLimit int
	// History may be nil if the budget is sure to hold every value needed.
	History History
	// OnSuspect, if set, is called before a search goes to History and again as it advances.
	// Every heap below the suspect has been delivered. An error ends the search and Advance.
	OnSuspect func(Suspect) error
	// Resume is the last Suspect of an earlier search, which then need not start again.
	Resume Suspect
}

// ErrValueLimit says that the next heap's value is beyond the limit. All earlier heaps are delivered.
var ErrValueLimit = errors.New("the next value is beyond the largest that nimseq holds")

// ErrWindowLimit says that going on needs more values in memory than any budget gives. Every proved heap is delivered.
var ErrWindowLimit = errors.New("going on needs the last 2^30 values or more in memory, which is beyond nimseq")

// MemoryError says that going on needs a larger budget. Every proved heap is delivered.
type MemoryError struct {
	// Need is a budget in bytes that would do.
	Need uint64
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("going on needs %d bytes of memory", e.Need)
}
