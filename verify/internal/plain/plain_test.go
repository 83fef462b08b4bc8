package plain

import (
	"context"
	"errors"
	"fmt"
	"go/build"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// definition returns a game's rule and its values as the mex of all options.
func definition(t testing.TB, code string, heaps int) (game.Octal, []uint16) {
	t.Helper()
	g, err := game.Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	rule, ok := g.Octal()
	if !ok {
		t.Fatalf("%s is not octal", code)
	}
	values := make([]uint16, heaps)
	for n, v := range g.Values(heaps) {
		values[n] = uint16(v)
	}
	return rule, values
}

// stateAt cuts a state out of known values.
func stateAt(t testing.TB, rule game.Octal, values []uint16, space Space, heaps, prefix, window int) State {
	t.Helper()
	kinds, err := space.For(rule)
	if err != nil {
		t.Fatal(err)
	}
	return State{
		Heaps:  uint64(heaps),
		Prefix: values[:min(prefix, heaps)],
		Window: values[heaps-min(window, heaps) : heaps],
		Space:  space,
		Rare:   kinds.AppendRare(nil, 0, values[:heaps]),
	}
}

// agree runs a Solver to the end of want in two calls.
func agree(t *testing.T, name string, rule game.Octal, want []uint16, state State, config Config) *Solver {
	t.Helper()
	got := slices.Clone(want[:state.Heaps])
	config.Source = func(_ context.Context, from uint64, values []uint16) error {
		copy(values, want[from:])
		return nil
	}
	s, err := New(rule, state, config)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	for _, to := range []int{(len(got) + len(want)) / 2, len(want)} {
		err := s.Advance(t.Context(), uint64(to), func(from uint64, values []uint16) error {
			if from != uint64(len(got)) {
				return fmt.Errorf("values from heap %d, want %d", from, len(got))
			}
			got = append(got, values...)
			return nil
		})
		if err != nil || len(got) != to {
			t.Fatalf("%s: reached heap %d of %d: %v", name, len(got), to, err)
		}
	}
	for n := range want {
		if got[n] != want[n] {
			t.Fatalf("%s: G(%d) = %d, want %d", name, n, got[n], want[n])
		}
	}
	return s
}

func TestEveryShortCodeFromHeapZero(t *testing.T) {
	t.Parallel()
	for i := 1; i < 1024; i++ {
		code := fmt.Sprintf("%d.%03o", i/512*4, i%512)
		rule, want := definition(t, code, 400)
		agree(t, code, rule, want, State{}, Config{Threads: 1})
	}
}

var mixed = []string{
	"grundy", "0.106", "0.007", "0.6", "0.167", "0.06", "4.045", "0.6[1]", "0.77!", "0.7!7", "4!.143", "0.226!",
	"0.0303003", "0.000000000044", "0.3[1]", "4.404", "4.0000004", "4.00000044", "4!.404", "0.44!04",
}

// Any mask must give the same values, so bad ones force rollbacks, and short windows force the source.
func TestAnySpaceAndAnyWindow(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for _, code := range mixed {
		rule, want := definition(t, code, 700)
		for range 8 {
			space := Space{Mask: uint16(random.IntN(32)) | uint16(random.IntN(2))*0xffe0, ByPosition: random.IntN(2) == 0}
			if _, err := space.For(rule); err != nil {
				space.ByPosition = false
			}
			state := stateAt(t, rule, want, space, random.IntN(400), random.IntN(40), random.IntN(40))
			config := Config{Threads: 1 + random.IntN(3), Keep: 1 + random.IntN(30), FixedSpace: random.IntN(2) == 0}
			// Little memory gives far taps short cursors, and sends their trail to the disk.
			config.Memory = uint64(random.IntN(3)) << 11
			stored := uint64(random.IntN(700))
			config.Stored = func(_, to uint64) bool { return to <= stored }
			if state.Heaps > 0 && random.IntN(2) == 0 {
				state.Ceiling = int(slices.Max(want[:state.Heaps])) + 1
			}
			agree(t, fmt.Sprintf("%s %+v at %d", code, space, state.Heaps), rule, want, state, config)
		}
	}
}

func TestLongRunsOnSeveralThreads(t *testing.T) {
	t.Parallel()
	for _, code := range mixed {
		rule, want := definition(t, code, 12000)
		agree(t, code, rule, want, State{}, Config{Threads: 3})
		agree(t, code+" in little memory", rule, want, State{}, Config{Threads: 3, Keep: 1500})
	}
}

func TestFindsTheSparseSpaceOf106(t *testing.T) {
	rule, want := definition(t, "0.106", 6000)
	s := agree(t, "0.106", rule, want, State{}, Config{})
	if !s.space.ByPosition || len(s.taps) != 15 || s.taps[14].lag != 1103 {
		t.Errorf("space %+v with rare heaps %v, want 15 by position that end at 1103", s.space, s.taps)
	}
}

func TestDeepestIsExact(t *testing.T) {
	const from, to = 2000, 6000
	rule, values := definition(t, "0.106", to)
	space := Space{Mask: 0xffed, ByPosition: true}
	kinds, _ := space.For(rule)
	want := 0
	for n := from; n < to; n++ {
		for v := range values[n] {
			if kinds.Common(uint64(n), v) || values[n-3] == v {
				continue
			}
			a := 1
			for values[a]^values[n-3-a] != v {
				a++
			}
			want = max(want, a)
		}
	}
	s := agree(t, "0.106", rule, values, stateAt(t, rule, values, space, from, 50, 50), Config{FixedSpace: true, Keep: 50})
	if s.Deepest() != uint64(want) {
		t.Errorf("deepest witness %d, want %d", s.Deepest(), want)
	}
}

// optionDepths gives each option of heap n the least small part that reaches it, or 0 if it needs no split.
func optionDepths(rule game.Octal, values []uint16, n uint64) map[uint16]uint64 {
	depths := map[uint16]uint64{}
	add := func(v uint16, depth uint64) {
		if known, ok := depths[v]; !ok || depth < known {
			depths[v] = depth
		}
	}
	if rule.TakesWhole(n) {
		add(0, 0)
	}
	for _, m := range rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < n {
			add(values[n-m.Removed], 0)
		}
		for a := uint64(1); m.Leaves&game.LeaveTwo != 0 && 2*a+m.Removed <= n; a++ {
			if b := n - m.Removed - a; a != b || !m.Unequal {
				add(values[a]^values[b], a)
			}
		}
	}
	return depths
}

