package game_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nimseq/engine/game"
)

func standardOf(t *testing.T, text string) (g, form game.Game, shift uint64) {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	form, shift = g.Standard()
	return g, form, shift
}

func TestStandardFormsOfKnownGames(t *testing.T) {
	tooLong := "0." + strings.Repeat("0", 200) + "7"
	for text, want := range map[string]string{
		"0.07": "0.137 1", "0.007": "0.11337 2", "0.04": "0.11337 3", "0.6": "0.37 1", "4.44": "0.777 1",
		"0.6[1]": "0.37[1] 1", "0.77": "0.77 0", "nim": "0.[3] 0", "grundy": "grundy 0", "0.0": "0.0 0",
		"S(primes)": "S(primes) 0", "S(1500,4001)": "S(1500,4001) 0", tooLong: tooLong + " 0",
	} {
		if _, form, shift := standardOf(t, text); fmt.Sprint(form, shift) != want {
			t.Errorf("%s: got %s %d, want %s", text, form, shift, want)
		}
	}
}

func checkStandardForm(t *testing.T, text string) string {
	t.Helper()
	const heaps = 24
	g, form, shift := standardOf(t, text)
	if shift == 0 && form.String() == g.String() {
		return g.String()
	}
	if !slices.Equal(g.Values(heaps+int(shift)), append(make([]uint32, shift), form.Values(heaps)...)) {
		t.Fatalf("%s is not %s shifted by %d", g, form, shift)
	}
	if _, again, more := standardOf(t, form.String()); again.String() != form.String() || more != 0 {
		t.Fatalf("the form %s of %s has the form %s", form, g, again)
	}
	return form.String()
}

func TestStandardFormAgreesWithTheDefinition(t *testing.T) {
	games, err := game.Family("?.????")
	if err != nil {
		t.Fatal(err)
	}
	forms := map[string]bool{}
	for _, g := range games {
		forms[checkStandardForm(t, g.String())] = true
	}
	if len(games) != 8191 || len(forms) != 4275 {
		t.Errorf("%d codes have %d forms, want 8191 and 4275", len(games), len(forms))
	}
	random := rand.New(rand.NewPCG(12, 1))
	for range 300 {
		lead, head, cycle := 4*random.IntN(4), random.IntN(1<<12)&random.IntN(1<<12), random.IntN(1<<8)
		checkStandardForm(t, fmt.Sprintf("%X.%03X", lead, head))
		checkStandardForm(t, fmt.Sprintf("%X.%03X[%X]", lead, head, cycle))
	}
}

func TestFamily(t *testing.T) {
	for pattern, want := range map[string]string{
		"0.1?":     "[0.1 0.11 0.12 0.13 0.14 0.15 0.16 0.17]",
		"·?":       "[0.1 0.2 0.3 0.4 0.5 0.6 0.7]",
		"?.0":      "[4.0]",
		"?.3f":     "[0.3F 4.3F]",
		"???":      "write a code with ?",
		"??.1":     "write a code with ?",
		"S(1,?)":   "write a code with ?",
		"0.?x":     "is not a digit",
		"1.?":      "must be 0 or 4",
		"0.??????": "at most 65,536 codes",
	} {
		games, err := game.Family(pattern)
		if got := fmt.Sprint(games, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", pattern, got, want)
		}
	}
}
