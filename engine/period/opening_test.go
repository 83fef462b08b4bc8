package period

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func byDefinition(g game.Game, heaps int) []uint16 {
	values := make([]uint16, heaps)
	for n, v := range g.Values(heaps) {
		values[n] = uint16(v)
	}
	return values
}

// watchUpTo gives a watch values as a run would, until it has them all or proves a period.
func watchUpTo(t *testing.T, w *Watch, values []uint16) Status {
	t.Helper()
	for w.Proved() == nil && w.Heaps() < uint64(len(values)) {
		w.Add(values[w.Heaps():min(w.Stop(), nextEdge(w.Heaps()), uint64(len(values)))])
		if err := w.Examine(t.Context(), heldSource(values), checkpoint.Space{Heaps: w.Heaps()}); err != nil {
			t.Fatal(err)
		}
	}
	return w.Status(0)
}

func watchGame(t *testing.T, code string, heaps int) Status {
	t.Helper()
	g := must(game.Parse(code))
	return watchUpTo(t, NewWatch(g), byDefinition(g, heaps))
}

// firstMismatch is the least n >= from with G(n+p) different from G(n), or -1.
func firstMismatch(values []uint16, from, p uint64) int {
	for n := from; n+p < uint64(len(values)); n++ {
		if values[n] != values[n+p] {
			return int(n)
		}
	}
	return -1
}

func TestKnownPeriods(t *testing.T) {
	for _, want := range []Certificate{
		{Game: "0.77", Preperiod: 71, Period: 12, Kind: GuySmith},
		{Game: "0.137", Preperiod: 52, Period: 34, Kind: GuySmith},
		{Game: "0.4", Preperiod: 54, Period: 34, Kind: GuySmith},
		{Game: "0.33", Preperiod: 0, Period: 3, Kind: Window},
		{Game: "0.0303003", Preperiod: 8, Period: 3, Kind: Window},
		{Game: "0.0", Preperiod: 0, Period: 1, Kind: Window},
		{Game: "0.[1]", Preperiod: 1, Period: 1, Kind: Window},
		{Game: "0.05!", Preperiod: 13, Period: 20, Kind: UnequalParts},
		{Game: "0.35!", Preperiod: 21, Period: 3, Kind: UnequalParts},
		{Game: "4!.5", Preperiod: 15, Period: 8, Kind: UnequalParts},
		{Game: "4!.32", Preperiod: 25, Period: 5, Kind: UnequalParts},
		{Game: "4!.34", Preperiod: 14, Period: 28, Kind: UnequalParts},
		{Game: "0.77!", Preperiod: 540, Period: 4, Kind: UnequalParts},
	} {
		got := watchGame(t, want.Game, 1200).Proved
		if got == nil || got.Preperiod != want.Preperiod || got.Period != want.Period || got.Kind != want.Kind {
			t.Errorf("got %+v, want %+v", got, want)
		} else if again, err := ParseCertificate(got.Bytes()); err != nil || !reflect.DeepEqual(again, got) {
			t.Errorf("%s: its file reads as %+v, %v", want.Game, again, err)
		}
	}
}

func TestKayles(t *testing.T) {
	for _, heaps := range []int{160, 167} {
		if s := watchGame(t, "kayles", heaps); s.Proved != nil || s.Candidate == nil || s.Candidate.Heaps != 168 || s.Bound != 82 {
			t.Errorf("%d heaps: %+v", heaps, s)
		}
	}
	s := watchGame(t, "kayles", 168)
	if s.Proved == nil || s.Proved.Heaps != 168 || s.Candidate != nil {
		t.Fatalf("168 heaps: %+v", s)
	}
	for _, c := range []struct {
		got  ExceptionList
		want []uint64
	}{
		{s.Exceptions.Continuation, []uint64{0, 3, 6, 9, 11, 15, 18, 21, 22, 28, 34, 39, 57, 70}},
		{s.Exceptions.Absent, []uint64{0, 3, 6, 11, 18, 22, 28, 34, 39, 70}},
		{watchGame(t, "0.137", 200).Exceptions.Shift, []uint64{14, 16, 31, 34, 51}},
	} {
		if !reflect.DeepEqual(c.got, ExceptionList{uint64(len(c.want)), slices.Max(c.want), c.want}) {
			t.Errorf("exceptions %+v, want %v", c.got, c.want)
		}
	}
	if want := []uint16{7, 4, 1, 2, 8, 1, 4, 7, 2, 1, 8, 2}; !slices.Equal(s.Block, want) {
		t.Errorf("block %v, want %v", s.Block, want)
	}
	huge, _ := new(big.Int).SetString("1000000000000000000000000000000", 10)
	pattern := periodic.Pattern{Preperiod: s.Proved.Preperiod, Period: s.Proved.Period}
	a, _ := pattern.Reduce(huge)
	b, _ := pattern.Reduce(big.NewInt(70))
	if a != 76 || b != 70 {
		t.Errorf("10^30 and 70 reduce to %d and %d", a, b)
	}
}