// A false witness nearly always has a true one beside it, so right values alone would not show it.
func TestWitnessesAreLegalAndNoDeeperThanReported(t *testing.T) {
	const heaps = 600
	for _, code := range mixed {
		rule, values := definition(t, code, heaps)
		if len(rule.Splits()) == 0 {
			continue
		}
		space := Space{Mask: 0xffde}
		kinds, _ := space.For(rule)
		s, err := New(rule, State{Space: space}, Config{Threads: 1, FixedSpace: true})
		if err != nil {
			t.Fatal(err)
		}
		deepest := uint64(0)
		for from := uint64(0); from < heaps; from += 20 {
			s.held.window = slices.Clone(values)
			s.reviseParts()
			seen := s.optionsOf(0)
			seen.forget()
			reported := s.Deepest()
			for n := from; n < from+20; n++ {
				depths := optionDepths(rule, values, n)
				s.witnessed(n, seen)
				for v := range uint16(seen.limit) {
					marked := seen.own[v] == 1 || slices.ContainsFunc(seen.delays, func(delay uint64) bool {
						return seen.totals[(n-delay)%keptTotals][v] == 1
					})
					if depth, legal := depths[v]; marked && (!legal || depth > reported) {
						t.Fatalf("%s: heap %d has %d marked, which is no option within depth %d", code, n, v, reported)
					}
					if v < values[n] && kinds.Common(n, values[n]) && !kinds.Common(n, v) {
						deepest = max(deepest, depths[v])
					}
				}
			}
			if err := s.Advance(t.Context(), from+20, func(uint64, []uint16) error { return nil }); err != nil {
				t.Fatal(err)
			}
			if s.Deepest() != deepest {
				t.Fatalf("%s: deepest witness %d before heap %d, want %d", code, s.Deepest(), from+20, deepest)
			}
		}
	}
}

