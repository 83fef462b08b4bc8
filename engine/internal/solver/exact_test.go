package solver

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/exact"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// optionsOf sets seen[v] to n for each option v of heap n that does not split or has a part up to depth.
func optionsOf(seen []int, rule game.Octal, values []uint16, n, depth int) {
	if rule.TakesWhole(uint64(n)) {
		seen[0] = n
	}
	for _, m := range rule.Moves {
		rest := n - int(m.Removed)
		if m.Leaves&game.LeaveOne != 0 && rest > 0 {
			seen[values[rest]] = n
		}
		if m.Leaves&game.LeaveTwo != 0 {
			last := rest / 2
			if m.Unequal {
				last = (rest - 1) / 2
			}
			for a := min(last, depth); a > 0; a-- {
				seen[values[a]^values[rest-a]] = n
			}
		}
	}
}

// extend appends the mex of every move, whatever the values before are.
func extend(rule game.Octal, values []uint16, heaps int) []uint16 {
	seen := make([]int, MaxValue+2)
	for range heaps {
		n, v := len(values), 0
		for optionsOf(seen, rule, values, n, n); seen[v] == n; {
			v++
		}
		values = append(values, uint16(v))
	}
	return values
}

// checkDepth holds the heaps from DepthFrom on to what State promises.
func checkDepth(t *testing.T, rule game.Octal, st State, values []uint16) {
	t.Helper()
	seen := make([]int, MaxValue+1)
	for n := st.DepthFrom; st.Sparse && n < st.Heaps; n++ {
		if !space.MaskOf(st.Space).Common(values[n], n) {
			continue
		}
		optionsOf(seen, rule, values, int(n), int(st.Depth))
		for v := range values[n] {
			if seen[v] != int(n) && !space.MaskOf(st.Space).Common(v, n) {
				t.Fatalf("heap %d has no witness for %d within depth %d", n, v, st.Depth)
			}
		}
	}
}

// stateAfter is the state that these values would leave under this mask.
func stateAfter(values []uint16, mask space.Mask) State {
	heaps := uint64(len(values))
	st := State{Prefix: slices.Clone(values), Window: values, Space: checkpoint.Space{
		Heaps: heaps, Counts: proved.CountValues(0, values), DepthFrom: heaps,
		Sparse: true, Mask: mask.Bits, ByPosition: mask.ByPosition, Removed: mask.Removed,
	}}
	for n := uint64(1); n < heaps; n++ {
		if !mask.Common(values[n], n) {
			st.Rare = append(st.Rare, space.Rare{Heap: n, Value: values[n]})
		}
	}
	return st
}

// stumble takes a solver from the heaps before `from` to the end of want, with stops at any heap,
// refused batches and restarts from its State.
func stumble(t *testing.T, random *rand.Rand, code string, mask space.Mask, want []uint16, from int, opt setup) {
	t.Helper()
	what, refusal := fmt.Sprintf("%s with %+v", code, opt), errors.New("refused")
	r, end := record{values: slices.Clone(want[:from])}, uint64(len(want))
	opt.History = &r
	// State leaves out what Limits.Window does not keep.
	first := start(t, code, stateAfter(want[:from], mask), opt).State()
	for s := start(t, code, first, opt); s.Heaps() < end; {
		to := min(end, s.Heaps()+1+random.Uint64N(end-uint64(from)))
		err := s.Advance(t.Context(), to, func(b Batch) error {
			if random.IntN(8) == 0 {
				return refusal
			}
			return r.take(b)
		})
		if err != nil && !errors.Is(err, refusal) || s.Heaps() != uint64(len(r.values)) {
			t.Fatalf("%s: at %d heaps, with %d delivered: %v", what, s.Heaps(), len(r.values), err)
		}
		same(t, what, r.values, want)
		if random.IntN(3) == 0 || s.Heaps() == end {
			st := s.State()
			checkDepth(t, ruleOf(s), st, want)
			// One deep witness would hide every later one that goes unnoted.
			st.Depth, st.DepthFrom = 0, st.Heaps
			s = start(t, code, st, opt)
		}
	}
}

// opening describes made-up values. The solver cannot tell them from a game's own, and they
// put it at once where a game would take minutes to.
type opening struct {
	code string
	mask space.Mask
	// The heaps have values below limit. About `rare` of those below rareBelow are rare.
	heaps, limit, rare, rareBelow int
}

