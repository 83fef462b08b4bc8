package period

import (
	"context"
	"fmt"
	"slices"

	"nimseq/engine/internal/periodic"
)

// Source hands the proved values of heaps from to to-1 to sink, in order, and returns the sink's
// error if it fails. A call may have to recompute them from a restart point, so calls are kept few.
// It may save the watch's Bytes at any time but during a call of sink.
type Source func(ctx context.Context, from, to uint64, sink func([]uint16) error) error

// leafHeaps is the number of values that one fingerprint covers when a mismatch is sought.
const leafHeaps = 1 << 16

func heldSource(values []uint16) Source { return Source(periodic.Held(values)) }

// each passes the values on with the heap of the first, and makes sure that none is missing.
func (src Source) each(ctx context.Context, from, to uint64, visit func(heap uint64, values []uint16) error) error {
	if from >= to {
		return nil
	}
	next := from
	wrong := func() error { return fmt.Errorf("asked for heaps %d to %d, and got them up to %d", from, to-1, next-1) }
	err := src(ctx, from, to, func(values []uint16) error {
		heap := next
		if next += uint64(len(values)); next > to {
			return wrong()
		}
		if err := visit(heap, values); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err == nil && next != to {
		return wrong()
	}
	return err
}

func (src Source) read(ctx context.Context, from, to uint64) ([]uint16, error) {
	all := make([]uint16, to-from)
	return all, src.each(ctx, from, to, func(heap uint64, values []uint16) error {
		copy(all[heap-from:], values)
		return nil
	})
}

// comparer holds values against those that lie some distance after them. It keeps a chunk of the
// earlier ones in memory, and an interruption loses the work on that chunk. So the chunks may start
// small, and double up to maxHeld.
type comparer struct {
	Source
	chunk, maxHeld uint64
}

// pairVisitor takes the values from heap n on, with those a fixed distance later.
type pairVisitor func(n uint64, early, late []uint16) error

// pairs visits G(n) with G(n+distance) for from <= n < to, in order.
func (c *comparer) pairs(ctx context.Context, from, to, distance uint64, visit pairVisitor) error {
	for from < to {
		if distance <= c.chunk && distance < to-from {
			return c.nearPairs(ctx, from, to, distance, visit)
		}
		end := from + min(to-from, c.chunk)
		early, err := c.read(ctx, from, end)
		if err != nil {
			return err
		}
		err = c.each(ctx, from+distance, end+distance, func(heap uint64, late []uint16) error {
			return visit(heap-distance, early[heap-distance-from:][:len(late)], late)
		})
		if err != nil {
			return err
		}
		if end-from == c.chunk {
			c.chunk = min(2*c.chunk, c.maxHeld)
		}
		from = end
	}
	return nil
}

// nearPairs is pairs in one pass, with the earlier values in a ring.
func (c *comparer) nearPairs(ctx context.Context, from, to, distance uint64, visit pairVisitor) error {
	size := distance + min(to-from, leafHeaps)
	ring := make([]uint16, size)
	return c.each(ctx, from, to+distance, func(heap uint64, values []uint16) error {
		for len(values) > 0 {
			at, behind := (heap-from)%size, (heap-from+size-distance)%size
			late := values[:min(uint64(len(values)), size-distance, size-at, size-behind)]
			copy(ring[at:], late)
			// The first late value is where `behind` wraps to 0, so no part straddles it.
			if heap-from >= distance {
				if err := visit(heap-distance, ring[behind:][:len(late)], late); err != nil {
					return err
				}
			}
			heap, values = heap+uint64(len(late)), values[len(late):]
		}
		return nil
	})
}

// agreesFrom returns the least m >= from such that G(n+p) = G(n) for m <= n < to, on exact values.
func (c *comparer) agreesFrom(ctx context.Context, from, to, p uint64) (uint64, error) {
	agrees := from
	err := c.pairs(ctx, from, to, p, func(n uint64, early, late []uint16) error {
		if last := lastDifference(early, late); last >= 0 {
			agrees = n + uint64(last) + 1
		}
		return nil
	})
	return agrees, err
}

// lastDifference returns -1 if there is none.
func lastDifference(a, b []uint16) int {
	last := len(a) - 1
	for last >= 0 && a[last] == b[last] {
		last--
	}
	return last
}

// seemsToAgreeFrom is agreesFrom in four calls, however long the range. It takes equal
// fingerprints for equal values, so its answer is only a nomination.
func (c *comparer) seemsToAgreeFrom(ctx context.Context, from, to, p uint64) (uint64, error) {
	if to-from <= leafHeaps {
		return c.agreesFrom(ctx, from, to, p)
	}
	early, err := c.fingerprints(ctx, from, to)
	if err != nil {
		return 0, err
	}
	late, err := c.fingerprints(ctx, from+p, to+p)
	if err != nil {
		return 0, err
	}
	for i := range slices.Backward(early) {
		if start := from + uint64(i)*leafHeaps; early[i] != late[i] {
			return c.agreesFrom(ctx, start, min(start+leafHeaps, to), p)
		}
	}
	return from, nil
}

// fingerprints returns one for each leafHeaps of the values.
func (src Source) fingerprints(ctx context.Context, from, to uint64) ([]uint64, error) {
	var prints []uint64
	leaf := make([]uint16, 0, leafHeaps)
	err := src.each(ctx, from, to, func(_ uint64, values []uint16) error {
		for len(values) > 0 {
			n := min(len(values), leafHeaps-len(leaf))
			if leaf, values = append(leaf, values[:n]...), values[n:]; len(leaf) == leafHeaps {
				prints, leaf = append(prints, fingerprint(leaf)), leaf[:0]
			}
		}
		return nil
	})
	return append(prints, fingerprint(leaf)), err
}
