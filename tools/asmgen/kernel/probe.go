package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// The layouts of kernel.Probes and kernel.KeyTap.
const (
	probeCount, probeBytes, probeGiven = 4, 128, 64
	keyTapBytes                        = 12
)

// probe takes two taps a turn, for 64 heaps. The wanted bands stay in memory, since the sums fill the registers.
func probe() {
	p := avx2.function("probe", "probes *byte, bands *byte, bits *byte, taps *byte, pairs int", "")
	probes, taps, bitOf := p[0], p[3], avx2.load(oneHot(0))
	var sums [2 * probeCount]reg.VecVirtual
	for i := range sums {
		sums[i] = avx2.load(at(probes, probeBytes*(i/2)+probeGiven+32*(i%2)))
	}
	repeat("pair", p[4], func() {
		for tap := 0; tap < 2*keyTapBytes; tap += keyTapBytes {
			bands, bits, ownBand, ownBit := relative(p[1], at(taps, tap)), relative(p[2], at(taps, tap)), YMM(), YMM()
			VPBROADCASTD(at(taps, tap+4), ownBand)
			VPBROADCASTD(at(taps, tap+8), ownBit)
			for half := range 2 {
				band, bit := YMM(), YMM()
				VPXOR(at(bands, 32*half), ownBand, band)
				VPXOR(at(bits, 32*half), ownBit, bit)
				VPSHUFB(bit, bitOf, bit)
				for i := half; i < len(sums); i += 2 {
					x := YMM()
					VPCMPEQB(at(probes, probeBytes*(i/2)+32*half), band, x)
					VPAND(bit, x, x)
					VPOR(x, sums[i], sums[i])
				}
			}
		}
		advance(taps, 2*keyTapBytes)
	})
	for i, sum := range sums {
		VMOVDQU(sum, at(probes, probeBytes*(i/2)+probeGiven+32*(i%2)))
	}
	finish()
}

// probeWide keeps the wanted bands in registers too, and adds both taps' bits to a sum at once.
func probeWide() {
	p := avx512.function("probe", "probes *byte, bands *byte, bits *byte, taps *byte, pairs int", "")
	probes, taps, bitOf := p[0], p[3], avx512.load(oneHot(0))
	var wanted, sums [probeCount]reg.VecVirtual
	for i := range sums {
		wanted[i], sums[i] = avx512.load(at(probes, probeBytes*i)), avx512.load(at(probes, probeBytes*i+probeGiven))
	}
	repeat("pair", p[4], func() {
		var band, bit [2]reg.VecVirtual
		for tap := range 2 {
			offset := GP64()
			MOVLQSX(at(taps, keyTapBytes*tap), offset)
			band[tap], bit[tap] = avx512.load(indexed(p[1], offset, 1, 0)), avx512.load(indexed(p[2], offset, 1, 0))
			VPXORD_BCST(at(taps, keyTapBytes*tap+4), band[tap], band[tap])
			VPXORD_BCST(at(taps, keyTapBytes*tap+8), bit[tap], bit[tap])
			VPSHUFB(bit[tap], bitOf, bit[tap])
		}
		for i, sum := range sums {
			given := [2]reg.VecVirtual{ZMM(), ZMM()}
			for tap, x := range given {
				inBand := K()
				VPCMPEQB(wanted[i], band[tap], inBand)
				VMOVDQU8_Z(bit[tap], inBand, x)
			}
			VPTERNLOGD(or3, given[0], given[1], sum)
		}
		advance(taps, 2*keyTapBytes)
	})
	for i, sum := range sums {
		avx512.move(sum, at(probes, probeBytes*i+probeGiven))
	}
	finish()
}
