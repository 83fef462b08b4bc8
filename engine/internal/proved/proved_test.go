package proved

import (
	"context"
	"errors"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// script is a made-up sequence, and its History. A State takes any values on trust, so a test can put
// rare heaps where it likes. The common values are 1, 2, 4 and 7, and the rare heaps have value 3.
type script struct {
	rare []uint64
	// History refuses the heaps from `lost` on, unless that is 0.
	lost uint64
	// read counts the values that it has given.
	read int
}

var byValue = space.Mask{Bits: space.MaxValue}

func (s *script) at(n uint64) uint16 {
	switch {
	case n == 0:
		return 0
	case slices.Contains(s.rare, n):
		return 3
	}
	return [...]uint16{1, 2, 4, 7}[n*0x9e3779b97f4a7c15>>62]
}

func (s *script) values(from, to uint64) []uint16 {
	values := make([]uint16, to-from)
	for i := range values {
		values[i] = s.at(from + uint64(i))
	}
	return values
}

var errLost = errors.New("these values were not stored")

func (s *script) Values(_ context.Context, from uint64, dst []uint16) error {
	to := from + uint64(len(dst))
	if s.lost > 0 && to > s.lost {
		return errLost
	}
	s.read += copy(dst, s.values(from, to))
	return nil
}

// stateAt makes up a save of an even number of heaps, with a short prefix and window. Only the sums of its counts are right.
func (s *script) stateAt(heaps uint64) checkpoint.State {
	const length = 4096
	saved := checkpoint.State{Prefix: s.values(0, length), Window: s.values(heaps-length, heaps)}
	saved.Heaps, saved.Sparse, saved.Mask = heaps, true, byValue.Bits
	saved.Counts = [2][]uint64{{1, heaps/2 - 2, 0, 0, 0, 0, 0, 1}, {0, heaps / 2, 0, 0, 0, 0, 0, 0}}
	for _, n := range s.rare {
		if n < heaps {
			saved.Counts[n&1][1]--
			saved.Counts[n&1][3]++
			saved.Rare = append(saved.Rare, space.Rare{Heap: n, Value: 3})
		}
	}
	return saved
}

func settingOf(t *testing.T, code string, memory uint64, history History) Setting {
	t.Helper()
	g, err := game.Parse(code)
	must(t, err)
	rule, _ := g.Octal()
	return Setting{Rule: rule, Kernels: kernel.Available()[0], Budget: budget.Share{Memory: memory, Workers: 1}, Limits: Widest, History: history}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func restored(t *testing.T, setting Setting, saved checkpoint.State) *State {
	t.Helper()
	s, err := Restore(setting, saved, Suspect{})
	must(t, err)
	s.DeliverTo(func(Batch) error { return nil })
	return s
}

// commit drafts some values and hands them over, as a path does.
func commit(s *State, values []uint16, depth uint64) error {
	a := s.Access()
	v := a.View()
	copy(v.Tape.Span(v.Heaps, v.Heaps+uint64(len(values))), values)
	return a.Commit(Proof{To: v.Heaps + uint64(len(values)), Depth: depth})
}

// follow commits the script up to a heap, and holds what the far taps give each heap against it.
func (s *script) follow(t *testing.T, state *State, to uint64) {
	t.Helper()
	for state.Heaps() < to {
		from := state.Heaps()
		end, err := state.EnsureWindow(t.Context(), to)
		must(t, err)
		must(t, state.Access().Reserve(0))
		end = min(end, tape.RoundUp(from+1, tape.Edge))
		if next, _ := slices.BinarySearch(s.rare, from); next < len(s.rare) {
			end = min(end, s.rare[next]+1)
		}
		v := state.Access().View()
		if got, want := len(v.Near())*len(v.Splits)+len(v.Far), len(v.Rare)*len(v.Splits); got != want {
			t.Fatalf("at heap %d there are %d taps, want %d", from, got, want)
		}
		for _, tap := range v.Far {
			for n := max(from, tap.Lag+1); n < end; n++ {
				if got, _ := tap.Option(n); got != s.at(n-tap.Lag)^3 {
					t.Fatalf("the tap of lag %d gives heap %d the option %d, want %d", tap.Lag, n, got, s.at(n-tap.Lag)^3)
				}
			}
		}
		must(t, commit(state, s.values(from, end), 100))
	}
}

func TestARefusedCommitChangesNothing(t *testing.T) {
	t.Parallel()
	values := &script{rare: []uint64{5, 10_001}}
	s := restored(t, settingOf(t, "0.07", 64<<20, values), values.stateAt(10_000))
	before := s.Space()
	refusal := errors.New("refused")
	s.DeliverTo(func(Batch) error { return refusal })
	if err := commit(s, values.values(10_000, 10_100), 2000); !errors.Is(err, refusal) {
		t.Fatalf("got %v", err)
	}
	after := s.Space()
	if after.Heaps != before.Heaps {
		t.Errorf("the heaps went from %d to %d", before.Heaps, after.Heaps)
	}
	if !slices.Equal(after.Rare, before.Rare) {
		t.Errorf("the rare heaps are now %v", after.Rare)
	}
	if !slices.Equal(after.Counts[1], before.Counts[1]) {
		t.Errorf("the counts are now %v", after.Counts)
	}
	if after.Depth != before.Depth {
		t.Errorf("the depth is now %d", after.Depth)
	}
}

// Under a mask by position, the guess for a new bit is wrong at every other heap.
func TestTheFirstValueWithANewBitIsCommon(t *testing.T) {
	t.Parallel()
	const heaps = 1000
	mask := space.Mask{Bits: space.MaxValue &^ 2, ByPosition: true}
	for _, first := range []uint64{heaps, heaps + 1} {
		values := make([]uint16, first+1)
		for n := range values[1:] {
			values[n+1] = mask.Value(n%2, uint64(n+1))
		}
		values[first] = 4
		saveOf := func(values []uint16) checkpoint.State {
			return checkpoint.State{Prefix: slices.Clone(values), Window: slices.Clone(values), Space: checkpoint.Space{
				Heaps: uint64(len(values)), Counts: CountValues(0, values), Sparse: true, Mask: mask.Bits, ByPosition: true,
				Rare: appendRare(nil, mask, 0, values),
			}}
		}
		setting := settingOf(t, "0.07", 64<<20, nil)
		computed := restored(t, setting, saveOf(values[:first]))
		must(t, commit(computed, values[first:], 0))
		// An earlier release saved the heap as rare.
		for way, s := range map[string]*State{"computed": computed, "restored": restored(t, setting, saveOf(values))} {
			got := s.Space()
			if len(got.Rare) > 0 {
				t.Errorf("%s: %v is rare", way, got.Rare)
			}
			if !space.MaskOf(got).Common(4, first) {
				t.Errorf("%s: heap %d is not common under the mask %#x", way, first, got.Mask)
			}
		}
	}
}

func TestASearchOfHistoryFindsTheLeastWitnessOrShowsThatThereIsNone(t *testing.T) {
	t.Parallel()
	const heaps, deep = 1 << 20, 300_000
	// Two common heaps never give a common value, and the one rare heap gives just one.
	values := &script{rare: []uint64{deep}}
	witnessed := 3 ^ values.at(heaps-2-deep)
	census := func(from, to uint64) []uint64 {
		counts := CountValues(from, values.values(from, to))
		for v, count := range counts[1] {
			counts[0][v] += count
		}
		return counts[0]
	}
	for i, v := range []uint16{1, 2, 4, 7, 1, 2, 4, 7} {
		setting := settingOf(t, "0.07", 64<<20, values)
		if i >= 4 {
			setting.Census = census
		}
		values.read = 0
		s := restored(t, setting, values.stateAt(heaps))
		part, outcome, err := s.Access().SearchHistory(t.Context(), Suspect{Heap: heaps, Value: v})
		must(t, err)
		if found := outcome == tape.Found; found != (v == witnessed) {
			t.Errorf("value %d: the outcome is %d", v, outcome)
		} else if found && part != deep {
			t.Errorf("value %d: the witness has the part %d", v, part)
		}
		if setting.Census != nil && values.read > 3*tape.Edge {
			t.Errorf("value %d: %d values were read, though one stretch of parts could hold a witness", v, values.read)
		}
	}
}

func TestABudgetTooSmallForTheWindowNamesOneThatServes(t *testing.T) {
	t.Parallel()
	values := &script{rare: []uint64{5}}
	_, err := restored(t, settingOf(t, "0.07", 1<<10, values), values.stateAt(10_000)).EnsureWindow(t.Context(), 20_000)
	short, ok := errors.AsType[*budget.ShortError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	values.follow(t, restored(t, settingOf(t, "0.07", short.Need, values), values.stateAt(10_000)), 20_000)
}
