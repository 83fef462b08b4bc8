package solver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/exact"
	"nimseq/engine/internal/pipeline"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/space"
)

var methods = [][]propose.Method{{propose.Register, propose.Planes}, {propose.Planes}}

// setup is Options, with ways to reach the rare branches in few heaps.
type setup struct {
	Options
	// block, unless 0, caps the blocks and starts the pipeline wherever it would be right.
	block int
	// exact, if set, tunes the exact path, which then takes all the heaps.
	exact *exact.Tuning
	// methods, if set, are used however many outliers they meet.
	methods []propose.Method
}

// eager is a path that is taken wherever it applies.
type eager struct{ path }

func (e eager) Cost(end uint64) float64 {
	if cost := e.path.Cost(end); math.IsInf(cost, 1) {
		return cost
	}
	return 0
}

func workers(count int) budget.Share { return budget.Share{Workers: count} }

func (o setup) options() Options {
	o.Budget = budget.Share{Memory: cmp.Or(o.Budget.Memory, 3<<29), Workers: cmp.Or(o.Budget.Workers, 2)}
	return o.Options
}

func rules(t testing.TB, spelling string) (game.Game, game.Octal) {
	t.Helper()
	g, err := game.Parse(spelling)
	if err != nil {
		t.Fatal(err)
	}
	rule, ok := g.Octal()
	if !ok {
		t.Fatalf("%s is not octal", spelling)
	}
	return g, rule
}

func start(t testing.TB, spelling string, st State, opt setup) *Solver {
	t.Helper()
	_, rule := rules(t, spelling)
	s, err := New(rule, st, opt.options())
	if err != nil {
		t.Fatalf("%s: %v", spelling, err)
	}
	tuning := pipeline.Usual
	if opt.methods != nil {
		tuning.Methods, tuning.Tolerance = opt.methods, math.Inf(1)
		s.paths[1] = pipeline.New(s.state.Access(), tuning, opt.Skew)
	}
	if opt.block > 0 {
		tuning.LongestBlock = opt.block
		s.paths[0] = exact.New(s.state.Access(), exact.Tuning{LongestLag: 64, LagsToGuess: 4, SiftedPerClass: 1, RankAfter: 2})
		s.paths[1] = eager{pipeline.New(s.state.Access(), tuning, opt.Skew)}
	}
	if opt.exact != nil {
		s.paths = []path{exact.New(s.state.Access(), *opt.exact)}
	}
	return s
}

func ruleOf(s *Solver) game.Octal { return s.state.Access().Rule }

func lastRare(s *Solver) uint64 {
	view := s.state.Access().View()
	return view.LastRare()
}

// record is a sink that checks each batch's shape, and a History of what it took.
type record struct {
	values []uint16
	reads  int
}

func (r *record) take(b Batch) error {
	counts := make([]uint64, len(b.Counts))
	for _, v := range b.Values {
		counts[v]++
	}
	last := b.From + uint64(len(b.Values)) - 1
	if b.From != uint64(len(r.values)) || b.From/BatchEdge != last/BatchEdge || !slices.Equal(counts, b.Counts) {
		return fmt.Errorf("bad batch of heaps %d to %d after %d heaps", b.From, last, len(r.values))
	}
	r.values = append(r.values, b.Values...)
	return nil
}

func (r *record) Values(_ context.Context, from uint64, dst []uint16) error {
	r.reads++
	copy(dst, r.values[from:from+uint64(len(dst))])
	return nil
}

func (r *record) advance(t testing.TB, s *Solver, to uint64) {
	t.Helper()
	if err := s.Advance(t.Context(), to, r.take); err != nil || uint64(len(r.values)) != to || s.Heaps() != to {
		t.Fatalf("stopped at %d of %d heaps: %v", len(r.values), to, err)
	}
}

func byDefinition(t testing.TB, spelling string, heaps int) []uint16 {
	t.Helper()
	g, _ := rules(t, spelling)
	var values []uint16
	for _, v := range g.Values(heaps) {
		values = append(values, uint16(v))
	}
	return values
}

func same(t testing.TB, what string, got, want []uint16) {
	t.Helper()
	for n := range got {
		if got[n] != want[n] {
			t.Fatalf("%s: G(%d) = %d, want %d", what, n, got[n], want[n])
		}
	}
}

// shortCodes lists every code of three digits, and a family with unequal splits or endless 1s.
func shortCodes() (codes []string) {
	for code := range 1024 {
		codes = append(codes, fmt.Sprintf("%d.%03o", code/512*4, code%512))
	}
	for code := range 64 {
		a, b := code/8, code%8
		codes = append(codes, fmt.Sprintf("4!.%d%d", a, b), fmt.Sprintf("0.%d!%d!", a, b),
			fmt.Sprintf("4.%d%d!", a, b), fmt.Sprintf("0.%d%d[1]", a, b))
	}
	return codes
}

