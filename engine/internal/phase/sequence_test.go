package phase

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
)

func parse(t *testing.T, code string) (game.Game, game.Octal) {
	t.Helper()
	g, err := game.Parse(code)
	rule, ok := g.Octal()
	if err != nil || !ok {
		t.Fatalf("%s is no octal game: %v", code, err)
	}
	return g, rule
}

// randomCode has a digit that splits, and may have unequal parts or end in 1s.
func randomCode(r *rand.Rand) string {
	code, digits := []string{"0.", "0.", "4.", "4!."}[r.IntN(4)], 1+r.IntN(6)
	splitting := r.IntN(digits)
	for i := range digits {
		digit := r.IntN(8)
		if i == splitting {
			digit |= 4
		}
		if code += string(rune('0' + digit)); digit >= 4 && r.IntN(4) == 0 {
			code += "!"
		}
	}
	if r.IntN(8) == 0 {
		code += "[1]"
	}
	return code
}

// wrongLayout owes nothing to any game. It often has a q of 1, or more arcs than columns.
func wrongLayout(r *rand.Rand, mostQ, vectors int) layout {
	l := layout{q: 1 + r.IntN(1+r.IntN(mostQ)), arcs: 1 << r.IntN(7)}
	for l.p = r.IntN(l.q); gcd(l.p, l.q) != 1; {
		l.p++
	}
	span := []uint16{0}
	for i := range l.basis {
		for slices.Contains(span, l.basis[i]) {
			l.basis[i] = uint16(r.IntN(vectors))
		}
		for _, v := range span {
			span = append(span, v^l.basis[i])
		}
	}
	return l
}

func randomSequence(r *rand.Rand, rule game.Octal, values []uint16, end int) *sequence {
	sets := kernel.Available()
	s := newSequence(rule, sets[r.IntN(len(sets))], budget.Share{Workers: 1 + r.IntN(5)}, end)
	s.values = append(s.values, values...)
	return s
}

func unlimited(uint64) error { return nil }

func (s *sequence) mustWalk(t *testing.T, l layout) {
	t.Helper()
	if err := errors.Join(s.file(t.Context(), l, unlimited), s.walk(t.Context())); err != nil {
		t.Fatal(err)
	}
}

// extend computes the heaps below end, and returns how many of them needed a further round.
func (s *sequence) extend(t *testing.T, l layout, end int) (widened int) {
	t.Helper()
	for len(s.values) < end {
		if !s.inHand() || s.index.layout != l {
			// With the fewest holes, further rounds are frequent.
			clear(s.block.enough)
			s.mustWalk(t, l)
		}
		if len(s.values)%97 == 0 {
			s.catchUp(crew.NewPool(t.Context(), s.block.workers))
		}
		value, found := s.mex()
		if !found {
			var err error
			if value, err = s.next(t.Context()); err != nil {
				t.Fatal(err)
			}
			widened++
		}
		s.values = append(s.values, uint16(value))
	}
	return widened
}

func byDefinition(g game.Game, heaps int) (values []uint16) {
	for _, v := range g.Values(heaps) {
		values = append(values, uint16(v))
	}
	return values
}

func TestWrongLayoutsGiveTheDefinitionOnRandomCodes(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 3))
	for range 150 {
		code := randomCode(r)
		g, rule := parse(t, code)
		want := byDefinition(g, 700)
		s := randomSequence(r, rule, want[:220], len(want))
		for _, end := range []int{400 + r.IntN(100), len(want)} {
			l := wrongLayout(r, 12, 32<<r.IntN(4))
			if s.extend(t, l, end); !slices.Equal(s.values, want[:end]) {
				t.Fatalf("%s differs below heap %d under %+v", code, end, l)
			}
		}
	}
}

