package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// dice makes the tests' inputs.
type dice struct{ *rand.Rand }

// bits returns bytes in which each bit is set once in `odds` times.
func (d dice) bits(size, odds int) []byte {
	set := make([]byte, size)
	for range 8 * size / odds {
		set[d.IntN(size)] |= 1 << d.IntN(8)
	}
	return set
}

func below[T byte | uint16](d dice, size, limit int) []T {
	list := make([]T, size)
	for i := range list {
		list[i] = T(d.IntN(limit))
	}
	return list
}

func (d dice) taps(count, leastLag, reach, classes int) []Tap {
	taps := make([]Tap, count)
	for i := range taps {
		taps[i] = ClassTap(leastLag+d.IntN(reach-leastLag), uint8(d.IntN(classes)))
	}
	return taps
}

func (d dice) program(groups, stride, reach int) (program []int32) {
	for range groups {
		sources := make([]int32, 1+d.IntN(12))
		for i := range sources {
			sources[i] = int32(-d.IntN(reach))
		}
		program = AppendGroup(program, stride*d.IntN(4), d.IntN(8), sources)
	}
	return program
}

// twins gives the same inputs to each vector set and to the portable one, and compares what comes out.
func twins[T comparable](t *testing.T, run func(k Set, d dice) []T) {
	t.Helper()
	if len(accelerated()) == 0 {
		t.Skip("this build has only the portable kernels, which the solver's tests cover")
	}
	for seed := range uint64(200) {
		want := run(portable{}, dice{rand.New(rand.NewPCG(seed, 0))})
		for _, k := range accelerated() {
			if got := run(k, dice{rand.New(rand.NewPCG(seed, 0))}); !slices.Equal(got, want) {
				t.Fatalf("%s differs from its twin with seed %d", k.Name(), seed)
			}
		}
	}
}

func TestScanFindsTheFirstSplit(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 0))}
	for range 3000 {
		size, limit := d.IntN(600), 1<<(4+d.IntN(13))
		low, high := below[uint16](d, size+40, limit)[d.IntN(40):][:size], below[uint16](d, size+40, limit)[d.IntN(40):][:size]
		target, want := uint16(d.IntN(limit)), -1
		for i := size - 1; i >= 0; i-- {
			if low[i]^high[size-1-i] == target {
				want = i
			}
		}
		for _, k := range Available() {
			if got := k.Scan(low, high, target); got != want {
				t.Fatalf("%s found %d of %d, want %d", k.Name(), got, size, want)
			}
		}
	}
}

func TestWitness(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		open, sets := d.bits(4*GroupBytes, 1+d.IntN(900)), d.bits(4096+Slack, 2)
		list := make([]int32, ListStep*d.IntN(4))
		for i := range list {
			list[i] = int32(-d.IntN(3000))
		}
		var left [GroupBytes]byte
		if at := k.Witness(&left, open, sets, 3000, list); at < len(open) {
			return append(left[:], byte(at/GroupBytes))
		}
		return nil
	})
}

func TestListHeaps(t *testing.T) {
	twins(t, func(k Set, d dice) []int32 {
		var heaps [ListRoom]int32
		group := (*[GroupBytes]byte)(d.bits(GroupBytes, 1+d.IntN(1<<d.IntN(12))))
		if d.IntN(20) == 0 {
			copy(group[:], slices.Repeat([]byte{0xff}, GroupBytes))
		}
		return heaps[:k.ListHeaps(&heaps, group, d.Int32N(1<<16))]
	})
}

func TestWinnow(t *testing.T) {
	twins(t, func(k Set, d dice) []int32 {
		classes, heaps := 64<<d.IntN(3), make([]int32, d.IntN(200))
		for i := range heaps {
			heaps[i] = d.Int32N(3000)
		}
		parts := SmallParts{Classes: [WinnowParts]byte(below[byte](d, WinnowParts, classes))}
		for i := range parts.Usable {
			parts.Usable[i] = 0xff * byte(min(d.IntN(4), 1))
		}
		others := below[byte](d, 3000+WinnowParts, classes)
		return heaps[:k.Winnow(heaps, others, &parts, uint8(d.IntN(classes)), uint8(d.IntN(classes)))]
	})
}

func TestWinnowValues(t *testing.T) {
	twins(t, func(k Set, d dice) []int32 {
		limit, heaps := 64<<d.IntN(5), make([]int32, d.IntN(200))
		for i := range heaps {
			heaps[i] = 100 + d.Int32N(3000)
		}
		parts, others := below[uint16](d, WinnowParts, limit), below[uint16](d, 3200+WinnowParts, limit)
		return heaps[:k.WinnowValues(heaps, others, d.IntN(200)-100, (*[WinnowParts]uint16)(parts), uint16(d.IntN(limit)))]
	})
}

func TestSpread(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		sets := d.bits(SpreadClasses*100, 2)
		k.Spread(sets, 100, below[byte](d, Lanes*(1+d.IntN(12)), 1<<(1+d.IntN(8))), uint8(d.IntN(200)>>d.IntN(8)))
		return sets
	})
}

