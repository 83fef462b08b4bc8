package engine

import (
	"context"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/internal/given"
	"nimseq/engine/period"
)

// cousin gives a game's values from the files of a run of another game with the same reduced form.
type cousin struct {
	snap *checkpoint.Snapshot
	// Heap n of the reduced form is heap n + ours of this game, and n + theirs of the cousin.
	ours, theirs uint64
	// period is set if the cousin has proved one, and has stored the values to the end of it.
	period *period.Certificate
	// values are those that were read last, from heap `from` on.
	from   uint64
	values []uint16
}

// cousinBlock is how many values are read at once. A whole file would not fit in the least budget.
const cousinBlock = 1 << 19

// openCousin returns the heaps that the run in r.Cousin can give this one without computing.
func (r *run) openCousin() (given.Source, error) {
	snap, err := checkpoint.Open(r.Cousin)
	if err != nil {
		return given.Source{}, fmt.Errorf("cannot copy from %s: %w", r.Cousin, err)
	}
	other, err := newReport(snap, r.share)
	if err != nil {
		return given.Source{}, fmt.Errorf("cannot copy from %s: %w", r.Cousin, err)
	}
	form, ours := r.job.game.Reduced()
	theirForm, theirs := other.Game.Reduced()
	if form.String() != theirForm.String() {
		return given.Source{}, wrongCall("%s holds a run of %s, whose reduced form is not that of %s", r.Cousin, other.Game, r.job.game)
	}
	r.books.adoptRate(other.Rate)

	c := &cousin{snap: snap.Within(r.share.Workers, r.share.Whole()), ours: ours, theirs: theirs}
	// A witness's part differs by the shift.
	source := given.Source{Heaps: checkpoint.MaxHeaps, Values: c, Depth: other.Depth + ours}
	if p := other.Proved; p != nil && c.storedFrom(0) >= p.Preperiod+p.Period {
		c.period = p
	} else {
		source.Heaps = c.storedFrom(max(r.store.Snapshot().Heaps, ours)-ours+theirs) - theirs + ours
	}
	return source, nil
}

// storedFrom returns the first of the cousin's heaps, from this one on, whose value is not stored.
func (c *cousin) storedFrom(heap uint64) uint64 {
	for {
		f, stored := c.snap.ValuesAt(heap)
		if !stored || heap >= c.snap.Heaps {
			return heap
		}
		heap = min(f.To, c.snap.Heaps)
	}
}

// Values fills dst with this game's values from heap `from` on.
func (c *cousin) Values(ctx context.Context, from uint64, dst []uint16) error {
	zeros := min(c.ours-min(from, c.ours), uint64(len(dst)))
	clear(dst[:zeros])
	for from, dst = from+zeros, dst[zeros:]; len(dst) > 0 && ctx.Err() == nil; {
		heap := from - c.ours + c.theirs
		if p := c.period; p != nil && heap >= p.Preperiod {
			heap = p.Preperiod + (heap-p.Preperiod)%p.Period
		}
		if heap < c.from || heap >= c.from+uint64(len(c.values)) {
			f, _ := c.snap.ValuesAt(heap)
			c.from = heap - (heap-f.From)%cousinBlock
			c.values = make([]uint16, min(cousinBlock, f.To-c.from))
			if err := c.snap.ReadValuesAt(f, c.from, c.values); err != nil {
				c.values = nil
				return fmt.Errorf("cannot copy from %s: %w", c.snap.Dir, err)
			}
		}
		copied := copy(dst, c.values[heap-c.from:])
		from, dst = from+uint64(copied), dst[copied:]
	}
	return ctx.Err()
}