func (o opening) values(random *rand.Rand) []uint16 {
	values := make([]uint16, o.heaps)
	for n := 1; n < o.heaps; n++ {
		values[n] = o.mask.Value(random.IntN(o.limit/2), uint64(n))
		if n < o.rareBelow && random.IntN(o.rareBelow) < o.rare {
			values[n] ^= o.mask.Pivot()
		}
	}
	return values
}

// catchingUp has the strips of the shortest lag catch up, in blocks that always guess or never do.
func catchingUp(guessing bool) *exact.Tuning {
	tuning := exact.Tuning{LongestLag: 64, NearLag: 16, LagsToGuess: 1 << 40}
	if guessing {
		tuning.LagsToGuess, tuning.SiftedPerClass, tuning.RankAfter = 0, 1, 1
	}
	return &tuning
}

// Each game has rare heaps all along, which void the guesses and come too late for a block's taps.
func TestStripsGiveTheDefinitionOnAnyNumberOfWorkers(t *testing.T) {
	const heaps = 14_000
	for _, code := range []string{"grundy", "0.354", "0.156", "0.76"} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			_, rule := rules(t, code)
			want := extend(rule, []uint16{0}, heaps-1)
			for i, count := range []int{1, 2, 7, 32} {
				var r record
				s := start(t, code, State{}, setup{Options: Options{Budget: workers(count)}, exact: catchingUp(i%2 == 1)})
				r.advance(t, s, heaps)
				same(t, fmt.Sprintf("%d workers", count), r.values, want)
				checkDepth(t, rule, s.State(), want)
			}
		})
	}
}

func TestAGuessBeyondTheValueLimitIsNotTakenForAValue(t *testing.T) {
	const heaps = 14_000
	_, rule := rules(t, "grundy")
	want := extend(rule, []uint16{0}, heaps-1)
	largest := slices.Max(want)
	var r record
	s := start(t, "grundy", State{}, setup{Options: Options{Limits: Limits{Value: int(largest) - 1}}, exact: catchingUp(true)})
	if err := s.Advance(t.Context(), heaps, r.take); !errors.Is(err, ErrValueLimit) {
		t.Errorf("got %v", err)
	}
	if first := slices.Index(want, largest); !slices.Equal(r.values, want[:first]) {
		t.Errorf("%d heaps were delivered, for the %d before the first value beyond the limit", len(r.values), first)
	}
}

func TestMadeUpOpeningsGoOnByTheDefinition(t *testing.T) {
	long := "0.04" + strings.Repeat("0", 250) + "7"
	odd, even := space.Mask{Bits: 0xfff6, ByPosition: true, Removed: 1}, space.Mask{Bits: 0xffed, ByPosition: true}
	for i, c := range []struct {
		kind string
		opening
		more int
	}{
		{"few rare heaps", opening{"0.6", space.Mask{Bits: 0xfffe}, 9000, 256, 400, 1500}, 1200},
		{"taps and deep witnesses", opening{"0.007", space.Mask{Bits: 0xffd4}, 14_000, 1024, 1500, 1800}, 1200},
		{"unequal parts, new rare heaps", opening{"grundy", space.Mask{Bits: 0xfffe}, 3000, 512, 1100, 3000}, 1500},
		{"only equal parts would give 0", opening{"grundy", space.Mask{Bits: 0xfffe}, 2040, 8192, 300, 1200}, 300},
		{"a rare heap beyond the window", opening{"0.6", space.Mask{Bits: 0xfffe}, 3000, 4096, 50, 100}, 200},
		{"shallow witnesses", opening{"0.6", space.Mask{Bits: 0xfffe}, 2000, 16, 8, 12}, 300},
		{"unequal parts among taps", opening{"4!.04!", even, 5000, 512, 550, 5000}, 1500},
		{"by position", opening{"0.50604", odd, 6000, 1024, 700, 1500}, 1200},
		{"a long move", opening{long, space.Mask{Bits: 0xfff9}, 7000, 512, 600, 6900}, 1200},
		{"a long move from a short opening", opening{long, space.Mask{Bits: 0xfff9}, 200, 32, 20, 200}, 1600},
		{"a pivot of 256", opening{"0.46", space.Mask{Bits: 0xff00}, 9500, 1024, 1130, 2000}, 1000},
		{"a pivot beyond a page", opening{"0.4444", space.Mask{Bits: 0xf000}, 20_000, 8192, 2000, 5000}, 300},
		{"a power of two passed", opening{"0.47", space.Mask{Bits: 0xfffd}, 9000, 256, 530, 2000}, 1000},
		{"a mask change", opening{"0.44", space.Mask{Bits: 0xfffb}, 3500, 512, 3000, 3500}, 1200},
		{"long blocks, two pages", opening{"0.644", space.Mask{Bits: 0xffea}, 37_000, 4096, 4500, 9000}, 900},
		{"classes beyond a page", opening{"0.44444444", space.Mask{Bits: 0xfffe}, 33_000, 8192, 4000, 9000}, 200},
		{"no sparse space, a page passed", opening{"0.164", space.Mask{Bits: 0xffff}, 15_000, 2048, 7500, 15_000}, 600},
		{"no sparse space, many pages", opening{"0.4444444", space.Mask{Bits: 0xffff}, 20_000, 8192, 10_000, 20_000}, 200},
		{"the window wraps", opening{"0.6", space.Mask{Bits: 0xffe6}, 130_800, 512, 1500, 3000}, 500},
	} {
		t.Run(c.kind, func(t *testing.T) {
			t.Parallel()
			if testing.Short() {
				c.more /= 4
			}
			random := rand.New(rand.NewPCG(3, uint64(i)))
			_, rule := rules(t, c.code)
			want := extend(rule, c.values(random), c.more)
			for _, kernels := range budget.Kernels() {
				stumble(t, random, c.code, c.mask, want, c.heaps, setup{Options: Options{Kernels: kernels}})
			}
			for _, opt := range []setup{
				{Options: Options{Limits: Limits{Window: 64}}},
				{Options: Options{Budget: workers(3), Limits: Limits{Window: uint64(i % 2 * 3000)}}, block: 64},
				{Options: Options{Budget: workers(5), Limits: Limits{Window: uint64(i % 3 * 2000)}}, exact: catchingUp(i%2 == 0)},
			} {
				stumble(t, random, c.code, c.mask, want, c.heaps, opt)
			}
		})
	}
}

