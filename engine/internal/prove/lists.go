package prove

import (
	"sync"
	"sync/atomic"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// witnessOffsets is what all threads have learned for one target: the offsets of the bitsets to try.
type witnessOffsets struct {
	mu      sync.Mutex
	entries []int32
	count   atomic.Int64
}

// list is one thread's copy of the witness offsets, with the last entry repeated to fill a step.
type list struct {
	entries []int32
	known   int
	// credit is what scans have cost, less what learning has, in about nanoseconds.
	credit int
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
