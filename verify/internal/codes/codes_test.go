package codes

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/period"
	"nimseq/engine/sequence"
)

var sampled = flag.Int("games", 60, "how many random codes to try")

func check(t *testing.T, c period.Certificate) (*Proof, error) {
	t.Helper()
	p, err := Read(c)
	if err == nil {
		err = p.Check(t.Context(), func(int) {})
	}
	if _, isFalse := errors.AsType[FalseError](err); err != nil && !isFalse {
		t.Fatalf("%+v: %v", c, err)
	}
	return p, err
}

// found returns the engine's certificate, or nil.
func found(t *testing.T, g game.Game, heaps uint64) *period.Certificate {
	t.Helper()
	f, err := sequence.New(g, sequence.Options{SearchHeaps: heaps}).FindPeriod(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if f.Proof == nil {
		return nil
	}
	c, err := period.ParseCertificate(f.Proof.Certificate)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mustParse(t *testing.T, text string) game.Game {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// forge returns a certificate for any claim, with the numbers that its theorem asks for.
func forge(g game.Game, claim sequence.Pattern, multiple uint64) period.Certificate {
	from, cycle, _ := g.Cycle()
	start, length := max(claim.Preperiod, 1), multiple*claim.Period
	p := Proof{cycleFrom: int(from), cycle: int(cycle), start: int(start), period: int(length), saltus: int(multiple * claim.Saltus)}
	kind, end := p.theorem(g)
	return period.Certificate{Game: g.String(), Preperiod: claim.Preperiod, Period: claim.Period, Saltus: claim.Saltus,
		Kind: kind, Multiple: multiple, Start: start, End: uint64(end), Heaps: uint64(end) + length}
}

func TestEveryAlteredNumberIsRefused(t *testing.T) {
	for _, text := range []string{"nim", "lasker", "S(all but 4,9,26,30)", "0.28", "0.F8", "0.3F", "0.B3C"} {
		g := mustParse(t, text)
		sound := *found(t, g, 0)
		if _, err := check(t, sound); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for i := range 7 {
			for _, change := range []uint64{1, 1 << 40, 1<<64 - 1} {
				c := sound
				*[]*uint64{&c.Preperiod, &c.Period, &c.Saltus, &c.Multiple, &c.Start, &c.End, &c.Heaps}[i] += change
				if _, err := check(t, c); err == nil {
					t.Errorf("%+v passes", c)
				}
			}
		}
		twice := sequence.Pattern{Preperiod: sound.Preperiod, Period: 2 * sound.Period, Saltus: 2 * sound.Saltus}
		if _, err := check(t, forge(g, twice, sound.Multiple)); err == nil || !strings.Contains(err.Error(), "not the least") {
			t.Errorf("%s with twice its period: %v", text, err)
		}
	}
}

func TestThePeriodThatMisleadsIsRefused(t *testing.T) {
	c := forge(mustParse(t, "0.F6"), sequence.Pattern{Preperiod: 604, Period: 43, Saltus: 32}, 1)
	if _, err := check(t, c); err == nil || !strings.Contains(err.Error(), "heap 1929 should have") {
		t.Errorf("got %v", err)
	}
}

func TestEachConditionIsChecked(t *testing.T) {
	for _, c := range []struct {
		game  string
		claim sequence.Pattern
		want  string
	}{
		{"0.20[3]", sequence.Pattern{Preperiod: 1, Period: 3, Saltus: 1}, "far options"},
		{"0.129", sequence.Pattern{Preperiod: 55, Period: 9, Saltus: 3}, "not below the block"},
		{"0.209", sequence.Pattern{Preperiod: 1, Period: 9, Saltus: 3}, "no witness"},
		{"0.3F", sequence.Pattern{Period: 6, Saltus: 3}, "rivals"},
	} {
		if _, err := check(t, forge(mustParse(t, c.game), c.claim, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.game, err, c.want)
		}
	}
}

func randomCode(random *rand.Rand) string {
	digits := strings.Fields([]string{"0 1 2 3", "0 1 2 3 4 5 6 7", "0 1 2 3 4 5 6 7 8 9 A B C D E F", "0 1 2 3 7 F 4! 7! 8! F!"}[random.IntN(4)])
	some := func(n int) (text string) {
		for range n {
			text += digits[random.IntN(len(digits))]
		}
		return text
	}
	lead := []string{"0", "0", "0", "0", "4", "8"}[random.IntN(6)]
	if random.IntN(3) == 0 {
		return lead + "." + some(1+random.IntN(3))
	}
	return fmt.Sprintf("%s.%s[%s]", lead, some(random.IntN(3)), some(1+random.IntN(2)))
}

// The checker must pass all that the engine proves. It is also offered a certificate for every short pattern
// at every early start, and may pass only the true one.
func TestOnlyTrueCertificatesPass(t *testing.T) {
	random, passed := rand.New(rand.NewPCG(16, 3)), 0
	for range *sampled {
		g := mustParse(t, randomCode(random))
		if _, isOctal := g.Octal(); isOctal {
			continue
		}
		values := g.Values(400)
		truth, _ := sequence.Observe(values)
		if c := found(t, g, 256); c != nil {
			p, err := check(t, *c)
			if err != nil || !slices.EqualFunc(p.values, values[:c.Heaps], func(a int, b uint32) bool { return a == int(b) }) {
				t.Fatalf("%+v: %v, on the values %v", c, err, p)
			}
			// The engine takes the least multiple that will do, so the checker must refuse the one before.
			if _, err := check(t, forge(g, truth, c.Multiple/2)); err == nil {
				t.Fatalf("%+v passes with half its multiple", c)
			}
		}
		for n := range uint64(8 * 8 * 2) {
			claim := sequence.Pattern{Preperiod: n % 8, Period: 1 + n/8%8}
			claim.Saltus = uint64(values[claim.Preperiod+claim.Period] - values[claim.Preperiod])
			if _, err := check(t, forge(g, claim, 1+n/64)); err == nil {
				if passed++; claim != truth {
					t.Fatalf("%s: %+v passes, but its values show %+v", g, claim, truth)
				}
			}
		}
	}
	if passed < *sampled/10 {
		t.Errorf("only %d certificates passed", passed)
	}
}
