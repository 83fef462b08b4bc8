package period

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

// The watch trusts the run for the rules, so made-up values can rehearse shapes that real games
// reach only after billions of heaps.

func noise(seed uint64, heaps, below int) []uint16 {
	r, values := rand.New(rand.NewPCG(seed, 0)), make([]uint16, heaps)
	for n := range values {
		values[n] = uint16(r.IntN(below))
	}
	return values
}

// repeatFrom gives values the period p with exactly this preperiod.
func repeatFrom(values []uint16, preperiod, p int) []uint16 {
	for n := preperiod + p; n < len(values); n++ {
		values[n] = values[n-p]
	}
	values[preperiod-1] = values[preperiod-1+p] ^ 1
	return values
}

// flawed has period p but for single values, about this many heaps apart, below a heap.
func flawed(heaps, p, apart, below int) []uint16 {
	r, values := rand.New(rand.NewPCG(1, 1)), repeatFrom(noise(1, heaps, 16), 1, p)
	for n := below - 1; n > 0; n -= apart + r.IntN(1000) {
		values[n] = 16 + uint16(r.IntN(60_000))
	}
	return values
}

type rehearsal struct {
	code   string
	values []uint16
	space  checkpoint.Space
	// calls counts the reads of values that a run would have dropped.
	calls     int
	candidate bool
}

var sparseSpace = checkpoint.Space{Sparse: true, Mask: 13, Rare: []checkpoint.Heap{{Heap: 1103}}, Depth: 15343}

// run feeds a watch in ragged batches. If resume is set, it often goes on from the watch's bytes,
// and cuts Examine short.
func (r *rehearsal) run(t *testing.T, resume bool) *Watch {
	t.Helper()
	g, random := must(game.Parse(r.code)), rand.New(rand.NewPCG(3, 4))
	w, failures, errCut := NewWatch(g), 0, errors.New("cut short")
	src := func(_ context.Context, from, to uint64, sink func([]uint16) error) error {
		if resume && failures < 40 && random.IntN(4) == 0 {
			failures++
			return errCut
		}
		if w.Heaps() > w.opening && from+trailingHeaps < w.Heaps() {
			r.calls++
		}
		return sink(r.values[from:w.Heaps()][:to-from])
	}
	// The first values might pass for a whole proof, since no rule made them.
	w.Add(r.values[:1<<17])
	for w.Proved() == nil && w.Heaps() < uint64(len(r.values)) {
		if resume && random.IntN(16) == 0 {
			w = must(LoadWatch(g, w.Bytes()))
		}
		w.opening = 1 << 17
		from := w.Heaps()
		w.Add(r.values[from:min(w.Stop(), from+uint64(random.IntN(1<<17)), (from>>16+1)<<16, uint64(len(r.values)))])
		if r.space.Heaps = w.Heaps(); w.Heaps() < w.Stop() {
			continue
		}
		if err := w.Examine(t.Context(), src, r.space); err == nil && w.Stop() <= w.Heaps() {
			t.Fatalf("still due at heap %d", w.Heaps())
		} else if err != nil && !errors.Is(err, errCut) {
			t.Fatal(err)
		}
		r.candidate = r.candidate || w.Heaps() > w.opening && w.Status(0).Candidate != nil
	}
	return w
}

