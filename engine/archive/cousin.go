package archive

import (
	"context"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/internal/given"
	"nimseq/engine/period"
)

// cousin gives a game's values from the files of a run of another game with the same reduced form.
type cousin struct {
	*Archive
	// Heap n of the reduced form is heap n + ours of this game, and n + theirs of the run's.
	ours, theirs uint64
	// The run's heaps are read below end. Unless period is 0, the later ones repeat that many.
	end, period uint64
}

// ForCousin returns the heaps of a game with the same reduced form as the run's, as far as they follow from stored values
// without a break from heap `from` on. The shifts are those of the two games from that form, and proved may be nil.
func (a *Archive) ForCousin(from, ours, theirs uint64, proved *period.Certificate) given.Source {
	c := &cousin{Archive: a, ours: ours, theirs: theirs}
	// A witness's part differs by the shift.
	source := given.Source{Heaps: checkpoint.MaxHeaps, Values: c, Depth: a.Files().Depth + ours}
	if proved != nil && a.storedFrom(0) >= proved.Preperiod+proved.Period {
		c.end, c.period = proved.Preperiod+proved.Period, proved.Period
	} else {
		c.end = a.storedFrom(max(from, ours) - ours + theirs)
		source.Heaps = c.end - theirs + ours
	}
	return source
}

// storedFrom returns the first heap, from this one on, whose value is not stored.
func (a *Archive) storedFrom(heap uint64) uint64 {
	for saved := a.Files().Heaps; ; {
		f, stored := a.fileAt(heap)
		if !stored || heap >= saved {
			return heap
		}
		heap = min(f.To, saved)
	}
}

// Values fills dst with this game's values from heap `from` on.
func (c *cousin) Values(ctx context.Context, from uint64, dst []uint16) error {
	zeros := min(c.ours-min(from, c.ours), uint64(len(dst)))
	clear(dst[:zeros])
	for from, dst = from+zeros, dst[zeros:]; len(dst) > 0; {
		heap := from - c.ours + c.theirs
		if heap >= c.end {
			heap = c.end - c.period + (heap-c.end)%c.period
		}
		size := min(uint64(len(dst)), c.end-heap)
		if err := c.Read(ctx, heap, dst[:size], c.end); err != nil {
			return fmt.Errorf("cannot copy from %s: %w", c.Files().Dir, err)
		}
		from, dst = from+size, dst[size:]
	}
	return ctx.Err()
}
