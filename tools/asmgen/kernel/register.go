package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of rowPlan in engine/internal/kernel.
const (
	rowsClear = 0
	rowsRow   = 8 * 64 * 4
	rowShift  = 9
)

// farSets builds four byte planes for 64 heaps, then interleaves them into 32-bit sets.
func (s isa) farSets() {
	p := s.function("farSets", "sets *[64]uint32, classes *byte, taps *byte, count int", "")
	sets, classes := p[0], p[1]
	var tables [4]reg.VecVirtual
	var bias, sixteen reg.VecVirtual
	if s.wide() {
		for plane := range tables {
			tables[plane] = s.load(planeOf(plane))
		}
	} else {
		tables[0], tables[1] = s.load(oneHot(0)), s.load(oneHot(8))
		bias, sixteen = s.load(splat(0x70)), s.load(splat(16))
	}
	for half := range 64 / s.bytes {
		sum, taps := s.zeros(4), clone(p[2])
		repeat(fmt.Sprint("tap", half), clone(p[3]), func() {
			offset, option := GP64(), s.vector()
			MOVLQSX(at(taps, 0), offset)
			VPBROADCASTD(at(taps, 4), option)
			s.xor(indexed(classes, offset, 1, 32*half), option, option)
			index := s.vector()
			for plane, v := range sum {
				x := s.vector()
				if s.wide() {
					VPERMB(tables[plane], option, x)
				} else {
					if plane == 2 {
						VPXOR(sixteen, option, option)
					}
					if plane%2 == 0 {
						VPADDUSB(bias, option, index)
					}
					VPSHUFB(index, tables[plane%2], x)
				}
				s.or(x, v, v)
			}
			advance(taps, 8)
		})
		for i, byBytes := range []func(...Op){VPUNPCKLBW, VPUNPCKHBW} {
			low, high := s.vector(), s.vector()
			byBytes(sum[1], sum[0], low)
			byBytes(sum[3], sum[2], high)
			for j, byWords := range []func(...Op){VPUNPCKLWD, VPUNPCKHWD} {
				x := s.vector()
				byWords(high, low, x)
				for lane := range s.bytes / 16 {
					to := at(sets, 128*half+64*lane+32*i+16*j)
					if s.wide() {
						VEXTRACTI32X4(U8(lane), x, to)
					} else {
						VEXTRACTI128(U8(lane), x, to)
					}
				}
			}
		}
	}
	finish()
}

// rows finishes 64 heaps, eight at a time. Each finished heap ORs its class's row of options into
// the 64 heaps after those eight, held in vectors, and clears them from the rest of the eight, held
// in integer registers. It returns the OR of the classes, in which 32 shows an overflow.
func rows(leastLag int) {
	s := avx2
	p := s.function(fmt.Sprint("rows", leastLag), "classes *byte, sets *[64]uint32, pending *[64]uint32, plan *uint32", "uint64")
	classes, sets, plan := p[0], p[1], p[3]
	due := AllocLocal(32)
	pending := make([]reg.VecVirtual, 8)
	for i := range pending {
		pending[i] = s.load(at(p[2], 32*i))
	}
	seen, turns := zero(), GP64()
	MOVQ(U32(8), turns)
	repeat("eight", turns, func() {
		VMOVDQU(pending[0], due)
		for i := range 7 {
			VMOVDQU(pending[i+1], pending[i])
		}
		VPXOR(pending[7], pending[7], pending[7])
		var free [8]reg.GPVirtual
		for i := range free {
			free[i] = GP64()
			MOVL(at(sets, 4*i), free[i].As32())
			ORL(due.Offset(4*i), free[i].As32())
			NOTL(free[i].As32())
		}
		for i, class := range free {
			TZCNTL(class.As32(), class.As32())
			for j := i + leastLag; j < 8; j++ {
				ANDL(indexed(plan, class, 4, rowsClear+256*(j-i)), free[j].As32())
			}
			MOVB(class.As8(), at(classes, i))
			ORQ(class, seen)
			SHLQ(U8(rowShift), class)
			ADDQ(plan, class)
			for m, v := range pending {
				VPOR(at(class, rowsRow+4*(8*(m+1)-i)), v, v)
			}
		}
		advance(classes, 8)
		advance(sets, 32)
	})
	out := GP64()
	Load(Param("pending"), out)
	for i, v := range pending {
		VMOVDQU(v, at(out, 32*i))
	}
	result(seen)
}
