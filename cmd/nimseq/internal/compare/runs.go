package compare

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/sequence"
)

// Sequences compares two sequences, value by value, from heap `from` to heap `to`-1.
// The caller vouches for the heaps before.
func Sequences(ctx context.Context, ours, theirs *sequence.Sequence, from, to uint64) (*Result, error) {
	r := newResult(ours, "game", 0, to-1)
	r.Agreed = from
	group, ctx := errgroup.WithContext(ctx)
	batches := make(chan []uint32, 4)
	group.Go(func() error {
		return theirs.Each(ctx, whole(from), to-from, func(values []uint32) error {
			select {
			case batches <- slices.Clone(values):
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	group.Go(func() error {
		var others []uint32
		return ours.Each(ctx, whole(from), to-from, func(values []uint32) error {
			for _, v := range values {
				for len(others) == 0 {
					select {
					case others = <-batches:
					case <-ctx.Done():
						return ctx.Err()
					}
				}
				if v != others[0] {
					r.Difference = &Difference{Heap: whole(r.Agreed), Ours: uint64(v), Theirs: uint64(others[0])}
					return errDecided
				}
				r.Agreed, others = r.Agreed+1, others[1:]
			}
			return nil
		})
	})
	if err := group.Wait(); err != nil && r.Difference == nil {
		return nil, err
	}
	r.Match = r.Difference == nil
	return r, nil
}

// Runs compares the first heaps of two runs by their digests, and reads values only to find
// the heap at which they part.
func Runs(ctx context.Context, ours, theirs *sequence.Sequence, heaps uint64, share budget.Share) (*Result, error) {
	from, to, differ := agreedEdges(ours.Run().Segments, theirs.Run().Segments, heaps)
	var digests [2]checkpoint.Digest
	for i, s := range []*sequence.Sequence{ours, theirs} {
		var err error
		if digests[i], _, err = archive.Open(s.Run(), share, nil).Below(ctx, to); err != nil {
			return nil, err
		}
	}
	if differ = differ || digests[0] != digests[1]; !differ {
		from = to
	}
	r, err := Sequences(ctx, ours, theirs, from, to)
	if err != nil {
		return nil, err
	}
	r.Kind = "run"
	switch {
	case !differ:
		r.note("Both record the digest %s for these heaps.", digests[0])
	case r.Match:
		r.Match, r.Agreed = false, from
		r.note("Their records of %s differ although their values do not, so one record is false; "+
			"check each run with nimseq verify --heap %d.", span(whole(from), whole(to-1)), from)
	}
	if a, b := ours.Game().String(), theirs.Game().String(); a != b {
		r.note("They are runs of different games, %s and %s.", a, b)
	}
	for _, s := range []*sequence.Sequence{ours, theirs} {
		if r.Match && s.Heaps() > heaps {
			r.Unchecked = max(r.Unchecked, s.Heaps()-heaps)
			r.note("%s goes further: it has %s.", s.Run().Dir, quantity.Plural(s.Heaps(), "heap"))
		}
	}
	return r, nil
}

// agreedEdges returns the first range below `heaps` that the records do not show to agree,
// and whether they show it to differ.
func agreedEdges(a, b []checkpoint.Segment, heaps uint64) (from, to uint64, differ bool) {
	for i := 0; i < min(len(a), len(b)) && a[i].To == b[i].To && a[i].To <= heaps; i++ {
		if a[i].Digest != b[i].Digest {
			return from, a[i].To, true
		}
		from = a[i].To
	}
	return from, heaps, false
}