// smallCodes are the three-digit codes, those of them that split with unequal parts in several ways,
// and the two-digit codes followed by 1s.
func smallCodes() []game.Game {
	var games []game.Game
	seen := map[string]bool{}
	for i := range 1024 {
		lead, a, b, c := i>>9*4, i>>6&7, i>>3&7, i&7
		codes := []string{fmt.Sprintf("%d.%d%d%d", lead, a, b, c), fmt.Sprintf("%d!.%d!%d!%d!", lead, a, b, c)}
		if c == 0 {
			for _, shape := range []string{"%d!.%d%d", "%d.%d!%d", "%d.%d%d!", "%d.%d%d[1]", "%d!.%d!%d![1]"} {
				codes = append(codes, fmt.Sprintf(shape, lead, a, b))
			}
		}
		for _, code := range codes {
			if g := must(game.Parse(code)); !seen[g.String()] {
				games, seen[g.String()] = append(games, g), true
			}
		}
	}
	return games
}

func TestSoundAtEveryNumberOfHeaps(t *testing.T) {
	const small, long = 200, 1200
	proofs := map[Kind]int{}
	for _, g := range smallCodes() {
		values := byDefinition(g, long)
		// The least preperiod + period that the long computation leaves possible.
		least := uint64(long)
		for p := 1; p < int(least); p++ {
			n := long - p
			for n > 0 && values[n-1] == values[n-1+p] {
				n--
			}
			least = min(least, uint64(n+p))
		}
		w := NewWatch(g)
		for heaps := 1; heaps <= small && w.Proved() == nil; heaps++ {
			stop := w.Stop()
			s := watchUpTo(t, w, values[:heaps])
			if s.Bound >= least {
				t.Fatalf("%s, %d heaps: the bound %d excludes a period with preperiod + period = %d", g, heaps, s.Bound, least)
			}
			c := s.Proved
			if c == nil {
				continue
			}
			proofs[c.Kind]++
			if firstMismatch(values, max(c.Preperiod, 1)-1, c.Period) != int(c.Preperiod)-1 ||
				firstMismatch(values, c.Preperiod, c.Period) >= 0 || c.Preperiod+c.Period != least {
				t.Fatalf("%s, %d heaps: %+v is false or not the least", g, heaps, c)
			}
			if c.Heaps != uint64(heaps) || stop > c.Heaps || !w.rules.admits(c.Preperiod, c.Period, 0, values) {
				t.Fatalf("%s: %+v came at %d heaps, was due at %d, or breaks a necessary condition", g, c, heaps, stop)
			}
		}
	}
	if proofs[Window] < 50 || proofs[GuySmith] < 300 || proofs[UnequalParts] < 100 {
		t.Errorf("too few proofs to mean much: %v", proofs)
	}
}

// spaceOf works out a mask's rare heaps and the deepest witness from the definitions.
func spaceOf(g game.Game, values []uint16, mask uint16, byPosition bool) checkpoint.Space {
	octal, _ := g.Octal()
	space := checkpoint.Space{Heaps: uint64(len(values)), Sparse: true, Mask: mask, ByPosition: byPosition}
	rare := func(v uint16, n uint64) bool {
		odd := byPosition && (n^octal.Splits()[0].Removed)&1 == 1
		for v &= mask; v != 0; v &= v - 1 {
			odd = !odd
		}
		return !odd
	}
	for n := uint64(1); n < space.Heaps; n++ {
		if rare(values[n], n) {
			space.Rare = append(space.Rare, checkpoint.Heap{Heap: n, Value: values[n]})
			continue
		}
		depth := map[uint16]uint64{}
		for _, m := range octal.Splits() {
			for a := uint64(1); 2*a+m.Removed < n || 2*a+m.Removed == n && !m.Unequal; a++ {
				if v := values[a] ^ values[n-m.Removed-a]; depth[v] == 0 || a < depth[v] {
					depth[v] = a
				}
			}
		}
		for _, m := range octal.Moves {
			if m.Leaves&game.LeaveOne != 0 && m.Removed < n {
				delete(depth, values[n-m.Removed])
			}
		}
		for v, a := range depth {
			if v < values[n] && rare(v, n) && (v > 0 || !octal.TakesWhole(n)) {
				space.Depth = max(space.Depth, a)
			}
		}
	}
	return space
}

