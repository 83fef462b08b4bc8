package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gather ORs a group's sources in registers, and only then permutes the bits of each byte.
func (s isa) gather(width int) {
	p := s.function(fmt.Sprintf("gather%d", width), "hit *byte, planes *byte, program *int32, words int, flips *byte", "")
	hit, planes, program, end, flips := p[0], p[1], p[2], p[3], p[4]
	LEAQ(indexed(program, end, 4, 0), end)
	nibble := s.load(splat(15))

	Label("group")
	sources, target, flip := GP64(), relative(hit, at(program, 4)), GP64()
	MOVLQSX(at(program, 0), sources)
	MOVLQSX(at(program, 8), flip)
	SHLQ(U8(6), flip)
	ADDQ(flips, flip)
	sum := s.zeros(width / s.bytes)
	advance(program, 12)
	repeat("source", sources, func() {
		s.orFrom(relative(planes, at(program, 0)), sum)
		advance(program, 4)
	})
	low, high := s.vector(), s.vector()
	if s.wide() {
		VPBROADCASTQ(at(flip, 32), low)
	} else {
		VBROADCASTI128(at(flip, 0), low)
		VBROADCASTI128(at(flip, 16), high)
	}
	for i, v := range sum {
		if s.wide() {
			VGF2P8AFFINEQB(U8(0), low, v, v)
		} else {
			spare := YMM()
			s.byNibble(v, spare, low, high, nibble)
			VPOR(spare, v, v)
		}
		s.or(at(target, i*s.bytes), v, v)
		s.move(v, at(target, i*s.bytes))
	}
	CMPQ(program, end)
	JCS(LabelRef("group"))
	finish()
}

// mex takes the least over the planes of each one's first clear bit; a full byte gives 255.
func (s isa) mex() {
	p := s.function("mex", "classes *byte, hit *byte, stride int, planes int", "uint64")
	classes, hit, stride, planes := p[0], p[1], p[2], p[3]
	low, high := s.load(firstClear(0, 255)), s.load(firstClear(4, 255))
	nibble, eight, base := s.load(splat(15)), s.load(splat(8)), s.zeros(1)[0]
	least := make([]reg.VecVirtual, 64/s.bytes)
	for i := range least {
		least[i] = s.load(splat(0xff))
	}
	repeat("plane", planes, func() {
		for i, v := range least {
			x, spare := s.load(at(hit, i*s.bytes)), s.vector()
			s.byNibble(x, spare, low, high, nibble)
			VPMINUB(spare, x, x)
			VPADDUSB(base, x, x)
			VPMINUB(x, v, v)
		}
		VPADDB(eight, base, base)
		ADDQ(stride, hit)
	})
	for i, v := range least {
		s.move(v, at(classes, i*s.bytes))
		s.xor(splat(0xff), v, v)
	}
	result(differences{s, least}.matches())
}

// signs gathers the top bits of 64 bytes.
func signs(vs []reg.VecVirtual) reg.GPVirtual {
	mask, upper := GP64(), GP64()
	VPMOVMSKB(vs[0], mask.As32())
	VPMOVMSKB(vs[1], upper.As32())
	SHLQ(U8(32), upper)
	ORQ(upper, mask)
	return mask
}

// differences tracks, for each of 64 lanes, the least xor seen; a zero is a match.
type differences struct {
	isa
	least []reg.VecVirtual
}

func (s isa) differences() differences {
	d := differences{s, make([]reg.VecVirtual, 64/s.bytes)}
	for i := range d.least {
		d.least[i] = s.load(splat(0xff))
	}
	return d
}

// add takes in x xor y xor z, but for the gaps, for the i-th vector of lanes. It spoils x.
func (d differences) add(i int, x, y reg.VecVirtual, z Mem, gaps ...Mem) {
	if d.wide() {
		VPTERNLOGQ(xor3, z, y, x)
	} else {
		VPXOR(z, x, x)
		VPXOR(y, x, x)
	}
	for _, g := range gaps {
		d.or(g, x, x)
	}
	VPMINUB(x, d.least[i], d.least[i])
}

func (d differences) matches() reg.GPVirtual {
	if d.wide() {
		k, mask := K(), GP64()
		VPTESTNMB(d.least[0], d.least[0], k)
		KMOVQ(k, mask)
		return mask
	}
	none := d.zeros(1)[0]
	for _, v := range d.least {
		VPCMPEQB(none, v, v)
	}
	return signs(d.least)
}

// clash takes two taps a turn.
func (s isa) clash() {
	p := s.function("clash", "classes *byte, taps *byte, pairs int", "uint64")
	classes, taps, pairs := p[0], p[1], p[2]
	d := s.differences()
	own := make([]reg.VecVirtual, len(d.least))
	for i := range own {
		own[i] = s.load(at(classes, i*s.bytes))
	}
	// Each tap of a pair has its own least, or their latencies would add up.
	sums := [2]differences{d, s.differences()}
	repeat("pair", pairs, func() {
		for t, d := range sums {
			offset := GP64()
			MOVLQSX(at(taps, 8*t), offset)
			for i := range own {
				x := s.vector()
				VPBROADCASTD(at(taps, 8*t+4), x)
				d.add(i, x, own[i], indexed(classes, offset, 1, i*s.bytes))
			}
		}
		advance(taps, 16)
	})
	for i, v := range d.least {
		VPMINUB(sums[1].least[i], v, v)
	}
	result(d.matches())
}

