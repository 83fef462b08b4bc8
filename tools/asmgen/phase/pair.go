package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// pairLists writes every source's Pairing, and steps past it only if it has an arc. With no branch
// to mispredict, the loads of many sources' keys are under way at once.
func pairLists(arcs int) {
	TEXT(fmt.Sprintf("pairLists%dAVX2", arcs), NOSPLIT,
		"func(found *uint64, sources *int32, count int, keys *int8, origin, flip int32, wanted *uint64, last int32) int")
	Pragma("noescape")
	found, source, keys, wanted := param("found"), param("sources"), param("keys"), param("wanted")
	end := endOf(source, "count", 3)
	origin, flip, last := Load(Param("origin"), GP32()), Load(Param("flip"), GP32()), Load(Param("last"), GP32())

	Label("source")
	list, at := GP64(), GP64()
	MOVL(Mem{Base: source}, list.As32())
	MOVL(list.As32(), Mem{Base: found, Disp: 8})
	MOVL(list.As32(), at.As32())
	XORL(flip, at.As32())
	ANDNL(at.As32(), last, at.As32())
	ADDL(origin, at.As32())
	MOVL(at.As32(), Mem{Base: found, Disp: 12})
	ANDL(last, list.As32())

	vector := YMM
	if arcs == 16 {
		vector = XMM
	}
	key, above := vector(), GP64()
	VPBROADCASTB(Mem{Base: source, Disp: 4}, key)
	for from := 0; from < arcs; from += 32 {
		theirs, mask := vector(), above
		if from > 0 {
			mask = GP64()
		}
		VMOVDQU(Mem{Base: keys, Index: at, Scale: 1, Disp: from}, theirs)
		VPCMPGTB(key, theirs, theirs)
		VPMOVMSKB(theirs, mask.As32())
		if from > 0 {
			SHLQ(U8(from), mask)
			ORQ(mask, above)
		}
	}
	next := GP64()
	LEAQ(Mem{Base: found, Disp: 16}, next)
	ANDNQ(Mem{Base: wanted, Index: list, Scale: 8}, above, above)
	MOVQ(above, Mem{Base: found})
	CMOVQNE(next, found)
	ADDQ(U8(8), source)
	CMPQ(source, end)
	JB(LabelRef("source"))
	returnPairings(found)
}