func TestLatePeriods(t *testing.T) {
	const heaps = 1 << 24
	lateDepth := sparseSpace
	lateDepth.DepthFrom = 9_000_000
	rareForEver := sparseSpace
	rareForEver.Rare = []checkpoint.Heap{{Heap: 5_000_000}}
	twice := repeatFrom(noise(2, heaps, 16), 7_000_001, 2_000_000)
	for n := 7_000_100; n < 9_000_000; n += 12_000 {
		twice[n] ^= 1
	}
	failing := repeatFrom(noise(3, heaps, 16), 2_000_000, 300_000)
	copy(failing[3_500_000:], noise(4, 2_000_000, 16))
	anchorless := make([]uint16, heaps)
	copy(anchorless, noise(12, 4_000_000, 16))
	for n := 4_000_000; n < heaps; n += 20_000 + n%997 {
		anchorless[n] = 1 + uint16(n%1001)
	}

	for _, c := range []struct {
		name         string
		r            rehearsal
		preperiod, p int
		kind         Kind
	}{
		{"long period", rehearsal{code: "0.106", space: sparseSpace, values: noise(5, heaps, 31)}, 9_307_685, 6_564_522, SparseSpace},
		{"short period", rehearsal{code: "0.106", space: sparseSpace, values: noise(6, heaps, 31)}, 16_000_003, 145, SparseSpace},
		{"period 1", rehearsal{code: "0.106", space: sparseSpace, values: noise(7, heaps, 31)}, 16_000_003, 1, SparseSpace},
		{"period near the gap between anchors", rehearsal{code: "0.106", space: sparseSpace, values: noise(8, heaps, 2000)}, 16_000_003, 33_333, SparseSpace},
		{"nearly periodic before", rehearsal{code: "0.404", space: sparseSpace, values: flawed(heaps, 145, 9001, 16_000_003)}, 16_000_003, 145, SparseSpace},
		{"two values", rehearsal{code: "S(1,5000)", values: noise(9, heaps, 2)}, 10_000_001, 6_000_007, Window},
		{"most windows twice in a period", rehearsal{code: "0.106", space: sparseSpace, values: twice}, 7_000_001, 4_000_000, SparseSpace},
		{"witnesses known only later", rehearsal{code: "0.106", space: lateDepth, values: noise(10, heaps, 31)}, 6_000_000, 1_000_000, SparseSpace},
		{"rare heaps in the period", rehearsal{code: "0.106", space: rareForEver, values: noise(11, heaps, 31)}, 4_000_000, 2_000_000, GuySmith},
		{"a candidate that fails", rehearsal{code: "0.77!", values: failing}, 5_000_000, 77_777, UnequalParts},
		{"no anchor at all", rehearsal{code: "0.77", values: anchorless}, 5_000_000, 200_003, GuySmith},
	} {
		t.Run(c.name, func(t *testing.T) {
			repeatFrom(c.r.values, c.preperiod, c.p)
			w := c.r.run(t, false)
			got := w.Proved()
			if got == nil || got.Preperiod != uint64(c.preperiod) || got.Period != uint64(c.p) || got.Kind != c.kind {
				t.Fatalf("proved %+v", got)
			}
			t.Logf("provable at %d heaps, proved at %d, with %d reads", got.Heaps, w.Heaps(), c.r.calls)
			if w.Heaps() > got.Heaps+got.Heaps/50 || got.End < c.r.space.DepthFrom || w.Status(0).Bound >= got.Preperiod+got.Period {
				t.Errorf("%+v came at %d heaps, with the bound %d", got, w.Heaps(), w.Status(0).Bound)
			}
			if c.kind != Window && c.kind != SparseSpace && !c.r.candidate {
				t.Error("it was never shown as a candidate")
			}
			if resumed := c.r.run(t, true); !bytes.Equal(resumed.Bytes(), w.Bytes()) {
				t.Errorf("a resumed watch differs: at %d heaps it has %+v", resumed.Heaps(), resumed.Proved())
			}
		})
	}
}

func TestAMultipleIsReducedToTheLeastPeriod(t *testing.T) {
	for _, p := range []int{6, 20_002} {
		values := repeatFrom(noise(1, 1<<21, 31), 500_000, p)
		w := NewWatch(must(game.Parse("0.106")))
		w.opening = 1 << 17
		w.Add(values)
		w.notes.Nominee = uint64(60 * p)
		space := sparseSpace
		space.Heaps, space.ByPosition = w.Heaps(), true
		if err := w.Examine(t.Context(), heldSource(values), space); err != nil {
			t.Fatal(err)
		}
		if got := w.Proved(); got == nil || got.Preperiod != 500_000 || got.Period != uint64(p) {
			t.Errorf("proved %+v, want period %d", got, p)
		}
	}
}

// The anchors of a run the size of 0.106's, without the dense levels, which would have forgotten.
func TestLevelsSpanATrillionHeaps(t *testing.T) {
	const preperiod, p, sparsest = 465_384_263_797, 328_226_140_474, 10
	r := rand.New(rand.NewPCG(5, 6))
	var ls levels
	var cycle []anchor
	for heap := uint64(0); heap < preperiod+p; heap += 1 + uint64(r.ExpFloat64()*(1<<14<<sparsest)) {
		a := anchor{heap, r.Uint64() << sparsest}
		if ls.add(a); heap >= preperiod {
			cycle = append(cycle, a)
		}
	}
	if got := ls.nominate(0); got != 0 {
		t.Fatalf("nominated %d before any repeat", got)
	}
	for _, a := range cycle {
		if ls.add(anchor{a.heap + p, a.fingerprint}); ls.nominate(0) != 0 {
			break
		}
	}
	if got, q := ls.nominate(0), ls.bound(); got != p || q >= preperiod+p || q < (preperiod+p)/100*99 || ls.newest() > (preperiod+p)/200*201 {
		t.Errorf("nominated %d at heap %d, with the bound %d", got, ls.newest(), q)
	}
	if ls.refutes(preperiod, p) || !ls.refutes(preperiod, p/2) {
		t.Error("the anchors refute the period, or not its half")
	}
}

