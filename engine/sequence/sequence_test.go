package sequence

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"strings"
	"testing"

	"nimseq/engine/game"
)

func open(t *testing.T, text string, opt Options) *Sequence {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return New(g, opt)
}

func tally(values []uint32) []uint64 {
	counts := make([]uint64, slices.Max(values)+1)
	for _, v := range values {
		counts[v]++
	}
	return counts
}

func TestEverySourceGivesTheDefinition(t *testing.T) {
	const heaps = 5000
	for _, text := range []string{"kayles", "0.77!", "S(2,3)", "grundy", "0.6[1]", "lasker", "S(squares)"} {
		s := open(t, text, Options{})
		want := s.Game().Values(heaps + 1)
		// The second time round, values are held.
		for range 2 {
			for _, r := range [][2]uint64{{0, 1}, {0, heaps}, {5, 5}, {70, 85}, {3, 600}, {4321, heaps}} {
				from, to := r[0], r[1]
				got, err := s.Read(t.Context(), whole(from), to-from)
				if err != nil || !slices.Equal(got, want[from:to]) {
					t.Errorf("%s: wrong values from %d to %d (%v)", text, from, to, err)
				}
				if counts, err := s.Counts(t.Context(), to); err != nil || !slices.Equal(counts, tally(want[:to])) {
					t.Errorf("%s: wrong counts below %d: %v (%v)", text, to, counts, err)
				}
				if next, err := s.Read(t.Context(), whole(to), 1); err != nil || next[0] != want[to] {
					t.Errorf("%s: wrong value after the counts below %d: %v (%v)", text, to, next, err)
				}
			}
			if got, err := s.Value(t.Context(), whole(heaps)); err != nil || got.Uint64() != uint64(want[heaps]) {
				t.Errorf("%s: wrong last value %v (%v)", text, got, err)
			}
		}
	}
}

func TestValuesGrowWithASaltus(t *testing.T) {
	s := open(t, "lasker", Options{})
	s.proof = &Proof{Pattern: Pattern{1, 4, 4}}
	if got, err := s.Read(t.Context(), whole(3), 200); err != nil || !slices.Equal(got, s.Game().Values(203)[3:]) {
		t.Errorf("got %v (%v)", got, err)
	}
	huge := new(big.Int).Lsh(big.NewInt(1), 100)
	if got, err := s.Value(t.Context(), plus(huge, 3)); err != nil || got.Cmp(plus(huge, 4)) != 0 {
		t.Errorf("heap 2^100 + 3 has value %v (%v)", got, err)
	}
	var got []uint32
	err := s.Each(t.Context(), whole(1<<32-3), 9, func(values []uint32) error {
		got = append(got, values...)
		return nil
	})
	if !errors.Is(err, ErrWideValue) || !slices.Equal(got, []uint32{1<<32 - 3, 1<<32 - 2}) {
		t.Errorf("at the edge of 32 bits: got %v (%v)", got, err)
	}
}

func TestHeapAfterHeapIsNotComputedAnew(t *testing.T) {
	starts, last := 0, uint64(0)
	s := open(t, "S(squares)", Options{Progress: func(heaps uint64) { starts, last = starts+1, max(last, heaps) }})
	for n := range uint64(1000) {
		if _, err := s.Value(t.Context(), whole(n)); err != nil {
			t.Fatal(err)
		}
	}
	if starts > 20 || last > 2000 {
		t.Errorf("%d passes, as far as heap %d", starts, last)
	}
}

func TestErrorsNameNoFlagOrCommand(t *testing.T) {
	for _, c := range []struct {
		game string
		opt  Options
		heap *big.Int
		want string
	}{
		{"grundy", Options{MaxHeaps: 3000}, whole(3000), "heap 3,000 is out of reach"},
		{"S(squares)", Options{}, whole(1 << 60), "out of reach"},
		{"kayles", Options{}, big.NewInt(-1), "not -1"},
		{"kayles", Options{}, nil, "0 or more counters"},
	} {
		_, err := open(t, c.game, c.opt).Solve(t.Context(), c.heap)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "--") || strings.Contains(err.Error(), "nimseq") {
			t.Errorf("%s, heap %v: got %v", c.game, c.heap, err)
		}
	}
}

func TestReadingHeedsTheContext(t *testing.T) {
	for _, text := range []string{"kayles", "grundy", "0.3F"} {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := open(t, text, Options{}).Read(ctx, new(big.Int), 5000); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
