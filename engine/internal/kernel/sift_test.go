package kernel

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func keysOf(numbers []uint16) *Keys {
	keys := MakeKeys(len(numbers))
	for i, key := range numbers {
		keys.Set(i, key)
	}
	return &keys
}

// page returns a page with this many keys or fewer, in a few of its rows or in all.
func (d dice) page(keys int) (open Page) {
	rows := below[uint16](d, 1<<d.IntN(6), PageKeys/RowKeys)
	for range keys {
		key := RowKeys*int(rows[d.IntN(len(rows))]) + d.IntN(RowKeys)
		open[key/64] |= 1 << (key % 64)
	}
	return open
}

func TestSiftAndMarkClearEachXor(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 0))}
	for range 1500 {
		const size = 2000
		limit := 1 << (8 + d.IntN(9))
		a, b := below[uint16](d, size+9+RunPairs, limit), below[uint16](d, size+9+RunPairs, limit)
		pairs := &Pairs{keysOf(a), keysOf(b), d.IntN(10), d.IntN(10), make([]int32, 1+d.IntN(MostRuns))}
		page, before := d.IntN(max(limit/PageKeys, 2)), d.page(d.IntN(1<<d.IntN(15)))
		want := before
		for r := range pairs.Runs {
			pairs.Runs[r] = int32(d.IntN(size))
			for i := int(pairs.Runs[r]); i < int(pairs.Runs[r])+RunPairs; i++ {
				if key := int(a[pairs.I+i]^b[pairs.J+i]) - page*PageKeys; key >= 0 && key < PageKeys {
					want[key/64] &^= 1 << (key % 64)
				}
			}
		}
		for _, k := range Available() {
			for name, clearXors := range map[string]func(*Page, int, *Pairs) int{"Sift": k.Sift, "Mark": k.Mark} {
				if got := before; clearXors(&got, page, pairs) != want.Count() || got != want {
					t.Fatalf("%s of %s is wrong on page %d for %d runs below %d", name, k.Name(), page, len(pairs.Runs), limit)
				}
			}
		}
	}
}

// A Mark that adds modulo 2 would miss all of these.
func TestMarkClearsKeysThatComeInTwos(t *testing.T) {
	t.Parallel()
	numbers := make([]uint16, 2*PageKeys)
	for i := range numbers {
		numbers[i] = uint16(i / 2)
	}
	pairs := &Pairs{A: keysOf(numbers), B: keysOf(make([]uint16, len(numbers)))}
	for run := 0; run < len(numbers); run += RunPairs {
		pairs.Runs = append(pairs.Runs, int32(run))
	}
	for _, k := range Available() {
		var open Page
		for w := range open {
			open[w] = ^uint64(0)
		}
		if left := k.Mark(&open, 0, pairs); left != 0 {
			t.Errorf("%s leaves %d keys open", k.Name(), left)
		}
	}
}

func TestProbeGivesWhatFallsInEachBand(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 0))}
	for range 300 {
		limit, at := 16<<d.IntN(8), d.IntN(10)
		numbers := below[uint16](d, at+1000+Lanes, limit)
		for range 100 {
			numbers[d.IntN(len(numbers))] = 1 << 15
		}
		var before Probes
		for p := range before {
			copy(before[p].Band[:], below[byte](d, Lanes, limit/BandKeys))
			before[p].Given[d.IntN(Lanes)] = byte(d.IntN(256))
		}
		want, taps := before, make([]KeyTap, 2*d.IntN(60))
		for i := range taps {
			offset, own := d.IntN(1001), uint16(d.IntN(limit))
			taps[i] = NewKeyTap(int32(offset), own)
			for heap, number := range numbers[at+offset:][:Lanes] {
				for p := range want {
					if key := number ^ own; key/BandKeys == uint16(want[p].Band[heap]) {
						want[p].Given[heap] |= 1 << (key % BandKeys)
					}
				}
			}
		}
		for _, k := range Available() {
			got := before
			if k.Probe(&got, keysOf(numbers), at, taps); got != want {
				t.Fatalf("%s is wrong for %d taps on keys below %d", k.Name(), len(taps), limit)
			}
		}
	}
}

func TestTransposeGivesEachHeapARow(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 0))}
	for range 200 {
		plane, offsets := below[byte](d, 1000+TransposeHeaps, 256), make([]int32, TransposeTaps*d.IntN(5))
		stride := len(offsets) + 1 + d.IntN(9)
		want := make([]byte, TransposeHeaps*stride)
		for tap := range offsets {
			offsets[tap] = int32(d.IntN(1001))
			for heap := range TransposeHeaps {
				want[heap*stride+tap] = plane[int(offsets[tap])+heap]
			}
		}
		for _, k := range Available() {
			got := make([]byte, len(want))
			if k.Transpose(got, stride, plane, offsets); !bytes.Equal(got, want) {
				t.Fatalf("%s is wrong for %d taps", k.Name(), len(offsets))
			}
		}
	}
}