func TestSparseSpaceIsSound(t *testing.T) {
	proofs := 0
	for _, g := range smallCodes() {
		octal, _ := g.Octal()
		splits := octal.Splits()
		if len(splits) == 0 {
			continue
		}
		oneParity := !slices.ContainsFunc(splits, func(m game.Move) bool { return (m.Removed^splits[0].Removed)&1 == 1 })
		values, w := byDefinition(g, 500), NewWatch(g)
		for _, heaps := range []uint64{6, 9, 14, 22, 40} {
			matched := periodic.Matches(values[:heaps])
			for i := range 14 {
				if i >= 7 && !oneParity {
					break
				}
				space := spaceOf(g, values[:heaps], uint16(0xfff9+i%7), i >= 7)
				for p := uint64(1); p < heaps; p++ {
					c := w.rules.sparse(heaps-p-uint64(matched[p]), p, space)
					if c == nil || c.Heaps > heaps {
						continue
					}
					if proofs++; !w.rules.fits(c) || firstMismatch(values, c.Preperiod, p) >= 0 {
						t.Fatalf("%+v under %+v is false", c, c.Space)
					}
				}
			}
		}
	}
	if proofs < 1000 {
		t.Errorf("only %d proofs", proofs)
	}
}

func TestFalseProofsAreRefused(t *testing.T) {
	for _, c := range []struct {
		code     string
		start, p uint64
		// The values agree up to fails, which is beyond a window that is a little too short.
		fails int
		mask  uint16
	}{
		{"grundy", 3, 3, 10, 0},
		{"0.226!", 2, 5, 15, 0},
		{"0.01", 1, 2, 2, 0},
		{"0.6", 1, 3, 4, 0},
		{"0.243", 1, 4, 3, 1},
		{"4!.143", 62, 56, 109, 0xfff2},
	} {
		g := must(game.Parse(c.code))
		values, w := byDefinition(g, 400), NewWatch(g)
		if got := firstMismatch(values, c.start, c.p); got != c.fails {
			t.Errorf("%s: the period fails at %d, want %d", c.code, got, c.fails)
		}
		claim := w.rules.plain(c.start, c.p)
		if c.mask != 0 {
			claim = w.rules.sparse(c.start, c.p, spaceOf(g, values[:uint64(c.fails)+c.p], c.mask, true))
		}
		e := examination{progress: &progress{Checking: claim}, values: &comparer{heldSource(values), 100, 100}}
		if claim == nil || claim.End <= uint64(c.fails) || must(e.check(t.Context())) {
			t.Errorf("%s: %+v is not refused for its window", c.code, claim)
		}
		if got := watchUpTo(t, w, values).Proved; got != nil && firstMismatch(values, got.Preperiod, got.Period) >= 0 {
			t.Errorf("%s: proved %+v", c.code, got)
		}
	}
}

func TestGrundysZerosExcludePeriods(t *testing.T) {
	// Heaps 1, 2, 4, 7, 10, 20, 23 and 26 have value 0.
	s := watchGame(t, "grundy", 30)
	if want := []uint64{1, 2, 4, 5, 7, 10, 13, 20, 23, 26}; !slices.Equal(s.ZeroExcluded, want) {
		t.Errorf("excluded %v, want %v", s.ZeroExcluded, want)
	}
	grundy := must(game.Parse("grundy"))
	r, values := rulesOf(grundy), byDefinition(grundy, 30)
	if r.admits(27, 13, 0, values) || r.admits(3, 3, 0, values) || r.admits(26, 6, 0, values) || !r.admits(27, 6, 0, values) {
		t.Error("the necessary conditions are misapplied")
	}
	if got := watchGame(t, "0.007", 100).ZeroExcluded; got != nil {
		t.Errorf("0.007 removes counters, yet excludes %v", got)
	}
}

func TestParseCertificateRefusesWhatDoesNotFit(t *testing.T) {
	good := *watchGame(t, "kayles", 168).Proved
	for name, spoil := range map[string]func(*Certificate){
		"game":      func(c *Certificate) { c.Game = "0.137" },
		"no game":   func(c *Certificate) { c.Game = "chess" },
		"period":    func(c *Certificate) { c.Period = 0 },
		"preperiod": func(c *Certificate) { c.Preperiod++ },
		"kind":      func(c *Certificate) { c.Kind = Window },
		"end":       func(c *Certificate) { c.End, c.Heaps = c.End-1, c.Heaps-1 },
		"space":     func(c *Certificate) { c.Kind = SparseSpace },
	} {
		bad := good
		spoil(&bad)
		if _, err := ParseCertificate(bad.Bytes()); err == nil {
			t.Errorf("a wrong %s is accepted", name)
		}
	}
}
