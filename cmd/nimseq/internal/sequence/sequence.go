// Package sequence gives the values of a game through one type, wherever they come from: the
// definition, the solver, a run directory, or a proved period.
package sequence

import (
	"context"
	"fmt"
	"math/big"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/game"
)

// Sink takes consecutive values. The slice is valid only during the call.
type Sink func(values []uint32) error

// reader hands sink the values of heaps from to to-1.
type reader func(ctx context.Context, from, to uint64, sink Sink) error

// Sequence is the exact values of one game.
type Sequence struct {
	Game game.Game
	// Run is nil unless the values come from a run directory.
	Run *checkpoint.Snapshot
	// Heaps is the number of heaps within reach. With a Period, all are.
	Heaps uint64
	// Period, unless 0, is proved from Preperiod on.
	Preperiod, Period uint64

	// computes says that each must start from heap 0 every time.
	computes bool
	// beyond says what to do about a heap that is out of reach.
	beyond string
	// each gives heaps below Heaps.
	each reader
	// counts, unless nil, is quicker than counting what each gives.
	counts func(ctx context.Context, heaps uint64) ([]uint64, error)
}

const (
	batch = 1 << 16
	// heldPeriod is the longest period that is read once and repeated from memory.
	heldPeriod = 1 << 24
)

// Held returns the sequence that has just these values.
func Held(g game.Game, values []uint32) *Sequence {
	return &Sequence{Game: g, Heaps: uint64(len(values)), each: func(ctx context.Context, from, to uint64, sink Sink) error {
		for ; from < to; from += batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := sink(values[from:min(from+batch, to)]); err != nil {
				return err
			}
		}
		return nil
	}}
}

// Seeks reports whether a read costs less for leaving out the heaps before it.
func (s *Sequence) Seeks() bool { return !s.computes || s.Period > 0 }

// Reaches returns an error that says what to do, unless every heap below end is within reach.
func (s *Sequence) Reaches(end *big.Int) error {
	if s.Period > 0 || end.IsUint64() && end.Uint64() <= s.Heaps {
		return nil
	}
	return fmt.Errorf("heap %s is out of reach: %s", quantity.Big(new(big.Int).Sub(end, big.NewInt(1))), s.beyond)
}

// Each hands sink the values of n heaps in order, starting at heap `from`.
func (s *Sequence) Each(ctx context.Context, from *big.Int, n uint64, sink Sink) error {
	if n == 0 {
		return nil
	}
	if err := s.Reaches(new(big.Int).Add(from, new(big.Int).SetUint64(n))); err != nil {
		return err
	}
	if s.Period == 0 {
		return s.each(ctx, from.Uint64(), from.Uint64()+n, sink)
	}
	start, end := s.earliest(from), s.Preperiod+s.Period
	first := min(n, end-start)
	if err := s.each(ctx, start, start+first, sink); err != nil {
		return err
	}
	return s.repeat(ctx, n-first, sink)
}

// earliest returns the first heap that the period shows to have the same values from it on as this one.
func (s *Sequence) earliest(heap *big.Int) uint64 {
	if heap.IsUint64() && heap.Uint64() < s.Preperiod {
		return heap.Uint64()
	}
	into := new(big.Int).Sub(heap, new(big.Int).SetUint64(s.Preperiod))
	return s.Preperiod + into.Mod(into, new(big.Int).SetUint64(s.Period)).Uint64()
}

// repeat gives n values from the preperiod on.
func (s *Sequence) repeat(ctx context.Context, n uint64, sink Sink) error {
	each, from, length := s.each, s.Preperiod, s.Period
	if n > length && length <= heldPeriod {
		var block []uint32
		if err := each(ctx, from, from+length, appendTo(&block)); err != nil {
			return err
		}
		for uint64(len(block)) < min(n, batch) {
			block = append(block, block...)
		}
		each, from, length = Held(s.Game, block).each, 0, uint64(len(block))
	}
	for ; n > 0; n -= min(n, length) {
		if err := each(ctx, from, from+min(n, length), sink); err != nil {
			return err
		}
	}
	return nil
}

func appendTo(all *[]uint32) Sink {
	return func(values []uint32) error {
		*all = append(*all, values...)
		return nil
	}
}

// Read returns the values of n heaps, starting at heap `from`.
func (s *Sequence) Read(ctx context.Context, from *big.Int, n uint64) ([]uint32, error) {
	values := make([]uint32, 0, n)
	err := s.Each(ctx, from, n, appendTo(&values))
	return values, err
}

// Counts returns how many of the heaps 0 to heaps-1 have each value, and the value of the next
// heap if that is within reach.
func (s *Sequence) Counts(ctx context.Context, heaps uint64) (counts []uint64, next []uint32, err error) {
	end := new(big.Int).SetUint64(heaps)
	if err := s.Reaches(end); err != nil {
		return nil, nil, err
	}
	more := uint64(0)
	if s.Period > 0 || heaps < s.Heaps {
		more = 1
	}
	switch {
	case s.counts != nil && heaps <= s.Heaps:
		counts, err = s.counts(ctx, heaps)
	case s.Period > 0 && heaps > s.Preperiod+s.Period:
		counts, err = s.periodicCounts(ctx, heaps)
	default:
		// One pass gives both, since a second might compute everything again.
		left := heaps
		err = s.Each(ctx, new(big.Int), heaps+more, func(values []uint32) error {
			n := min(left, uint64(len(values)))
			counts, next, left = Tally(counts, values[:n]), append(next, values[n:]...), left-n
			return nil
		})
		return counts, next, err
	}
	if err == nil {
		next, err = s.Read(ctx, end, more)
	}
	return counts, next, err
}

func (s *Sequence) periodicCounts(ctx context.Context, heaps uint64) ([]uint64, error) {
	var upTo [3][]uint64
	laps, part := (heaps-s.Preperiod)/s.Period, (heaps-s.Preperiod)%s.Period
	for i, into := range []uint64{0, part, s.Period} {
		var err error
		if upTo[i], _, err = s.Counts(ctx, s.Preperiod+into); err != nil {
			return nil, err
		}
	}
	counts := upTo[2]
	for v, n := range upTo[0] {
		counts[v] -= n
	}
	for v := range counts {
		if counts[v] *= laps; v < len(upTo[1]) {
			counts[v] += upTo[1][v]
		}
	}
	return counts, nil
}

// Tally adds values to counts, which it lengthens as needed.
func Tally(counts []uint64, values []uint32) []uint64 {
	for _, v := range values {
		if int(v) >= len(counts) {
			counts = append(counts, make([]uint64, int(v)+1-len(counts))...)
		}
		counts[v]++
	}
	return counts
}
