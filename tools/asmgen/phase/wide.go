package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	wideColumnBytes = 4*batchParts + 64
	// A truth table for VPTERNLOG, and three predicates for VPCMP.
	or3, less, unequal, notLess = U8(0xfe), U8(1), U8(4), U8(5)
)

// wideFrame is the frame for 64-byte vectors, which hold the marks of a whole row.
type wideFrame struct{ places, residues, flips, borrowed Mem }

func tryPartsWide() {
	TEXT("tryPartsAVX512", 0, trySignature)
	Pragma("noescape")
	base := GP64()
	LEAQ(AllocLocal(4*wideColumnBytes+64).Offset(63), base)
	ANDQ(I8(-64), base)
	column := func(i int) Mem { return Mem{Base: base, Disp: i * wideColumnBytes} }
	f := wideFrame{column(0), column(1), column(2), column(3)}
	f.unpack()

	windows, one, band := param("windows"), wideConstant(1), ZMM()
	VPBROADCASTD(Load(Param("band"), GP32()), band)
	eachRow(func(row reg.Register) {
		lacking := markWide(row, f.tryRow(windows, row, one), band)
		KORTESTW(lacking, lacking)
	})
}

func wideConstant(n uint32) reg.VecVirtual {
	scalar, vector := GP32(), ZMM()
	MOVL(U32(n), scalar)
	VPBROADCASTD(scalar, vector)
	return vector
}

// unpack fills the frame from the runs, sixteen parts at a time.
func (f wideFrame) unpack() {
	labelBits, residueBits, laneBits := wideConstant(31), wideConstant(1<<13-1), wideConstant(15)
	origin, band := ZMM(), ZMM()
	eachPiece(16, origin, band, func(parts Mem, at reg.Register) {
		packed, field, place := ZMM(), ZMM(), ZMM()
		VMOVDQU32(parts, packed)
		VPANDD(labelBits, packed, field)
		VPORD(band, field, field)
		VMOVDQU32(field, f.flips.Idx(at, 4))
		VPSRLD(U8(5), packed, field)
		VPANDD(residueBits, field, field)
		VMOVDQU32(field, f.residues.Idx(at, 4))
		VPSRLD(U8(18), packed, field)
		VPANDD(laneBits, field, field)
		VPSUBD(field, origin, place)
		VPSRLD(U8(22), packed, field)
		VPSLLD(U8(5), field, field)
		VPSUBD(field, place, place)
		VMOVDQU32(place, f.places.Idx(at, 4))
	})
}

// tryRow returns the marks of all the lanes.
func (f wideFrame) tryRow(windows, row reg.Register, one reg.VecVirtual) reg.VecVirtual {
	line, later := lines(windows, row)
	residue := ZMM()
	VPBROADCASTD(Mem{Base: row, Disp: 4}, residue)
	for i := 0; i < 4*batchParts; i += 64 {
		borrow := ZMM()
		VPSUBD(f.residues.Offset(i), residue, borrow)
		VPSRAD(U8(31), borrow, borrow)
		VPADDD(f.places.Offset(i), borrow, borrow)
		VMOVDQA32(borrow, f.borrowed.Offset(i))
	}
	sums := [2]reg.VecVirtual{ZMM(), ZMM()}
	for _, sum := range sums {
		VPXORD(sum, sum, sum)
	}
	for i := 0; i < batchParts; i += 2 {
		marks := [2]reg.VecVirtual{ZMM(), ZMM()}
		// One load fetches both places, since loads are what a try waits for.
		places := [2]reg.GPVirtual{GP64(), GP64()}
		MOVQ(f.borrowed.Offset(4*i), places[1])
		MOVLQSX(places[1].As32(), places[0])
		SARQ(U8(32), places[1])
		for j, x := range marks {
			VPMOVZXWD(Mem{Base: line, Index: places[j], Scale: 2}, x)
			PREFETCHT0(Mem{Base: later, Index: places[j], Scale: 2})
			VPXORD_BCST(f.flips.Offset(4*(i+j)), x, x)
			VPSLLVD(x, one, x)
		}
		VPTERNLOGD(or3, marks[0], marks[1], sums[i/2%2])
	}
	VPORD(sums[1], sums[0], sums[0])
	return sums[0]
}

// markWide adds a row's marks to its words for each splitting move, and returns the lanes that lack a wanted label.
func markWide(row reg.Register, found, band reg.VecVirtual) (lacking reg.OpmaskVirtual) {
	lacking, full := K(), wideConstant(1<<32-1)
	KXORW(lacking, lacking, lacking)
	eachSplit(row, func(marks, bounds Mem) {
		words, wanted := ZMM(), K()
		VPORD(marks, found, words)
		VMOVDQU32(words, marks)
		VPCMPD(less, bounds, band, wanted)
		VPCMPD(unequal, full, words, wanted, wanted)
		KORW(wanted, lacking, lacking)
	})
	return lacking
}
