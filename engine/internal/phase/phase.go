// Package phase is the path for games without a sparse space. It spares most of the splits that the
// exact path tries, and stays exact.
//
// In such games each value keeps to a narrow arc of the phase frac(n * alpha), for some alpha, and phases add
// over a split. So the splits that can give a value lie between a few pairs of arcs. A layout makes use of that:
//
//	column  n*p mod q, where p/q is near alpha
//	row     16 heaps q apart, and so of nearly one phase
//	block   q rows, or 16q consecutive heaps
//	cell    the heaps of a block whose columns lie in one arc
//	band    32 values that tend to occur together, and differ in five bits once they are relabelled
//
// One try splits the same part off all 16 heaps of a row, and marks the options that fall in one band.
//
// Each block takes three passes:
//
//  1. In parallel, band by band, a walk tries the parts that could give the band, starting with those that meet the
//     densest remainders. A row leaves once the band is full, or its heaps have enough holes in lower bands. So
//     only the few bands around the mex are walked to the end (walk.go, block.go).
//  2. In order, each heap's holes are tried against the moves that leave a heap of the block itself. The first that
//     stands is the mex. If none does, pass 1 goes on to higher bands (mex.go). With many workers a few hundred heaps
//     first catch up in parallel, which leaves only the splits among themselves.
//  3. In parallel, the block is filed: by band and cell as parts, and by column as remainders (index.go).
//
// Every mark comes from a real split. A part is passed over only where the split would be tried from its other
// side, so a row that stays to the end of a walk has met every split that could give the band. The layout
// therefore affects only the speed; proof.go has the proof. Layouts are learned at each doubling (learn.go),
// and a trial chooses among them and the exact path (trial.go).
//
// A heap costs five or ten tries for each value below its own, and the lists take about 13 bytes for each heap.
package phase

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"time"

	"nimseq/engine/budget"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/stopwatch"
)

// Tuning says when the path is tried. It changes no value.
type Tuning struct {
	// LeastHeaps is the heap before which the path does nothing, and costs nothing. It is at least 256.
	// With a sparse space it also waits for a quarter as many taps.
	LeastHeaps uint64
	// Handicap multiplies the measured time of the exact path.
	Handicap float64
}

// Usual is the fastest Tuning.
var Usual = Tuning{LeastHeaps: 1 << 17, Handicap: 1}

// mostHeaps keeps places in the windows within the kernels' 32-bit offsets.
const mostHeaps = 1 << 29

// Rival is a path to be timed against.
type Rival interface {
	Advance(ctx context.Context, end uint64) error
}

// Shortfall says that the lists do not fit the budget, so that the exact path goes on.
type Shortfall struct {
	Heap uint64
	// Need is a budget for the process that would hold them up to the next power of two.
	Need uint64
	// Gain is how many times as fast as the exact path this one was when last timed, or 0 if it never was.
	Gain float64
}

// Path holds the lists, and what the trial has found.
type Path struct {
	access      *proved.Access
	tuning      Tuning
	newRival    func(*proved.Access) Rival
	onShortfall func(Shortfall)

	trial trial
	// The path holds memory for a rival while it times that, or for a sequence, or for neither.
	rival      Rival
	rivalPaces []pace
	sequence   *sequence
	// finishing is the time that the last block has taken since its walk.
	finishing time.Duration
}

// New returns the path. newRival makes an exact path. onShortfall may be nil, and is called once in a doubling at most.
func New(access *proved.Access, tuning Tuning, newRival func(*proved.Access) Rival, onShortfall func(Shortfall)) *Path {
	return &Path{access: access, tuning: tuning, newRival: newRival, onShortfall: onShortfall}
}

// Cost is what the trial has measured, and 0 while it has something to measure. A path that is not going to be
// chosen lets go of its memory.
func (p *Path) Cost(uint64) float64 {
	v := p.access.View()
	cost := math.Inf(1)
	if p.applies(&v) {
		if end := uint64(1) << bits.Len64(v.Heaps); p.trial.end != end {
			p.release()
			p.trial.restart(end)
		}
		if cost = p.trial.cost(v.Heaps); p.sequence != nil && p.sequence.walked && v.Heaps < uint64(p.sequence.block.end()) {
			// Nearly all the work on these heaps is done.
			cost = 0
		}
	}
	if cost >= 1 {
		p.release()
	}
	return cost
}

func (p *Path) applies(v *proved.View) bool {
	return v.Heaps >= p.tuning.LeastHeaps && v.Heaps < mostHeaps && len(v.Splits) > 0 && p.manyRare(v) &&
		len(v.Far) == 0 && v.Tape.Whole(v.Heaps) && p.access.Rule.Reach() < v.Heaps/4
}

// manyRare reports whether the exact path has no sparse space, or one that spares it little. A game's first
// sparse space may come with hundreds of thousands of rare heaps.
func (p *Path) manyRare(v *proved.View) bool {
	return !v.Sparse() || p.tuning.manyTaps(v.Heaps, uint64(len(v.Rare)), uint64(len(v.Splits)))
}

func (t Tuning) manyTaps(heaps, rare, splits uint64) bool {
	const oneIn = 32
	return rare >= (heaps+oneIn-1)/oneIn && rare*splits >= t.LeastHeaps/4
}

// Suits reports whether the path is usually tried at a heap, in a game with so many rare heaps and moves that split.
func Suits(heap, rare, splits uint64) bool {
	const sparseOneIn = 8
	return heap >= Usual.LeastHeaps && heap < mostHeaps && splits > 0 && (rare > heap/sparseOneIn || Usual.manyTaps(heap, rare, splits))
}

func (p *Path) release() {
	if p.sequence != nil || p.rival != nil {
		p.sequence, p.rival, p.finishing = nil, nil, 0
		p.access.Release()
	}
}

// Advance takes one step: of the trial, or towards the next heaps under the best layout.
func (p *Path) Advance(ctx context.Context, end uint64) error {
	clock := stopwatch.StartTask(p.access.Budget.Workers)
	defer clock.Stop()
	step := p.step
	if p.trial.rival == 0 {
		step = p.timeRival
	}
	err := step(ctx, end, clock)
	short, isShort := errors.AsType[*budget.ShortError](err)
	if !isShort && !errors.Is(err, errOutgrown) {
		return err
	}
	p.release()
	p.trial.giveUp()
	// More memory is no help to a game that has been seen to gain nothing.
	if gain := p.trial.gain; isShort && p.onShortfall != nil && (gain == 0 || gain > 1) {
		p.onShortfall(Shortfall{p.access.View().Heaps, short.Need, gain})
	}
	return nil
}
