package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of pairPlan in engine/internal/kernel.
const (
	pairClasses  = 33
	pairRowShift = 8
	pairsNear    = 2 * pairClasses << pairRowShift
)

// Truth tables for VPTERNLOG.
const (
	and3 = U8(0x80)
	// neither sets the destination to the bits that it and the first source both lack.
	neither = U8(0x05)
	invert  = U8(0x0f)
)

// rowPairs finishes 64 heaps, two at a time. A word holds what is free to a pair. The pair in hand and the next two are
// in integer registers, and the 32 after those in vectors that slide down by a word each turn. So no class waits for a
// vector, and every row is loaded from whole cache lines. It returns the OR of the classes, in which 32 shows an overflow.
//
// lagOne says what the first heap of a pair gives the second: "Nothing", its "Own" class, or "Any" options.
func rowPairs(lagOne string) {
	s := avx512
	p := s.function("pairs"+lagOne, "classes *byte, sets *[64]uint32, pending *[64]uint32, plan *uint32", "uint64")
	classes, sets, pending, plan := p[0], p[1], p[2], p[3]
	near := func(second, ahead int, class reg.GPVirtual) Mem {
		return indexed(plan, class, 8, pairsNear+8*pairClasses*(3*second+ahead))
	}

	var word [3]reg.GPVirtual
	for i := range word {
		word[i] = clone(at(pending, 8*i))
		ORQ(at(sets, 8*i), word[i])
		NOTQ(word[i])
	}
	free := make([]reg.VecVirtual, 5)
	for i := range 4 {
		free[i] = s.load(at(pending, 64*i))
		VPTERNLOGQ(neither, at(sets, 64*i), free[i], free[i])
	}
	free[4] = s.load(splat(0xff))
	slide := func(words uint8) {
		for i := range 4 {
			VALIGNQ(U8(words), free[i], free[i+1], free[i])
		}
	}
	slide(2)

	seen, turns := zero(), GP64()
	MOVQ(U32(32), turns)
	repeat("pair", turns, func() {
		class := [2]reg.GPVirtual{GP64(), GP64()}
		RORXQ(U8(32), word[0], class[1])
		if lagOne == "Own" {
			own := GP32()
			BLSIL(word[0].As32(), own)
			ANDNL(class[1].As32(), own, class[1].As32())
		}
		MOVL(word[0].As32(), class[0].As32())
		TZCNTL(class[0].As32(), class[0].As32())
		if lagOne == "Any" {
			ANDL(near(0, 0, class[0]).Offset(4), class[1].As32())
		}
		TZCNTL(class[1].As32(), class[1].As32())
		for ahead := 1; ahead < len(word); ahead++ {
			ANDQ(near(0, ahead, class[0]), word[ahead])
			ANDQ(near(1, ahead, class[1]), word[ahead])
			MOVQ(word[ahead], word[ahead-1])
		}
		for i, c := range class {
			MOVB(c.As8(), at(classes, i))
			ORQ(c, seen)
			SHLQ(U8(pairRowShift), c)
			ADDQ(plan, c)
		}
		slide(1)
		for i, v := range free[:4] {
			VPTERNLOGQ(and3, at(class[1], pairClasses<<pairRowShift+64*i), s.load(at(class[0], 64*i)), v)
		}
		VMOVQ(free[0].AsX(), word[2])
		advance(classes, 2)
	})

	// The vectors start with the third word. The last two of theirs lie beyond every lag, and make room for the first two.
	first := XMM()
	VMOVQ(word[0], first)
	VPINSRQ(U8(1), word[1], first, first)
	below := ZMM()
	VSHUFI64X2(U8(0), first.AsZ(), first.AsZ(), below)
	for i, v := range free[:4] {
		x := ZMM()
		VALIGNQ(U8(6), below, v, x)
		VPTERNLOGQ(invert, x, x, x)
		s.move(x, at(pending, 64*i))
		below = v
	}
	result(seen)
}
