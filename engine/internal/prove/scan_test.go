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
// A class at or beyond the limit gets a misleading byte.
func madeUpIndex(random *rand.Rand, k kernel.Set, rule game.Octal, mask space.Mask) (*Index, Chunk) {
	const from, to, keep, ceiling = 4096, 4096 + 512, 700, 320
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
	t.Prefix = t.Span(0, keep)
	var classes tape.Ring
	put := func(at, class int) {
		if class >= limit {
			class = limit + random.IntN(256-limit)
		}
		classes.Bytes[at] = byte(class)
	}
	classes.Reshape(tape.Shape{Rows: 1, Reach: 1024, Ahead: 1024})
	classes.Load(t, mask, from, kernel.None, put)
	for n := uint64(from); n < to; n++ {
		put(classes.At(n), mask.Class(t.At(n)))
	}
	x := new(Index)
	x.Start(Setting{Space: &space.Space{Mask: mask, Rule: rule}, Kernels: k, Tape: t, From: from, Ceiling: ceiling, Depth: 1024, Ahead: 1024}, &classes)
	return x, x.Add(from, to, classes.Row(0, from, to), limit)
}

// leastWitness tries the parts of the runs by the definition, and returns 0 if none serves.
func leastWitness(x *Index, n uint64, target, limit int) uint64 {
	for part := uint64(1); part <= uint64(len(x.runs)*kernel.WinnowParts); part++ {
		for _, m := range x.Rule.Splits() {
			small, large := x.Tape.At(part), x.Tape.At(n-m.Removed-part)
			if small^large == x.Value(target, n)^x.Pivot() && x.Common(small, part) && x.Class(small) <= 0xff && x.Class(large) < limit {
				return part
			}
		}
	}
	return 0
}

func TestWinnowingDropsOnlyHeapsWithAWitness(t *testing.T) {
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		g, err := game.Parse([]string{"0.6", "0.404", "0.0404"}[seed%3])
		if err != nil {
			t.Fatal(err)
		}
		rule, _ := g.Octal()
		mask := space.Mask{Bits: uint16(1 + random.IntN(63)), ByPosition: seed%2 == 1}
		mask.Removed, _ = space.SplitParity(rule)
		for _, k := range kernel.Available() {
			x, c := madeUpIndex(random, k, rule, mask)
			target := random.IntN(256)
			var heaps, want []int32
			var depth uint64
			for n := c.From; n < c.To; n += 1 + random.Uint64N(3) {
				heaps = append(heaps, int32(n-c.From))
				part := leastWitness(x, n, target, c.limit)
				if depth = max(depth, part); part == 0 {
					want = append(want, int32(n-c.From))
				}
			}
			if len(want) == 0 || len(want) == len(heaps) {
				t.Fatalf("seed %d shows nothing: %d heaps of %d lack a witness", seed, len(want), len(heaps))
			}
			if got, _ := x.winnow(heaps, c, target); !slices.Equal(got, want) || x.WitnessDepth() < depth {
				t.Errorf("seed %d, %s: %d heaps are left at depth %d, not %d at %d", seed, k.Name(), len(got), x.WitnessDepth(), len(want), depth)
			}
		}
	}
}
