// Package periodic has the arithmetic of eventually periodic sequences: it reduces a heap by a
// period, repeats a period, and finds the periods that bare values show. It proves none.
package periodic

import (
	"context"
	"math/big"
)

// Pattern says that G(n + Period) = G(n) + Saltus from n = Preperiod on.
type Pattern struct {
	Preperiod, Period, Saltus uint64
}

// End is the first heap after the first period.
func (p Pattern) End() uint64 { return p.Preperiod + p.Period }

// Reduce returns the heap below End that lies a whole number of periods before a heap, and that
// number. So G(heap) = G(reduced) + periods * Saltus.
func (p Pattern) Reduce(heap *big.Int) (reduced uint64, periods *big.Int) {
	if heap.IsUint64() && heap.Uint64() < p.End() {
		return heap.Uint64(), new(big.Int)
	}
	periods = new(big.Int).Sub(heap, new(big.Int).SetUint64(p.Preperiod))
	_, phase := periods.DivMod(periods, new(big.Int).SetUint64(p.Period), new(big.Int))
	return p.Preperiod + phase.Uint64(), periods
}

// Reader hands sink the values of heaps from to to-1, in order. A slice is valid only during its call.
type Reader[V any] func(ctx context.Context, from, to uint64, sink func([]V) error) error

// batch is the number of values that are handed over at once from memory.
const batch = 1 << 16

// Held returns the reader of values that are in memory.
func Held[V any](values []V) Reader[V] {
	return func(ctx context.Context, from, to uint64, sink func([]V) error) error {
		for ; from < to; from += batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := sink(values[from:min(from+batch, to)]); err != nil {
				return err
			}
		}
		return nil
	}
}

// All returns the values of heaps from to to-1, or with an error those that came before it.
func (read Reader[V]) All(ctx context.Context, from, to uint64) ([]V, error) {
	all := make([]V, 0, to-from)
	err := read(ctx, from, to, func(values []V) error {
		all = append(all, values...)
		return nil
	})
	return all, err
}

// Repeat hands sink n values, from a heap below p.End() on, and reads none beyond the first period.
// It does not add the saltus. A period of up to `room` values is read once and repeated from memory.
func (read Reader[V]) Repeat(ctx context.Context, p Pattern, from, n, room uint64, sink func([]V) error) error {
	first := min(n, p.End()-from)
	if err := read(ctx, from, from+first, sink); err != nil {
		return err
	}
	n -= first
	start, length := p.Preperiod, p.Period
	if n > length && length <= room {
		block, err := read.All(ctx, start, start+length)
		if err != nil {
			return err
		}
		for uint64(len(block)) < min(n, batch) {
			block = append(block, block...)
		}
		read, start, length = Held(block), 0, uint64(len(block))
	}
	for ; n > 0; n -= min(n, length) {
		if err := read(ctx, start, start+min(n, length), sink); err != nil {
			return err
		}
	}
	return nil
}
