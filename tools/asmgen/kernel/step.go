package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layouts of stepPlan and stepTap in engine/internal/kernel.
const (
	stepSlide  = 0
	stepLow    = 16
	stepHigh   = 32
	stepEight  = 48
	stepPicks  = 64 // six of: pick, class
	stepStride = 256
	stepGroup  = 264
	stepMids   = 272
	stepFars   = 280

	tapClass  = 64 // after the low and the high table
	tapOffset = 80
	tapSize   = 96
)

// stepper emits the step kernel, which finishes as many heaps at once as the shortest lag allows.
// The last 16 classes stay in a register, a heap's options are a 16-bit lane, and far taps run one
// group of steps ahead. It is bound by latency, so AVX-512 lends it instructions and not width.
type stepper struct {
	isa
	next, plan, mid, far reg.GPVirtual
	window, hot          reg.VecVirtual
}

func loadX(m Mem) reg.VecVirtual {
	x := XMM()
	VMOVDQU(m, x)
	return x
}

func (s isa) step(nearTaps int) {
	p := s.function(fmt.Sprint("step", nearTaps), "classes *byte, heaps int, plan *byte, mid *byte, far *byte", "int")
	k := stepper{isa: s, next: p[0], plan: p[2], mid: p[3], far: p[4]}
	end := p[1]
	ADDQ(k.next, end)
	stride := clone(at(k.plan, stepStride))
	sets, later := GP64(), GP64()
	LEAQ(AllocLocal(160), sets)
	LEAQ(at(sets, 80), later)
	k.window, k.hot = loadX(at(k.next, -16)), loadX(oneHot(0))
	slideIn := k.mex()
	k.farSets("first", k.next, sets)

	Label("group")
	ahead := clone(at(k.plan, stepGroup))
	ADDQ(k.next, ahead)
	k.farSets("far", ahead, later)
	set, seen := clone(sets), XMM()
	VPXOR(seen, seen, seen)

	Label("step")
	slideIn(k.options(loadX(at(set, 0)), nearTaps))
	VPOR(k.window, seen, seen)
	ADDQ(stride, k.next)
	VMOVHPS(k.window, at(k.next, -8))
	LEAQ(indexed(set, stride, 2, 0), set)
	CMPQ(k.next, ahead)
	JCS(LabelRef("step"))

	overflow := GP32()
	VPSLLW(U8(3), seen, seen)
	VPMOVMSKB(seen, overflow)
	TESTL(overflow, overflow)
	JNZ(LabelRef("overflow"))
	XCHGQ(sets, later)
	CMPQ(k.next, end)
	JCS(LabelRef("group"))
	JMP(LabelRef("done"))

	Label("overflow")
	SUBQ(at(k.plan, stepGroup), k.next)
	Label("done")
	start := GP64()
	Load(Param("classes"), start)
	SUBQ(start, k.next)
	result(k.next)
}

// join ORs the terms into the first, in as shallow a tree as may be.
func (k stepper) join(terms ...reg.VecVirtual) reg.VecVirtual {
	for len(terms) > 1 {
		if k.wide() && len(terms) > 2 {
			VPTERNLOGQ(or3, terms[2], terms[1], terms[0])
			terms = append(terms[3:], terms[0])
		} else {
			VPOR(terms[1], terms[0], terms[0])
			terms = append(terms[2:], terms[0])
		}
	}
	return terms[0]
}

// farSets writes the options that far taps give to 32 heaps, two taps a turn.
func (k stepper) farSets(label string, from, to reg.Register) {
	sum, tap := avx2.zeros(2), clone(k.far)
	repeat(label, clone(at(k.plan, stepFars)), func() {
		terms := [2][]reg.VecVirtual{{sum[0]}, {sum[1]}}
		for t := range 2 {
			offset := GP64()
			MOVLQSX(at(tap, tapSize*t+tapOffset), offset)
			classes := avx2.load(indexed(from, offset, 1, 0))
			for plane := range terms {
				x, table := YMM(), at(tap, tapSize*t+32*plane)
				if k.wide() {
					VPERMB(table, classes, x)
				} else {
					VBROADCASTI128(table, x)
					VPSHUFB(classes, x, x)
				}
				terms[plane] = append(terms[plane], x)
			}
		}
		for plane, v := range sum {
			if k.wide() {
				k.join(terms[plane]...)
			} else {
				VPOR(k.join(terms[plane][1:]...), v, v)
			}
		}
		advance(tap, 2*tapSize)
	})
	low, high := YMM(), YMM()
	VPUNPCKLBW(sum[1], sum[0], low)
	VPUNPCKHBW(sum[1], sum[0], high)
	for i, v := range []reg.VecVirtual{low, high} {
		VMOVDQU(v.AsX(), at(to, 16*i))
		VEXTRACTI128(U8(1), v, at(to, 32+16*i))
	}
}

// options adds what the middle and the near taps give. There is always one middle tap.
func (k stepper) options(set reg.VecVirtual, nearTaps int) reg.VecVirtual {
	middle := func(tap Mem) {
		offset, x := GP64(), XMM()
		MOVLQSX(tap.Offset(tapOffset), offset)
		VMOVQ(indexed(k.next, offset, 1, 0), x)
		VPUNPCKLBW(x, x, x)
		VPXOR(tap.Offset(tapClass), x, x)
		VPSHUFB(x, k.hot, x)
		VPOR(x, set, set)
	}
	middle(at(k.mid, 0))
	more := clone(at(k.plan, stepMids))
	TESTQ(more, more)
	JZ(LabelRef("near"))
	Label("middle")
	middle(indexed(k.mid, more, 1, 0))
	SUBQ(U8(tapSize), more)
	JNZ(LabelRef("middle"))

	Label("near")
	terms := []reg.VecVirtual{set}
	for t := range nearTaps {
		x := XMM()
		VPSHUFB(at(k.plan, stepPicks+32*t), k.window, x)
		VPXOR(at(k.plan, stepPicks+32*t+16), x, x)
		VPSHUFB(x, k.hot, x)
		terms = append(terms, x)
	}
	return k.join(terms...)
}

// mex loads its constants, and returns the code that slides the mex of each set into the window.
// A full set gives 16.
func (k stepper) mex() func(sets reg.VecVirtual) {
	if k.wide() {
		minusOne := loadX(splat(0xff))
		return func(sets reg.VecVirtual) {
			x := XMM()
			VPSUBW(minusOne, sets, x)
			VPANDN(sets, x, x)
			VPOPCNTW(x, x)
			VPSHUFB(at(k.plan, stepSlide), k.window, k.window)
			VPSHUFB(at(k.plan, stepLow), x, x)
			VPOR(x, k.window, k.window)
		}
	}
	nibble, clearLow, clearHigh := loadX(splat(15)), loadX(firstClear(0, 16)), loadX(firstClear(4, 16))
	return func(least reg.VecVirtual) {
		high, highBase := XMM(), XMM()
		k.byNibble(least, high, clearLow, clearHigh, nibble)
		VPMINUB(high, least, least)
		// The old classes join both halves before the last minimum, which keeps them off the critical path.
		VPSHUFB(at(k.plan, stepSlide), k.window, k.window)
		VPOR(at(k.plan, stepEight), k.window, highBase)
		VPSHUFB(at(k.plan, stepHigh), least, high)
		VPSHUFB(at(k.plan, stepLow), least, least)
		VPOR(highBase, high, high)
		VPOR(k.window, least, least)
		VPMINUB(high, least, k.window)
	}
}
