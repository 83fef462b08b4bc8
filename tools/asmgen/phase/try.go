package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	batchParts = 64
	// A column of the frame has a word for each part, and room for the vector that unpacking may write past them.
	columnBytes = 4*batchParts + 32
	// rowsAhead is how many rows early a window's line is asked for.
	rowsAhead = 2
	// unrolled tries make one turn of the loop. More would overflow the cache of decoded instructions.
	unrolled = 8
)

// frame holds the unpacked parts of a batch.
type frame struct {
	// places are offsets in the windows, and borrowed the same for the row in hand.
	places, residues, flips, borrowed Mem
	// wideFlips has a whole vector for each part, which spares each try a broadcast.
	wideFlips Mem
}

const trySignature = "func(windows *uint16, parts, marks *uint32, slots *int32, splits int, bounds *int32, band int32, " +
	"runs *int32, runCount int, rows *int32, rowCount int) int"

func tryParts() {
	TEXT("tryPartsAVX2", 0, trySignature)
	Pragma("noescape")
	base := GP64()
	LEAQ(AllocLocal(4*columnBytes+32*batchParts+32).Offset(31), base)
	ANDQ(I8(-32), base)
	column := func(i int) Mem { return Mem{Base: base, Disp: i * columnBytes} }
	f := frame{column(0), column(1), column(2), column(3), column(4)}
	f.unpack()

	windows := param("windows")
	one, zero, band := constant(1), YMM(), broadcast(Load(Param("band"), GP32()))
	VPXOR(zero, zero, zero)
	eachRow(func(row reg.Register) {
		low, high := f.tryRow(windows, row, one, zero)
		lacking := mark(row, low, high, band)
		VPTEST(lacking, lacking)
	})
}

