package periodic

import (
	"math/rand/v2"
	"testing"

	"nimseq/engine/game"
)

func TestKnownGames(t *testing.T) {
	for _, c := range []struct {
		game           string
		heaps          int
		period, saltus uint64
	}{
		{"nim", 100, 1, 1},
		{"lasker", 2001, 4, 4},
		{"0.28", 1000, 53, 16},
		{"0.F8", 500, 6, 4},
		{"S(powers of two)", 1000, 3, 0},
		{"S(all but 1,2)", 100, 3, 1},
		{"kayles", 160, 12, 0},
		{"grundy", 5000, 0, 0},
		{"S(squares)", 5000, 0, 0},
	} {
		g, err := game.Parse(c.game)
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := Observe(g.Values(c.heaps)); ok != (c.period > 0) || got.Period != c.period || got.Saltus != c.saltus {
			t.Errorf("%s: got %+v, want period %d and saltus %d", c.game, got, c.period, c.saltus)
		}
	}
}

func TestBoundIsTight(t *testing.T) {
	if got := Bound(Matches([]uint32{5, 0, 1, 2, 0, 1, 2, 0})); got != 3 {
		t.Errorf("got %d, want 3", got)
	}
}

func slowly(values []uint32) (best Pattern, found bool) {
	n := len(values)
	for p := 1; p < n; p++ {
		saltus, from := int(values[n-1])-int(values[n-1-p]), n-p
		for from > 0 && int(values[from-1+p])-int(values[from-1]) == saltus {
			from--
		}
		if saltus >= 0 && n-from >= max(2*p, fewest, (n+1)/2) && (!found || uint64(from+p) < best.Preperiod+best.Period) {
			best, found = Pattern{uint64(from), uint64(p), uint64(saltus)}, true
		}
	}
	return best, found
}

func TestAgainstTryingEveryPeriod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		values := make([]uint32, random.IntN(40))
		from, p, saltus := random.IntN(20), 1+random.IntN(8), random.Uint32N(2)
		for n := range values {
			if values[n] = random.Uint32N(3); n >= from+p {
				values[n] = values[n-p] + saltus
			}
		}
		if saltus == 0 && len(values) > 0 && Bound(Matches(values)) >= uint64(from+p) {
			t.Fatalf("%v: the bound %d excludes period %d from %d", values, Bound(Matches(values)), p, from)
		}
		got, ok := Observe(values)
		if want, wantOK := slowly(values); got != want || ok != wantOK {
			t.Fatalf("%v: got %+v, want %+v", values, got, want)
		}
	}
}