// Tiny blocks put the pipeline on every game from heap 64, where masks still change and new rare
// heaps roll it back all the time.
func TestEveryShortCodeEqualsTheDefinition(t *testing.T) {
	const heaps = 700
	for i, code := range shortCodes() {
		if testing.Short() && i%24 != 0 {
			continue
		}
		random := rand.New(rand.NewPCG(1, uint64(i)))
		want := byDefinition(t, code, heaps)
		options := []setup{{}}
		for _, method := range methods {
			options = append(options, setup{methods: method, block: 64 << random.IntN(3), Options: Options{
				Budget: workers(1 + random.IntN(3)), Kernels: budget.Kernels()[random.IntN(len(budget.Kernels()))], Skew: random.Uint64N(8),
			}})
		}
		for _, opt := range options {
			var r record
			opt.History = &r
			r.advance(t, start(t, code, State{}, opt), heaps)
			same(t, fmt.Sprintf("%s with %+v", code, opt), r.values, want)
		}
	}
}

// plainly is the textbook sparse-space algorithm under a fixed mask, which is right for any mask.
func plainly(rule game.Octal, mask space.Mask, heaps int) []uint16 {
	values, seen := make([]uint16, heaps), make([]int, 1<<12)
	var rare []int
	splits := rule.Splits()
	for n := 1; n < heaps; n++ {
		mark := func(a int) {
			for _, m := range splits {
				if b := n - int(m.Removed) - a; b > 0 && (a != b || !m.Unequal) {
					seen[values[a]^values[b]] = n
				}
			}
		}
		if rule.TakesWhole(uint64(n)) {
			seen[0] = n
		}
		for _, m := range rule.Moves {
			if m.Leaves&game.LeaveOne != 0 && int(m.Removed) < n {
				seen[values[n-int(m.Removed)]] = n
			}
		}
		for _, a := range rare {
			mark(a)
		}
		for a := 1; ; a++ {
			for seen[values[n]] == n {
				values[n]++
			}
			if mask.Common(values[n], uint64(n)) || 2*a > n || len(splits) == 0 {
				break
			}
			mark(a)
		}
		if !mask.Common(values[n], uint64(n)) && len(splits) > 0 {
			rare = append(rare, n)
		}
	}
	return values
}

func TestLongRunsStoppedAnywhereEqualThePlainMethod(t *testing.T) {
	games := []struct {
		code, kind string
		heaps      uint64
	}{
		{"0.106", "by position, few classes", 300_000},
		{"0.104", "by position, few classes", 140_000},
		{"0.127", "by position, late rare heaps", 140_000},
		{"0.167", "two splitting digits", 140_000},
		{"0.454", "three splitting digits", 140_000},
		{"4.045", "crowded short lags", 140_000},
		{"4.404", "three splitting digits, a leading 4", 70_000},
		{"0.6[1]", "endless 1s", 140_000},
		{"0.376", "rare heaps that go on", 140_000},
		{"grundy", "unequal parts, outliers", 120_000},
		{"0.007", "hundreds of classes", 12_000},
		{"0.06", "no sparse space", 9_000},
		{"S(2,4,7,300)", "no splits", 200_000},
	}
	for i, g := range games {
		t.Run(g.code+" "+g.kind, func(t *testing.T) {
			t.Parallel()
			if testing.Short() {
				g.heaps /= 8
			}
			var straight record
			reference := start(t, g.code, State{}, setup{})
			straight.advance(t, reference, g.heaps)
			want := reference.Space()
			same(t, "straight", straight.values, plainly(ruleOf(reference), space.MaskOf(want), int(g.heaps)))

			random := rand.New(rand.NewPCG(2, uint64(i)))
			for _, kernels := range budget.Kernels() {
				var r record
				var st State
				for stop := 0; st.Heaps < g.heaps; stop++ {
					opt := setup{Options: Options{Kernels: kernels, Budget: workers(1 + random.IntN(5)), Skew: random.Uint64N(2000), History: &r}}
					if opt.methods = methods[stop%len(methods)]; random.IntN(2) == 0 && want.Sparse {
						opt.block = 64 << random.IntN(7)
					}
					s := start(t, g.code, st, opt)
					r.advance(t, s, min(g.heaps, st.Heaps+1+random.Uint64N(g.heaps/4)))
					same(t, fmt.Sprintf("%+v", opt), r.values, straight.values)
					st = s.State()
				}
				if st.Sparse != want.Sparse || space.MaskOf(st.Space) != space.MaskOf(want) || !slices.Equal(st.Rare, want.Rare) ||
					!slices.Equal(st.Counts[0], want.Counts[0]) || !slices.Equal(st.Counts[1], want.Counts[1]) {
					t.Errorf("%s: the space differs from a straight run's", kernels)
				}
			}
		})
	}
}