func TestCount(t *testing.T) {
	twins(t, func(k Set, d dice) []uint64 {
		count := k.Count(d.bits(8*(1+d.IntN(99)), 1+d.IntN(4)))
		return count[:]
	})
}

func TestWiden(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		size := 8 * (1 + d.IntN(40))
		open, above := d.bits(size+64, 4), d.bits(size, 4)
		k.Widen(open, [][]byte{open, above}[d.IntN(2)], above, d.bits(size, 4), d.Uint64())
		return append(open, above...)
	})
}

func TestExpand(t *testing.T) {
	twins(t, func(k Set, d dice) []uint16 {
		var e Expansion
		for i := range e {
			copy(e[i][:], below[byte](d, 16, 256))
		}
		values := make([]uint16, 400)
		k.Expand(values, below[byte](d, Lanes*(1+d.IntN(6)), 256), &e)
		return values
	})
}

func TestGather(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		hit := d.bits(4*1100, 50)
		k.Gather(hit, d.bits(4096+Slack, 200), 3000, d.program(1+d.IntN(9), 1100, 3000), 64<<(2*d.IntN(2)))
		return hit
	})
}

func TestGatherNibbles(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		hit, program := d.bits(4*1100, 50), d.program(1+d.IntN(9), 1100, 3000)
		for i := 0; i < len(program); i += 3 + int(program[i]) {
			program[i+2] = d.Int32N(16)
		}
		rows := d.bits(4096+Slack, 2)
		for i := range rows {
			rows[i] |= byte(min(d.IntN(20), 1) << 7)
		}
		k.GatherNibbles(hit, 500, rows, 3000, program, 64<<(2*d.IntN(2)))
		return hit
	})
}

func TestPermute(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		hit := d.bits(31*100, 50)
		k.Permute(hit, 100, 2+d.IntN(30), below[byte](d, 1000+Slack, 256), 1000, d.taps(2*d.IntN(30), 0, 1000, 256))
		return hit
	})
}

func TestMex(t *testing.T) {
	twins(t, func(k Set, d dice) []uint64 {
		hit, classes := d.bits(31*100, 1+d.IntN(200)), make([]byte, Lanes)
		for i := range hit {
			hit[i] = ^hit[i]
		}
		out := []uint64{k.Mex(classes, hit, 100, 1+d.IntN(31))}
		for _, class := range classes {
			out = append(out, uint64(class))
		}
		return out
	})
}

func TestClashAndMatch(t *testing.T) {
	twins(t, func(k Set, d dice) []uint64 {
		limit := 1 << (3 + d.IntN(6))
		classes, size := below[byte](d, 1000+Slack, limit), Lanes*(1+d.IntN(4))
		return []uint64{
			k.Clash(classes, 1000, d.taps(2*d.IntN(20), 1, 1000, limit)),
			k.Match(below[byte](d, size, limit), below[byte](d, size, 2), classes[d.IntN(99):], uint8(d.IntN(limit))),
		}
	})
}

func TestPublish(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		planes := d.bits(31*100, 2)
		k.Publish(planes, 100, 1+d.IntN(31), below[byte](d, Lanes, 256))
		return planes
	})
}

func TestPublishNibbles(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		rows := d.bits(15*100, 2)
		k.PublishNibbles(rows, 100, 1+d.IntN(15), below[byte](d, Lanes, 256))
		return rows
	})
}

// Each register is held against the definition, with outliers and rare heaps in its history.
func TestRegistersGiveTheMex(t *testing.T) {
	const at, heaps = 320, 640
	d := dice{rand.New(rand.NewPCG(1, 0))}
	overflows := 0
	for range 1500 {
		classes := 16 << d.IntN(2)
		taps := append(d.taps(d.IntN(9), 1+d.IntN(12), 40, classes), d.taps(d.IntN(4*classes), 40, at, classes)...)
		if d.IntN(3) == 0 {
			taps = append(taps, ClassTap(1, uint8(d.IntN(2)))) // A lag of 1 has kernels of its own.
		}
		history := below[byte](d, at+heaps+Slack, classes)
		history[at-1-d.IntN(20)], history[d.IntN(at)] = None, byte(0xb0+d.IntN(16))
		for _, k := range Available() {
			r, got := k.Register(taps, classes), slices.Clone(history)
			done, want := r.Run(got, at, heaps), slices.Clone(history)
			fit := 0
			for ; fit < heaps; fit++ {
				var given [256]bool
				for _, tap := range taps {
					given[want[at+fit+int(tap.Offset)]^uint8(tap.Xor)] = true
				}
				if want[at+fit] = byte(slices.Index(given[:], false)); int(want[at+fit]) >= r.Limit() {
					overflows++
					break
				}
			}
			if done != fit-fit%Lanes || !slices.Equal(got[:at+done], want[:at+done]) {
				t.Fatalf("%s (%T) did %d heaps of %d, or did them wrong, with taps %v", k.Name(), r, done, fit, taps)
			}
		}
	}
	if overflows == 0 {
		t.Error("no register overflowed")
	}
}
