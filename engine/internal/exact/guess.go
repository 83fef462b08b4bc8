package exact

import (
	"errors"
	"slices"
)

// Where rare heaps are far apart, a block guesses that it has none. Its finish then takes each heap's candidate
// as its value, and the rare values below are sifted for afterwards, in parallel, with every earlier heap known.
// That takes them off the way from one strip to the next, and spares sifting for candidates that a near move gives.
//
// By induction the heaps are exact up to the first that lacks a witness. From there on the block is void,
// and the next finds that heap outright.

// errUnproved ends a block before a guess that is no value.
var errUnproved = errors.New("the candidate is beyond the limit of the values")

// worthGuessing reports whether the next rare heap is likely to be many lags away.
func (b *block) worthGuessing() bool {
	const recent = 4
	rare, since := b.view.Rare, b.start
	if len(rare) >= recent {
		since -= rare[len(rare)-recent].Heap
	}
	apart := b.path.tuning.LagsToGuess * b.lag
	if b.catchesUp() {
		// With many workers a guess gains far more.
		apart /= 8
	}
	return b.byRare && b.lag > 1 && b.start >= b.path.firstGuess && since/recent >= apart
}

// settle finds the least open value of some heaps or, in a block that guesses, the least that is common.
func (b *block) settle(w *worker, heaps []pendingHeap) {
	if !b.guessing {
		for group := range slices.Chunk(heaps, cacheGroup) {
			b.findLeast(w, group)
		}
		return
	}
	for i := range heaps {
		heaps[i].least = b.candidate(w, &heaps[i], 0)
	}
}

// prove looks for a witness of every rare value below the guesses from one heap to another.
// It returns the first heap that lacks one in memory, or `to`.
func (b *block) prove(w *worker, from, to uint64) uint64 {
	if len(w.guesses) == 0 || int(w.guesses[0].open.Len()) < b.limit {
		w.guesses = makePending(cacheGroup, b.limit)
	}
	for ; from < to; from += cacheGroup {
		heaps := w.guesses[:min(cacheGroup, to-from)]
		for i := range heaps {
			h, n := &heaps[i], from+uint64(i)
			h.reset(n, n, b.limit)
			// The guess is known to be the candidate.
			h.closeBelow(b.path.common.byParity[n&1], int(b.view.Tape.At(n)))
			h.sure = b.limit
			b.markUnsplit(h)
			b.markFar(h)
			b.markSplits(w, h)
		}
		b.findLeast(w, heaps)
		for i := range heaps {
			h := &heaps[i]
			if h.least != int(b.view.Tape.At(h.n)) {
				return h.n
			}
		}
	}
	return to
}
