package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// siftStep pairs make a turn, and a call takes at most siftTurns.
	siftStep, siftTurns = 128, 32
	pageBytes           = 256
)

// pairs holds the parameters that sift and mark share.
type pairs struct {
	open, aBytes, aBits, bBytes, bBits, count, own reg.GPVirtual
}

// pairsFunction opens a function with a frame, and returns the frame's first cache line.
func pairsFunction(name string, frame int) (pairs, reg.GPVirtual) {
	p := avx2.function(name, "open *[32]uint64, aBytes *byte, aBits *byte, bBytes *byte, bBits *byte, count int, own uint64", "int")
	Attributes(0)
	local := GP64()
	LEAQ(AllocLocal(frame+64).Offset(63), local)
	ANDQ(I8(-64), local)
	return pairs{p[0], p[1], p[2], p[3], p[4], p[5], p[6]}, local
}

// xorOf loads the xor of two arrays.
func xorOf(a, b, i reg.Register, offset int) reg.VecVirtual {
	x := avx2.load(indexed(a, i, 1, offset))
	VPXOR(indexed(b, i, 1, offset), x, x)
	return x
}

// keysLeft returns the number of keys in a page.
func keysLeft(open reg.Register) {
	total := zero()
	for w := range pageBytes / 8 {
		count := GP64()
		POPCNTQ(at(open, 8*w), count)
		ADDQ(count, total)
	}
	result(total)
}

// sift looks 32 pairs up at once in each row of the page that is not empty: a row is the 16 bytes that
// one shuffle reaches. It notes the hits as bits, and clears their keys only at the end, so that
// no branch of the main loop depends on them.
func sift() {
	// The frame holds a word of hits for each 64 pairs, then each row's table and number.
	const tables = 2 * siftTurns * 8
	p, frame := pairsFunction("sift", tables+17*64)
	end, one := GP64(), GP64()
	LEAQ(at(frame, tables), end)
	number, sixteen := avx2.zeros(1)[0], avx2.load(splat(16))
	for row := range 16 {
		table, used := YMM(), GP64()
		VBROADCASTI128(at(p.open, 16*row), table)
		VMOVDQU(table, at(end, 0))
		VMOVDQU(number, at(end, 32))
		VPADDB(sixteen, number, number)
		LEAQ(at(end, 64), one)
		MOVQ(at(p.open, 16*row), used)
		ORQ(at(p.open, 16*row+8), used)
		CMOVQNE(one, end)
	}
	// hitWords has a bit for each word of hits that is not 0.
	hitWords := zero()
	LEAQ(at(frame, tables), one)
	CMPQ(one, end)
	JEQ(LabelRef("done"))

	own, bias, bitOf := avx2.broadcast(VPBROADCASTB, p.own), avx2.load(splat(0x70)), avx2.load(oneHot(0))
	i := p.count
	Label("turn")
	SUBQ(U32(siftStep), i)
	var place [siftStep / 32]reg.VecVirtual
	for j := range place {
		place[j] = xorOf(p.aBytes, p.bBytes, i, 32*j)
	}
	found, row := make([]reg.VecVirtual, len(place)), GP64()
	lookUp := func(first bool) {
		table, number := avx2.load(at(row, 0)), avx2.load(at(row, 32))
		for j := range place {
			// A byte of another row saturates to 0x80 or more, for which the shuffle gives 0.
			x := YMM()
			VPXOR(number, place[j], x)
			VPADDUSB(bias, x, x)
			VPSHUFB(x, table, x)
			if first {
				found[j] = x
			} else {
				VPOR(x, found[j], found[j])
			}
		}
		advance(row, 64)
		CMPQ(row, end)
	}
	LEAQ(at(frame, tables), row)
	lookUp(true)
	JEQ(LabelRef("bits"))
	Label("row")
	lookUp(false)
	JNE(LabelRef("row"))

	Label("bits")
	slot, none := clone(i), avx2.zeros(1)[0]
	SHRQ(U8(3), slot)
	for j := len(found) - 2; j >= 0; j -= 2 {
		var missed [2]reg.GPVirtual
		for half := range missed {
			// Some keys of other pages pass for hits here, and are told apart below.
			x := xorOf(p.aBits, p.bBits, i, 32*(j+half))
			VPXOR(own, x, x)
			VPSHUFB(x, bitOf, x)
			VPAND(found[j+half], x, x)
			VPCMPEQB(none, x, x)
			missed[half] = GP64()
			VPMOVMSKB(x, missed[half].As32())
		}
		SHLQ(U8(32), missed[1])
		ORQ(missed[1], missed[0])
		MOVQ(missed[0], indexed(frame, slot, 1, 4*j))
		CMPQ(missed[0], I8(-1))
		ADCQ(hitWords, hitWords)
	}
	TESTQ(i, i)
	JNZ(LabelRef("turn"))

	clearHits(p, frame, hitWords)
	Label("done")
	keysLeft(p.open)
}