// Witnesses seldom come near the middle of a heap, so this test claims that they do.
func TestEqualPartsAreNoWitnessInGrundysGame(t *testing.T) {
	rule, values := definition(t, "grundy", 5)
	s, err := New(rule, stateAt(t, rule, values, Space{Mask: 1}, 4, 4, 4), Config{FixedSpace: true})
	if err != nil {
		t.Fatal(err)
	}
	// Only the split 2 + 2 would give heap 4 the option 0, which the candidate 1 needs.
	s.deepest, s.held.window = 4, append(s.held.window, 1)
	s.reviseParts()
	if s.witnessed(4, s.optionsOf(0)) {
		t.Error("heap 4 was split into equal parts")
	}
}

func TestNeverGuessesWithoutValues(t *testing.T) {
	rule, values := definition(t, "0.106", 1200)
	state := stateAt(t, rule, values, Space{Mask: 0xffed, ByPosition: true}, 1100, 20, 20)
	gone := errors.New("gone")
	for _, source := range []Source{nil, func(context.Context, uint64, []uint16) error { return gone }} {
		s, err := New(rule, state, Config{Source: source})
		if err != nil {
			t.Fatal(err)
		}
		err = s.Advance(t.Context(), 1200, func(uint64, []uint16) error { return nil })
		if err == nil || source != nil && !errors.Is(err, gone) || s.Heaps() != 1100 {
			t.Errorf("reached heap %d with error %v", s.Heaps(), err)
		}
	}
}

func TestRefusesAStateThatContradictsItself(t *testing.T) {
	rule, values := definition(t, "0.106", 2000)
	for name, spoil := range map[string]func(*State){
		"rare heap left out":  func(s *State) { s.Rare = s.Rare[1:] },
		"rare value changed":  func(s *State) { s.Rare[0].Value ^= 2 },
		"common heap listed":  func(s *State) { s.Rare = append(s.Rare, checkpoint.Heap{Heap: 1500, Value: values[1500]}) },
		"value not counted":   func(s *State) { s.Ceiling = 2 },
		"more than its heaps": func(s *State) { s.Heaps = 10 },
		"overlap disagrees":   func(s *State) { s.Window = values[:1999] },
	} {
		state := stateAt(t, rule, values, Space{Mask: 0xffed, ByPosition: true}, 2000, 1200, 100)
		spoil(&state)
		if _, err := New(rule, state, Config{}); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestImportsNothingOfTheEngine(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if strings.HasPrefix(path, "nimseq/") && path != "nimseq/engine/game" && path != "nimseq/checkpoint" {
			t.Errorf("the plain verifier imports %s", path)
		}
	}
}

func BenchmarkAdvance(b *testing.B) {
	for _, code := range []string{"0.106", "grundy", "4.404"} {
		b.Run(code, func(b *testing.B) {
			rule, _ := definition(b, code, 0)
			s, err := New(rule, State{}, Config{})
			if err != nil {
				b.Fatal(err)
			}
			const step = 1 << 18
			advance := func() {
				if err := s.Advance(b.Context(), s.Heaps()+step, func(uint64, []uint16) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
			advance()
			for b.Loop() {
				advance()
			}
			b.ReportMetric(float64(b.N)*step/b.Elapsed().Seconds(), "heaps/s")
		})
	}
}
