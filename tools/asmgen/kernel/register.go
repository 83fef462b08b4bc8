package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layouts of stepPlan, stepTap and rowPlan in engine/internal/kernel.
const (
	stepSlide  = 0
	stepLow    = 16
	stepHigh   = 32
	stepEight  = 48
	stepPicks  = 64 // six of: pick, class
	stepStride = 256
	stepCount  = 264
	stepMids   = 272
	stepFars   = 280

	tapSize   = 64
	tapOffset = 48 // after the low table, the high table and the class

	rowsClear = 0
	rowsRow   = 8 * 64 * 4
	rowShift  = 9
)

// step finishes as many heaps at once as the shortest lag allows. The last 16 classes stay in a
// register, a heap's options are a 16-bit lane, and far taps run one group of steps ahead.
func step(nearTaps int) {
	s := avx2
	p := s.function(fmt.Sprint("step", nearTaps), "classes *byte, heaps int, plan *byte, mid *byte, far *byte", "int")
	next, end, plan, mid, far := p[0], p[1], p[2], p[3], p[4]
	ADDQ(next, end)
	stride := clone(at(plan, stepStride))
	sets, later := GP64(), GP64()
	LEAQ(AllocLocal(160), sets)
	LEAQ(at(sets, 80), later)
	loadX := func(m Mem) reg.VecVirtual {
		x := XMM()
		VMOVDQU(m, x)
		return x
	}
	window := loadX(at(next, -16))
	hot, nibble := loadX(oneHot(0)), loadX(splat(15))
	clearLow, clearHigh := loadX(firstClear(0, 16)), loadX(firstClear(4, 16))

	farSets := func(label string, from, to reg.Register) {
		sum := s.zeros(2)
		tap := clone(far)
		repeat(label, clone(at(plan, stepFars)), func() {
			offset := GP64()
			MOVLQSX(at(tap, tapOffset), offset)
			x := s.load(indexed(from, offset, 1, 0))
			for plane, v := range sum {
				table := YMM()
				VBROADCASTI128(at(tap, 16*plane), table)
				VPSHUFB(x, table, table)
				VPOR(table, v, v)
			}
			advance(tap, tapSize)
		})
		low, high := YMM(), YMM()
		VPUNPCKLBW(sum[1], sum[0], low)
		VPUNPCKHBW(sum[1], sum[0], high)
		for i, v := range []reg.VecVirtual{low, high} {
			VMOVDQU(v.AsX(), at(to, 16*i))
			VEXTRACTI128(U8(1), v, at(to, 32+16*i))
		}
	}
	farSets("first", next, sets)

	Label("group")
	ahead := clone(stride)
	IMULQ(at(plan, stepCount), ahead)
	ADDQ(next, ahead)
	farSets("far", ahead, later)
	set, seen := clone(sets), XMM()
	VPXOR(seen, seen, seen)

	Label("step")
	options := loadX(at(set, 0))
	tap := clone(mid)
	repeat("mid", clone(at(plan, stepMids)), func() {
		offset, x := GP64(), XMM()
		MOVLQSX(at(tap, tapOffset), offset)
		VMOVQ(indexed(next, offset, 1, 0), x)
		VPUNPCKLBW(x, x, x)
		VPXOR(at(tap, 32), x, x)
		VPSHUFB(x, hot, x)
		VPOR(x, options, options)
		advance(tap, tapSize)
	})
	terms := []reg.VecVirtual{options}
	for t := range nearTaps {
		x := XMM()
		VPSHUFB(at(plan, stepPicks+32*t), window, x)
		VPXOR(at(plan, stepPicks+32*t+16), x, x)
		VPSHUFB(x, hot, x)
		terms = append(terms, x)
	}
	for len(terms) > 1 {
		VPOR(terms[1], terms[0], terms[0])
		terms = append(terms[2:], terms[0])
	}
	least, high, highBase := terms[0], XMM(), XMM()
	s.byNibble(least, high, clearLow, clearHigh, nibble)
	VPMINUB(high, least, least)
	// The old classes join both halves before the last minimum, which keeps them off the critical path.
	VPSHUFB(at(plan, stepSlide), window, window)
	VPOR(at(plan, stepEight), window, highBase)
	VPSHUFB(at(plan, stepHigh), least, high)
	VPSHUFB(at(plan, stepLow), least, least)
	VPOR(highBase, high, high)
	VPOR(window, least, least)
	VPMINUB(high, least, window)
	VPOR(window, seen, seen)
	ADDQ(stride, next)
	VMOVHPS(window, at(next, -8))
	LEAQ(indexed(set, stride, 2, 0), set)
	CMPQ(next, ahead)
	JCS(LabelRef("step"))

	overflow := GP32()
	VPSLLW(U8(3), seen, seen)
	VPMOVMSKB(seen, overflow)
	TESTL(overflow, overflow)
	JNZ(LabelRef("overflow"))
	XCHGQ(sets, later)
	CMPQ(next, end)
	JCS(LabelRef("group"))
	JMP(LabelRef("done"))

	Label("overflow")
	IMULQ(at(plan, stepCount), stride)
	SUBQ(stride, next)
	Label("done")
	start := GP64()
	Load(Param("classes"), start)
	SUBQ(start, next)
	result(next)
}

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