// clearHits takes one hit from each word in a round, which is one mispredicted branch for them all.
// The words hold 0 for a hit.
func clearHits(p pairs, words, hitWords reg.GPVirtual) {
	bitOf := GP64()
	LEAQ(table("clearBit", 256, func(i int) int { return ^(1 << i) }), bitOf)
	Label("round")
	TESTQ(hitWords, hitWords)
	JZ(LabelRef("done"))
	rest := clone(hitWords)
	Label("hit")
	w, hits, i := GP64(), GP64(), GP64()
	TZCNTQ(rest, w)
	MOVQ(indexed(words, w, 8, 0), hits)
	NOTQ(hits)
	TZCNTQ(hits, i)
	BLSRQ(hits, hits)
	NOTQ(hits)
	MOVQ(hits, indexed(words, w, 8, 0))
	MOVQ(hitWords, hits)
	BTRQ(w, hits)
	CMOVQEQ(hits, hitWords)
	SHLQ(U8(6), w)
	ADDQ(w, i)
	place, bit := w, hits
	MOVBLZX(indexed(p.aBytes, i, 1, 0), place.As32())
	XORB(indexed(p.bBytes, i, 1, 0), place.As8())
	MOVBLZX(indexed(p.aBits, i, 1, 0), bit.As32())
	XORB(indexed(p.bBits, i, 1, 0), bit.As8())
	XORL(p.own.As32(), bit.As32())
	MOVBLZX(indexed(bitOf, bit, 1, 0), bit.As32())
	ANDB(bit.As8(), indexed(p.open, place, 1, 0))
	BLSRQ(rest, rest)
	JNZ(LabelRef("hit"))
	JMP(LabelRef("round"))
}

// mark stores a byte at 256*bit + byte for each pair, with bit 8 for other pages, and then gathers those.
func mark() {
	const places = 9 * pageBytes
	p, marks := pairsFunction("mark", places+2*siftStep*siftTurns)
	none := avx2.zeros(1)[0]
	for offset := 0; offset < 8*pageBytes; offset += 32 {
		VMOVDQU(none, at(marks, offset))
	}
	own, eight, i := avx2.broadcast(VPBROADCASTB, p.own), avx2.load(splat(8)), zero()
	Label("place")
	place, bit, x := xorOf(p.aBytes, p.bBytes, i, 0), xorOf(p.aBits, p.bBits, i, 0), YMM()
	VPXOR(own, bit, bit)
	VPMINUB(eight, bit, bit)
	VPUNPCKLBW(bit, place, x)
	VMOVDQU(x, indexed(marks, i, 2, places))
	VPUNPCKHBW(bit, place, x)
	VMOVDQU(x, indexed(marks, i, 2, places+32))
	advance(i, 32)
	CMPQ(i, p.count)
	JNE(LabelRef("place"))

	// Loads go before stores, since on many virtual machines a load may not pass an earlier store.
	Label("store")
	var loaded [8]reg.GPVirtual
	for j := range loaded {
		loaded[j] = GP64()
		MOVWLZX(indexed(marks, i, 2, places-2-2*j), loaded[j].As32())
	}
	for _, offset := range loaded {
		MOVB(U8(0xff), indexed(marks, offset, 1, 0))
	}
	SUBQ(U8(len(loaded)), i)
	JNZ(LabelRef("store"))

	open := make([]reg.VecVirtual, pageBytes/32)
	for j := range open {
		open[j] = avx2.load(at(p.open, 32*j))
	}
	one := avx2.load(splat(1))
	for bit := range 8 {
		for j := range open {
			VPAND(at(marks, pageBytes*bit+32*j), one, x)
			VPANDN(open[j], x, open[j])
		}
		VPADDB(one, one, one)
	}
	for j := range open {
		VMOVDQU(open[j], at(p.open, 32*j))
	}
	keysLeft(p.open)
}

// transpose interleaves eight taps in three steps, in each half of the vectors. It does so twice,
// and the fourth step joins the two.
func transpose() {
	p := avx2.function("transpose", "rows *byte, stride int, plane *byte, offsets *int32, turns int", "")
	rows, stride, plane, offsets := p[0], p[1], p[2], p[3]
	spilled := GP64()
	LEAQ(AllocLocal(9*32).Offset(31), spilled)
	ANDQ(I8(-32), spilled)
	eight := func(first int) []reg.VecVirtual {
		v := make([]reg.VecVirtual, 8)
		for j := range v {
			low, high := GP64(), GP64()
			MOVLQSX(at(offsets, 4*(first+j)), low)
			MOVLQSX(at(offsets, 4*(first+j+16)), high)
			v[j] = YMM()
			VBROADCASTI128(indexed(plane, low, 1, 0), v[j])
			VINSERTI128(U8(1), indexed(plane, high, 1, 0), v[j], v[j])
		}
		for range 3 {
			var next []reg.VecVirtual
			for j := range 4 {
				low, high := YMM(), YMM()
				VPUNPCKLBW(v[j+4], v[j], low)
				VPUNPCKHBW(v[j+4], v[j], high)
				next = append(next, low, high)
			}
			v = next
		}
		return v
	}
	repeat("turn", p[4], func() {
		for j, v := range eight(8) {
			VMOVDQU(v, at(spilled, 32*j))
		}
		row := clone(rows)
		for j, v := range eight(0) {
			x := YMM()
			VPUNPCKLQDQ(at(spilled, 32*j), v, x)
			VMOVDQU(x, at(row, 0))
			VPUNPCKHQDQ(at(spilled, 32*j), v, x)
			VMOVDQU(x, indexed(row, stride, 1, 0))
			LEAQ(indexed(row, stride, 2, 0), row)
		}
		advance(rows, 32)
		advance(offsets, 4*32)
	})
	finish()
}
