// Package proved owns what is known for certain of a game: the values in memory, their counts, the mask,
// the rare heaps and the depth of the witnesses.
//
// A path reads a View of it, drafts the next values in the room ahead on the tape, and hands them over
// with one call of Commit. Nothing else changes the state, so it is whole whenever a path returns.
package proved

import (
	"math"
	"math/bits"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// Limits are the sizes beyond which a State does not go, whatever its budget.
type Limits struct {
	// Value is the largest value.
	Value int
	// Window caps the prefix and the window however deep witnesses lie, though not below the last near rare heap.
	Window uint64
}

// Widest are the limits of the format and the kernels.
var Widest = Limits{Value: space.MaxValue, Window: math.MaxUint64}

// Setting is what stays the same while a game is computed.
type Setting struct {
	Rule    game.Octal
	Kernels kernel.Set
	Budget  budget.Share
	Limits  Limits
	// History may be nil if the budget is sure to hold every value needed.
	History History
	// HistoryKeepsUp says that History stores the values that are delivered, for as long as far taps read them.
	HistoryKeepsUp bool
	// Census, if set, spares a search of History the heaps that cannot hold a witness.
	Census Census
	// OnSuspect, if set, is called before a search goes to History and again as it advances.
	// Every heap below the suspect has been delivered. An error ends the search.
	OnSuspect func(Suspect) error
}

// View is the proved state as a path may read it. Its slices are shared, and are not to be written.
type View struct {
	// Splits are the moves that split a heap.
	Splits []game.Move
	// Heaps are proved: 0 to Heaps-1.
	Heaps uint64
	// Counts[p][v] is the number of heaps of parity p that have value v. Both end at the largest value,
	// and change with each Commit.
	Counts [2][]uint64
	Mask   space.Mask
	// Rare lists the rare heaps under Mask without heap 0, even where they are too many for a sparse space.
	Rare []space.Rare
	// Far lists the taps of the rare heaps that are not Near, in order of lag. Every lag is above Ahead.
	// While there are any, a path must return once it has committed a rare heap, which is in neither list.
	Far  []tape.FarTap
	near int
	// Tape holds the values. It has room for drafts of the next Ahead heaps.
	Tape  tape.Tape
	Ahead uint64
}

// Near lists the rare heaps that the prefix and the window reach, from which a path makes its own taps.
func (v *View) Near() []space.Rare {
	if len(v.Far) == 0 {
		return v.Rare
	}
	return slices.Clip(v.Rare[:v.near])
}

// LastRare is the last rare heap, or 0.
func (v *View) LastRare() uint64 { return lastHeap(v.Rare) }

func lastHeap(rare []space.Rare) uint64 {
	if len(rare) == 0 {
		return 0
	}
	return rare[len(rare)-1].Heap
}

// Sparse reports whether the game shows a sparse space: at most one heap in eight is rare.
func (v *View) Sparse() bool {
	return len(v.Splits) > 0 && v.Heaps > 0 && uint64(len(v.Rare)) <= v.Heaps/8
}

// State is the proved state of one game. It is not safe for concurrent use.
type State struct {
	setting Setting
	view    View
	// Each heap from depthFrom on that is not rare has its witnesses within depth.
	depth, depthFrom uint64
	// deepest is how deep witnesses have lain. A saved depth covers the far rare heaps too, which the prefix must not.
	deepest uint64
	far     farTaps
	// prefixSeals and windowSeals cover all the values that a path may read.
	prefixSeals, windowSeals seals
	// revised is the last power of two at which the mask was revised.
	revised uint64
	// suspect is how far the last search of History came.
	suspect Suspect

	sink func(Batch) error
	// reserved is the memory of all paths together.
	reserved uint64
	// drafter is the path that began last, or nil if the mask or the window has changed since.
	drafter *Access
}

// Heaps is the number of heaps proved.
func (s *State) Heaps() uint64 { return s.view.Heaps }

// DeliverTo says who gets the heaps of later commits.
func (s *State) DeliverTo(sink func(Batch) error) { s.sink = sink }

// Space is Save without the values, and so cheap.
func (s *State) Space() checkpoint.Space {
	v := &s.view
	saved := checkpoint.Space{
		Heaps: v.Heaps, Counts: [2][]uint64{slices.Clone(v.Counts[0]), slices.Clone(v.Counts[1])},
		Mask: v.Mask.Bits, ByPosition: v.Mask.ByPosition, Removed: v.Mask.Removed,
		Sparse: v.Sparse(), Depth: s.depth, DepthFrom: s.depthFrom,
	}
	if saved.Sparse {
		// A split into two rare heaps may have served as a witness.
		saved.Rare, saved.Depth = slices.Clone(v.Rare), max(s.depth, v.LastRare())
	}
	return saved
}

// Save returns a copy of all that Restore needs.
func (s *State) Save() checkpoint.State {
	t, heaps := &s.view.Tape, s.view.Heaps
	prefix, window := s.savedWindow(), s.savedWindow()
	if s.trailInSave() {
		window = max(window, s.trailWindow())
	}
	saved := checkpoint.State{
		Space:  s.Space(),
		Prefix: make([]uint16, min(prefix, uint64(len(t.Prefix)))),
		Window: make([]uint16, min(window, heaps-t.Start(heaps))),
		Trail:  s.Trail().Heaps,
	}
	tape.FavourHugePages(saved.Prefix)
	tape.FavourHugePages(saved.Window)
	copy(saved.Prefix, t.Prefix)
	s.Held(heaps-uint64(len(saved.Window)), saved.Window)
	return saved
}

// Held fills dst with the values from heap `from` on, if they are all in memory.
func (s *State) Held(from uint64, dst []uint16) bool {
	for len(dst) > 0 {
		copied := copy(dst, s.view.Tape.Forward(from, s.view.Heaps))
		if copied == 0 {
			return false
		}
		from, dst = from+uint64(copied), dst[copied:]
	}
	return true
}

// PowerOfTwo returns the least power of two that is n or more.
func PowerOfTwo(n uint64) uint64 { return 1 << bits.Len64(max(n, 1)-1) }