func TestDepthBoundsEveryWitness(t *testing.T) {
	const heaps = 60_000
	var r record
	s := start(t, "0.106", State{}, setup{})
	r.advance(t, s, heaps)
	st := s.Space()
	for n := int(max(st.DepthFrom, lastRare(s)+4)); n < heaps; n++ {
		options := uint64(1) << r.values[n-3]
		for a := 1; a <= int(st.Depth) && a < n-3 && ^options&(1<<r.values[n]-1) != 0; a++ {
			options |= 1 << (r.values[a] ^ r.values[n-3-a])
		}
		if lacking := ^options & (1<<r.values[n] - 1); lacking != 0 {
			t.Fatalf("heap %d lacks the options %b within depth %d", n, lacking, st.Depth)
		}
	}
}

// 0.16 has rare heaps far apart, and 0.106 witnesses far deeper than its last rare heap.
func TestAShortWindowGoesToHistory(t *testing.T) {
	for _, c := range []struct {
		code     string
		heaps    uint64
		lateRare bool
	}{{"0.16", 40_000, true}, {"0.106", 1_500_000, false}} {
		var want, r record
		want.advance(t, start(t, c.code, State{}, setup{}), c.heaps)
		suspects := map[uint64]bool{}
		s := start(t, c.code, State{}, setup{Options: Options{Limits: Limits{Window: 64}, History: &r, OnSuspect: func(suspect Suspect) error {
			if suspect.Heap != uint64(len(r.values)) {
				return fmt.Errorf("suspect %d after %d heaps", suspect.Heap, len(r.values))
			}
			suspects[suspect.Heap] = true
			return nil
		}}})
		r.advance(t, s, c.heaps)
		same(t, c.code, r.values, want.values)
		announced := slices.ContainsFunc(s.Space().Rare, func(r space.Rare) bool { return r.Heap > 10_000 && suspects[r.Heap] })
		if r.reads == 0 || len(suspects) == 0 || announced != c.lateRare {
			t.Errorf("%s: %d reads, last rare heap %d, suspects %v", c.code, r.reads, lastRare(s), suspects)
		}
	}
}

func TestStopsLeaveAWholeState(t *testing.T) {
	const heaps = 400_000
	var want record
	want.advance(t, start(t, "0.167", State{}, setup{}), heaps)
	refusal := errors.New("refused")

	var r record
	s := start(t, "0.167", State{}, setup{})
	for turn := 0; s.Heaps() < heaps; turn++ {
		ctx, cancel := context.WithCancel(t.Context())
		limit := s.Heaps() + 30_000
		err := s.Advance(ctx, heaps, func(b Batch) error {
			if b.From > limit && turn%2 == 0 {
				return refusal
			} else if b.From > limit {
				cancel()
			}
			return r.take(b)
		})
		cancel()
		if s.Heaps() != uint64(len(r.values)) || err != nil && !errors.Is(err, refusal) && !errors.Is(err, context.Canceled) {
			t.Fatalf("at %d heaps, with %d delivered: %v", s.Heaps(), len(r.values), err)
		}
		if turn%3 == 0 {
			s = start(t, "0.167", s.State(), setup{})
		}
	}
	same(t, "stopped", r.values, want.values)
}

func TestLimitsStopCleanly(t *testing.T) {
	var r record
	err := start(t, "grundy", State{}, setup{Options: Options{Limits: Limits{Value: 6}}}).Advance(t.Context(), 1000, r.take)
	if !errors.Is(err, ErrValueLimit) || len(r.values) != 87 {
		t.Errorf("G(87) = 7, yet a limit of 6 gave %d heaps and %v", len(r.values), err)
	}

	r = record{}
	opt := setup{Options: Options{Budget: budget.Share{Memory: 1 << 10}}}
	for st := (State{}); st.Heaps < 100_000; {
		s := start(t, "0.6", st, opt)
		var short *budget.ShortError
		if err := s.Advance(t.Context(), 100_000, r.take); errors.As(err, &short) && short.Need > opt.Budget.Memory {
			opt.Budget.Memory = short.Need
		} else if err != nil {
			t.Fatalf("with %d bytes: %v", opt.Budget.Memory, err)
		}
		st = s.State()
	}
	if opt.Budget.Memory == 1<<10 {
		t.Error("a kilobyte was taken to be enough")
	}
}

func TestABrokenStateIsRefused(t *testing.T) {
	var r record
	s := start(t, "0.167", State{}, setup{})
	r.advance(t, s, 100_000)
	for name, spoil := range map[string]func(*State){
		"a rare heap missing": func(st *State) { st.Rare = st.Rare[1:] },
		"a rare heap moved":   func(st *State) { st.Rare[len(st.Rare)-1].Heap++ },
		"another mask":        func(st *State) { st.Mask ^= 2 },
		"no mask":             func(st *State) { st.Mask = 0 },
		"a count":             func(st *State) { st.Counts[1][3]++ },
		"a value too large":   func(st *State) { st.Window[len(st.Window)-1] = 999 },
		"the overlap":         func(st *State) { st.Window[0] ^= 1 },
		"too few heaps":       func(st *State) { st.Heaps = 10 },
	} {
		st := s.State()
		spoil(&st)
		if _, err := New(ruleOf(s), st, setup{}.options()); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