func returnPairings(found reg.Register) {
	SUBQ(param("found"), found)
	SHRQ(U8(4), found)
	Store(found, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// pairListsWide takes a multiple of eight sources. It first only compares the keys, which takes so few instructions
// that many loads are under way at once, and keeps the outcomes in the second half of `found`. It then makes
// Pairings of eight at a time, which never overtake the outcomes still to be read.
func pairListsWide(arcs int) {
	TEXT(fmt.Sprintf("pairLists%dAVX512", arcs), NOSPLIT,
		"func(found *uint64, sources *int32, count int, keys *int8, origin, flip int32, wanted *uint64) int")
	Pragma("noescape")
	found, sources, count := param("found"), param("sources"), param("count")
	outcomes := GP64()
	LEAQ(Mem{Base: found, Index: count, Scale: 8}, outcomes)
	eachEight := func(label string, body func(source, outcome Mem)) {
		i := GP64()
		XORL(i.As32(), i.As32())
		Label(label)
		body(Mem{Base: sources, Index: i, Scale: 8}, Mem{Base: outcomes, Index: i, Scale: 8})
		ADDQ(U8(8), i)
		CMPQ(i, count)
		JB(LabelRef(label))
	}

	keys, origin, flip := param("keys"), GP64(), GP64()
	Load(Param("origin"), origin)
	Load(Param("flip"), flip)
	ADDQ(origin, keys)
	vector := map[int]func() reg.VecVirtual{16: XMM, 32: YMM, 64: ZMM}[arcs]
	eachEight("compare", func(source, outcome Mem) {
		for i := 0; i < 64; i += 8 {
			at, key, reached := GP64(), vector(), K()
			MOVLQSX(source.Offset(i), at)
			XORQ(flip, at)
			ANDQ(I8(-arcs), at)
			VPBROADCASTB(source.Offset(i+4), key)
			VPCMPB(notLess, Mem{Base: keys, Index: at, Scale: 1}, key, reached)
			KMOVQ(reached, outcome.Offset(i))
		}
	})

	wanted := loadTable(param("wanted"), arcs)
	origins, flips, firstArc := ZMM(), ZMM(), wideConstant(uint32(-arcs))
	VPBROADCASTD(origin.As32(), origins)
	VPBROADCASTD(flip.As32(), flips)
	highHalves, orders := K(), interleavings(arcs)
	pattern := GP32()
	MOVL(U32(0xaaaa), pattern)
	KMOVW(pattern, highHalves)
	eachEight("list", func(source, outcome Mem) {
		both, lists, some := ZMM(), ZMM(), K()
		VMOVDQU64(source, both)
		met := lookUp(wanted, both)
		VPANDQ(outcome, met, met)
		VPTESTMQ(met, met, some)
		VPSLLQ(U8(32), both, lists)
		VPXORD(flips, lists, lists)
		VPANDD(firstArc, lists, lists)
		VPADDD(origins, lists, highHalves, both)
		VPCOMPRESSQ_Z(met, some, met)
		VPCOMPRESSQ_Z(both, some, both)
		for half, order := range orders {
			pairings := ZMM()
			VMOVDQA64(order, pairings)
			VPERMI2Q(both, met, pairings)
			VMOVDQU64(pairings, Mem{Base: found, Disp: 64 * half})
		}
		kept := GP64()
		KMOVW(some, kept.As32())
		POPCNTL(kept.As32(), kept.As32())
		SHLL(U8(4), kept.As32())
		ADDQ(kept, found)
	})
	returnPairings(found)
}

func loadTable(words reg.Register, count int) (table []reg.VecVirtual) {
	for i := range count / 8 {
		table = append(table, ZMM())
		VMOVDQU64(Mem{Base: words, Disp: 64 * i}, table[i])
	}
	return table
}

// lookUp returns the word of a table that the low bits of each index name.
func lookUp(table []reg.VecVirtual, indices reg.VecVirtual) reg.VecVirtual {
	x := ZMM()
	if len(table) == 2 {
		VMOVDQA64(indices, x)
		VPERMI2Q(table[1], table[0], x)
		return x
	}
	half, upper := len(table)/2, K()
	VPSLLQ(U8(64-bits.Len(uint(8*half))), indices, x)
	VPMOVQ2M(x, upper)
	VPBLENDMQ(lookUp(table[half:], indices), lookUp(table[:half], indices), upper, x)
	return x
}

// interleavings returns the permutations that take the words of two vectors by turns.
func interleavings(arcs int) [2]reg.VecVirtual {
	data := GLOBL(fmt.Sprint("byTurns", arcs), RODATA|NOPTR)
	DATA(0, U64(0x0b030a0209010800))
	DATA(8, U64(0x0f070e060d050c04))
	orders := [2]reg.VecVirtual{ZMM(), ZMM()}
	for half, order := range orders {
		VPMOVZXBQ(data.Offset(8*half), order)
	}
	return orders
}

// fetchLists asks for the first list of each Pairing.
func fetchLists() {
	TEXT("fetchListsAVX2", NOSPLIT, "func(parts *uint32, starts *int32, soon *uint64, soonCount int, later *uint64, laterCount int)")
	Pragma("noescape")
	parts, starts := param("parts"), param("starts")
	eachFirstList := func(name string, fetch func(start Mem)) {
		pairing, list, arc := param(name), GP64(), GP64()
		end := endOf(pairing, name+"Count", 4)
		JMP(LabelRef(name + "_test"))
		Label(name)
		MOVL(Mem{Base: pairing, Disp: 12}, list.As32())
		TZCNTQ(Mem{Base: pairing}, arc)
		ADDQ(arc, list)
		fetch(Mem{Base: starts, Index: list, Scale: 4})
		ADDQ(U8(16), pairing)
		Label(name + "_test")
		CMPQ(pairing, end)
		JB(LabelRef(name))
	}
	eachFirstList("soon", func(start Mem) {
		from := GP64()
		MOVL(start, from.As32())
		PREFETCHT0(Mem{Base: parts, Index: from, Scale: 4})
		PREFETCHT0(Mem{Base: parts, Index: from, Scale: 4, Disp: 64})
	})
	eachFirstList("later", func(start Mem) { PREFETCHT0(start) })
	RET()
}
