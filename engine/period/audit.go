package period

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"nimseq/engine/internal/periodic"
)

// Audit recomputes the anchors of a range of values, and holds them against those of a watch.
// Audits only read the watch, so several may run at once.
type Audit struct {
	watch  *Watch
	finder *finder
	// awaited are the watch's anchors from the start of the range on that have not come up yet.
	awaited []anchor
	err     error
}

// Audit starts an audit at a heap. It covers each window of 4,096 values that lies wholly within
// the range, so ranges must overlap by 4,095 heaps to leave none out.
func (w *Watch) Audit(from uint64) *Audit {
	all := w.levels.all()
	first := sort.Search(len(all), func(i int) bool { return all[i].heap >= from })
	return &Audit{watch: w, finder: newFinder(w.kernels, from, anchorLow, anchorHigh), awaited: all[first:]}
}

// Add takes the next values.
func (a *Audit) Add(values []uint16) {
	a.finder.add(values, func(found anchor) {
		switch {
		case a.err != nil || found.heap+anchorWidth > a.watch.Heaps() || !a.watch.levels.keeps(found):
		case len(a.awaited) > 0 && a.awaited[0] == found:
			a.awaited = a.awaited[1:]
		case len(a.awaited) > 0:
			a.err = anchorError(min(found.heap, a.awaited[0].heap))
		default:
			a.err = anchorError(found.heap)
		}
	})
}

// Err names the first heap at which the anchors differ, if they do.
func (a *Audit) Err() error {
	if a.err == nil && len(a.awaited) > 0 && a.awaited[0].heap+anchorWidth <= a.finder.next {
		return anchorError(a.awaited[0].heap)
	}
	return a.err
}

func anchorError(heap uint64) error {
	return fmt.Errorf("the stored anchors differ from the values at heap %d", heap)
}

// AuditOpening derives again what the watch took from the opening, which is at most 2^22 heaps:
// the bound and the heaps of value 0.
func (w *Watch) AuditOpening(ctx context.Context, src Source) error {
	if w.notes.OpeningHeaps == 0 {
		return nil
	}
	values, err := src.read(ctx, 0, w.notes.OpeningHeaps)
	if err != nil {
		return err
	}
	if bound := periodic.Bound(periodic.Matches(values)); bound != w.notes.OpeningBound {
		return fmt.Errorf("the first %d heaps give the bound %d, not %d", w.notes.OpeningHeaps, bound, w.notes.OpeningBound)
	}
	if len(w.notes.Zeros) > 0 && (!w.rules.splitsWhole || !slices.Equal(w.notes.Zeros, firstZeros(values))) {
		return fmt.Errorf("the heaps of value 0 below %d are not those stored", w.notes.OpeningHeaps)
	}
	return nil
}

// LevelSum sums up the anchors of one level that a watch holds among some heaps.
type LevelSum struct {
	// Since, unless 0, says that the level is full, and has dropped its anchors below this heap.
	Since uint64 `json:"since,omitzero"`
	// Sum is a hash of the anchors, and empty if there are none.
	Sum string `json:"sum,omitzero"`
}

// SumAnchors sums up, level by level, the anchors that an audit of heaps from to to-1 compares.
// An anchor counts in its highest level alone. Later levels than those listed hold none, and have dropped none.
func (w *Watch) SumAnchors(from, to uint64) []LevelSum {
	sums := make([]LevelSum, len(w.levels))
	for l, level := range w.levels {
		var held []byte
		for _, a := range level {
			if a.level() == l && a.heap >= from && a.heap+anchorWidth <= to {
				held = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(held, a.heap), a.fingerprint)
			}
		}
		if len(held) > 0 {
			sums[l].Sum = fmt.Sprintf("%016x", xxh3.Hash(held))
		}
		if since := w.levels.since(l); since > from {
			sums[l].Since = min(since, to)
		}
	}
	for len(sums) > 0 && sums[len(sums)-1] == (LevelSum{}) {
		sums = sums[:len(sums)-1]
	}
	return sums
}
