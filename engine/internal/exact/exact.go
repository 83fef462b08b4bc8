// Package exact is the path that finds each value outright. It serves openings, every heap that another
// path could not prove, and the games that suit no other.
//
// A move is old if all that it leaves is known. Heaps go in strips, and a strip starts as soon as the heaps a fixed lag
// before it are finished, so the old moves of many strips are tried side by side. strips.go shares out their tasks.
//
// The sift, in parallel, finds each heap's least value that no old move gives:
//
//   - With a sparse space, the splits with a rare part give every common option. Trying them yields the
//     candidate, the least common value left, which bounds the search (taps.go). Where they are many, most
//     are tried only on the least values left (probing.go).
//   - The first few thousand splits are marked outright, since many give something new (splits.go).
//   - Further splits are sifted for the values still open, and a value that outlasts the sift gets a scan
//     of all the rest (mex.go).
//
// The finish, in order, tries the remaining moves on that least value. If one gives it, the search goes on to the
// next, until a value stands: the mex (finish.go). Many workers need a long lag, which would leave much to the finish.
// So a strip then catches up in between: in parallel it tries all but the nearest moves, and readies a spare candidate.
//
// A value is closed only by a real move, and taken only when every move has been tried on it, so a new rare heap
// undoes nothing. Only where rare heaps are far apart do the rare values wait until after the finish (guess.go).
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

// usualLag is the number of heaps in hand, unless rare heaps are thousands or workers are many.
const usualLag = 256

// Tuning shapes the work. It changes no value.
type Tuning struct {
	// LongestLag is the most heaps in hand and in a commit, a power of two from 64 up.
	LongestLag uint64
	// Where the lag is over twice NearLag, and that is not 0, a strip catches up to so many heaps before it, or to a quarter of the lag.
	NearLag uint64
	// A block guesses that it has no rare heap if the last few were this many lags apart.
	LagsToGuess uint64
	// With fewer than LeastTaps taps a heap is too quick to share out, and heaps go one at a time.
	LeastTaps int
	// After RankAfter heaps for each of the first few workers the taps are ranked. SiftedPerClass of them for each class are then
	// sifted, to begin with, and the rest only probed. With 0 they are all sifted.
	RankAfter      uint64
	SiftedPerClass int
}

// Usual returns the fastest Tuning for kernels with these strengths.
func Usual(kernels kernel.Strengths) Tuning {
	t := Tuning{LongestLag: 4096, NearLag: 512, LagsToGuess: 32, LeastTaps: 1024}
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
	ranking sift.Ranking
	common  commonValues
	heaps   []pendingHeap
	workers []worker
	// The path has had all the heaps from `since` to `reached`.
	since, reached uint64
	// firstGuess follows the last heap that was guessed wrong.
	firstGuess uint64
}

// worker is one thread's scratch.
type worker struct {
	scratch  sift.Scratch
	pairs    kernel.Pairs
	classes  []sift.OpenClasses
	guesses  []pendingHeap
	marks    *tape.Marks
	searches [cacheGroup]mexSearch
	going    [cacheGroup]*mexSearch
	// depth is at least the smaller part of every witness of its present task.
	depth uint64
	// outrun counts the heaps whose candidates lay beyond their probes, and sparesOutrun those whose spare ones did.
	outrun, sparesOutrun uint64
	_                    cpu.CacheLinePad
}

// New returns the path.
func New(access *proved.Access, tuning Tuning) *Path { return &Path{access: access, tuning: tuning} }

// Cost is 1, since this path is the measure of the others.
func (*Path) Cost(uint64) float64 { return 1 }

// Advance commits at least one heap below end, unless it guesses the first wrong. It stops soon, at an aligned heap, so that another path may take over.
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
	b := p.newBlock(p.access.View(), end)
	err := b.run(ctx)
	p.reached = p.access.View().Heaps
	return err
}

func (p *Path) memory() uint64 { return p.parts.Memory() + p.taps.Memory() + p.ranking.Memory() }

// fewRare reports whether trying every split with a rare part is quicker than searching for each common value.
func fewRare(v *proved.View) bool { return 4*uint64(len(v.Rare)) < v.Heaps }
