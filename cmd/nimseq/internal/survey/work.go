package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
)

// work fills in a row for each game, within one budget.
type work struct {
	games []game.Game
	rows  []*Row
	// Each game is taken to `heaps`, or to its default if that is 0, and its row keeps `compared` values.
	heaps, compared uint64
	// share is what the rows leave of the budget.
	share    budget.Share
	progress func(done uint64)
	done     atomic.Uint64
}

// round examines the games that have no row yet, at most so many at a time. Unless they go one at
// a time, one that does not fit its share of the memory is left without a row.
func (w *work) round(ctx context.Context, most int) error {
	share, jobs := w.share.Divide(most)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i, g := range w.games {
		if w.rows[i] != nil {
			continue
		}
		group.Go(func() (err error) {
			w.rows[i], err = w.examine(ctx, g, share.Request())
			_, isShort := errors.AsType[*budget.ShortError](err)
			switch {
			case err == nil:
				w.progress(w.done.Add(1))
				return nil
			case isShort && jobs > 1:
				return nil
			}
			return fmt.Errorf("%s: %w", g, err)
		})
	}
	return group.Wait()
}

func (w *work) examine(ctx context.Context, g game.Game, share engine.Tuning) (*Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	heaps := cmp.Or(w.heaps, min(defaultHeaps, sequence.Limit(g)/4))
	s := sequence.New(g, sequence.Options{Tuning: share, SearchHeaps: heaps})
	found, err := report.Search(ctx, s)
	if err != nil {
		return nil, err
	}
	r := &Row{Report: found, Splits: g.Splits()}
	if r.values, err = s.Read(ctx, new(big.Int), min(heaps, w.compared)); err != nil {
		return nil, err
	}
	// Thousands of rows have no room for these; the period command gives them.
	r.Opening.Values, r.Powers = nil, nil
	if size, ok := g.Bits(); ok {
		r.RuleBits = &size
	}
	switch {
	case r.Period != nil:
		length := r.Period.Preperiod + r.Period.Period
		r.AnswerBits = new(length * widthBelow(found, length))
	case r.ExcludedThrough != nil:
		r.AnswerBitsAbove = new(*r.ExcludedThrough * widthBelow(found, r.Heaps))
	}
	return r, nil
}

// widthBelow is the number of bits in the largest value below a heap.
func widthBelow(r *report.Report, heap uint64) uint64 {
	largest := uint32(1)
	for _, record := range r.Records {
		if record.Heap < heap {
			largest = max(largest, record.Value)
		}
	}
	return uint64(bits.Len32(largest))
}
