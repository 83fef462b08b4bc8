package play

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/arithmetic"
	"nimseq/engine/internal/periodic"
)

// codesWithPeriods has each theorem, saltuses that are and are not powers of two, and every kind of digit.
var codesWithPeriods = []string{
	"nim", "lasker", "S(all but 2,3)", "0.3[03]", "0.[10]", "0.F8", "0.3F", "0.8", "0.[7]", "0.[F]", "0.[4!]", "4!.[3]",
	"0.[37]", "0.B3C", "0.3[B!]", "4.[30]",
}

// codeScanner returns a scanner with the first values of a game, and its period if it has one.
func codeScanner(t *testing.T, text string) (Scanner, []uint32) {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	values := g.Values(600)
	s := Scanner{Game: g, Read: func(_ context.Context, from *big.Int, n uint64) ([]uint32, error) {
		return values[from.Uint64():][:n], nil
	}}
	c, err := arithmetic.Prove(t.Context(), g, values)
	if err != nil || c == nil {
		t.Fatalf("%s has no proof: %v", text, err)
	}
	s.Pattern = periodic.Pattern{Preperiod: c.Preperiod, Period: c.Period, Saltus: c.Saltus}
	return s, values
}

func TestClassesFindJustTheOptionsOfTheDefinition(t *testing.T) {
	for _, text := range codesWithPeriods {
		proved, values := codeScanner(t, text)
		unproved := proved
		unproved.Pattern = periodic.Pattern{}
		for _, s := range []Scanner{proved, unproved} {
			for _, size := range []uint64{0, 1, 2, 3, 7, 20, 33} {
				compareWithScanner(t, s, size, 2*slices.Max(values[:size+1])+2)
			}
		}
	}
	// This heap has parts on both sides of a long preperiod.
	s, _ := codeScanner(t, "0.B3C")
	compareWithScanner(t, s, 390, 3)
}

func compareWithScanner(t *testing.T, s Scanner, size uint64, values uint32) {
	t.Helper()
	heap := whole(size)
	classes, err := NewClasses(t.Context(), s, heap)
	if err != nil {
		t.Fatal(err)
	}
	for v := range uint64(values) {
		got, complete, err := classes.WithValue(t.Context(), heap, whole(v), 1<<20, Thorough)
		want, _, _ := s.WithValue(t.Context(), heap, whole(v), 1<<20, Thorough)
		if err != nil || !complete || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("%s, %+v, heap %d, value %d: got %v, %v, %v; want %v", s.Game, s.Pattern, size, v, got, complete, err, want)
		}
	}
}

func TestAHugeHeapHasOptionsOfTheValuesBelowItsOwnAndNotOfThat(t *testing.T) {
	for _, text := range codesWithPeriods {
		s, values := codeScanner(t, text)
		valueOf := func(heap *big.Int) *big.Int {
			reduced, laps := s.Pattern.Reduce(heap)
			return laps.Add(laps.Mul(laps, whole(s.Pattern.Saltus)), whole(uint64(values[reduced])))
		}
		for _, digits := range []string{"1000000000000000000000000000000", "1267650600228229401496703205377"} {
			heap, _ := new(big.Int).SetString(digits, 10)
			classes, err := NewClasses(t.Context(), s, heap)
			if err != nil {
				t.Fatal(err)
			}
			mex := valueOf(heap)
			for _, v := range []*big.Int{whole(0), whole(1), new(big.Int).Div(mex, whole(3)), minus(mex, 2), minus(mex, 1), mex} {
				if v.Sign() < 0 || v.Cmp(mex) > 0 {
					continue
				}
				found, complete, err := classes.WithValue(t.Context(), heap, v, 3, Thorough)
				if err != nil || (len(found) == 0) != (v.Cmp(mex) == 0) || len(found) < 3 && !complete {
					t.Fatalf("%s, heap %d of value %d: the options of value %d are %v, %v, %v", text, heap, mex, v, found, complete, err)
				}
				for _, m := range found {
					counters, xor := new(big.Int).Set(m.Remove), new(big.Int)
					for _, part := range m.Leave {
						counters.Add(counters, part)
						xor.Xor(xor, valueOf(part))
					}
					if counters.Cmp(heap) != 0 || xor.Cmp(v) != 0 || classes.digit(m.Remove).Leaves>>len(m.Leave)&1 == 0 {
						t.Errorf("%s: %v is no move to value %d", text, m, v)
					}
				}
			}
		}
	}
}
