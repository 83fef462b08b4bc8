package game_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/game"
)

func TestReducedFormsOfKnownGames(t *testing.T) {
	for text, want := range map[string]string{
		"0.5633": "0.56 0", "0.3547": "0.3546 0", "0.1601": "0.16 0", "0.161": "0.161 0", "0.36": "0.36 0",
		"0.6[1]": "0.37[1] 1", "grundy": "grundy 0", "0.7!33": "0.7!33 0", "0.0": "0.0 0", "0.5F33": "0.5F33 0",
		"S(primes)": "S(primes) 0", "S(1,101)": "S(1,101) 0", "S(1500,4001)": "S(1500,4001) 0",
	} {
		g, _, _ := standardOf(t, text)
		if form, shift := g.Reduced(); fmt.Sprint(form, shift) != want {
			t.Errorf("%s: got %s %d, want %s", text, form, shift, want)
		}
	}
}

// optionValues lists, in order, the values that one move from a heap can reach.
func optionValues(g game.Game, heap uint64, values []uint32) (reached []uint32) {
	for parts := range g.Options(heap) {
		var value uint32
		for _, part := range parts {
			value ^= values[part]
		}
		reached = append(reached, value)
	}
	slices.Sort(reached)
	return slices.Compact(reached)
}

// checkReducedForm asks for more than equal values: each heap must keep the value of every option.
func checkReducedForm(t *testing.T, g game.Game, heaps uint64) string {
	t.Helper()
	standard, shift := g.Standard()
	form, sameShift := g.Reduced()
	values := standard.Values(int(heaps))
	for heap := range heaps {
		if !slices.Equal(optionValues(standard, heap, values), optionValues(form, heap, values)) {
			t.Fatalf("heap %d has other options in %s than in %s", heap, form, standard)
		}
	}
	if again, more := form.Reduced(); sameShift != shift || again.String() != form.String() || more != 0 {
		t.Fatalf("%s reduces to %s with shift %d, and that to %s with shift %d", g, form, sameShift, again, more)
	}
	return form.String()
}

func TestReducedFormKeepsEveryOption(t *testing.T) {
	games, err := game.Family("?.????")
	if err != nil {
		t.Fatal(err)
	}
	forms := map[string]bool{}
	for _, g := range games {
		forms[checkReducedForm(t, g, 24)] = true
	}
	if len(forms) != 1217 {
		t.Errorf("the codes have %d reduced forms, want 1217", len(forms))
	}
	random := rand.New(rand.NewPCG(14, 2))
	for range 300 {
		g, _, _ := standardOf(t, fmt.Sprintf("%d.%010o", 4*random.IntN(2), random.IntN(1<<30)&random.IntN(1<<30)))
		checkReducedForm(t, g, 60)
	}
}
