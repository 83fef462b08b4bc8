package period

import (
	"context"
	"fmt"
	"slices"
)

// Source hands the proved values of heaps from to to-1 to sink, in order, and returns the sink's
// error if it fails. A call may have to recompute them from a restart point, so calls are kept few.
type Source func(ctx context.Context, from, to uint64, sink func([]uint16) error) error

// leafHeaps is the stretch that one fingerprint covers when a mismatch is sought.
const leafHeaps = 1 << 16

func heldSource(values []uint16) Source {
	return func(_ context.Context, from, to uint64, sink func([]uint16) error) error {
		return sink(values[from:to])
	}
}

// each passes the values on with the heap of the first, and makes sure that none is missing.
func (src Source) each(ctx context.Context, from, to uint64, visit func(heap uint64, values []uint16)) error {
	if from == to {
		return nil
	}
	next := from
	wrong := func() error { return fmt.Errorf("asked for heaps %d to %d, and got them up to %d", from, to-1, next-1) }
	err := src(ctx, from, to, func(values []uint16) error {
		heap := next
		if next += uint64(len(values)); next > to {
			return wrong()
		}
		visit(heap, values)
		return ctx.Err()
	})
	if err == nil && next != to {
		return wrong()
	}
	return err
}

func (src Source) read(ctx context.Context, from, to uint64) ([]uint16, error) {
	all := make([]uint16, to-from)
	return all, src.each(ctx, from, to, func(heap uint64, values []uint16) { copy(all[heap-from:], values) })
}

// agreesFrom returns the least m >= from such that G(n+p) = G(n) for m <= n < to, on exact values,
// of which it holds a chunk at a time.
func (src Source) agreesFrom(ctx context.Context, from, to, p, chunk uint64) (uint64, error) {
	for to > from {
		start := to - min(to-from, chunk)
		early, err := src.read(ctx, start, to)
		if err != nil {
			return 0, err
		}
		agrees := start
		err = src.each(ctx, start+p, to+p, func(heap uint64, late []uint16) {
			for i, v := range early[heap-p-start:][:len(late)] {
				if v != late[i] {
					agrees = heap - p + uint64(i) + 1
				}
			}
		})
		if err != nil || agrees > start {
			return agrees, err
		}
		to = start
	}
	return from, nil
}

// seemsToAgreeFrom is agreesFrom in four calls, however long the stretch. It takes equal
// fingerprints for equal values, so its answer is only a nomination.
func (src Source) seemsToAgreeFrom(ctx context.Context, from, to, p uint64) (uint64, error) {
	early, err := src.leaves(ctx, from, to)
	if err != nil {
		return 0, err
	}
	late, err := src.leaves(ctx, from+p, to+p)
	if err != nil {
		return 0, err
	}
	for i := range slices.Backward(early) {
		if start := from + uint64(i)*leafHeaps; early[i] != late[i] {
			return src.agreesFrom(ctx, start, min(start+leafHeaps, to), p, leafHeaps)
		}
	}
	return from, nil
}

// leaves returns a fingerprint for each leafHeaps of the values.
func (src Source) leaves(ctx context.Context, from, to uint64) ([]uint64, error) {
	var prints []uint64
	leaf := make([]uint16, 0, leafHeaps)
	err := src.each(ctx, from, to, func(_ uint64, values []uint16) {
		for len(values) > 0 {
			n := min(len(values), leafHeaps-len(leaf))
			if leaf, values = append(leaf, values[:n]...), values[n:]; len(leaf) == leafHeaps {
				prints, leaf = append(prints, fingerprint(leaf)), leaf[:0]
			}
		}
	})
	return append(prints, fingerprint(leaf)), err
}
