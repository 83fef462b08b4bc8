package given_test

import (
	"context"
	"slices"
	"testing"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/given"
	"nimseq/engine/internal/solver"
)

type held []uint16

func (h held) Values(_ context.Context, from uint64, dst []uint16) error {
	copy(dst, h[from:])
	return nil
}

func solve(t *testing.T, code string, heaps uint64, source given.Source) (held, solver.State) {
	t.Helper()
	g, err := game.Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	rule, _ := g.Octal()
	s, err := solver.New(rule, solver.State{}, solver.Options{Budget: budget.Share{Memory: 64 << 20, Workers: 1}, Given: source})
	if err != nil {
		t.Fatal(err)
	}
	var values held
	if err := s.Advance(t.Context(), heaps, func(b solver.Batch) error {
		values = append(values, b.Values...)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return values, s.State()
}

func TestGivenHeapsLeaveTheStateOfComputedOnesButClaimNoDepth(t *testing.T) {
	for code, heaps := range map[string]uint64{"0.167": 200_000, "0.06": 3000} {
		want, computed := solve(t, code, heaps, given.Source{})
		end := heaps*3/4 + 1
		got, copied := solve(t, code, heaps, given.Source{Heaps: end, Values: want[:end]})
		if !slices.Equal(got, want) || copied.Mask != computed.Mask || !slices.Equal(copied.Rare, computed.Rare) {
			t.Errorf("%s: going on from given heaps differs from computing them all", code)
		}
		if copied.DepthFrom < end {
			t.Errorf("%s claims a depth from heap %d, though %d were given", code, copied.DepthFrom, end)
		}
	}
}
