// Package pipeline is the path for games whose rare heaps are far apart. It proposes heaps ahead on the
// guess that none is rare, and proves them behind.
//
// Every common option of a heap comes through a tap, so the least common value that the taps miss is G(n),
// unless some rare value below it is no option. Package propose finds that candidate, and package prove
// finds a witness for each such rare value. By induction, the heaps before the first that lacks a witness
// are exact. They are committed, every later proposal is dropped, and the exact path decides that heap.
//
// Each heap goes through five passes, which equal workers share (flow.go):
//
//	prepare  try the taps with long lags          blocks, side by side
//	propose  try the others, take the candidate   blocks, in order
//	index    a bitset of heaps for each class     chunks, side by side
//	prove    strike witnessed heaps off           chunks, side by side
//	deliver  commit                               chunks, in order
//
// Both halves lay heaps side by side, so with T taps and C classes a heap costs about T*C/256 vector
// operations to propose, and about as many to prove. A start costs as much as some thousands of heaps on the exact path.
package pipeline

import (
	"context"
	"math"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/prove"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// mostClasses keeps every place in the prover's bitsets within the kernels' 32-bit offsets.
const mostClasses = 1 << 12

// Tuning chooses among the ways to propose.
type Tuning = propose.Tuning

// Usual is the fastest Tuning.
var Usual = propose.Usual

// Path holds what is worth keeping from one Advance to the next.
type Path struct {
	access *proved.Access
	tuning Tuning
	skew   uint64
	// firstHeap keeps the pipeline off the heaps below it.
	firstHeap uint64
	// learned is nil before the first start.
	learned *learned
	// flow is nil unless the last one can go on from where it stopped.
	flow *flow
}

// learned is what serves any number of starts under one mask.
type learned struct {
	mask      space.Mask
	workspace propose.Workspace
	index     prove.Index
	provers   []prove.Prover
}

// New returns the path. A skew other than 0 moves the edges of the chunks.
func New(access *proved.Access, tuning Tuning, skew uint64) *Path {
	return &Path{access: access, tuning: tuning, skew: skew}
}

// Cost counts only the starts, since a heap in full flow costs next to nothing beside the exact path.
func (p *Path) Cost(end uint64) float64 {
	if !p.access.DraftsStand() {
		p.drop()
	}
	v := p.access.View()
	if !p.applies(&v) {
		return math.Inf(1)
	}
	// A start and a rollback cost about as much as this many heaps on the exact path.
	restart := float64(4096 + len(v.Rare)/2)
	// The last few rare heaps tell how soon the next will come.
	const recent = 4
	since := v.Heaps
	if len(v.Rare) >= recent {
		since -= v.Rare[len(v.Rare)-recent].Heap
	}
	const shortestRun, sparseGap = 1024, 8
	return max(recent*restart/float64(since), shortestRun/float64(end-v.Heaps), sparseGap*float64(len(v.Rare))/float64(v.Heaps))
}

// applies reports whether the pipeline would be right from here on.
func (p *Path) applies(v *proved.View) bool {
	switch rule := p.access.Rule; {
	case len(v.Splits) == 0, v.Heaps == 0, v.Heaps%kernel.Lanes != 0, v.Heaps < p.firstHeap:
		return false
	case v.Heaps <= v.LastRare()+rule.Reach():
		// Within reach of a rare heap, or of heap 0, not every common option comes through a tap.
		return false
	case v.Mask.ByPosition && rule.OnesFrom > 0:
		// Nor does it if taking a heap whole gives one at every other heap.
		return false
	}
	classes := ceiling(v)
	return classes <= mostClasses && int(v.Mask.Value(classes-1, 0)|v.Mask.Pivot()) <= p.access.Limits.Value
}

// ceiling is a multiple of 64 with some room above the largest class. It is a multiple of the pivot too,
// so every rare value below a class under the ceiling has such a class itself.
func ceiling(v *proved.View) int {
	largest := v.Mask.Class(uint16(len(v.Counts[0])-1)) | int(v.Mask.Pivot()-1)
	return tape.RoundUp(largest+2, max(64, int(v.Mask.Pivot())))
}

// Advance commits heaps up to end, or up to the first that it cannot prove; or none, if no proposer suits the game.
func (p *Path) Advance(ctx context.Context, end uint64) (err error) {
	if p.flow == nil || !p.access.DraftsStand() || p.flow.committed >= p.flow.expiry() {
		p.drop()
		if p.flow, err = p.start(end); p.flow == nil {
			return err
		}
	}
	p.access.Begin()
	f := p.flow
	err = f.run(ctx, min(end, f.expiry()))
	p.access.NoteBarren(f.barren)
	if f.committed+kernel.Lanes > f.firstUnproved {
		p.firstHeap = f.firstUnproved + 1
	}
	if !f.resumable() {
		p.drop()
	}
	return err
}

// drop ends the flow. The index still points at the flow's view, which must not keep an old window in memory.
func (p *Path) drop() {
	if p.flow != nil {
		p.flow.view, p.flow = proved.View{}, nil
	}
}

// start returns a new flow, or nil if there is to be none.
func (p *Path) start(end uint64) (*flow, error) {
	// The workers read this copy of the view, so that commits may lengthen the prefix meanwhile.
	f := &flow{access: p.access, view: p.access.View(), skew: p.skew}
	v := &f.view
	sparse := space.New(p.access.Rule, v.Mask, v.Near(), v.Counts)
	depth := int(min(listDepth(sparse), p.access.Limits.Window))
	plan, suits := propose.Choose(propose.Setting{
		Space: sparse, Far: v.Far, Kernels: p.access.Kernels, Tape: &v.Tape, From: v.Heaps, Ceiling: ceiling(v),
		Ahead: int(v.Ahead), Depth: depth, Workers: p.access.Budget.Workers, Tuning: p.tuning,
	})
	proving := prove.Setting{
		Space: sparse, Kernels: p.access.Kernels, Tape: &v.Tape, From: v.Heaps, Ceiling: ceiling(v),
		Ahead: int(v.Ahead), Depth: depth,
	}
	if suits {
		err := p.access.Reserve(plan.Memory + proving.Memory())
		if err != nil && !plan.Optional {
			return nil, err
		}
		suits = err == nil
	}
	if !suits {
		// The game's shape changes slowly.
		p.firstHeap, p.learned = min(end, v.Heaps+v.Heaps/4), nil
		return nil, p.access.Reserve(0)
	}
	if p.learned == nil || p.learned.mask != v.Mask {
		p.learned = &learned{mask: v.Mask, provers: make([]prove.Prover, p.access.Budget.Workers)}
	}
	p.learned.index.Start(proving, p.learned.workspace.Classes())
	f.begin(plan.Start(&p.learned.workspace), &p.learned.index, p.learned.provers)
	return f, nil
}

// listDepth bounds the parts in the prover's lists. Deeper lists find better parts, but miss the cache
// and lengthen the window that must be stored.
func listDepth(sparse *space.Space) uint64 {
	const fewClasses = 40
	if len(sparse.Frequent) > fewClasses {
		return 1 << 16
	}
	return 1 << 14
}
