package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// listHeaps writes four heaps for each word that is not empty, since few hold more, and that spares the branches.
func listHeaps() {
	p := avx2.function("listHeaps", "heaps *int32, group *byte, first int", "int")
	heaps, group, first := p[0], p[1], p[2]
	none, words, count := avx2.zeros(1)[0], zero(), zero()
	for i := 3; i >= 0; i-- {
		x, empty := YMM(), GP32()
		VPCMPEQQ(at(group, 32*i), none, x)
		VMOVMSKPD(x, empty)
		SHLL(U8(4), words.As32())
		ORL(empty, words.As32())
	}
	XORL(U32(0xffff), words.As32())
	JZ(LabelRef("done"))
	Label("word")
	base, word, next, bits := GP64(), GP64(), GP64(), GP64()
	TZCNTQ(words, base)
	MOVQ(indexed(group, base, 8, 0), word)
	SHLQ(U8(6), base)
	ADDQ(first, base)
	LEAQ(indexed(heaps, count, 4, 0), next)
	POPCNTQ(word, bits)
	ADDQ(bits, count)
	Label("four")
	for i := range 4 {
		TZCNTQ(word, bits)
		ADDL(base.As32(), bits.As32())
		MOVL(bits.As32(), at(next, 4*i))
		BLSRQ(word, word)
	}
	LEAQ(at(next, 16), next)
	JNZ(LabelRef("four"))
	BLSRQ(words, words)
	JNZ(LabelRef("word"))
	Label("done")
	result(count)
}

// winnow keeps in registers what each part wants of its other. It notes the misses of up to 64 heaps as bits, and only
// then moves those heaps, so that no branch or address in the main loop depends on a hit.
func winnow() {
	const winnowParts = 192
	s := avx2
	p := s.function("winnow", "heaps *int32, count int, classes *byte, parts *byte, target uint64, greatest uint64", "int")
	heaps, count, classes, parts := p[0], p[1], p[2], p[3]
	target, greatest := s.broadcast(VPBROADCASTB, p[4]), s.broadcast(VPBROADCASTB, p[5])
	var wanted, usable [winnowParts / 32]reg.VecVirtual
	for i := range wanted {
		wanted[i], usable[i] = YMM(), YMM()
		VPXOR(at(parts, 32*i), target, wanted[i])
		VPMINUB(greatest, wanted[i], usable[i])
		VPCMPEQB(wanted[i], usable[i], usable[i])
		VPAND(at(parts, winnowParts+32*i), usable[i], usable[i])
	}
	front, kept := clone(heaps), zero()
	Label("some")
	some, missed := clone(U32(64)), zero()
	CMPQ(count, some)
	CMOVQLT(count, some)
	repeat("heap", some, func() {
		others, hits := relative(classes, indexed(heaps, some, 4, -4)), GP32()
		var found reg.VecVirtual
		for i := range wanted {
			x := YMM()
			VPCMPEQB(at(others, 32*i), wanted[i], x)
			VPAND(usable[i], x, x)
			if found != nil {
				VPOR(found, x, x)
			}
			found = x
		}
		VPMOVMSKB(found, hits)
		CMPL(hits, U8(1))
		ADCQ(missed, missed)
	})
	TESTQ(missed, missed)
	JZ(LabelRef("moved"))
	Label("move")
	heap := GP64()
	TZCNTQ(missed, heap)
	MOVL(indexed(heaps, heap, 4, 0), heap.As32())
	MOVL(heap.As32(), indexed(front, kept, 4, 0))
	INCQ(kept)
	BLSRQ(missed, missed)
	JNZ(LabelRef("move"))
	Label("moved")
	advance(heaps, 4*64)
	SUBQ(U8(64), count)
	JGT(LabelRef("some"))
	result(kept)
}
