package period

import (
	"context"
	"slices"

	"nimseq/engine/internal/gear"
)

// A period that holds no anchor brings a drought: no anchor ever again. A short one then shows in the
// trailing window. A long one brings back the mark, a window that is chosen anew each time the
// drought has doubled, as in Brent's cycle finder.
const (
	// droughtHeaps is four times the usual distance between anchors.
	droughtHeaps  = 1 << 16
	trailingHeaps = 1 << 16
)

// mark is a window whose return is awaited.
type mark struct {
	Heap        uint64 `json:"heap"`
	Fingerprint uint64 `json:"fingerprint"`
	// Hash is the gear hash of its last heap.
	Hash uint16 `json:"hash"`
}

func (w *Watch) inDrought() bool { return w.Heaps()-w.levels.newest() >= droughtHeaps }

// sight takes a window that ends in the mark's hash.
func (w *Watch) sight(a anchor) {
	if a.fingerprint == w.notes.Mark.Fingerprint && w.notes.Nominee == 0 && w.notes.Candidate == nil {
		w.notes.Nominee = a.heap - w.notes.Mark.Heap
	}
}

// examineDrought nominates a period of the trailing window, or else sees to the mark.
func (w *Watch) examineDrought(ctx context.Context, src Source) error {
	from := w.Heaps() - trailingHeaps
	values, err := src.read(ctx, from, w.Heaps())
	if err != nil {
		return err
	}
	matched := matches(values)
	if longest := slices.Max(matched); longest >= trailingHeaps/2 {
		w.notes.Nominee = uint64(slices.Index(matched, longest))
	}
	if onset := w.levels.newest(); w.notes.Mark != nil && w.notes.Mark.Heap > onset && w.Heaps()-onset < 2*(w.notes.Mark.Heap-onset) {
		return nil
	}

	// The rarest hash costs least to look for, and lies in whatever keeps the values from a short period.
	hashes, counts := gear.Hashes(values), make([]int32, 1<<16)
	for _, h := range hashes[gear.Reach:] {
		counts[h]++
	}
	last := len(values) - 1
	for i := last; i >= anchorWidth; i-- {
		if counts[hashes[i]] < counts[hashes[last]] {
			last = i
		}
	}
	first := last + 1 - anchorWidth
	w.notes.Mark = &mark{from + uint64(first), fingerprint(values[first : last+1]), hashes[last]}
	w.seek()
	return nil
}

// seek starts looking for the mark.
func (w *Watch) seek() {
	w.seeker = resumeFinder(w.Heaps(), w.finder.recent(), w.notes.Mark.Hash, w.notes.Mark.Hash)
}
