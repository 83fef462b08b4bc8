package sift

import (
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// tapeAt holds the first and the last `keep` values before heap n, and nonsense elsewhere.
func tapeAt(values []uint16, n, keep uint64) *tape.Tape {
	t := &tape.Tape{Prefix: values[:min(keep, n)], Keep: keep}
	t.Resize(tape.Edge)
	for heap := range t.Size() {
		t.Set(heap, 0x5555)
	}
	for heap := t.Start(n); heap < n; heap++ {
		t.Set(heap, values[heap])
	}
	return t
}

// wander mostly steps on by a block, but also goes back as after a refused batch, and leaps as after the pipeline.
func wander(random *rand.Rand, n, block, least, most uint64) uint64 {
	switch random.IntN(12) {
	case 0:
		n -= min(n, random.Uint64N(300))
	case 1:
		n += random.Uint64N(30_000)
	default:
		n += block
	}
	if n < least || n > most {
		return least
	}
	return n
}

func key(k *kernel.Keys, i int) uint16 {
	return uint16(k.Bits[i]>>3)*kernel.PageKeys | uint16(k.Bytes[i])<<3 | uint16(k.Bits[i]&7)
}

func TestScatteredLosesNoNumber(t *testing.T) {
	for count := range 200 {
		order := scattered(count)
		slices.Sort(order)
		for i := range count {
			if len(order) != count || order[i] != i {
				t.Fatalf("%d numbers lack %d", count, i)
			}
		}
	}
}

// The vector kernels check no bounds, so this reads each pair as they would, but with checks.
func TestRunsNameEachSplitOnce(t *testing.T) {
	const heaps, keep, removed = 150_000, 9000, 700
	random := rand.New(rand.NewPCG(1, 0))
	// Values differ within 65,536 heaps, so a key tells its heap.
	values := make([]uint16, heaps)
	for n := range values {
		values[n] = uint16(n)
	}
	var s Splits
	var n, block, varied, high uint64
	for turn := range 400 {
		if turn%8 == 0 {
			block = []uint64{1, 16, 128, 144, 256, 2048}[random.IntN(6)]
			varied, high = random.Uint64N(keep), random.Uint64N(keep-removed)
		}
		n = wander(random, n, block, 1024, heaps)
		high = min(high+random.Uint64N(100), keep-removed, (n-removed)/2)
		s.Follow(tapeAt(values, n, keep), n, n, removed, block, varied, high)
		if s.Low+1 < block || s.High < s.Low || s.High > max(s.Low, high) || s.High+kernel.RunPairs <= high {
			t.Fatalf("turn %d: parts %d to %d for a block of %d, up to %d", turn, s.Low+1, s.High, block, high)
		}
		for _, rest := range []uint64{n - removed, n + block - 1} {
			named := make([]bool, s.High+1)
			for run := range s.Runs() {
				var p kernel.Pairs
				s.Name(&p, rest, run, run+1)
				for i := int(p.Runs[0]); i < int(p.Runs[0])+kernel.RunPairs; i++ {
					part := uint64(key(p.A, p.I+i))
					if part <= s.Low || part > min(s.High, s.Depth(run+1)) || named[part] || key(p.B, p.J+i) != values[rest-part] {
						t.Fatalf("turn %d: run %d is wrong about part %d of %d", turn, run, part, rest)
					}
					named[part] = true
				}
			}
			if lacking := slices.Index(named[s.Low+1:], false); lacking >= 0 {
				t.Fatalf("turn %d: no run has part %d", turn, s.Low+1+uint64(lacking))
			}
		}
	}
}

func TestTapsLeaveTheClassesThatNoneGives(t *testing.T) {
	const heaps, lastRare, keep = 100_000, 9000, 12_000
	for i, c := range []struct {
		mask             space.Mask
		removed          []uint64
		limit, rareOneIn int
	}{
		{space.Mask{Bits: 0xfffe}, []uint64{0}, 256, 40},
		{space.Mask{Bits: 0xff35, ByPosition: true, Removed: 1}, []uint64{1, 3, 2501}, 2048, 5},
		{space.Mask{Bits: 0xf500}, []uint64{2, 3}, 8192, 3},
	} {
		random := rand.New(rand.NewPCG(2, uint64(i)))
		values := make([]uint16, heaps)
		for n := range values {
			values[n] = c.mask.Value(random.IntN(c.limit/2), uint64(n))
			if n < lastRare && random.IntN(c.rareOneIn) == 0 {
				values[n] ^= c.mask.Pivot()
			}
		}
		var splits []game.Move
		for _, removed := range c.removed {
			splits = append(splits, game.Move{Removed: removed, Leaves: game.LeaveTwo})
		}

		var taps Taps
		var scratch Scratch
		var start, block uint64
		probed := 0
		for turn := range 60 {
			if turn%4 == 0 {
				block = TileHeaps << random.IntN(8)
			}
			start = wander(random, start, block, 2048, heaps)
			mask := c.mask
			if turn%7 == 6 {
				// Another pivot gives every heap another class.
				mask.Bits ^= mask.Pivot()
			}
			var parts []space.Rare
			for n := uint64(1); n < min(start, lastRare); n++ {
				if !mask.Common(values[n], n) {
					parts = append(parts, space.Rare{Heap: n, Value: values[n]})
				}
			}
			classes := 1 + random.IntN(min(c.limit/2, kernel.PageKeys))
			b := &Block{
				Tape: tapeAt(values, start, keep), Mask: mask, Splits: splits, Rare: parts,
				Start: start, End: start + block, Lag: block, Limit: c.limit, Classes: classes,
			}
			if turn%3 == 1 {
				taps.Rank(b)
			}
			taps.SiftOnly(random.IntN(b.Taps()))
			taps.Follow(b)

			want := make([]kernel.Page, min(block, 5*TileHeaps))
			first := (int(block) - len(want)) * (turn % 2)
			for h := range want {
				for class := range classes {
					want[h][class/64] |= 1 << (class % 64)
				}
				for _, part := range parts {
					for _, m := range splits {
						lag := part.Heap + m.Removed
						if other := start + uint64(first+h) - lag; part.Heap >= block && lag < start && mask.Common(values[other], other) {
							if class := mask.Class(part.Value ^ values[other]); class < classes {
								want[h][class/64] &^= 1 << (class % 64)
							}
						}
					}
				}
			}
			for _, k := range kernel.Available() {
				got := make([]OpenClasses, len(want))
				taps.Sift(k, &scratch, first, got, classes)
				for h := range got {
					if got[h].Known < classes {
						probed++
					}
					if class := firstWrong(&got[h], &want[h]); class >= 0 {
						t.Fatalf("%+v, turn %d: %s is wrong on class %d for a block of %d at heap %d", mask, turn, k.Name(), class, block, start)
					}
				}
			}
		}
		if (probed > 0) != (c.limit <= 2*kernel.PageKeys) {
			t.Errorf("%+v: %d heaps were probed", c.mask, probed)
		}
	}
}

// firstWrong returns a class that is closed though no tap gives it, or known and open though one does; or else -1.
func firstWrong(got *OpenClasses, want *kernel.Page) int {
	for class := range kernel.PageKeys {
		open, wanted := got.Page[class/64]>>(class%64)&1, want[class/64]>>(class%64)&1
		if open < wanted || open > wanted && class < got.Known {
			return class
		}
	}
	return -1
}
