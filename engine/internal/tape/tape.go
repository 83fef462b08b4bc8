// Package tape holds the values in memory: a prefix from heap 0, a window that trails the newest
// heap, and rings of other views of that window.
package tape

import (
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// Edge divides the size of every ring, so a span between two multiples of it never wraps.
const Edge = 1 << 16

// Tape is a prefix and a window. A copy shares the values.
type Tape struct {
	Prefix []uint16
	// Seen from heap n, the window holds the Keep heaps before n, but none before Oldest. The rest
	// of it is room for heaps that are proposed ahead.
	Keep, Oldest uint64
	Tall         Tall
	// Barren is a heap and a value that none of its splits gives, so that no search need show that again.
	Barren space.Rare

	window []uint16
	mask   uint64
}

// Resize gives the tape an empty window of this size, a power of two and at least Edge.
func (t *Tape) Resize(size uint64) {
	t.window, t.mask = make([]uint16, size), size-1
	FavourHugePages(t.window)
}

// Size is the size of the window.
func (t *Tape) Size() uint64 { return uint64(len(t.window)) }

// At is the value of heap n in the window.
func (t *Tape) At(n uint64) uint16 { return t.window[n&t.mask] }

// Set drafts the value of heap n, in the room ahead. It counts once it is committed.
func (t *Tape) Set(n uint64, v uint16) { t.window[n&t.mask] = v }

// Span is the window from heap `from` on, up to heap `to` or to where it wraps.
func (t *Tape) Span(from, to uint64) []uint16 {
	at := from & t.mask
	return t.window[at:min(at+to-from, t.mask+1)]
}

// Start is the first heap that the window holds, seen from heap n.
func (t *Tape) Start(n uint64) uint64 { return max(t.Oldest, n-min(n, t.Keep)) }

// Whole reports whether every heap below n is held.
func (t *Tape) Whole(n uint64) bool { return uint64(len(t.Prefix)) >= t.Start(n) }

// Forward returns as many values from heap `from` on, and below n, as lie side by side.
func (t *Tape) Forward(from, n uint64) []uint16 {
	switch {
	case from < uint64(len(t.Prefix)):
		return t.Prefix[from:min(n, uint64(len(t.Prefix)))]
	case from >= t.Start(n) && from < n:
		return t.Span(from, n)
	}
	return nil
}

// Backward returns as many values up to heap `last`, which is below n, as lie side by side.
func (t *Tape) Backward(last, n uint64) []uint16 {
	switch start := t.Start(n); {
	case last >= start:
		return t.Span(max(start, last&^t.mask), last+1)
	case last < uint64(len(t.Prefix)):
		return t.Prefix[:last+1]
	}
	return nil
}

// LastPart is the largest smaller part that a splitting move may leave of heap n, or 0.
func LastPart(m game.Move, n uint64) uint64 {
	rest := n - min(n, m.Removed)
	if m.Unequal && rest > 0 {
		rest--
	}
	return rest / 2
}

// Outcome is how a search for a witness ended.
type Outcome int

// A search finds a witness, shows that there is none, or runs out of values in memory.
const (
	Found Outcome = iota
	Absent
	Unknown
)

// Search looks for a split of heap n that is worth target and has a smaller part in [from, to].
// Only heaps below `known` are read. It tries small parts first, and returns the witness's part;
// or, with Unknown, a part below which there is no witness.
func (t *Tape) Search(k kernel.Set, splits []game.Move, n, known, from, to uint64, target uint16) (uint64, Outcome) {
	if t.Barren == (space.Rare{Heap: n, Value: target}) {
		return 0, Absent
	}
	to = min(to, n/2)
	// A tall heap costs as much as this many splits in a row.
	const tallCost = 64
	// From this part on, the larger part is among the heaps that Tall knows.
	listed := max(from, n-min(n, t.Tall.Known, known)+1)
	if !t.Tall.Covers(target) || listed+tallCost*uint64(len(t.Tall.Heaps)) > to {
		return t.scan(k, splits, n, known, from, to, target)
	}
	part, outcome := t.scan(k, splits, n, known, from, listed-1, target)
	if outcome != Absent {
		return part, outcome
	}
	part, outcome = t.searchTall(splits, n, known, listed, to, target)
	if outcome != Unknown {
		return part, outcome
	}
	return t.scan(k, splits, n, known, listed, to, target)
}

// SearchNear is Search for the parts up to `to`, with all heaps below n known. It is quicker where they are few.
func (t *Tape) SearchNear(k kernel.Set, splits []game.Move, n, to uint64, target uint16) (uint64, Outcome) {
	for _, m := range splits {
		end := (n - m.Removed) & t.mask
		if to > min(end, LastPart(m, n)) || to >= uint64(len(t.Prefix)) || n-m.Removed-to < t.Start(n) {
			return t.Search(k, splits, n, n, 1, to, target)
		}
		i := k.Scan(t.Prefix[1:to+1], t.window[end-to:end], target)
		if i >= 0 {
			return uint64(i) + 1, Found
		}
	}
	return 0, Absent
}

// scan is Search through every split in turn.
func (t *Tape) scan(k kernel.Set, splits []game.Move, n, known, from, to uint64, target uint16) (uint64, Outcome) {
	// The moves take turns over short strides, so that all but the first find the values in the cache.
	const longestStride = 1 << 15
	for stride := uint64(1024); from <= to; stride = min(2*stride, longestStride) {
		if len(splits) == 1 {
			stride = to
		}
		for _, m := range splits {
			last := min(from+stride-1, to, LastPart(m, n))
			for a := from; a <= last; {
				low, high := t.Forward(a, known), t.Backward(n-m.Removed-a, known)
				count := min(len(low), len(high), int(last-a+1))
				if count == 0 {
					return from, Unknown
				}
				if i := k.Scan(low[:count], high[len(high)-count:], target); i >= 0 {
					return a + uint64(i), Found
				}
				a += uint64(count)
			}
		}
		from += stride
	}
	return 0, Absent
}

// Unsplit reports whether a move that does not split takes heap n to the value target.
func (t *Tape) Unsplit(rule game.Octal, n uint64, target uint16) bool {
	for _, m := range rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < n && t.At(n-m.Removed) == target {
			return true
		}
	}
	return target == 0 && rule.TakesWhole(n)
}

// Find returns the first i with G(n - lags[i]) == v, or -1.
func (t *Tape) Find(n uint64, lags []int32, v uint16) int {
	window, wrap := t.window, t.mask
	for i, lag := range lags {
		if window[(n-uint64(lag))&wrap] == v {
			return i
		}
	}
	return -1
}
