package tape

import (
	"math/rand/v2"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
)

// madeUpTape has values below 4, but for a few from 8 to 11. Tall knows those before heap `listed`.
func madeUpTape(random *rand.Rand, heaps, listed uint64) *Tape {
	values := make([]uint16, heaps)
	for n := range values {
		values[n] = uint16(random.IntN(4))
	}
	for range random.IntN(6) {
		values[1+random.Uint64N(heaps-1)] += 8
	}
	// One of these may be an equal part, and the other is too new for the list.
	values[heaps/2-random.Uint64N(3)] |= 8 * uint16(random.IntN(2))
	values[heaps-1-random.Uint64N(8)] |= 8 * uint16(random.IntN(2))
	t := &Tape{Keep: Edge, Prefix: values, Tall: Tall{Least: 8}}
	t.Resize(Edge)
	copy(t.Span(0, heaps), values)
	t.Tall.Add(values[:listed])
	return t
}

func TestTallHeapsGiveWhatAScanDoes(t *testing.T) {
	t.Parallel()
	splits, k := []game.Move{{Removed: 0, Unequal: true}, {Removed: 3}}, kernel.Available()[0]
	outcomes := map[Outcome]int{}
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		n := 3000 + random.Uint64N(100)
		tape := madeUpTape(random, n, n-random.Uint64N(20))
		moves, from, target := splits[seed%2:][:1], 1+random.Uint64N(10), uint16(8+random.IntN(4))
		wantPart, want := tape.scan(k, moves, n, n, from, n/2, target)
		if seed%5 == 0 {
			tape.Prefix, tape.Oldest = tape.Prefix[:200], n-200
		}
		part, got := tape.Search(k, moves, n, n, from, n, target)
		outcomes[got]++
		switch {
		case got == Unknown && tape.Whole(n):
			t.Errorf("seed %d: the search lacks a value, though all are held", seed)
		case got == Unknown && want == Found && wantPart < part:
			t.Errorf("seed %d: no witness is said to lie below %d, but %d is one", seed, part, wantPart)
		case got != Unknown && got != want:
			t.Errorf("seed %d: the outcome is %d, and a scan's %d", seed, got, want)
		case got == Found && part != wantPart:
			t.Errorf("seed %d: the part is %d, and a scan's %d", seed, part, wantPart)
		}
	}
	if len(outcomes) < 3 {
		t.Errorf("not every outcome came up: %v", outcomes)
	}
}

func TestATallWitnessIsTheLeastTallPartThatServes(t *testing.T) {
	t.Parallel()
	splits, found := []game.Move{{Removed: 0, Unequal: true}, {Removed: 3}}, 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		n := 3000 + random.Uint64N(100)
		tape := madeUpTape(random, n, n)
		// Two equal parts are worth 0.
		last, target := random.Uint64N(2*n), []uint16{0, 8, 9, 10, 11}[seed%5]
		values, want := tape.Prefix, uint64(0)
		for a := min(last, n/2); a > 0; a-- {
			unequal := a < n-a && values[a]^values[n-a] == target
			if values[a] >= 8 && (unequal || a <= n-3-a && values[a]^values[n-3-a] == target) {
				want = a
			}
		}
		if want > 0 {
			found++
		}
		if got := tape.TallWitness(splits, n, last, target); got != want {
			t.Errorf("seed %d: the part is %d, and should be %d", seed, got, want)
		}
	}
	if found == 0 {
		t.Error("no heap had a tall witness")
	}
}

func TestASilencedTapGivesNoLowOption(t *testing.T) {
	t.Parallel()
	silenced := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		tape := madeUpTape(random, 1000, 990)
		tap := FarTap{Lag: 5000, Value: uint16(random.IntN(16)), Source: tape}
		from, largest := tap.Lag+1+random.Uint64N(999), uint16(random.IntN(12))
		to := min(from+1+random.Uint64N(300), tap.Lag+1000)
		if !tape.Tall.Silences(&tap, from, to, largest) {
			continue
		}
		silenced++
		for n := from; n < to; n++ {
			if v, _ := tap.Option(n); v <= largest {
				t.Fatalf("seed %d: heap %d has the option %d", seed, n, v)
			}
		}
	}
	if silenced == 0 {
		t.Error("no tap was silenced")
	}
}