// A game's own values come in phases, and its options are far less evenly spread than made-up ones.
func TestGamesWithManyValuesGoOnByTheDefinition(t *testing.T) {
	for i, c := range []struct {
		code        string
		heaps, more int
		// These many rare heaps or this value show that the run got where it was meant to.
		rare  int
		value uint16
	}{
		{"0.007", 46_000, 2200, 8193, 0},
		{"0.206", 32_000, 1500, 4097, 0},
		{"0.164", 94_300, 400, 0, 2048},
	} {
		t.Run(c.code, func(t *testing.T) {
			if testing.Short() {
				t.Skip("the opening takes a while")
			}
			t.Parallel()
			var r record
			s := start(t, c.code, State{}, setup{})
			r.advance(t, s, uint64(c.heaps))
			view := s.state.Access().View()
			want := extend(ruleOf(s), r.values, c.more)
			if rare, value := len(view.Rare), slices.Max(want[c.heaps:]); rare < c.rare || value < c.value {
				t.Errorf("only %d rare heaps, and values up to %d", rare, value)
			}
			random := rand.New(rand.NewPCG(4, uint64(i)))
			for _, kernels := range budget.Kernels() {
				stumble(t, random, c.code, view.Mask, want, c.heaps, setup{Options: Options{Kernels: kernels}})
			}
		})
	}
}

func TestManyTapsCountAgainstTheBudget(t *testing.T) {
	if budget.Kernels()[0] == "portable" {
		t.Skip("the portable kernels list no taps")
	}
	o := opening{"0.4444444444444444", space.Mask{Bits: 0xfffe}, 200_000, 4096, 20_000, 200_000}
	values, opt := o.values(rand.New(rand.NewPCG(4, 0))), setup{Options: Options{Budget: budget.Share{Memory: 7 << 20, Workers: 1}}}
	advance := func() error {
		s, r := start(t, o.code, stateAfter(values, o.mask), opt), record{values: slices.Clone(values)}
		return cmp.Or(s.Advance(t.Context(), s.Heaps()+16, r.take), s.Advance(t.Context(), s.Heaps()+16, r.take))
	}
	short, ok := errors.AsType[*budget.ShortError](advance())
	if !ok {
		t.Fatalf("%d bytes were taken to be enough for 320,000 taps", opt.Budget.Memory)
	}
	if opt.Budget.Memory = short.Need; advance() != nil {
		t.Errorf("the %d bytes asked for are not enough", opt.Budget.Memory)
	}
}
