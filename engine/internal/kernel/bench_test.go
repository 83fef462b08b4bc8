package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// each times a kernel in every set. The rate is the bytes that it reads, from the first-level cache.
func each(b *testing.B, bytes int, prepare func(k Set, d dice) func()) {
	b.Helper()
	for _, k := range Available() {
		b.Run(k.Name(), func(b *testing.B) {
			run := prepare(k, dice{rand.New(rand.NewPCG(1, 0))})
			b.SetBytes(int64(bytes))
			for b.Loop() {
				run()
			}
		})
	}
}

const benchReach = 16 << 10

// BenchmarkLoads is the yardstick: the lightest kernel, with every load on a cache line.
func BenchmarkLoads(b *testing.B) {
	each(b, 256*Lanes*16, func(k Set, d dice) func() {
		taps := make([]Tap, 256*16)
		for i := range taps {
			taps[i] = ClassTap(Lanes*(i%256), 0)
		}
		classes := d.bits(benchReach+Slack, 2)
		return func() { k.Clash(classes, benchReach, taps) }
	})
}

func BenchmarkScan(b *testing.B) {
	each(b, 4*4096, func(k Set, d dice) func() {
		values := below[uint16](d, 2*4096+3, 256)
		return func() { k.Scan(values[:4096], values[4099:], 256) }
	})
}

func BenchmarkWitness(b *testing.B) {
	each(b, 256*GroupBytes, func(k Set, d dice) func() {
		open, sets, list := d.bits(GroupBytes, 1), make([]byte, benchReach+Slack), make([]int32, 256)
		for i := range list {
			list[i] = int32(-d.IntN(benchReach))
		}
		var left [GroupBytes]byte
		return func() { k.Witness(&left, open, sets, benchReach, list) }
	})
}

func BenchmarkWinnow(b *testing.B) {
	each(b, 256*WinnowParts, func(k Set, d dice) func() {
		classes, heaps := below[byte](d, benchReach+WinnowParts, 128), make([]int32, 256)
		for i := range heaps {
			heaps[i] = d.Int32N(benchReach)
		}
		parts := SmallParts{Usable: [WinnowParts]byte(slices.Repeat([]byte{0xff}, WinnowParts))}
		return func() { k.Winnow(heaps, classes, &parts, 128, 200) }
	})
}

func BenchmarkSpread(b *testing.B) {
	each(b, benchReach, func(k Set, d dice) func() {
		sets, classes := make([]byte, benchReach), below[byte](d, benchReach, 16)
		return func() { k.Spread(sets, benchReach/8+64, classes, 0) }
	})
}

func BenchmarkCount(b *testing.B) {
	each(b, 8192, func(k Set, d dice) func() {
		set := d.bits(8192, 2)
		return func() { k.Count(set) }
	})
}

func BenchmarkWiden(b *testing.B) {
	each(b, 3*8192, func(k Set, d dice) func() {
		open, above, equal := d.bits(8192, 2), d.bits(8192, 2), d.bits(8192, 2)
		return func() { k.Widen(open, open, above, equal, 1) }
	})
}

func BenchmarkExpand(b *testing.B) {
	each(b, 8192, func(k Set, d dice) func() {
		values, classes, e := make([]uint16, 8192), below[byte](d, 8192, 16), new(Expansion)
		return func() { k.Expand(values, classes, e) }
	})
}

func BenchmarkGather(b *testing.B) {
	const groups = 64
	program := dice{rand.New(rand.NewPCG(1, 0))}.program(groups, 1088, benchReach)
	each(b, 256*(len(program)-3*groups), func(k Set, d dice) func() {
		hit, planes := make([]byte, 4*1088), d.bits(benchReach+Slack+64, 80)
		return func() { k.Gather(hit, planes, benchReach, program, 256) }
	})
}

// BenchmarkGatherNibbles counts the planes that Gather would have read.
func BenchmarkGatherNibbles(b *testing.B) {
	const groups = 64
	program := dice{rand.New(rand.NewPCG(1, 0))}.program(groups, 1088, benchReach)
	each(b, 2*256*(len(program)-3*groups), func(k Set, d dice) func() {
		hit, rows := make([]byte, 4*1088), d.bits(benchReach+Slack+64, 2)
		return func() { k.GatherNibbles(hit, 512, rows, benchReach, program, 256) }
	})
}

// BenchmarkPermute counts the ten planes that Gather would have read.
func BenchmarkPermute(b *testing.B) {
	each(b, 512*10*Lanes, func(k Set, d dice) func() {
		hit, classes, taps := make([]byte, 10*Lanes), below[byte](d, benchReach+Slack, 80), d.taps(512, 1, benchReach, 64)
		return func() { k.Permute(hit, Lanes, 10, classes, benchReach, taps) }
	})
}

func BenchmarkMex(b *testing.B) {
	each(b, 10*Lanes, func(k Set, d dice) func() {
		hit, classes := d.bits(10*Lanes, 1), make([]byte, Lanes)
		return func() { k.Mex(classes, hit, Lanes, 10) }
	})
}

func BenchmarkClash(b *testing.B) {
	each(b, 256*Lanes, func(k Set, d dice) func() {
		classes, taps := below[byte](d, 1024+Slack, 80), d.taps(256, 1, 1024, 64)
		return func() { k.Clash(classes, 1024, taps) }
	})
}

