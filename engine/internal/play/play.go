// Package play finds the options of a heap of any size, by their values.
package play

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/big"
	"slices"

	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

// Move is one move in one heap. Leave holds the non-empty heaps that remain of it, the smallest
// first, and Value the nim-sum of their values.
type Move struct {
	Heap, Remove *big.Int
	Leave        []*big.Int
	Value        *big.Int
}

// Effort says whether a search may stop short where going on would take long.
type Effort int

// A Quick search may, and a Thorough one may not.
const (
	Quick Effort = iota
	Thorough
)

// Sample is enough of a heap's options to show its value.
type Sample struct {
	// Moves holds every option if AllMoves, and otherwise one for each value that was seen, by value.
	Moves []Move
	// AllValues says that no option has any other value.
	AllMoves, AllValues bool
}

// Finder finds the options of a heap.
type Finder interface {
	// WithValue returns up to `most` options of one value, and whether it saw that there are no more.
	WithValue(ctx context.Context, heap, value *big.Int, most int, effort Effort) (found []Move, complete bool, err error)
	// Sample returns options of a heap whose value is mex: all of them if there are at most `most`.
	Sample(ctx context.Context, heap, mex *big.Int, most int) (Sample, error)
}

// Scanner is the Finder that goes through the options in turn. The heaps of an octal game may be
// of any size, and those of any other must have all their values within reach.
type Scanner struct {
	Game game.Game
	// Pattern is the proved period, or zero.
	Pattern periodic.Pattern
	// Read returns the values of n heaps, and Room is about the most that may be in memory at once.
	Read func(ctx context.Context, from *big.Int, n uint64) ([]uint32, error)
	Room uint64
}

// quickDepth is the largest smaller part that a Quick search tries.
const quickDepth = 1 << 18

// WithValue implements Finder.
func (s Scanner) WithValue(ctx context.Context, heap, value *big.Int, most int, effort Effort) ([]Move, bool, error) {
	if value.Cmp(whole(math.MaxUint32)) > 0 {
		return nil, true, nil
	}
	depth := s.fullDepth()
	if effort == Quick {
		depth = min(depth, quickDepth)
	}
	found, complete, err := s.search(ctx, heap, uint32(value.Uint64()), depth, most)
	return movesFrom(heap, found), complete, err
}

func (s Scanner) search(ctx context.Context, heap *big.Int, want uint32, depth uint64, most int) ([]option, bool, error) {
	var found []option
	complete, err := s.scan(ctx, heap, depth, func(o option) bool {
		if o.value == want {
			found = append(found, o)
		}
		return len(found) < most
	})
	switch {
	case err != nil || len(found) == most:
		return found, false, err
	case complete || depth < s.fullDepth():
		return found, complete, nil
	case len(found) > 0 && found[len(found)-1].smaller[0] >= max(s.Pattern.Preperiod, 1):
		// Both parts are periodic, so this split recurs with every period.
		return s.search(ctx, heap, want, unlimited, most)
	}
	return found, true, nil
}

// Sample implements Finder. It sees at least every value below the mex.
func (s Scanner) Sample(ctx context.Context, heap, mex *big.Int, most int) (Sample, error) {
	var all []option
	first, missing, cut := map[uint32]option{}, mex.Uint64(), false
	complete, err := s.scan(ctx, heap, s.fullDepth(), func(o option) bool {
		if len(all) <= most {
			all = append(all, o)
		}
		if _, ok := first[o.value]; !ok {
			if first[o.value] = o; uint64(o.value) < mex.Uint64() {
				missing--
			}
		}
		cut = missing == 0 && o.smaller[0] > quickDepth
		return !cut
	})
	if complete = complete && !cut && len(all) <= most; !complete {
		all = slices.SortedFunc(maps.Values(first), func(a, b option) int { return cmp.Compare(a.value, b.value) })
	}
	return Sample{Moves: movesFrom(heap, all), AllMoves: complete, AllValues: !cut}, err
}

// fullDepth is the depth to which splits show every value that they have: one whole period past the preperiod.
func (s Scanner) fullDepth() uint64 {
	if s.Pattern.Period == 0 {
		return unlimited
	}
	return s.Pattern.End()
}