// These games have many bands, so rows leave walks early, the values outgrow the bands, and holes run out.
func TestGamesWithManyValuesGiveTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 4))
	widened := 0
	for _, code := range []string{"0.76", "0.346", "0.7!6", "4!.044"} {
		g, rule := parse(t, code)
		want := byDefinition(g, 5000)
		learned := learnLayouts(want, 1)[0]
		learned.basis = learnBasis(want, learned.q)
		for _, l := range []layout{learned, wrongLayout(r, 100, 64)} {
			s := randomSequence(r, rule, want[:1800], len(want))
			if widened += s.extend(t, l, len(want)); !slices.Equal(s.values, want) {
				t.Fatalf("%s differs under %+v", code, l)
			}
		}
	}
	if widened == 0 {
		t.Error("no heap needed a further round")
	}
}

// Among made-up values an option seldom has two splits, so a single split that a walk passed over would show.
func TestHolesAreWhatNoSplitIntoFiledHeapsGives(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 5))
	for round := range 60 {
		_, rule := parse(t, randomCode(r))
		bound := []int{256, 1024, allLabels}[round%12/11+round%2]
		values := make([]uint16, 400+r.IntN(300))
		for n := range values {
			values[n] = uint16(r.IntN(bound))
		}
		s, l := randomSequence(r, rule, values, len(values)), wrongLayout(r, 12, min(bound, 32<<r.IntN(12)))
		if err := s.file(t.Context(), l, unlimited); err != nil {
			t.Fatal(err)
		}
		b := &s.block
		for arc := range b.enough {
			b.enough[arc] = 1 << r.IntN(18)
		}
		s.mustWalk(t, l)
		for offset := range l.span() {
			filed, heapBound := b.filed*l.span(), int(b.heaps[b.slot(offset)].bound)
			want, got := slices.Repeat([]uint32{^uint32(0)}, b.bands), make([]uint32, b.bands)
			for _, m := range b.splits {
				rest := b.first() + offset - int(m.Removed)
				for part := max(1, rest-filed+1); 2*part <= rest; part++ {
					label := b.labels.label[values[part]^values[rest-part]]
					want[label/bandLabels] &^= 1 << (label % bandLabels)
				}
			}
			for _, holes := range b.holes[offset%l.q] {
				got[holes.band] |= holes.lanes[offset/l.q]
			}
			if heapBound == 0 || !slices.Equal(got[:heapBound], want[:heapBound]) {
				t.Fatalf("%+v under %+v: heap %d of the block has wrong holes below band %d", rule, l, offset, heapBound)
			}
		}
	}
}

func TestValuesInEveryBandAreRefused(t *testing.T) {
	_, rule := parse(t, "0.06")
	values := make([]uint16, allLabels/bandLabels)
	for n := range values {
		values[n] = uint16(n * bandLabels)
	}
	s := randomSequence(rand.New(rand.NewPCG(15, 6)), rule, values, len(values))
	l := layout{q: 5, p: 2, arcs: 2, basis: [5]uint16{1, 2, 4, 8, 16}}
	if err := s.file(t.Context(), l, unlimited); !errors.Is(err, errOutgrown) {
		t.Errorf("got %v", err)
	}
}

// cancelling ends a context at a call of TryParts, and counts the calls after that.
type cancelling struct {
	kernel.Set
	left   *int
	cancel context.CancelFunc
}

func (c cancelling) TryParts(w *kernel.Walk, runs []kernel.PartRun, rows []kernel.Row) int {
	if *c.left--; *c.left == 0 {
		c.cancel()
	}
	return c.Set.TryParts(w, runs, rows)
}

func TestAWalkStopsWithinABandAndStartsAgain(t *testing.T) {
	g, rule := parse(t, "0.76")
	want := byDefinition(g, 5000)
	l := layout{q: 16, p: 3, arcs: 4, basis: [5]uint16{1, 2, 4, 8, 16}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	left := 3
	s := newSequence(rule, cancelling{kernel.Available()[0], &left, cancel}, budget.Share{Workers: 1}, len(want))
	s.values = append(s.values, want[:4500]...)
	if err := errors.Join(s.file(ctx, l, unlimited), s.walk(ctx)); !errors.Is(err, context.Canceled) || s.inHand() || -left > 3*l.arcs {
		t.Fatalf("stopped with %v after %d more batches", err, -left)
	}
	if s.extend(t, l, len(want)); !slices.Equal(s.values, want) {
		t.Error("the values differ")
	}
}
