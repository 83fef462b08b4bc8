package prove

import (
	"slices"
	"sync"
	"sync/atomic"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

const (
	// A list learns from any failure until it has freeEntries, since a group that it settles early skips the rest.
	freeEntries = 64
	// Failures come in bursts, so a list may save up the allowance of this many groups.
	patience = 4096
	// mostLessons is the most entries that one batch adds to a list.
	mostLessons = 32
	// mostPartners bounds the classes whose bitsets the lists read.
	mostPartners = 256
	// A unit of work takes about as long as a search for a part takes for this many tries.
	creditPerWork = 3
	// A search for a part that fails foretells more that will, so it is charged several times over.
	failurePenalty = 3
)

// witnessOffsets is what all threads have learned for one target: the offsets of the bitsets to try.
// Allowing every bit shift, or larger parts, would make the lists no shorter.
type witnessOffsets struct {
	mu      sync.Mutex
	entries []int32
	count   atomic.Int64
}

// list is one thread's copy of the witness offsets, with the last entry repeated to fill a step.
type list struct {
	entries []int32
	known   int
	// credit is what its failures have cost, less what learning has, in tries of a part.
	credit int
	// spare is the work that its failures have been allowed, and have not taken.
	spare int
	// order lists the runs for winnowing, those that have done best first. It is nil until the first is needed.
	order []uint8
}

func (shared *witnessOffsets) add(entry int32) {
	shared.mu.Lock()
	shared.entries = append(shared.entries, entry)
	shared.count.Add(1)
	shared.mu.Unlock()
}

func (l *list) catchUp(shared *witnessOffsets) {
	if int(shared.count.Load()) == l.known {
		return
	}
	shared.mu.Lock()
	l.entries = append(l.entries[:l.known], shared.entries[l.known:]...)
	shared.mu.Unlock()
	l.known = len(l.entries)
	for len(l.entries) < tape.RoundUp(l.known, kernel.ListStep) {
		l.entries = append(l.entries, l.entries[l.known-1])
	}
}

// sample appends some heaps, evenly spread, to a list that has room for mostLessons.
func sample(failures []uint64, heaps []int32, from uint64) []uint64 {
	for i, step := 0, len(heaps)/mostLessons+1; i < len(heaps); i += step {
		failures = append(failures, from+uint64(heaps[i]))
	}
	return failures
}

// learn lists witnesses of some heaps that the list has left open, if those of so many groups took too much work.
func (l *list) learn(x *Index, target int, failures []uint64, work, groups int) {
	// Searches spend what the failures earn, so learning never costs much more than not knowing.
	l.credit += creditPerWork * work
	// The sum is about least where the failures cost as much as the list.
	allowed := max(l.known-freeEntries, 0)
	if l.spare = min(l.spare+groups*allowed-work, patience*allowed); l.spare >= 0 {
		return
	}
	lessons := min((l.known/4+1)*-l.spare/work, len(failures))
	l.spare = 0
	var learned []int
	for i := 0; i < lessons && l.credit >= 0; i++ {
		n := failures[i*len(failures)/lessons]
		at := x.sets.At(n)
		if slices.ContainsFunc(learned, func(entry int) bool { return x.sets.Bytes[at+entry]>>(n%8)&1 != 0 }) {
			continue
		}
		class, lag, tries := x.bestPart(target, n)
		if l.credit -= tries; lag == 0 {
			l.credit -= failurePenalty * tries
			continue
		}
		entry := class*x.sets.Stride - lag/8
		x.deepen(uint64(lag))
		x.offsets[target].add(int32(entry))
		learned = append(learned, entry)
	}
}

// bestPart looks for a witness for heap n whose larger part has as frequent a class as may be.
// It returns that class and the lag, which is 0 if there is none.
func (x *Index) bestPart(target int, n uint64) (class, lag, tries int) {
	for _, class := range x.Frequent[:min(len(x.Frequent), mostPartners)] {
		lags := x.lags[class^target]
		if i := x.Tape.Find(n, lags, x.Value(class, n)); i >= 0 {
			return class, int(lags[i]), tries + i
		}
		tries += len(lags) + 8
	}
	return 0, 0, tries
}
