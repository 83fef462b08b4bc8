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

const winnowParts = 192

// winnow keeps in registers what each part wants of its other.
func winnow() {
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
	keepMisses(heaps, count, func(heap Mem) {
		others := relative(classes, heap)
		var found reg.VecVirtual
		for i := range wanted {
			x := YMM()
			VPCMPEQB(at(others, 32*i), wanted[i], x)
			VPAND(usable[i], x, x)
			found = orOnto(found, x)
		}
		carryIfEmpty(found)
	})
}

// winnowValues reverses the parts once, so that each heap's others are compared as they lie.
func (s isa) winnowValues() {
	p := s.function("winnowValues", "heaps *int32, count int, values *uint16, at int, parts *uint16, target uint64", "int")
	heaps, count, values, parts := p[0], p[1], p[2], p[4]
	LEAQ(indexed(values, p[3], 2, 0), values)
	target, wanted := s.broadcast(VPBROADCASTW, p[5]), make([]reg.VecVirtual, 2*winnowParts/s.bytes)
	for i := range wanted {
		wanted[i] = s.reversedWords(at(parts, 2*winnowParts-(i+1)*s.bytes))
		s.xor(target, wanted[i], wanted[i])
	}
	keepMisses(heaps, count, func(heap Mem) {
		others := GP64()
		MOVLQSX(heap, others)
		LEAQ(indexed(values, others, 2, 0), others)
		if s.wide() {
			carryIfAllDiffer(others, wanted)
			return
		}
		var found reg.VecVirtual
		for i := range wanted {
			x := YMM()
			VPCMPEQW(at(others, 32*i), wanted[i], x)
			found = orOnto(found, x)
		}
		carryIfEmpty(found)
	})
}

func (s isa) reversedWords(from Mem) reg.VecVirtual {
	v := s.vector()
	if s.wide() {
		VPERMB(from, s.load(reverseWords()), v)
	} else {
		VPERMQ(U8(0x4e), from, v)
		VPSHUFB(reverseLane(), v, v)
	}
	return v
}

// orOnto ors a sum, which is nil at first, into x.
func orOnto(sum, x reg.VecVirtual) reg.VecVirtual {
	if sum != nil {
		VPOR(sum, x, x)
	}
	return x
}

func carryIfEmpty(found reg.VecVirtual) {
	hits := GP32()
	VPMOVMSKB(found, hits)
	CMPL(hits, U8(1))
}

func carryIfAllDiffer(others reg.GPVirtual, wanted []reg.VecVirtual) {
	const unequal = U8(4)
	differ := K()
	VPCMPW(unequal, at(others, 0), wanted[0], differ)
	for i := 1; i < len(wanted); i++ {
		VPCMPW(unequal, at(others, 64*i), wanted[i], differ, differ)
	}
	KORTESTD(differ, differ)
}

// keepMisses moves to the front each heap at which try sets the carry, and returns their number. It notes the misses
// of up to 64 heaps as bits, and only then moves those heaps, so that no branch or address in the main loop depends on a hit.
func keepMisses(heaps, count reg.GPVirtual, try func(heap Mem)) {
	front, kept := clone(heaps), zero()
	Label("some")
	some, missed := clone(U32(64)), zero()
	CMPQ(count, some)
	CMOVQLT(count, some)
	repeat("heap", some, func() {
		try(indexed(heaps, some, 4, -4))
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
