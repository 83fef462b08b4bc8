package arithmetic

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
	"nimseq/engine/period"
)

// With -wide -timeout 0 the tests try every hexadecimal code of up to three digits after 0 or two after 4, 8 or C, short
// repeating and marked codes, and every all-but set of numbers up to 10: 9,765 games, of which the theorems prove 7,027.
var wide = flag.Bool("wide", false, "try the theorems on every short code and small set, and not on a sample")

func mustParse(t *testing.T, text string) game.Game {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestKnownPeriodsAreProved(t *testing.T) {
	for _, c := range []struct {
		game  string
		heaps int
		want  string
	}{
		{"nim", 8, "frontier 0 1 1"},
		{"0.[10]", 16, "frontier 0 2 0"},
		{"S(all but 4,9,26,30)", 1 << 15, "frontier 243 13014 4702"},
		{"lasker", 32, "austin 1 4 4"},
		{"0.28", 377, "austin 1 53 16"},
		{"0.F8", 66, "austin 7 6 4"},
		{"0.3F", 90, "austin 0 6 3"},
		{"0.[37]", 18, "austin 0 1 1"},
		{"0.B3C", 556, "extended-guy-smith 122 62 0"},
	} {
		g := mustParse(t, c.game)
		got, err := Prove(t.Context(), g, g.Values(c.heaps))
		if err != nil || got == nil || fmt.Sprint(got.Kind, " ", got.Preperiod, got.Period, got.Saltus) != c.want {
			t.Fatalf("%s: got %+v, %v; want %s", c.game, got, err, c.want)
		}
		if read, err := period.ParseCertificate(got.Bytes()); err != nil || *read != *got {
			t.Errorf("%s: its file reads as %+v, %v", c.game, read, err)
		}
	}
}

func TestMisleadingGamesAreNeverProved(t *testing.T) {
	for _, text := range []string{"0.F6", "0.7F", "0.205200C"} {
		g := mustParse(t, text)
		values := g.Values(2048)
		for heaps := 50; heaps <= len(values); heaps += 50 {
			if c, err := Prove(t.Context(), g, values[:heaps]); c != nil || err != nil {
				t.Errorf("%s at %d heaps: %+v, %v", text, heaps, c, err)
			}
		}
	}
}

// spellAll returns every way to fill the question marks of a shape with digits.
func spellAll(shape, digits string) (codes []string) {
	if !strings.Contains(shape, "?") {
		return []string{shape}
	}
	for digit := range strings.FieldsSeq(digits) {
		codes = append(codes, spellAll(strings.Replace(shape, "?", digit, 1), digits)...)
	}
	return codes
}

const (
	subtracting = "0 1 2 3"
	octal       = subtracting + " 4 5 6 7"
	hexadecimal = octal + " 8 9 A B C D E F"
	marked      = "0 1 2 3 7 8 F 4! 6! 7! 8! B! C! F!"
)

// families holds shapes of codes with their digits. The last is every all-but set of numbers up to 10.
var families = [][2]string{
	{"0.???", hexadecimal}, {"4.??", hexadecimal}, {"8.??", hexadecimal}, {"C.??", hexadecimal},
	{"0.?[?]", hexadecimal}, {"4.?[?]", hexadecimal}, {"8.?[?]", hexadecimal}, {"0.[??]", hexadecimal},
	{"0.??[?]", octal}, {"0.?[??]", octal}, {"4.?[??]", octal},
	{"0.??", marked}, {"0.?[?]", marked}, {"4!.?[?]", marked}, {"0.[??]", marked},
	{"0.???[??]", subtracting}, {"0.??[???]", subtracting}, {"0.??????????[3]", "0 3"},
}

func TestWhateverIsProvedHoldsFarBeyondItsWindow(t *testing.T) {
	var games []game.Game
	seen := map[string]bool{}
	for _, family := range families {
		for _, text := range spellAll(family[0], family[1]) {
			if g := mustParse(t, text); Covers(g) && !seen[g.String()] {
				games, seen[g.String()] = append(games, g), true
			}
		}
	}
	rand.New(rand.NewPCG(16, 2)).Shuffle(len(games), func(i, j int) { games[i], games[j] = games[j], games[i] })
	share, heaps := 1000, 800
	if !*wide {
		share, heaps, games = 300, 300, games[:300]
	}
	for some := range slices.Chunk(games, share) {
		t.Run("share", func(t *testing.T) {
			proofs := map[period.Kind]int{}
			for _, g := range some {
				proofs[offerEveryPattern(t, g, g.Values(heaps))]++
			}
			t.Logf("%d games to %d heaps, by theorem: %v", len(some), heaps, proofs)
			if len(some) == share && min(proofs[period.Frontier], proofs[period.ExtendedGuySmith], proofs[period.Austin]) < 5 {
				t.Errorf("too few games were proved to test the theorems: %v", proofs)
			}
		})
	}
}

// offerEveryPattern offers the theorems every pattern that holds at the end of a few heaps, however briefly, and
// not only those that Observe would nominate. Most of them are false. It returns the theorem that applied, if any.
func offerEveryPattern(t *testing.T, g game.Game, values []uint32) (kind period.Kind) {
	t.Helper()
	truth, _ := periodic.Observe(values)
	proved := map[periodic.Pattern]bool{}
	for known := 4; known <= len(values)/4; known += 1 + known/8 {
		for _, p := range patternsAtTheEnd(values[:known]) {
			if proved[p] {
				continue
			}
			c, err := provePattern(t.Context(), g, values[:known], p)
			if c == nil && err == nil {
				continue
			}
			if err != nil || truth != (periodic.Pattern{Preperiod: c.Preperiod, Period: c.Period, Saltus: c.Saltus}) {
				t.Fatalf("%+v, %v; but %d heaps show %+v", c, err, len(values), truth)
			}
			kind, proved[p] = c.Kind, true
		}
	}
	return kind
}

// patternsAtTheEnd returns, for each short period, the pattern that the last value shows, from as far back as it holds.
func patternsAtTheEnd(values []uint32) (patterns []periodic.Pattern) {
	last := len(values) - 1
	for p := 1; p <= min(last, 32); p++ {
		saltus, from := int(values[last])-int(values[last-p]), last-p
		for from > 0 && int(values[from-1+p])-int(values[from-1]) == saltus {
			from--
		}
		if saltus >= 0 {
			patterns = append(patterns, periodic.Pattern{Preperiod: uint64(from), Period: uint64(p), Saltus: uint64(saltus)})
		}
	}
	return patterns
}