// eachRow ends a kernel. It keeps the rows for which try clears the zero flag, and returns their number.
func eachRow(try func(row reg.Register)) {
	row, kept := param("rows"), param("rows")
	end := endOf(row, "rowCount", 3)
	Label("row")
	try(row)
	this, next := GP64(), GP64()
	MOVQ(Mem{Base: row}, this)
	MOVQ(this, Mem{Base: kept})
	LEAQ(Mem{Base: kept, Disp: 8}, next)
	CMOVQNE(next, kept)
	ADDQ(U8(8), row)
	CMPQ(row, end)
	JB(LabelRef("row"))

	SUBQ(param("rows"), kept)
	SHRQ(U8(3), kept)
	Store(kept, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// eachPiece takes the runs' parts `width` at a time, with their place in the batch, and with their run's origin and
// band in every lane. A piece may reach past its run, so that the next must overwrite it.
func eachPiece(width uint8, origin, band reg.VecVirtual, unpack func(parts Mem, at reg.Register)) {
	parts, run := param("parts"), param("runs")
	end, from := endOf(run, "runCount", 4), GP64()
	Label("fetch")
	MOVL(Mem{Base: run}, from.As32())
	PREFETCHT0(Mem{Base: parts, Index: from, Scale: 4})
	PREFETCHT0(Mem{Base: parts, Index: from, Scale: 4, Disp: 31})
	ADDQ(U8(16), run)
	CMPQ(run, end)
	JB(LabelRef("fetch"))

	at, stop := GP64(), GP64()
	Load(Param("runs"), run)
	XORL(stop.As32(), stop.As32())
	Label("run")
	MOVL(Mem{Base: run}, from.As32())
	MOVQ(stop, at)
	ADDL(Mem{Base: run, Disp: 4}, stop.As32())
	VPBROADCASTD(Mem{Base: run, Disp: 8}, origin)
	VPBROADCASTD(Mem{Base: run, Disp: 12}, band)

	Label("piece")
	unpack(Mem{Base: parts, Index: from, Scale: 4}, at)
	ADDQ(U8(width), from)
	ADDQ(U8(width), at)
	CMPQ(at, stop)
	JB(LabelRef("piece"))
	ADDQ(U8(16), run)
	CMPQ(run, end)
	JB(LabelRef("run"))
}

// unpack fills the frame from the runs, eight parts at a time.
func (f frame) unpack() {
	labelBits, residueBits, laneBits := constant(31), constant(1<<13-1), constant(15)
	origin, band, field := YMM(), YMM(), YMM()
	eachPiece(8, origin, band, func(parts Mem, at reg.Register) {
		packed, place := YMM(), YMM()
		VMOVDQU(parts, packed)
		VPAND(labelBits, packed, field)
		VPOR(band, field, field)
		VMOVDQU(field, f.flips.Idx(at, 4))
		VPSRLD(U8(5), packed, field)
		VPAND(residueBits, field, field)
		VMOVDQU(field, f.residues.Idx(at, 4))
		VPSRLD(U8(18), packed, field)
		VPAND(laneBits, field, field)
		VPSUBD(field, origin, place)
		VPSRLD(U8(22), packed, field)
		VPSLLD(U8(5), field, field)
		VPSUBD(field, place, place)
		VMOVDQU(place, f.places.Idx(at, 4))
	})
	for i := range batchParts {
		VPBROADCASTW(f.flips.Offset(4*i), field)
		VMOVDQA(field, f.wideFlips.Offset(32*i))
	}
}

// lines returns where in the windows a row has its line, and where a later row has.
func lines(windows, row reg.Register) (line, later reg.GPVirtual) {
	line, later = GP64(), GP64()
	MOVL(Mem{Base: row}, line.As32())
	LEAQ(Mem{Base: windows, Index: line, Scale: 2}, line)
	MOVL(Mem{Base: row, Disp: 8 * rowsAhead}, later.As32())
	LEAQ(Mem{Base: windows, Index: later, Scale: 2}, later)
	return line, later
}

// tryRow returns the marks of lanes 0 to 7 and 8 to 15. A shift by 32 or more gives 0, so a remainder
// of another band leaves no mark.
func (f frame) tryRow(windows, row reg.Register, one, zero reg.VecVirtual) (low, high reg.VecVirtual) {
	line, later := lines(windows, row)
	residue := YMM()
	VPBROADCASTD(Mem{Base: row, Disp: 4}, residue)
	for i := 0; i < 4*batchParts; i += 32 {
		borrow := YMM()
		VPSUBD(f.residues.Offset(i), residue, borrow)
		VPSRAD(U8(31), borrow, borrow)
		VPADDD(f.places.Offset(i), borrow, borrow)
		VMOVDQA(borrow, f.borrowed.Offset(i))
	}

	// Unpacking works within halves of a vector, so these hold lanes 0-3 and 8-11, and 4-7 and 12-15.
	sums := [2]reg.VecVirtual{YMM(), YMM()}
	VPXOR(sums[0], sums[0], sums[0])
	VPXOR(sums[1], sums[1], sums[1])
	places, flips, stop := GP64(), GP64(), GP64()
	LEAQ(f.borrowed, places)
	LEAQ(f.wideFlips.Offset(16*unrolled), flips)
	LEAQ(f.borrowed.Offset(4*batchParts), stop)
	Label("parts")
	for i := range unrolled {
		place, labels, others := GP64(), YMM(), YMM()
		MOVLQSX(Mem{Base: places, Disp: 4 * i}, place)
		VMOVDQU(Mem{Base: line, Index: place, Scale: 2}, labels)
		PREFETCHT0(Mem{Base: later, Index: place, Scale: 2})
		VPXOR(Mem{Base: flips, Disp: 32*i - 16*unrolled}, labels, labels)
		VPUNPCKHWD(zero, labels, others)
		VPUNPCKLWD(zero, labels, labels)
		VPSLLVD(labels, one, labels)
		VPSLLVD(others, one, others)
		VPOR(labels, sums[0], sums[0])
		VPOR(others, sums[1], sums[1])
	}
	ADDQ(U32(32*unrolled), flips)
	ADDQ(U8(4*unrolled), places)
	CMPQ(places, stop)
	JB(LabelRef("parts"))
	low, high = YMM(), YMM()
	VPERM2I128(U8(0x20), sums[1], sums[0], low)
	VPERM2I128(U8(0x31), sums[1], sums[0], high)
	return low, high
}

// mark adds a row's marks to its words for each splitting move, and returns the wanted labels that they lack.
func mark(row reg.Register, low, high, band reg.VecVirtual) (lacking reg.VecVirtual) {
	lacking = YMM()
	VPXOR(lacking, lacking, lacking)
	eachSplit(row, func(marks, bounds Mem) {
		for half, found := range []reg.VecVirtual{low, high} {
			words, wanted := YMM(), YMM()
			VPOR(marks.Offset(32*half), found, words)
			VMOVDQU(words, marks.Offset(32*half))
			VMOVDQU(bounds.Offset(32*half), wanted)
			VPCMPGTD(band, wanted, wanted)
			VPANDN(wanted, words, wanted)
			VPOR(wanted, lacking, lacking)
		}
	})
	return lacking
}

// eachSplit visits a row's marks and bounds for each splitting move.
func eachSplit(row reg.Register, visit func(marks, bounds Mem)) {
	left, slot, at := param("splits"), param("slots"), GP64()
	marks, bounds := param("marks"), param("bounds")
	MOVL(Mem{Base: row, Disp: 4}, at.As32())
	IMULQ(left, at)
	LEAQ(Mem{Base: slot, Index: at, Scale: 4}, slot)
	Label("split")
	MOVL(Mem{Base: slot}, at.As32())
	visit(Mem{Base: marks, Index: at, Scale: 4}, Mem{Base: bounds, Index: at, Scale: 4})
	ADDQ(U8(4), slot)
	DECQ(left)
	JNZ(LabelRef("split"))
}
