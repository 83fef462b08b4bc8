package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// scan tests 64 splits a turn, and returns how many it knows to miss: all before the first hit, or
// with AVX2 all before its turn. high points at its last value.
func (s isa) scan() {
	p := s.function("scan", "low *uint16, high *uint16, turns int, target uint64", "int")
	low, high, turns := p[0], p[1], p[2]
	target := s.broadcast(VPBROADCASTW, p[3])
	SUBQ(U8(62), high)
	var reverse, upper reg.VecVirtual
	var fromNext reg.OpmaskVirtual
	if s.wide() {
		// One permutation both rotates and reverses.
		reverse, fromNext = lines(high, s.rotations())
		order := s.load(reverseWords())
		VPERMB(reverse, order, reverse)
		// The mask keeps this load from touching a line that lies wholly past the values.
		upper = ZMM()
		VMOVDQU8_Z(at(high, 64), fromNext, upper)
	} else {
		reverse = s.load(reverseLane())
	}
	done, masks := zero(), []reg.OpmaskVirtual{K(), K()}
	repeat("turn", turns, func() {
		if s.wide() {
			for i, k := range masks {
				line, x := s.load(at(high, -64*i)), ZMM()
				VPBLENDMB(upper, line, fromNext, x)
				VMOVDQA64(line, upper)
				VPERMB(x, reverse, x)
				VPTERNLOGQ(xor3, at(low, 64*i), target, x)
				VPTESTNMW(x, x, k)
			}
			KORTESTD(masks[0], masks[1])
		} else {
			equal := s.zeros(1)[0]
			for i := range 4 {
				x := YMM()
				VPERMQ(U8(0x4e), at(high, 32-32*i), x)
				VPSHUFB(reverse, x, x)
				VPXOR(at(low, 32*i), x, x)
				VPCMPEQW(target, x, x)
				VPOR(x, equal, equal)
			}
			VPTEST(equal, equal)
		}
		JNZ(LabelRef("hit"))
		advance(low, 128)
		SUBQ(U32(128), high)
		advance(done, 64)
	})
	result(done)

	Label("hit")
	if s.wide() {
		lane := GP64()
		KUNPCKDQ(masks[0], masks[1], masks[0])
		KMOVQ(masks[0], lane)
		TZCNTQ(lane, lane)
		ADDQ(lane, done)
	}
	result(done)
}

// witness keeps a group's settled heaps in registers and looks for open ones after every eight entries.
func witness() {
	s := avx2
	p := s.function("witness", "left *[128]byte, open *byte, groups int, bits *byte, list *int32, turns int", "int")
	left, open, groups, bits, list, turns := p[0], p[1], p[2], p[3], p[4], p[5]
	ones := s.load(splat(0xff))
	done := zero()
	repeat("group", groups, func() {
		settled := make([]reg.VecVirtual, 128/s.bytes)
		for i := range settled {
			settled[i] = s.vector()
			s.xor(at(open, i*s.bytes), ones, settled[i])
		}
		entry, rest := clone(list), clone(turns)
		Label("test")
		all := s.vector()
		s.and(settled[0], settled[1], all)
		s.and(settled[2], all, all)
		s.and(settled[3], all, all)
		VPTEST(ones, all)
		JCS(LabelRef("next"))
		DECQ(rest)
		JS(LabelRef("leftover"))
		for e := range 8 {
			s.orFrom(relative(bits, at(entry, 4*e)), settled)
		}
		advance(entry, 32)
		JMP(LabelRef("test"))

		Label("leftover")
		for i, v := range settled {
			s.xor(ones, v, v)
			s.move(v, at(left, i*s.bytes))
		}
		JMP(LabelRef("group_end"))

		Label("next")
		advance(open, 128)
		advance(bits, 128)
		INCQ(done)
	})
	result(done)
}

