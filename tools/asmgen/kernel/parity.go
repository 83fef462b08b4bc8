package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Cut a key in two, and write each piece as a one-hot vector. The key's bit in the page is then the outer product
// of the two, and the keys of eight pairs make a product of two matrices of bits, which GFNI takes in blocks of
// 8 by 8. It adds modulo 2, so a key that the eight give twice is missed; but no key is made up.
//
// The pieces are a key's byte within its sheet, and its sheet with its bit.
const (
	sheetWords = 4
	sheetBytes = 8 * sheetWords
	// The sums of mostSheets sheets fit the registers.
	mostSheets = 4
)

// markOdd clears from some sheets of a page, from `first` on, each key that an odd number of eight neighbouring pairs give.
func markOdd(sheets int) {
	p := avx512.function(fmt.Sprint("markOdd", sheets),
		"open *[32]uint64, aBytes *byte, aBits *byte, bBytes *byte, bBits *byte, runs *int32, count int, own uint64, first int", "")
	open, aBytes, aBits, bBytes, bBits, runs, count, first := p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[8]
	own, units := avx512.broadcast(VPBROADCASTB, p[7]), avx512.load(constant("units", func(i int) int { return 1 << (i % 8) }))
	byteTables := table("byteOfWord", 64*sheetWords, func(i int) int { return oneHotIf(i%sheetBytes/8 == i/64, i%8) })
	// GFNI numbers the rows of a matrix backwards.
	bitTables := GP64()
	LEAQ(table("bitOfSheet", 64*pageBytes/sheetBytes, func(i int) int { return oneHotIf(i%64/8 == i/64, 7-i%8) }), bitTables)
	IMUL3Q(U32(sheetBytes), first, first)
	ADDQ(first, open)
	LEAQ(indexed(bitTables, first, 64/sheetBytes, 0), bitTables)
	transposed := func(rows reg.VecVirtual) reg.VecVirtual {
		VGF2P8AFFINEQB(U8(0), rows, units, rows)
		return rows
	}

	sums := avx512.zeros(sheets * sheetWords)
	repeat("run", count, func() {
		run := GP64()
		MOVLQSX(at(runs, 0), run)
		var byteFactors [2][sheetWords]reg.VecVirtual
		var sheetAndBit [2]reg.VecVirtual
		inPage := [2]reg.OpmaskVirtual{K(), K()}
		for half := range 2 {
			place, bit := avx512.xorOf(aBytes, bBytes, run, 64*half), avx512.load(indexed(aBits, run, 1, 64*half))
			VPTERNLOGD(xor3, indexed(bBits, run, 1, 64*half), own, bit)
			VPTESTNMB(splat(0xf8), bit, inPage[half])
			for word := range sheetWords {
				x := ZMM()
				VPERMB(byteTables.Offset(64*word), place, x)
				byteFactors[half][word] = transposed(x)
			}
			VPSRLW(U8(2), place, place)
			VPTERNLOGD(orBoth, splat(0x38), place, bit)
			sheetAndBit[half] = bit
		}
		for sheet := range sheets {
			bitFactors := [2]reg.VecVirtual{ZMM(), ZMM()}
			for half, x := range bitFactors {
				VPERMB_Z(at(bitTables, 64*sheet), sheetAndBit[half], inPage[half], x)
				transposed(x)
			}
			for word := range sheetWords {
				products := [2]reg.VecVirtual{ZMM(), ZMM()}
				for half, x := range products {
					VGF2P8AFFINEQB(U8(0), bitFactors[half], byteFactors[half][word], x)
				}
				VPTERNLOGD(or3, products[0], products[1], sums[sheet*sheetWords+word])
			}
		}
		advance(runs, 4)
	})

	for sheet := range sheets {
		given := joinWords(sums[sheet*sheetWords:]).AsY()
		VPANDNQ(at(open, sheetBytes*sheet), given, given)
		VMOVDQU64(given, at(open, sheetBytes*sheet))
	}
	finish()
}

func oneHotIf(wanted bool, bit int) int {
	if wanted {
		return 1 << bit
	}
	return 0
}

// joinWords returns a vector whose word i, for i below 4, is the or of all the words of v[i].
func joinWords(v []reg.VecVirtual) reg.VecVirtual {
	x := ZMM()
	for i := 0; i < 4; i += 2 {
		VPUNPCKHQDQ(v[i+1], v[i], x)
		VPUNPCKLQDQ(v[i+1], v[i], v[i])
		VPORQ(x, v[i], v[i])
	}
	const evenLanes, oddLanes = U8(0x88), U8(0xdd)
	for _, next := range []reg.VecVirtual{v[2], v[0]} {
		VSHUFI64X2(oddLanes, next, v[0], x)
		VSHUFI64X2(evenLanes, next, v[0], v[0])
		VPORQ(x, v[0], v[0])
	}
	return v[0]
}
