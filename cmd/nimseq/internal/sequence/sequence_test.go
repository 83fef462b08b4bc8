package sequence

import (
	"context"
	"errors"
	"io"
	"math/big"
	"slices"
	"testing"

	"nimseq/engine/game"
)

func open(t *testing.T, text string, end int64, opt Options) *Sequence {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	s, err := OfGame(t.Context(), g, big.NewInt(end), opt)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEverySourceGivesTheDefinition(t *testing.T) {
	const heaps = 5000
	for _, text := range []string{"kayles", "0.77!", "S(2,3)", "grundy", "0.6[1]", "lasker", "S(squares)"} {
		for _, hold := range []bool{false, true} {
			s := open(t, text, heaps+1, Options{Hold: hold})
			want := s.Game.Values(heaps + 1)
			for _, r := range [][2]uint64{{0, 1}, {0, heaps}, {5, 5}, {70, 85}, {3, 600}, {4321, heaps}} {
				from, to := r[0], r[1]
				got, err := s.Read(t.Context(), new(big.Int).SetUint64(from), to-from)
				if err != nil || !slices.Equal(got, want[from:to]) {
					t.Errorf("%s: wrong values from %d to %d (%v)", text, from, to, err)
				}
				counts, next, err := s.Counts(t.Context(), to)
				if err != nil || !slices.Equal(counts, Tally(nil, want[:to])) || !slices.Equal(next, want[to:to+1]) {
					t.Errorf("%s: wrong counts below %d: %v and then %v (%v)", text, to, counts, next, err)
				}
			}
		}
	}
}

func TestWideValuesAreNotCutTo16Bits(t *testing.T) {
	s := Held(game.Game{}, []uint32{1 << 16})
	if err := s.Write(t.Context(), io.Discard, U16, new(big.Int), 1); err == nil {
		t.Error("65,536 was written as u16")
	}
}

func TestReadingHeedsTheContext(t *testing.T) {
	for _, text := range []string{"kayles", "grundy", "0.3F"} {
		s := open(t, text, 5000, Options{})
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Read(ctx, new(big.Int), 5000); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
