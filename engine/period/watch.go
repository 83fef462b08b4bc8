package period

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
)

const (
	// openingHeaps is how long the watch looks at all the values, and so sees every period at once.
	openingHeaps = 1 << 22
	// heldHeaps is the most values that it holds after that.
	heldHeaps = 1 << 26
)

// Watch looks for a period in the values of a run. Give it every value in order by Add, and call
// Examine whenever Heaps reaches Stop. It is not safe for concurrent use.
//
// In the opening, Examine reads all the values. After that Add keeps anchors, and asks for Examine
// when they repeat, when they cease, as they do in a period too short to hold one, and when the
// bound that they give falls behind.
type Watch struct {
	rules rules
	// opening and maxHeld are openingHeaps and heldHeaps, unless memory is short.
	opening, maxHeld uint64
	notes            notes
	levels           levels
	kernels          kernel.Set
	// anchors finds the anchors, and brentFinder the marked window, if there is one.
	anchors, brentFinder *finder
}

// notes is the part of the watch's state that is stored as JSON.
type notes struct {
	Game string `json:"game"`
	// Due is the number of heaps at which Examine has work.
	Due uint64 `json:"due"`
	// OpeningBound is the best bound that the first OpeningHeaps values give.
	OpeningHeaps uint64 `json:"opening_heaps"`
	OpeningBound uint64 `json:"opening_bound"`
	// Zeros are the first heaps of value 0, without heap 0, in a game that splits with nothing removed.
	Zeros  []uint64      `json:"zeros,omitempty"`
	Marked *markedWindow `json:"mark,omitempty"`
	// The last half is not searched before heap LastHalfAt. Hashes are kept from its first search on.
	LastHalfAt uint64        `json:"last_half_at,omitempty"`
	Hashes     *prefixHashes `json:"hashes,omitempty"`
	// Nominee is a period for Examine to try. After Failures false ones, none is tried before heap Quiet.
	Nominee  uint64 `json:"nominee,omitempty"`
	Failures uint8  `json:"failures,omitempty"`
	Quiet    uint64 `json:"quiet,omitempty"`
	// Progress is that of an examination which has not ended.
	Progress *progress `json:"progress,omitempty"`

	Candidate  *Certificate `json:"candidate,omitempty"`
	Proof      *Certificate `json:"proof,omitempty"`
	Block      []uint16     `json:"block,omitempty"`
	Exceptions *Exceptions  `json:"exceptions,omitempty"`
}

// Status is what a watch knows.
type Status struct {
	// Proved is the period, once it is proved.
	Proved *Certificate
	// Block is the values of one period from the preperiod on, if there are at most 1,024.
	Block []uint16
	// Exceptions is nil if preperiod + period is above 2^28, or the period above 2^26 or too long for the budget.
	Exceptions *Exceptions

	// Candidate is a period that holds so far, as the certificate it will have if it lasts.
	Candidate *Certificate
	// AwaitsProof says that there is a Candidate, or that a stop came while a period was on its way to being one.
	AwaitsProof bool
	// Bound is q: every eventual period has preperiod + period > q.
	Bound uint64
	// ZeroExcluded lists the periods that heaps of value 0 rule out, whatever the preperiod.
	// It is empty unless the game splits with nothing removed.
	ZeroExcluded []uint64
}

// NewWatch returns a watch at heap 0 of a game that is Octal.
func NewWatch(g game.Game) *Watch {
	w := &Watch{rules: rulesOf(g), opening: openingHeaps, maxHeld: heldHeaps, kernels: kernel.Available()[0]}
	w.anchors = newFinder(w.kernels, 0, anchorLow, anchorHigh)
	w.notes.Game, w.notes.Due = g.String(), 2
	return w
}

// Within keeps the watch to a share's memory and kernels. Without it, Examine may take 128 MiB and hashes with the best.
func (w *Watch) Within(share budget.Share) {
	// A value takes two bytes, and in the opening its match four more.
	memory := max(uint64(1)<<bits.Len64(share.Memory/2), 1<<20)
	w.opening, w.maxHeld = min(openingHeaps, memory/8), min(heldHeaps, memory/2)
	set, ok := kernel.Named(share.Kernels)
	if !ok {
		return // The solver refuses them.
	}
	w.kernels = set
	w.anchors.scanner.Use(set)
	if w.brentFinder != nil {
		w.brentFinder.scanner.Use(set)
	}
}

