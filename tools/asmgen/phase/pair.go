package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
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

	SUBQ(param("found"), found)
	SHRQ(U8(4), found)
	Store(found, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
