// Package propose finds each heap's candidate: the least common value that is no option.
//
// Every common option comes through a tap, so a candidate is exact if the heaps before it are and no
// new rare heap has appeared. The prover settles that. It cannot see a wrong candidate, though, so
// nothing here may guess: an option is marked only if a tap gives it, and a class is taken only when
// every tap has been tried against it.
//
// Two methods suit two shapes of game. With T taps and C classes, a heap costs about
//
//	Register, C <= 32:    T*C/512 shuffles, and a few cycles for the short lags
//	Planes,   C <= 1,024: T*C/512 loads or shuffles, and about 16 loads where the short lags are many
//
// Where classes and taps are both very many, the solver's exact path is quicker.
package propose

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// Block is the heaps From..To-1. Both are multiples of 64, and it straddles no multiple of tape.Edge.
type Block struct {
	// Index counts the blocks from the proposer's start.
	Index    int
	From, To uint64
}

// Schedule tells in what order a proposer's work may be done.
type Schedule struct {
	// Block is the most heaps in a block.
	Block int
	// Stages prepare a block, one after another, in order of falling lead.
	Stages []Stage
}

// Stage is one step in preparing a block.
type Stage struct {
	// Lead: block i may take this stage once block i-Lead is proposed.
	Lead int
	// Parts is the number of its parts, which may run side by side.
	Parts int
}

// Lead is the number of blocks that may be in hand.
func (s Schedule) Lead() int {
	if len(s.Stages) == 0 {
		return 1
	}
	return s.Stages[0].Lead
}

// Proposer proposes the heaps from Setting.From on.
type Proposer interface {
	Schedule() Schedule
	// Prepare does one part of one stage.
	Prepare(b Block, stage, part int)
	// Propose finishes the next block, and returns its end or the first heap whose class is too large.
	Propose(b Block) uint64
	// Finish makes sure that proposed heaps have their values on the tape. It returns how their class bytes
	// are paged, and the limit of the classes in those. A heap with a larger class has a byte no less than the limit,
	// and there is none such among several pages. It runs side by side with anything.
	Finish(from, to uint64) (pages tape.Pages, limit int)
}

// Method plans one kind of proposer, and reports whether it suits the game.
type Method func(Setting) (Plan, bool)

// Tuning chooses among the proposers. It changes no value.
type Tuning struct {
	// Methods are asked in turn, and the first that suits is used.
	Methods []Method
	// LongestBlock caps the blocks. It is a multiple of 64.
	LongestBlock int
	// Tolerance multiplies the taps and outliers that a method puts up with.
	Tolerance float64
}

// Usual is the fastest Tuning.
var Usual = Tuning{Methods: []Method{Register, Planes}, LongestBlock: tape.Edge, Tolerance: 1}

// Setting is what a proposer works with.
type Setting struct {
	*space.Space
	// Far are more taps, which read plain values.
	Far     []tape.FarTap
	Kernels kernel.Set
	Tape    *tape.Tape
	// From is the first heap to propose.
	From uint64
	// Ceiling is above every class so far, and a multiple of 64. No class reaches it.
	Ceiling int
	// Ahead is how far proposals may run before the oldest unfinished heap.
	Ahead int
	// Depth is how far back the prover reads the class bytes.
	Depth   int
	Workers int
	Tuning
}

// Workspace is what proposers keep from one start to the next, while the mask stays the same.
type Workspace struct {
	classes, rows tape.Ring
	classifier    *tape.Classifier
	outliers      outlierList
}

func (w *Workspace) classifierFor(s Setting) tape.Classifier {
	if w.classifier == nil {
		classifier := tape.NewClassifier(s.Kernels, s.Mask)
		w.classifier = &classifier
	}
	return *w.classifier
}

// Classes holds a class byte for each proposed heap, as Finish describes it, or None for a rare one.
func (w *Workspace) Classes() *tape.Ring { return &w.classes }

// Plan is a proposer that is chosen and not yet built.
type Plan struct {
	// Memory is about the number of bytes that it needs.
	Memory uint64
	// Optional says that the exact path is nearly as quick, and so serves if that memory is not to be had.
	Optional bool
	Start    func(*Workspace) Proposer
}

// Choose picks the method from the game's classes and taps, and reports whether any suits.
func Choose(s Setting) (Plan, bool) {
	// Class bytes expand to values only if the pivot is in a value's low byte.
	if s.Pivot() >= 256 {
		return Plan{}, false
	}
	for _, method := range s.Methods {
		if plan, suits := method(s); suits {
			return plan, true
		}
	}
	return Plan{}, false
}

// expansion maps these bits of a class byte to a value, in an array that starts at an even heap.
func (s Setting) expansion(classBits int) *kernel.Expansion {
	var e kernel.Expansion
	for i := range 16 {
		e[0][i] = byte(s.Value(i, 0) ^ s.Value(0, 0))
		high := s.Value(16*i&classBits, 0) ^ s.Value(0, 0)
		e[1][i], e[3][i] = byte(high), byte(high>>8)
		e[2][i] = byte(s.Value(0, uint64(i)))
	}
	return &e
}

func classTaps(taps []space.Tap) []kernel.Tap {
	out := make([]kernel.Tap, len(taps))
	for i, t := range taps {
		out[i] = kernel.ClassTap(t.Lag, uint8(t.Class))
	}
	return out
}

// asParts gives taps the form that tape.Mark wants: a lag is a part of the whole heap.
func asParts(taps []space.Tap) []space.Rare {
	parts := make([]space.Rare, len(taps))
	for i, t := range taps {
		parts[i] = space.Rare{Heap: uint64(t.Lag), Value: t.Value}
	}
	return parts
}

// paired repeats a tap if their number is odd.
func paired(taps []kernel.Tap) []kernel.Tap {
	if len(taps)%2 == 1 {
		return append(taps, taps[0])
	}
	return taps
}