func TestBoundAndAudit(t *testing.T) {
	r := rehearsal{code: "0.106", values: noise(1, 40_000_000, 31)}
	w := r.run(t, false)
	if q := w.Status(0).Bound; q < w.Heaps()/100*99 || w.levels.since(0) == 0 || r.calls > 0 {
		t.Errorf("the bound is %d at %d heaps, after %d reads; level 0 starts at %d", q, w.Heaps(), r.calls, w.levels.since(0))
	}
	g := must(game.Parse(r.code))
	w = must(LoadWatch(g, w.Bytes()))
	audit := func(w *Watch, from, to uint64) error {
		a := w.Audit(from)
		for part := range slices.Chunk(r.values[from:to], 3001) {
			a.Add(part)
		}
		return a.Err()
	}
	if err := errors.Join(audit(w, 0, w.Heaps()), audit(w, 1_234_567, 9_000_000), w.AuditOpening(t.Context(), heldSource(r.values))); err != nil {
		t.Error(err)
	}

	all := w.levels.all()
	last := all[len(all)-1]
	for name, anchors := range map[string][]anchor{
		"missing": all[:len(all)-1],
		"added":   append(slices.Clone(all), anchor{last.heap + 1, 1}),
		"changed": append(slices.Clone(all[:len(all)-1]), anchor{last.heap, last.fingerprint ^ 1<<63}),
	} {
		bad := *w
		bad.levels = nil
		for _, a := range anchors {
			bad.levels.add(a)
		}
		if audit(&bad, last.heap-10_000, w.Heaps()) == nil {
			t.Errorf("an anchor %s passes the audit", name)
		}
	}
	w.notes.OpeningBound++
	if w.AuditOpening(t.Context(), heldSource(r.values)) == nil {
		t.Error("a raised bound passes the audit")
	}
}

func FuzzLoadWatch(f *testing.F) {
	g := must(game.Parse("grundy"))
	w := NewWatch(g)
	f.Add(w.Bytes())
	w.Add(noise(1, 200_000, 31))
	f.Add(w.Bytes())
	f.Add(w.Bytes()[:len(w.Bytes())-1])
	f.Fuzz(func(t *testing.T, state []byte) {
		w, err := LoadWatch(g, state)
		if err != nil {
			return
		}
		w.Add(make([]uint16, 5000))
		again, err := LoadWatch(g, w.Bytes())
		if w.Heaps() <= checkpoint.MaxHeaps && (err != nil || again.Status(0).Bound != w.Status(0).Bound) {
			t.Errorf("its own state does not load the same: %v", err)
		}
	})
}

func BenchmarkAdd(b *testing.B) {
	values, w := noise(1, 1<<18, 31), NewWatch(must(game.Parse("0.106")))
	w.notes.Quiet = checkpoint.MaxHeaps
	for b.Loop() {
		for batch := range slices.Chunk(values, 1<<16) {
			w.Add(batch)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(w.Heaps()), "ns/heap")
}

func TestExceptionsBeyondThoseListed(t *testing.T) {
	const preperiod, p = 20_000, 77
	values := repeatFrom(noise(1, preperiod+p, 200), preperiod, p)
	var want Exceptions
	for n, v := range values[:preperiod] {
		if v != values[n+p] {
			want.Shift.Add(uint64(n))
		}
		if v != values[preperiod+(n+preperiod*(p-1))%p] {
			want.Continuation.Add(uint64(n))
		}
		if !slices.Contains(values[preperiod:], v) {
			want.Absent.Add(uint64(n))
		}
	}
	// A chunk shorter than the period takes the other way through each pass.
	for _, chunk := range []uint64{1000, 30} {
		got := newExceptionCount()
		err := got.finish(t.Context(), &comparer{heldSource(values), chunk, chunk}, periodic.Pattern{Preperiod: preperiod, Period: p})
		if err != nil || !reflect.DeepEqual(got.Exceptions, want) {
			t.Errorf("chunks of %d: got %+v, want %+v (%v)", chunk, got.Exceptions, want, err)
		}
	}
}
