package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// classify packs the values' low bytes and their high bytes, and looks up both bytes of the image by nibble.
// Packing leaves the heaps out of order by eights, which keeps their parity, and one permutation at the end mends that.
func (s isa) classify() {
	p := s.function("classify", "classes *byte, values *uint16, turns int, tables *byte, xor uint64, greatest uint64", "")
	classes, values, turns, tables := p[0], p[1], p[2], p[3]
	xor, greatest := s.broadcast(VPBROADCASTW, p[4]), s.broadcast(VPBROADCASTB, p[5])
	nibble, none := s.load(splat(15)), s.zeros(1)[0]
	lowBytes := s.load(constant("lowBytes", func(i int) int { return 0xff * (1 - i%2) }))
	// The layout of Classifier in engine/internal/kernel.
	table := func(nibble, half int) reg.VecVirtual { return s.everyLane(at(tables, 32*nibble+16*half)) }
	const offsets = 4
	// The values mostly come from memory, a few pages at a time, which is too few for the processor to fetch ahead.
	line := clone(values)
	repeat("fetch", clone(turns), func() {
		for offset := 0; offset < 2*s.bytes; offset += 64 {
			PREFETCHT0(at(line, offset))
		}
		advance(line, 2*s.bytes)
	})
	repeat("turn", turns, func() {
		var words, high [2]reg.VecVirtual
		for i := range words {
			words[i], high[i] = s.vector(), s.vector()
			s.xor(at(values, i*s.bytes), xor, words[i])
			VPSRLW(U8(8), words[i], high[i])
			s.and(lowBytes, words[i], words[i])
		}
		image := [2]reg.VecVirtual{table(offsets, 0), table(offsets, 1)}
		for place, pair := range [][2]reg.VecVirtual{words, high} {
			nibbles := [2]reg.VecVirtual{s.vector(), s.vector()}
			VPACKUSWB(pair[1], pair[0], nibbles[0])
			VPSRLW(U8(4), nibbles[0], nibbles[1])
			for i, index := range nibbles {
				s.and(nibble, index, index)
				for half, sum := range image {
					x := table(2*place+i, half)
					VPSHUFB(index, x, x)
					s.xor(x, sum, sum)
				}
			}
		}
		beyond := s.vector()
		VPSUBUSB(greatest, image[0], beyond)
		s.or(image[1], beyond, beyond)
		VPMINUB(splat(1), beyond, beyond)
		VPSUBB(beyond, none, beyond)
		s.or(image[0], beyond, beyond)
		s.move(s.unpackedOrder(beyond), at(classes, 0))
		advance(values, 2*s.bytes)
		advance(classes, s.bytes)
	})
	finish()
}

// everyLane repeats 16 bytes through a vector.
func (s isa) everyLane(from Mem) reg.VecVirtual {
	v := s.vector()
	if s.wide() {
		VBROADCASTI32X4(from, v)
	} else {
		VBROADCASTI128(from, v)
	}
	return v
}

// unpackedOrder undoes a pack's taking eight bytes from each source by turns.
func (s isa) unpackedOrder(v reg.VecVirtual) reg.VecVirtual {
	if s.wide() {
		VPERMB(v, s.load(constant("unpacked", func(i int) int { return i/8%4*16 + i/32*8 + i%8 })), v)
	} else {
		VPERMQ(U8(0xd8), v, v)
	}
	return v
}
