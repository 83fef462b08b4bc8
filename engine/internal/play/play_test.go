package play

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

func leaves(moves []Move) (list []string) {
	for _, m := range moves {
		list = append(list, fmt.Sprint(m.Leave))
	}
	slices.Sort(list)
	return list
}

// Large heaps are searched in batches, and only through one period.
func TestLargeHeapsAgainstAllOptions(t *testing.T) {
	const heaps = smallHeap + 40
	for _, c := range []struct {
		game              string
		preperiod, period uint64
	}{{"kayles", 71, 12}, {"0.77!", 540, 4}, {"0.0303003", 8, 3}, {"0.5", 0, 2}, {"grundy", 0, 0}, {"0.6[1]", 0, 0}} {
		g, err := game.Parse(c.game)
		if err != nil {
			t.Fatal(err)
		}
		values := g.Values(heaps)
		s := Scanner{Game: g, Pattern: periodic.Pattern{Preperiod: c.preperiod, Period: c.period},
			Read: func(_ context.Context, from *big.Int, n uint64) ([]uint32, error) {
				return values[from.Uint64():][:n], nil
			}}
		for heap := uint64(heaps - 14); heap < heaps; heap++ {
			for want := range uint64(20) {
				var all []Move
				err := s.scanAll(t.Context(), heap, func(o option) bool {
					if uint64(o.value) == want {
						all = append(all, o.from(whole(heap)))
					}
					return true
				})
				got, complete, searchErr := s.WithValue(t.Context(), whole(heap), whole(want), 1e6, Thorough)
				if err != nil || searchErr != nil || !complete || !slices.Equal(leaves(got), leaves(all)) {
					t.Fatalf("%s, heap %d, value %d: %d moves, want %d (%v, %v)", c.game, heap, want, len(got), len(all), err, searchErr)
				}
			}
		}
	}
}
