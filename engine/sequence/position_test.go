package sequence

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"nimseq/engine/game"
)

func leaves(moves []Move) (list []string) {
	for _, m := range moves {
		list = append(list, fmt.Sprint(m.Heap, m.Leave))
	}
	slices.Sort(list)
	return list
}

// tree plays the game out, and knows nothing of values.
type tree struct {
	game game.Game
	wins map[string]bool
}

func (tr tree) winningMoves(position []uint64) (moves []string) {
	for i, heap := range position {
		for parts := range tr.game.Options(heap) {
			after := slices.Concat(position[:i], position[i+1:], parts)
			slices.Sort(after)
			key := fmt.Sprint(after)
			if _, known := tr.wins[key]; !known {
				tr.wins[key] = len(tr.winningMoves(after)) > 0
			}
			if !tr.wins[key] {
				moves = append(moves, fmt.Sprint(heap, parts))
			}
		}
	}
	slices.Sort(moves)
	return slices.Compact(moves)
}

func TestAgainstTheGameTree(t *testing.T) {
	for _, text := range []string{
		"kayles", "0.007", "4.045", "grundy", "0.77!", "nim", "lasker", "0.6[1]", "0.[17]", "0.3F", "0.28", "C!.8!1",
		"S(1,3,4)", "S(all but 1,2)", "S(powers of two)", "S(primes)", "S(squares)",
	} {
		s := open(t, text, Options{})
		tr := tree{s.Game(), map[string]bool{}}
		for n := range uint64(12 * 7 * 3) {
			a, b, c := n%12, n/12%7, n/84
			p, err := s.SolveAll(t.Context(), 1000, whole(a), whole(b), whole(c))
			if err != nil {
				t.Fatal(err)
			}
			want := tr.winningMoves([]uint64{a, b, c})
			if got := leaves(p.Moves); !slices.Equal(got, want) || !p.Complete || (p.Winner == "first") != (len(want) > 0) {
				t.Fatalf("%s %d %d %d: got %v, want %v", text, a, b, c, got, want)
			}
		}
	}
}

func TestThirtyDigitKayles(t *testing.T) {
	s := open(t, "kayles", Options{})
	values := s.Game().Values(200)
	value := func(heap *big.Int) uint32 {
		if heap.BitLen() < 8 {
			return values[heap.Uint64()]
		}
		return values[72+new(big.Int).Mod(heap, whole(12)).Uint64()]
	}
	huge, _ := new(big.Int).SetString("123456789012345678901234567890", 10)
	for other := range uint64(30) {
		p, err := s.Solve(t.Context(), huge, whole(other))
		if err != nil || p.Value.Uint64() != uint64(value(huge)^values[other]) || (len(p.Moves) == 0) != (p.Value.Sign() == 0) {
			t.Fatalf("beside %d: %+v (%v)", other, p, err)
		}
		for _, m := range p.Moves {
			after, counters := uint32(p.Value.Uint64())^value(m.Heap), new(big.Int).Set(m.Remove)
			for _, part := range m.Leave {
				after ^= value(part)
				counters.Add(counters, part)
			}
			if after != 0 || counters.Cmp(m.Heap) != 0 || m.Remove.Uint64() > 2 {
				t.Errorf("beside %d, this does not win: %s", other, m)
			}
		}
	}
	e, err := s.Explain(t.Context(), huge, 40)
	if err != nil {
		t.Fatal(err)
	}
	if mex := e.Mex.Uint64(); e.Values[mex-1].Uint64() != mex-1 || e.Values[mex].Uint64() == mex || e.Complete || !e.AllValues {
		t.Errorf("wrong explanation: %+v", e)
	}
}