// Heaps is the number of values added.
func (w *Watch) Heaps() uint64 { return w.anchors.next }

// Stop is the number of heaps at which to call Examine. Add may lower it, though not below Heaps.
func (w *Watch) Stop() uint64 { return max(w.notes.Due, w.Heaps()) }

// Proved is the period, or nil while none is proved.
func (w *Watch) Proved() *Certificate { return w.notes.Proof }

// Status says what is known, given the first heap of the largest value so far.
func (w *Watch) Status(maxFirstHeap uint64) Status {
	s := Status{Proved: w.notes.Proof, Block: w.notes.Block, Exceptions: w.notes.Exceptions, Candidate: w.notes.Candidate}
	s.Bound = max(maxFirstHeap, w.notes.OpeningBound, w.levels.bound())
	if w.notes.Proof == nil {
		s.AwaitsProof = w.notes.Candidate != nil || w.notes.Nominee != 0
		s.ZeroExcluded = divisorsOfAny(w.notes.Zeros)
	}
	return s
}

// Add takes the next values.
func (w *Watch) Add(values []uint16) {
	for len(values) > 0 {
		edge := nextEdge(w.Heaps())
		part := values[:min(edge-w.Heaps(), uint64(len(values)))]
		w.notes.Progress = nil
		if h := w.notes.Hashes; h != nil && h.Heaps == w.Heaps() {
			h.add(part)
		}
		w.anchors.add(part, w.levels.add)
		if w.brentFinder != nil {
			w.brentFinder.add(part, w.noteReturn)
		}
		if w.Heaps() == edge {
			w.reachEdge()
		}
		values = values[len(part):]
	}
}

// nextEdge is the first heap after n at which the watch decides whether to examine. The edges lie under 0.4%
// apart on a long run, and depend on the heap alone, so that a resumed run stops where a straight one does.
func nextEdge(n uint64) uint64 { return checkpoint.SegmentEnd(n) }

// reachEdge asks for Examine if there is something to look at.
func (w *Watch) reachEdge() {
	if !w.anchorless() {
		w.notes.Marked, w.brentFinder = nil, nil
	}
	if w.Heaps() <= w.opening || w.notes.Proof != nil || w.notes.Candidate != nil {
		return
	}
	if w.lastHalfDue() {
		w.notes.Due = min(w.notes.Due, w.Heaps())
	}
	if w.Heaps() < w.notes.Quiet {
		return
	}
	if w.notes.Nominee == 0 {
		w.notes.Nominee = w.levels.nominate(w.Heaps() - w.Heaps()/64)
	}
	if w.notes.Nominee != 0 || w.anchorless() {
		w.notes.Due = min(w.notes.Due, w.Heaps())
	}
}

// Examine proves a period if it can, and sets a later Stop. It may be called before Stop as well,
// which in the opening brings the bound up to date. The space is the run's at Heaps.
// After an error it may be called again, on this watch or on one loaded from its Bytes, and goes on from where it was.
func (w *Watch) Examine(ctx context.Context, src Source, space checkpoint.Space) error {
	if space.Heaps != w.Heaps() {
		return fmt.Errorf("the period watch is at heap %d, and the run at heap %d", w.Heaps(), space.Heaps)
	}
	switch {
	case w.notes.Proof != nil || w.Heaps() == 0:
		return nil
	case w.Heaps() <= w.opening:
		return w.examineOpening(ctx, src)
	default:
		return w.examineLate(ctx, src, space)
	}
}

// conclude records a certificate that has been checked.
func (w *Watch) conclude(ctx context.Context, values *comparer, c *Certificate, count *exceptionCount) error {
	block, exceptions, err := describe(ctx, values, c, count)
	if err != nil {
		return err
	}
	w.notes.Proof, w.notes.Block, w.notes.Exceptions = c, block, exceptions
	w.notes.Due, w.notes.Candidate, w.notes.Nominee, w.notes.Marked, w.brentFinder = math.MaxUint64, nil, 0, nil, nil
	w.notes.Hashes, w.notes.LastHalfAt = nil, 0
	return nil
}

// roundUp raises n by less than 1%, to a number with eight significant bits.
func roundUp(n uint64) uint64 {
	step := max(uint64(1)<<bits.Len64(n)>>8, 1)
	return (n + step - 1) / step * step
}
