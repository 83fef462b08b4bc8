package prove

import (
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// madeUpIndex holds random values, so many that witnesses are scarce. Before the chunk a quarter of the heaps are rare.
// A class at or beyond the limit gets a misleading byte. The chunk starts just after the window wraps.
func madeUpIndex(random *rand.Rand, k kernel.Set, rule game.Octal, mask space.Mask, keep uint64) (*Index, Chunk) {
	const from, to, ceiling = tape.Edge + 128, tape.Edge + 640, 320
	limit := 16 + 8*random.IntN(30)
	t := &tape.Tape{Keep: keep}
	t.Resize(tape.Edge)
	for n := range uint64(to) {
		v := mask.Value(random.IntN(ceiling), n)
		if n < from && random.IntN(4) == 0 {
			v ^= mask.Pivot()
		}
		t.Set(n, v)
	}
	t.Prefix = slices.Clone(t.Span(1024, 1024+keep))
	var classes tape.Ring
	put := func(at, class int) {
		if class >= limit {
			class = limit + random.IntN(256-limit)
		}
		classes.Bytes[at] = byte(class)
	}
	classes.Reshape(tape.Shape{Rows: 1, Reach: 1024, Ahead: 1024})
	for n := uint64(from - 1024); n < to; n++ {
		classes.Bytes[classes.At(n)] = kernel.None
		if mask.Common(t.At(n), n) {
			put(classes.At(n), mask.Class(t.At(n)))
		}
	}
	classes.Mirror(from-1024, tape.Edge)
	x := new(Index)
	x.Start(Setting{Space: &space.Space{Mask: mask, Rule: rule}, Kernels: k, Tape: t, From: from, Ceiling: ceiling, Depth: 1024, Ahead: 1024}, &classes)
	return x, x.Add(from, to, tape.Pages{Count: 1}, limit)
}

// leastWitness tries the parts up to the last by the definition, and returns 0 if none serves.
func leastWitness(x *Index, n, last uint64, v uint16) uint64 {
	for part := uint64(1); part <= last; part++ {
		for _, m := range x.Rule.Splits() {
			if x.Tape.Prefix[part]^x.Tape.At(n-m.Removed-part) == v {
				return part
			}
		}
	}
	return 0
}

func madeUpGame(t *testing.T, random *rand.Rand, seed uint64) (game.Octal, space.Mask) {
	t.Helper()
	g, err := game.Parse([]string{"0.6", "0.404", "0.0404"}[seed%3])
	if err != nil {
		t.Fatal(err)
	}
	rule, _ := g.Octal()
	mask := space.Mask{Bits: uint16(1 + random.IntN(63)), ByPosition: seed%2 == 1}
	mask.Removed, _ = space.SplitParity(rule)
	return rule, mask
}

func TestWinnowingDropsOnlyHeapsWithAWitness(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		rule, mask := madeUpGame(t, random, seed)
		for _, k := range kernel.Available() {
			x, c := madeUpIndex(random, k, rule, mask, 500)
			target := random.IntN(x.Ceiling)
			var heaps []int32
			for n := c.From; n < c.To; n += 1 + random.Uint64N(3) {
				heaps = append(heaps, int32(n-c.From))
			}
			left, _ := new(Prover).winnow(x, new(list), slices.Clone(heaps), c, target)
			if len(left) == 0 || len(left) == len(heaps) {
				t.Fatalf("seed %d shows nothing: %d heaps of %d are left", seed, len(left), len(heaps))
			}
			if !slices.IsSorted(left) {
				t.Errorf("seed %d, %s: the heaps that are left are out of order", seed, k.Name())
			}
			for _, heap := range heaps {
				n := c.From + uint64(heap)
				v, dropped := x.Value(target, n)^x.Pivot(), !slices.Contains(left, heap)
				if dropped && leastWitness(x, n, x.WitnessDepth(), v) == 0 {
					t.Errorf("seed %d, %s: heap %d is dropped with no witness within %d", seed, k.Name(), n, x.WitnessDepth())
				}
				clearOfTheWrap := n > tape.Edge+kernel.WinnowParts+rule.Reach()
				if !dropped && clearOfTheWrap && leastWitness(x, n, kernel.WinnowParts, v) > 0 {
					t.Errorf("seed %d, %s: heap %d is left, though the first run has a witness", seed, k.Name(), n)
				}
			}
		}
	}
}

// Only the parts in one deep clump give the target.
func TestADeepClumpIsFoundOnceAndThenAtOnce(t *testing.T) {
	t.Parallel()
	const keep, clump, target = 30_000, 20_000, 512
	random := rand.New(rand.NewPCG(1, 0))
	rule, mask := madeUpGame(t, random, 0)
	x, c := madeUpIndex(random, kernel.Available()[0], rule, mask, keep)
	for part := clump; part < keep; part++ {
		x.Tape.Prefix[part] = mask.Value(target+random.IntN(256), 0)
	}
	v := x.Value(target, 0) ^ x.Pivot()
	part, inOrder, outcome := x.scan(c.From, v)
	if part != leastWitness(x, c.From, keep-1, v) {
		t.Fatalf("the first scan gives part %d, with outcome %d", part, outcome)
	}
	var l list
	var p Prover
	var tries int
	for range 8 {
		heaps := make([]int32, c.To-c.From)
		for i := range heaps {
			heaps[i] = int32(i)
		}
		_, tries = p.winnow(x, &l, heaps, c, target)
	}
	if splits := tries * kernel.WinnowParts / int(c.To-c.From); splits > inOrder/10 {
		t.Errorf("a heap still takes %d splits, against %d in order", splits, inOrder)
	}
	_, _, outcome = x.scan(c.From, 0x4000)
	if outcome == tape.Found {
		t.Error("a scan finds a value that no split gives")
	}
}