func (s isa) match() {
	p := s.function("match", "a *byte, gaps *byte, b *byte, words int, class uint64", "uint64")
	a, gaps, b, words := p[0], p[1], p[2], p[3]
	class, d := s.broadcast(VPBROADCASTB, p[4]), s.differences()
	repeat("word", words, func() {
		for i := range d.least {
			d.add(i, s.load(at(a, i*s.bytes)), class, at(b, i*s.bytes), at(gaps, i*s.bytes))
		}
		advance(a, 64)
		advance(gaps, 64)
		advance(b, 64)
	})
	result(d.matches())
}

// publish adds 0x78 with saturation: that sets the top bit of every class outside the plane,
// which the shuffle then turns into 0.
func (s isa) publish() {
	p := s.function("publish", "planes *byte, stride int, count int, classes *byte", "")
	planes, stride, count := p[0], p[1], p[2]
	table, eight, bias := s.load(oneHot(8)), s.load(splat(8)), s.load(splat(0x78))
	classes := make([]reg.VecVirtual, 64/s.bytes)
	for i := range classes {
		classes[i] = s.load(at(p[3], i*s.bytes))
	}
	repeat("plane", count, func() {
		for i, c := range classes {
			x := s.vector()
			VPADDUSB(bias, c, x)
			VPSHUFB(x, table, x)
			s.move(x, at(planes, i*s.bytes))
			VPSUBB(eight, c, c)
		}
		ADDQ(stride, planes)
	})
	finish()
}

// bankPlanes is the number of planes that one 6-bit index can fill, with its last entry kept for "none".
const bankPlanes = 7

// permute makes the one-hot bytes of 64 heaps from their classes in registers, two taps a turn.
func permute(planes int) {
	s := avx512
	p := s.function(fmt.Sprint("permute", planes), "hit *byte, stride int, classes *byte, taps *byte, pairs int, base uint64", "")
	hit, stride, classes, taps, pairs := p[0], p[1], p[2], p[3], p[4]
	base, bank, none := s.broadcast(VPBROADCASTB, p[5]), s.load(splat(8*bankPlanes)), s.load(splat(63))
	var tables []reg.VecVirtual
	for plane := range min(planes, bankPlanes) {
		tables = append(tables, s.load(planeOf(plane)))
	}
	sum := s.zeros(planes)
	repeat("pair", pairs, func() {
		var options, index [2]reg.VecVirtual
		for t := range options {
			offset := GP64()
			options[t], index[t] = ZMM(), ZMM()
			MOVLQSX(at(taps, 8*t), offset)
			VPBROADCASTD(at(taps, 8*t+4), options[t])
			VPXORQ(indexed(classes, offset, 1, 0), options[t], options[t])
			VPSUBB(base, options[t], options[t])
		}
		for plane, v := range sum {
			bits := [2]reg.VecVirtual{ZMM(), ZMM()}
			for t := range options {
				if plane == bankPlanes {
					VPSUBB(bank, options[t], options[t])
				}
				if plane%bankPlanes == 0 {
					VPMINUB(none, options[t], index[t])
				}
				VPERMB(tables[plane%bankPlanes], index[t], bits[t])
			}
			VPTERNLOGQ(or3, bits[0], bits[1], v)
		}
		advance(taps, 16)
	})
	for _, v := range sum {
		VPORQ(at(hit, 0), v, v)
		s.move(v, at(hit, 0))
		ADDQ(stride, hit)
	}
	finish()
}

// permuteNibbles is permute for AVX2: up to eight planes of 32 heaps, from one shuffle index for each two.
func permuteNibbles(planes int) {
	s := avx2
	p := s.function(fmt.Sprint("permute", planes), "hit *byte, stride int, classes *byte, taps *byte, count int, base uint64", "")
	hit, stride, classes, taps, count := p[0], p[1], p[2], p[3], p[4]
	base, bias := s.broadcast(VPBROADCASTB, p[5]), s.load(splat(0x70))
	low, high, sixteen := s.load(oneHot(0)), s.load(oneHot(8)), s.load(splat(16))
	sum := s.zeros(planes)
	repeat("tap", count, func() {
		offset, option := GP64(), YMM()
		MOVLQSX(at(taps, 0), offset)
		VPBROADCASTD(at(taps, 4), option)
		VPXOR(indexed(classes, offset, 1, 0), option, option)
		for plane := 0; plane < len(sum); plane += 2 {
			index, x := YMM(), YMM()
			if plane == 0 {
				VPSUBB(base, option, option)
			} else {
				VPSUBB(sixteen, option, option)
			}
			VPADDUSB(bias, option, index)
			VPSHUFB(index, low, x)
			VPSHUFB(index, high, index)
			VPOR(x, sum[plane], sum[plane])
			VPOR(index, sum[plane+1], sum[plane+1])
		}
		advance(taps, 8)
	})
	for _, v := range sum {
		VPOR(at(hit, 0), v, v)
		VMOVDQU(v, at(hit, 0))
		ADDQ(stride, hit)
	}
	finish()
}

// planeOf is the byte permutation from a class below 64 to its one-hot byte in a plane.
func planeOf(plane int) Mem {
	return constant(fmt.Sprint("plane", plane), func(i int) int {
		if i>>3 == plane {
			return 1 << (i & 7)
		}
		return 0
	})
}
