package game

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func mustParse(t *testing.T, text string) Game {
	t.Helper()
	g, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

var spellings = map[string][]string{
	"0.007":            {".007", "·007", "0·007", "0,007", "0.0070", " 0.007\n", "TrebleCross", "0.007[0]", "0.007[00]"},
	"grundy":           {"GRUNDY", "4!.0", "4!.", "4!.000", "Grundy's game"},
	"0.77":             {"kayles"},
	"0.137":            {"dawson", "Dawson's Chess"},
	"0.07":             {"dawsons-kayles", "Dawson’s Kayles"},
	"0.6":              {"officers"},
	"0.[3]":            {"nim", "0.33[33]", "S(all)"},
	"4.[3]":            {"lasker", "4.3[3]"},
	"4.045":            {"4,045"},
	"4.0":              {"4."},
	"0.0":              {"0.000", "0.[0]"},
	"0.6[1]":           {"0.611[11]"},
	"0.[12]":           {"0.1[21]", "0.12[1212]"},
	"0.[07!]":          {"0.0[7!0]"},
	"0.7[7!]":          nil,
	"0.77!":            nil,
	"0.73":             {"0.73!"},
	"0.3F":             {"0.3f"},
	"C.8!":             nil,
	"0.3033":           {"S(1,3,4)", "s{4, 3, 1, 1}", "S (1 3..4)"},
	"S(1,17)":          {"0.30000000000000003"},
	"S(2,1000000)":     nil,
	"0.00[3]":          {"S(all but 1,2)", "S(All-But 2, 1)"},
	"S(all but 2,20)":  nil,
	"S(powers of two)": {"S(powers of 2)", "S(powers-of-two)", "S(2^n)"},
	"S(primes)":        {"s(PRIMES)"},
	"S(squares)":       nil,
}

func TestEachGameHasOneSpelling(t *testing.T) {
	for canonical, others := range spellings {
		want := mustParse(t, canonical)
		for _, text := range append(others, canonical) {
			if g := mustParse(t, text); g.String() != canonical || !reflect.DeepEqual(g, want) {
				t.Errorf("%q is %s, want %s", text, g, canonical)
			}
		}
	}
}

var refusals = map[string]string{
	"":                              "write a code",
	"007":                           "ambiguous; write 0.007 or 0.07",
	"4":                             "ambiguous; write 0.4 or 4.0",
	"77":                            "ambiguous; write 0.77",
	"chess":                         "one of grundy",
	"runs/0.007":                    "write a code",
	".":                             "digits must follow",
	"1.07":                          "must be 0 or 4",
	"0.0G":                          "'G' is not a digit",
	"0.0.7":                         "one point",
	"0.!7":                          "must follow the digit",
	"0.7!!":                         "must follow the digit",
	"0.[3":                          "in brackets",
	"0.[]":                          "in brackets",
	"0.[3]1":                        "in brackets",
	"S(1,2":                         "must end with",
	"S()":                           "lists no number",
	"S(0,1)":                        "leave 0 out",
	"S(1,050)":                      "thousands separators",
	"S(-1)":                         "not a number of counters",
	"S(cubes)":                      "S(squares)",
	"S(5..1)":                       "write 1..5",
	"S(1000001)":                    "at most 1000000",
	"S(1..4097)":                    "at most 4096",
	"S(all but 4097)":               "at most 4096",
	"0." + strings.Repeat("7", 257): "at most 256 digits",
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range refusals {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestName(t *testing.T) {
	for text, want := range map[string]string{
		"0.77": "Kayles", "4!.0": "Grundy's game", "0.3033": "S(1,3,4)", "0.030[3]": "S(all but 1,3)",
		"0.106": "", "0.0": "", "S(primes)": "", "S(1,99)": "",
	} {
		if got := mustParse(t, text).Name(); got != want {
			t.Errorf("%s is called %q, want %q", text, got, want)
		}
	}
}

func TestOctal(t *testing.T) {
	for text, want := range map[string]Octal{
		"grundy":  {Moves: []Move{{0, 4, true}}},
		"0.106":   {Moves: []Move{{1, 1, false}, {3, 6, false}}},
		"0.60[1]": {Moves: []Move{{1, 6, false}}, OnesFrom: 3},
		"0.1[1]":  {OnesFrom: 1},
		"S(2,99)": {Moves: []Move{{2, 3, false}, {99, 3, false}}},
	} {
		if got, ok := mustParse(t, text).Octal(); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v, want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"nim", "0.28", "8.0", "0.[10]", "S(primes)", "S(all but 1)"} {
		if _, ok := mustParse(t, text).Octal(); ok {
			t.Errorf("%s passes for an octal game", text)
		}
	}
}

func TestLongGamesHaveShortDistinctDirectories(t *testing.T) {
	a, b := mustParse(t, "S(1..200)").DirName(), mustParse(t, "S(1..201)").DirName()
	if a == b || len(a) > maxDirName {
		t.Errorf("got %q and %q", a, b)
	}
}

func FuzzParse(f *testing.F) {
	for canonical, others := range spellings {
		for _, text := range append(others, canonical) {
			f.Add(text)
		}
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, err := Parse(text)
		if err != nil {
			if msg := err.Error(); strings.Contains(msg, "\n") || len(msg) > 1000 {
				t.Fatalf("not one short line: %q", msg)
			}
			return
		}
		if again := mustParse(t, g.String()); !reflect.DeepEqual(again, g) {
			t.Fatalf("%q is spelled %s, which is another game", text, g)
		}
		if dir := g.DirName(); strings.ContainsAny(dir, `<>:"/\|?*`) || strings.TrimRight(dir, ". ") != dir {
			t.Fatalf("%q is no directory name on Windows", dir)
		}
		if !slices.Equal(g.Values(12), byOptions(g, 12)) {
			t.Fatalf("%s: Values is not the mex of Options", g)
		}
	})
}

func TestBits(t *testing.T) {
	for text, want := range map[string]uint64{"0.007": 9, "grundy": 2, "lasker": 4, "0.3F": 8, "S(1,100)": 300, "S(primes)": 0} {
		if got, ok := mustParse(t, text).Bits(); got != want || ok != (want > 0) {
			t.Errorf("%s has %d bits, want %d", text, got, want)
		}
	}
}
