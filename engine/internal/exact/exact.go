// Package exact is the path that finds each value outright. It serves openings, every heap that another
// path could not prove, and the games that suit no other.
//
// Heaps go in blocks. A move is old if all that it leaves lies before the block, so the old moves of all the
// block's heaps can be tried side by side.
//
// Pass 1, in parallel, finds each heap's least value that no old move gives:
//
//   - With a sparse space, the splits with a rare part give every common option. Trying them yields the
//     candidate, the least common value left, which bounds the search (taps.go). Where they are many, most
//     are tried only on the least values left (probing.go).
//   - The first few thousand splits are marked outright, since many give something new (splits.go).
//   - Further splits are sifted for the values still open, and a value that outlasts the sift gets a scan
//     of all the rest (mex.go).
//
// Pass 2, in order, tries the remaining moves on that least value. If one gives it, the search of pass 1
// goes on to the next, until a value stands: the mex (block.go).
//
// A value is closed only by a real move, and taken only when every move has been tried on it. Nothing is
// guessed, so a new rare heap undoes nothing.
//
// With T taps a heap costs about T/32 shuffles, and as many splits as its scarcest option needs. With no
// sparse space the mex itself takes all n/2 splits.
package exact

import (
	"context"

	"golang.org/x/sys/cpu"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/sift"
	"nimseq/engine/internal/tape"
)

// usualBlock is the number of heaps in hand, unless rare heaps are thousands.
const usualBlock = 256

// Tuning shapes the blocks. It changes no value.
type Tuning struct {
	// LongestBlock is the most heaps in hand, a power of two from 64 up.
	LongestBlock uint64
	// With fewer than LeastTaps taps a heap is too quick to share out, and blocks have one heap.
	LeastTaps int
	// After RankAfter heaps for each worker the taps are ranked. SiftedPerClass of them for each class are then
	// sifted, to begin with, and the rest only probed. With 0 they are all sifted.
	RankAfter      uint64
	SiftedPerClass int
}

// Usual returns the fastest Tuning for kernels with these strengths.
func Usual(kernels kernel.Strengths) Tuning {
	t := Tuning{LongestBlock: 2048, LeastTaps: 1024}
	if kernels.QuickProbe {
		t.RankAfter, t.SiftedPerClass = 1<<14, 13
	}
	return t
}

// Path holds what is worth keeping from one block to the next.
type Path struct {
	access  *proved.Access
	tuning  Tuning
	parts   sift.Splits
	taps    sift.Taps
	probing probing
	// ranking is due a sample of the last `unsampled` heaps.
	ranking   sift.Ranking
	unsampled uint64
	common    commonValues
	heaps     []pendingHeap
	workers   []worker
}

// worker is one thread's scratch.
type worker struct {
	scratch  sift.Scratch
	pairs    kernel.Pairs
	classes  []sift.OpenClasses
	marks    *tape.Marks
	searches [cacheGroup]mexSearch
	going    [cacheGroup]*mexSearch
	// depth is at least the smaller part of every witness that it found.
	depth uint64
	// outrun counts the heaps whose candidates lay beyond their probes.
	outrun uint64
	_      cpu.CacheLinePad
}

// New returns the path.
func New(access *proved.Access, tuning Tuning) *Path { return &Path{access: access, tuning: tuning} }

// Cost is 1, since this path is the measure of the others.
func (*Path) Cost(uint64) float64 { return 1 }

// Advance commits at least one heap below end. It stops soon, at an aligned heap, so that another path may take over.
func (p *Path) Advance(ctx context.Context, end uint64) error {
	if p.access.Reserve(p.memory()) != nil {
		// The samples only save time.
		p.ranking = sift.Ranking{}
		if err := p.access.Reserve(p.memory()); err != nil {
			return err
		}
	}
	p.probing.granted = p.probing.due && p.access.Reserve(p.memory()+sift.RankingMemory) == nil
	p.access.Begin()
	view := p.access.View()
	end = min(end, tape.RoundUp(view.Heaps+1, p.spacing(&view)))
	b := p.newBlock(view, end)

	var err error
	for b.next < b.end && !b.over && err == nil {
		err = b.run(ctx)
	}
	proof := proved.Proof{To: b.next}
	for i := range p.workers {
		proof.Depth = max(proof.Depth, p.workers[i].depth)
	}
	if refused := p.access.Commit(proof); refused != nil {
		return refused
	}
	return err
}

func (p *Path) memory() uint64 { return p.parts.Memory() + p.taps.Memory() + p.ranking.Memory() }

// spacing is the distance between the heaps at which Advance stops.
func (p *Path) spacing(v *proved.View) uint64 {
	heaps := uint64(usualBlock)
	switch {
	case len(v.Splits) == 0:
		return 16 * usualBlock
	case fewRare(v):
		// Longer blocks keep the threads busy, but must leave most taps old.
		heaps = max(heaps, proved.PowerOfTwo(uint64(len(v.Rare)))/16)
	}
	return min(heaps, p.tuning.LongestBlock)
}

// fewRare reports whether trying every split with a rare part is quicker than searching for each common value.
func fewRare(v *proved.View) bool { return 4*uint64(len(v.Rare)) < v.Heaps }