func BenchmarkMatch(b *testing.B) {
	each(b, 3*1024, func(k Set, d dice) func() {
		pattern, gaps, classes := below[byte](d, 1024, 64), below[byte](d, 1024, 2), below[byte](d, 2048, 64)
		return func() { k.Match(pattern, gaps, classes[7:], 9) }
	})
}

func BenchmarkPublish(b *testing.B) {
	each(b, Lanes, func(k Set, d dice) func() {
		planes, classes := make([]byte, 10*Lanes), below[byte](d, Lanes, 80)
		return func() { k.Publish(planes, Lanes, 10, classes) }
	})
}

// The registers' rates count a byte for each heap.
func BenchmarkRegister16(b *testing.B) { benchRegister(b, 16, 6, 4, 11) }
func BenchmarkRegister32(b *testing.B) { benchRegister(b, 32, 2, 10, 20) }

func benchRegister(b *testing.B, classes, leastLag, near, far int) {
	b.Helper()
	each(b, benchReach, func(k Set, d dice) func() {
		taps := append(d.taps(near-2, leastLag, 17, classes), ClassTap(leastLag, 0), ClassTap(29, 1))
		r, bytes := k.Register(append(taps, d.taps(far, Lanes, 1024, classes)...), classes), below[byte](d, 1024+benchReach+Slack, classes)
		return func() { r.Run(bytes, 1024, benchReach) }
	})
}

// The keys that the sifts look for are in one row or in four, and no pair has them.
func BenchmarkSift1(b *testing.B) { benchSift(b, 1, Set.Sift) }
func BenchmarkSift4(b *testing.B) { benchSift(b, 4, Set.Sift) }
func BenchmarkMark(b *testing.B)  { benchSift(b, 4, Set.Mark) }

func benchSift(b *testing.B, rows int, sift func(Set, *Page, int, *Pairs) int) {
	b.Helper()
	each(b, 4*4096, func(k Set, d dice) func() {
		keys, open := keysOf(below[uint16](d, 2*4096+3, PageKeys/2)), new(Page)
		for row := range rows {
			open[len(open)/2+2*row] = 1
		}
		pairs := &Pairs{A: keys, B: keys, J: 4099}
		for run := range int32(MostRuns) {
			pairs.Runs = append(pairs.Runs, run*RunPairs)
		}
		return func() { sift(k, open, 0, pairs) }
	})
}

func BenchmarkTranspose(b *testing.B) {
	const taps = 1024
	each(b, taps*TransposeHeaps, func(k Set, d dice) func() {
		rows, plane, offsets := make([]byte, (taps+64)*TransposeHeaps), below[byte](d, 4*taps+Slack, 256), make([]int32, taps)
		for i := range offsets {
			offsets[i] = int32(4*i + d.IntN(4))
		}
		return func() { k.Transpose(rows, taps+64, plane, offsets) }
	})
}

// These start from half a page of keys, and clear most of them.
func BenchmarkSiftFresh(b *testing.B) { benchFresh(b, Set.Sift) }
func BenchmarkMarkFresh(b *testing.B) { benchFresh(b, Set.Mark) }

func benchFresh(b *testing.B, sift func(Set, *Page, int, *Pairs) int) {
	b.Helper()
	each(b, 4*4096, func(k Set, d dice) func() {
		keys := keysOf(below[uint16](d, 2*4096, PageKeys/2))
		pairs := &Pairs{A: keys, B: keys, J: 4096}
		for run := range int32(MostRuns) {
			pairs.Runs = append(pairs.Runs, run*RunPairs)
		}
		return func() {
			var open Page
			for w := range len(open) / 2 {
				open[w] = ^uint64(0)
			}
			sift(k, &open, 0, pairs)
		}
	})
}

func BenchmarkRoll(b *testing.B) {
	each(b, 2*4096, func(k Set, _ dice) func() {
		hashes, values := new([Lanes]uint16), make([]uint16, 4096)
		return func() { k.Roll(hashes, values, 1, 3) }
	})
}

func BenchmarkRows(b *testing.B) {
	each(b, 6*Lanes, func(k Set, d dice) func() {
		classes, hit, table := make([]byte, Lanes), d.bits(6*Lanes, 2), NewRowTable(d.taps(24, 1, Lanes, 32))
		before, after := table.After(classes), new(Free)
		return func() { k.Rows(classes, hit, Lanes, 6, table, &before, after) }
	})
}

func BenchmarkTryParts(b *testing.B) {
	const rows = 16
	each(b, rows*BatchParts*2*RowHeaps, func(k Set, d dice) func() {
		w, list := randomWalk(d.Rand, 100), make([]Row, rows, rows+RowSlack)
		runs := []PartRun{{Count: BatchParts, Origin: MostColumns * WindowLabels}}
		return func() { k.TryParts(&w, runs, list) }
	})
}

func BenchmarkProbe(b *testing.B) {
	each(b, 2*Lanes*1024, func(k Set, d dice) func() {
		keys, probes, taps := keysOf(below[uint16](d, 8192+Lanes, PageKeys)), new(Probes), make([]KeyTap, 1024)
		for i := range taps {
			taps[i] = NewKeyTap(int32(8*i+d.IntN(8)), uint16(i))
		}
		return func() { k.Probe(probes, keys, 0, taps) }
	})
}
