package sequence

import (
	"context"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

// besideHeld is what the values in memory leave of the budget.
func (o Options) besideHeld() budget.Share { return o.Resolve(0).Sub(budget.All - budget.Values) }

// bySolver computes an octal game with the engine, from heap 0.
func bySolver(g game.Game, opt Options) periodic.Reader[uint32] {
	return func(ctx context.Context, from, to uint64, sink func([]uint32) error) error {
		return archive.OfGame(g, opt.besideHeld()).Each(ctx, 0, to, widen(from, opt, sink))
	}
}

// fromRun reads a run's files, and computes again the values that it has dropped.
func fromRun(snap *checkpoint.Snapshot, opt Options) periodic.Reader[uint32] {
	return func(ctx context.Context, from, to uint64, sink func([]uint32) error) error {
		return archive.Open(snap, opt.besideHeld(), opt.OnDamage).Each(ctx, from, to, widen(from, opt, sink))
	}
}

// widen reports progress, and passes on the engine's values from heap `from` on. It takes a
// little at a time, since the engine may hand over a whole file.
func widen(from uint64, opt Options, sink func([]uint32) error) archive.Sink {
	const most = 1 << 16
	var wide []uint32
	return func(at uint64, values []uint16) error {
		opt.report(at + uint64(len(values)))
		values = values[min(from-min(from, at), uint64(len(values))):]
		for len(values) > 0 {
			n := min(len(values), most)
			if n > len(wide) {
				wide = make([]uint32, n)
			}
			for i, v := range values[:n] {
				wide[i] = uint32(v)
			}
			if err := sink(wide[:n]); err != nil {
				return err
			}
			values = values[n:]
		}
		return nil
	}
}

// definitionBytes is the memory that the definition takes for each heap, as its list of values grows.
const definitionBytes = 12

// affords refuses work outside the engine that would not fit the budget.
func (o Options) affords(bytes uint64) error { return o.besideHeld().ForJob().Reserve(bytes) }

// valuesPerByte allows for the bitsets of the earlier heaps being shorter than those of the last, and for garbage.
const valuesPerByte = 9

// byDefinition computes any game from heap 0, slowly enough to deliver in small batches.
func byDefinition(g game.Game, opt Options) periodic.Reader[uint32] {
	step := Limit(g) >> 10
	return func(ctx context.Context, from, to uint64, sink func([]uint32) error) error {
		if err := opt.affords(to * definitionBytes); err != nil {
			return err
		}
		var values []uint32
		n, largest := uint64(0), uint32(0)
		for v := range g.Sequence() {
			if n >= to {
				break
			}
			if n++; n > from {
				values = append(values, v)
			}
			if largest = max(largest, v); n == to/8 && g.Leaves()&game.LeaveThree != 0 {
				// The method keeps a bitset of values for each heap. An eighth of the way shows how they grow.
				if err := opt.affords(to * 8 * uint64(largest) / valuesPerByte); err != nil {
					return err
				}
			}
			if n%step != 0 && n < to {
				continue
			}
			opt.report(n)
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := sink(values); err != nil {
				return err
			}
			values = values[:0]
		}
		return nil
	}
}
