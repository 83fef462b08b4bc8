package game

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func byOptions(g Game, heaps int) []uint32 {
	values := make([]uint32, heaps)
	for n := range values {
		seen := map[uint32]bool{}
		for parts := range g.Options(uint64(n)) {
			sum := uint32(0)
			for _, part := range parts {
				sum ^= values[part]
			}
			seen[sum] = true
		}
		for seen[values[n]] {
			values[n]++
		}
	}
	return values
}

func TestValuesAreTheMexOfTheOptions(t *testing.T) {
	heaps := map[string]int{"0.[F]": 70, "C!.[8!7]": 70, "4.[07!]": 200, "0.00000F1": 200, "S(3,70,200)": 500}
	for text := range spellings {
		heaps[text] = 200
	}
	for code := range 256 {
		heaps[fmt.Sprintf("0.%02X", code)] = 40
		heaps[fmt.Sprintf("4.%X![%X]", code/16, code%16)] = 24
	}
	for text, n := range heaps {
		g := mustParse(t, text)
		if got, want := g.Values(n), byOptions(g, n); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", text, got, want)
		}
	}
}

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		game string
		heap uint64
		want string
	}{
		{"kayles", 5, "[4][1 3][2 2][3][1 2]"},
		{"kayles", 2, "[1][]"},
		{"kayles", 0, ""},
		{"grundy", 6, "[1 5][2 4]"},
		{"0.8", 7, "[1 1 4][1 2 3][2 2 2]"},
		{"0.8!", 9, "[1 2 5][1 3 4]"},
		{"lasker", 3, "[1 2][2][1][]"},
		{"0.6[1]", 4, "[3][1 2][]"},
		{"S(all but 1,3)", 5, "[3][1][]"},
		{"S(powers of two)", 9, "[8][7][5][1]"},
		{"S(squares)", 16, "[15][12][7][]"},
		{"S(primes)", 12, "[10][9][7][5][1]"},
	} {
		got := ""
		for parts := range mustParse(t, c.game).Options(c.heap) {
			got += fmt.Sprint(parts)
		}
		if got != c.want {
			t.Errorf("%s, heap %d: got %s, want %s", c.game, c.heap, got, c.want)
		}
	}
}

func TestClosedForms(t *testing.T) {
	for text, want := range map[string]func(n int) int{
		"nim":              func(n int) int { return n },
		"lasker":           func(n int) int { return max(0, n+[]int{-1, 0, 0, 1}[n%4]) },
		"S(powers of two)": func(n int) int { return n % 3 },
		"S(1..6)":          func(n int) int { return n % 7 },
		"S(all but 1,2)":   func(n int) int { return n / 3 },
	} {
		for n, v := range mustParse(t, text).Values(2001) {
			if int(v) != want(n) {
				t.Fatalf("%s: G(%d) = %d, want %d", text, n, v, want(n))
			}
		}
	}
}

func TestPublishedPrefixes(t *testing.T) {
	table, err := os.ReadFile("../../../shared/published/oeis-prefixes.tsv")
	if err != nil {
		t.Skip("the published tables are not beside this checkout")
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		offset, err := strconv.Atoi(fields[2])
		if err != nil {
			t.Fatal(err)
		}
		terms := strings.Split(fields[3], ",")
		got := mustParse(t, fields[0]).Values(offset + len(terms))[offset:]
		if fmt.Sprint(got) != fmt.Sprint(terms) {
			t.Errorf("%s differs from %s: %v", fields[0], fields[1], got)
		}
	}
}

func TestFasterMethodsAgreeWithTheDefinition(t *testing.T) {
	heaps := map[string]int{
		"S(primes)": 5000, "S(all but 4,9,26,30)": 3000, "S(all but 1..70,300)": 2000, "0.3[0030]": 1000,
		"0.F6": 600, "0.205200C": 600, "0.9C": 600, "8.[70!]": 300, "0.4![0C]": 300,
	}
	random := rand.New(rand.NewPCG(16, 1))
	digits := func(from []string, n int) (code string) {
		for range n {
			code += from[random.IntN(len(from))]
		}
		return code
	}
	for range 100 {
		for _, from := range []string{"0 1 2 3", "0 0 0 1 2 3 4 5 6 7 4! 7! 8 9 A B C D E F"} {
			from := strings.Fields(from)
			heaps["0."+digits(from, random.IntN(4))+"["+digits(from, 1+random.IntN(3))+"]"] = 100
			heaps["0."+digits(from, 1+random.IntN(5))] = 100
		}
	}
	for text, n := range heaps {
		g := mustParse(t, text)
		definition := newDefinition(g)
		for heap, got := range g.Values(n) {
			if want := definition.next(); got != want {
				t.Fatalf("%s: G(%d) = %d, want %d", text, heap, got, want)
			}
		}
	}
}

func TestLimitFollowsTheCost(t *testing.T) {
	for text, want := range map[string]int{
		"S(1,3,4)": linearHeaps, "0.[10]": linearHeaps, "S(squares)": squaresHeaps, "nim": frontierHeaps,
		"S(all but 4,9)": frontierHeaps, "S(primes)": denseSetHeaps,
		"lasker": quadraticHeaps, "0.[7]": quadraticHeaps, "0.28": quadraticHeaps, "0.28!": cubicHeaps,
	} {
		if got, _ := mustParse(t, text).Limit(); got != want {
			t.Errorf("%s: %d heaps, want %d", text, got, want)
		}
	}
}

// BenchmarkLimit takes one game of each method to its limit.
func BenchmarkLimit(b *testing.B) {
	for _, text := range []string{"0.B3C", "0.7F", "S(primes)", "S(all but 4,9,26,30)"} {
		b.Run(text, func(b *testing.B) {
			g, err := Parse(text)
			if err != nil {
				b.Fatal(err)
			}
			for heaps, _ := g.Limit(); b.Loop(); {
				b.ReportMetric(float64(slices.Max(g.Values(heaps))), "largest")
			}
		})
	}
}