// spread compares each 64 heaps with four classes, so that a load serves four bitsets.
func (s isa) spread() {
	p := s.function("spread", "bits *byte, stride int, classes *byte, words int, first uint64", "")
	bits, stride, classes, words, class := p[0], p[1], p[2], p[3], p[4]
	var wanted []reg.VecVirtual
	var rows []reg.GPVirtual
	for range 4 {
		wanted, rows = append(wanted, s.broadcast(VPBROADCASTB, class)), append(rows, clone(bits))
		INCQ(class)
		ADDQ(stride, bits)
	}
	offset := zero()
	repeat("word", words, func() {
		for half := range 64 / s.bytes {
			x := s.load(indexed(classes, offset, 8, 32*half))
			for i, row := range rows {
				if s.wide() {
					k := K()
					VPCMPEQB(x, wanted[i], k)
					KMOVQ(k, indexed(row, offset, 1, 0))
					continue
				}
				equal, mask := YMM(), GP32()
				VPCMPEQB(x, wanted[i], equal)
				VPMOVMSKB(equal, mask)
				MOVL(mask, indexed(row, offset, 1, 4*half))
			}
		}
		advance(offset, 8)
	})
	finish()
}

// count leaves its two sums spread over the lanes of two vectors.
func (s isa) count() {
	p := s.function("count", "sums *[2][8]uint64, bits *byte, vectors int", "")
	sums, bits, vectors := p[0], p[1], p[2]
	total := s.zeros(3)
	even, nibble := s.load(splat(0x55)), s.load(splat(15))
	var tables []reg.VecVirtual
	if !s.wide() {
		tables = append(tables,
			s.load(constant("evenBits", func(i int) int { return i&1 + i>>2&1 })),
			s.load(constant("oddBits", func(i int) int { return i>>1&1 + i>>3&1 })))
	}
	repeat("vector", vectors, func() {
		for parity := range 2 {
			x := s.load(at(bits, 0))
			switch {
			case !s.wide():
				spare := YMM()
				s.byNibble(x, spare, tables[parity], tables[parity], nibble)
				VPADDB(spare, x, x)
				VPSADBW(total[2], x, x)
			case parity == 0:
				VPANDQ(x, even, x)
				VPOPCNTQ(x, x)
			default:
				VPANDNQ(x, even, x)
				VPOPCNTQ(x, x)
			}
			VPADDQ(x, total[parity], total[parity])
		}
		advance(bits, s.bytes)
	})
	s.move(total[0], at(sums, 0))
	s.move(total[1], at(sums, 64))
	finish()
}

func (s isa) widen() {
	p := s.function("widen", "open *byte, base *byte, above *byte, equal *byte, vectors int, pattern uint64", "")
	open, base, above, equal, vectors := p[0], p[1], p[2], p[3], p[4]
	pattern := s.broadcast(VPBROADCASTQ, p[5])
	offset := zero()
	repeat("vector", vectors, func() {
		x, y := s.load(indexed(equal, offset, 1, 0)), s.vector()
		s.and(pattern, x, y)
		s.or(indexed(base, offset, 1, 0), y, y)
		s.or(indexed(above, offset, 1, 0), x, x)
		s.move(y, indexed(open, offset, 1, 0))
		s.move(x, indexed(above, offset, 1, 0))
		advance(offset, s.bytes)
	})
	finish()
}

func expand() {
	s := avx2
	p := s.function("expand", "values *uint16, classes *byte, vectors int, tables *[4][16]byte", "")
	values, classes, vectors := p[0], p[1], p[2]
	var tables [4]reg.VecVirtual
	for i := range tables {
		tables[i] = YMM()
		if i == 2 {
			VPBROADCASTQ(at(p[3], 16*i), tables[i])
		} else {
			VBROADCASTI128(at(p[3], 16*i), tables[i])
		}
	}
	nibble := s.load(splat(15))
	repeat("vector", vectors, func() {
		x, y, high := YMM(), YMM(), YMM()
		VPERMQ(U8(0xd8), at(classes, 0), x)
		VPSRLW(U8(4), x, high)
		VPAND(nibble, high, high)
		VPSHUFB(high, tables[3], high)
		s.byNibble(x, y, tables[0], tables[1], nibble)
		VPXOR(y, x, x)
		VPXOR(tables[2], x, x)
		VPUNPCKLBW(high, x, y)
		VPUNPCKHBW(high, x, x)
		VMOVDQU(y, at(values, 0))
		VMOVDQU(x, at(values, 32))
		advance(classes, 32)
		advance(values, 64)
	})
	finish()
}
