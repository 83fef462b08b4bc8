package play

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"nimseq/cmd/nimseq/internal/sequence"
	"nimseq/engine/game"
)

func held(t *testing.T, text string, heaps int) *sequence.Sequence {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return sequence.Held(g, g.Values(heaps))
}

func solve(t *testing.T, s *sequence.Sequence, most int, heaps ...*big.Int) *Position {
	t.Helper()
	p, err := Solve(t.Context(), s, heaps, most, most > 100)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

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
		s := held(t, text, 12)
		tr := tree{s.Game, map[string]bool{}}
		for n := range uint64(12 * 7 * 3) {
			a, b, c := n%12, n/12%7, n/84
			p := solve(t, s, 1000, whole(a), whole(b), whole(c))
			want := tr.winningMoves([]uint64{a, b, c})
			if got := leaves(p.Moves); !slices.Equal(got, want) || !p.Complete || (p.Winner == "first") != (len(want) > 0) {
				t.Fatalf("%s %d %d %d: got %v, want %v", text, a, b, c, got, want)
			}
		}
	}
}

// Large heaps are searched in stretches, and only through one period.
func TestLargeHeapsAgainstAllOptions(t *testing.T) {
	const heaps = smallHeap + 40
	for _, c := range []struct {
		game              string
		preperiod, period uint64
	}{{"kayles", 71, 12}, {"0.77!", 540, 4}, {"0.0303003", 8, 3}, {"0.5", 0, 2}, {"grundy", 0, 0}, {"0.6[1]", 0, 0}} {
		s := held(t, c.game, heaps)
		values := s.Game.Values(heaps)
		s.Preperiod, s.Period = c.preperiod, c.period
		for heap := uint64(heaps - 14); heap < heaps; heap++ {
			for want := range uint32(20) {
				var all, got []Move
				err := scanAll(t.Context(), sequence.Held(s.Game, values), heap, func(o option) bool {
					if o.value == want {
						all = append(all, o.from(whole(heap)))
					}
					return true
				})
				found, complete, searchErr := search(t.Context(), s, whole(heap), want, searchDepth(s), 1e6)
				for _, o := range found {
					got = append(got, o.from(whole(heap)))
				}
				if err != nil || searchErr != nil || !complete || !slices.Equal(leaves(got), leaves(all)) {
					t.Fatalf("%s, heap %d, value %d: %d moves, want %d (%v, %v)", c.game, heap, want, len(got), len(all), err, searchErr)
				}
			}
		}
	}
}

func TestThirtyDigitKayles(t *testing.T) {
	s := held(t, "kayles", 200)
	values := s.Game.Values(200)
	s.Preperiod, s.Period = 71, 12
	value := func(heap *big.Int) uint32 {
		if heap.BitLen() < 8 {
			return values[heap.Uint64()]
		}
		return values[72+new(big.Int).Mod(heap, whole(12)).Uint64()]
	}
	huge, _ := new(big.Int).SetString("123456789012345678901234567890", 10)
	for other := range uint64(30) {
		p := solve(t, s, 5, huge, whole(other))
		if p.Value != value(huge)^values[other] || (len(p.Moves) == 0) != (p.Value == 0) {
			t.Fatalf("beside %d: %+v", other, p)
		}
		for _, m := range p.Moves {
			after, counters := p.Value^value(m.Heap), new(big.Int).Set(m.Remove)
			for _, part := range m.Leave {
				after ^= value(part)
				counters.Add(counters, part)
			}
			if after != 0 || counters.Cmp(m.Heap) != 0 || m.Remove.Uint64() > 2 {
				t.Errorf("beside %d, this does not win: %s", other, m)
			}
		}
		if err := p.Explain(t.Context(), s, 40); err != nil {
			t.Fatal(err)
		}
		if e := p.Explanations[0]; e.Values[e.Mex-1] != e.Mex-1 || slices.Contains(e.Values, e.Mex) || e.Complete || !e.AllValues {
			t.Errorf("wrong explanation: %+v", e)
		}
	}
}
