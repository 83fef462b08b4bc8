package period

import (
	"context"
	"slices"

	"nimseq/engine/internal/gear"
	"nimseq/engine/internal/periodic"
)

// After a period that holds no anchor has begun, there is never one again. A short period then shows
// in the trailing values. A long one brings back the marked window, which is chosen anew each time
// the anchorless range has doubled, as in Brent's cycle finder.
const (
	// anchorlessHeaps is four times the usual distance between anchors.
	anchorlessHeaps = 1 << 16
	trailingHeaps   = 1 << 16
)

// markedWindow is a window whose return is awaited.
type markedWindow struct {
	Heap        uint64 `json:"heap"`
	Fingerprint uint64 `json:"fingerprint"`
	// Hash is the gear hash of its last heap.
	Hash uint16 `json:"hash"`
}

func (w *Watch) anchorless() bool { return w.Heaps()-w.levels.newest() >= anchorlessHeaps }

// noteReturn takes a window that ends in the marked window's hash.
func (w *Watch) noteReturn(a anchor) {
	if a.fingerprint == w.notes.Marked.Fingerprint && w.notes.Nominee == 0 && w.notes.Candidate == nil {
		w.notes.Nominee = a.heap - w.notes.Marked.Heap
	}
}

// examineAnchorless nominates a period of the trailing values, and marks a window if it is time to.
func (w *Watch) examineAnchorless(ctx context.Context, src Source) error {
	from := w.Heaps() - trailingHeaps
	values, err := src.read(ctx, from, w.Heaps())
	if err != nil {
		return err
	}
	matched := periodic.Matches(values)
	if longest := slices.Max(matched); longest >= trailingHeaps/2 {
		w.notes.Nominee = uint64(slices.Index(matched, longest))
	}
	if onset, old := w.levels.newest(), w.notes.Marked; old != nil && old.Heap > onset && w.Heaps()-onset < 2*(old.Heap-onset) {
		return nil
	}
	if marked := chooseWindow(from, values); marked != nil {
		w.notes.Marked = marked
		w.awaitReturn()
	}
	return nil
}

// chooseWindow returns a window, among the values from heap `from` on, that a finder will pick when it
// returns: none of the anchorGap heaps before its last has the same hash. It is nil if there is none.
// The rarest hash costs least to look for, and lies in whatever keeps the values from a short period.
func chooseWindow(from uint64, values []uint16) *markedWindow {
	hashes, counts, lastSeen := gear.Hashes(values), make([]int32, 1<<16), make([]int32, 1<<16)
	for _, h := range hashes[gear.Reach:] {
		counts[h]++
	}
	last := -1
	for i, h := range hashes {
		if i >= anchorWidth && i-int(lastSeen[h]) > anchorGap && (last < 0 || counts[h] <= counts[hashes[last]]) {
			last = i
		}
		lastSeen[h] = int32(i)
	}
	if last < 0 {
		return nil
	}
	first := last + 1 - anchorWidth
	return &markedWindow{from + uint64(first), fingerprint(values[first : last+1]), hashes[last]}
}

// awaitReturn starts looking for the marked window.
func (w *Watch) awaitReturn() {
	w.brentFinder = resumeFinder(w.kernels, w.Heaps(), w.anchors.recent(), w.notes.Marked.Hash, w.notes.Marked.Hash)
}
