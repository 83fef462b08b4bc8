package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cover ORs the sources that share a bit shift, and shifts their sum once.
func cover() {
	s := avx2
	p := s.function("cover", "hit *[256]byte, bits *byte, program *int32", "")
	hit, bits, counts := p[0], p[1], p[2]
	entry := GP64()
	LEAQ(at(counts, 32), entry)
	shift := zero()

	Label("shift")
	sources := GP64()
	MOVLQSX(indexed(counts, shift, 4, 0), sources)
	TESTQ(sources, sources)
	JZ(LabelRef("next"))
	sum := s.zeros(256 / s.bytes)
	repeat("source", sources, func() {
		s.orFrom(relative(bits, at(entry, 0)), sum)
		advance(entry, 4)
	})
	right, left, rest := XMM(), XMM(), GP64()
	MOVQ(U32(64), rest)
	SUBQ(shift, rest)
	VMOVQ(shift, right)
	VMOVQ(rest, left)
	for i, v := range sum {
		// The last word takes its top bits from anywhere: no caller reads it.
		following, carry := sum[min(i+1, len(sum)-1)], s.vector()
		VPERM2I128(U8(0x21), following, v, carry)
		VPALIGNR(U8(8), v, carry, carry)
		VPSLLQ(left, carry, carry)
		VPSRLQ(right, v, v)
		s.or(carry, v, v)
		s.or(at(hit, i*s.bytes), v, v)
		s.move(v, at(hit, i*s.bytes))
	}
	Label("next")
	INCQ(shift)
	CMPQ(shift, U8(8))
	JNE(LabelRef("shift"))
	finish()
}

const probeRounds = 6

// probe overwrites each candidate with 0 if a tap gives it, and with something else if none does.
// AVX-512 has one port for compares, so two of the rounds use xor and minimum on the other.
func (s isa) probe() {
	p := s.function("probe", fmt.Sprintf("candidates *[%d][32]uint16, values *uint16, taps *byte, count int", probeRounds), "")
	candidates, values := p[0], p[1]
	ones := splat(0xff)
	for half := range 64 / s.bytes {
		taps, count := clone(p[2]), clone(p[3])
		var wanted, least [probeRounds]reg.VecVirtual
		var missed [probeRounds]reg.OpmaskVirtual
		byMask := func(round int) bool { return s.wide() && round >= 2 }
		for r := range wanted {
			wanted[r] = s.load(at(candidates, 64*r+32*half))
			switch {
			case byMask(r):
				missed[r] = K()
				VPCMPW(U8(0), wanted[r], wanted[r], missed[r])
			case s.wide():
				least[r] = s.load(ones)
			default:
				least[r] = s.zeros(1)[0]
			}
		}
		repeat(fmt.Sprint("tap", half), count, func() {
			offset, option := GP64(), s.vector()
			MOVLQSX(at(taps, 0), offset)
			VPBROADCASTD(at(taps, 4), option)
			s.xor(indexed(values, offset, 2, 32*half), option, option)
			for r := range wanted {
				x := s.vector()
				switch {
				case byMask(r):
					VPCMPW(U8(4), option, wanted[r], missed[r], missed[r])
				case s.wide():
					s.xor(option, wanted[r], x)
					VPMINUW(x, least[r], least[r])
				default:
					VPCMPEQW(option, wanted[r], x)
					VPOR(x, least[r], least[r])
				}
			}
			advance(taps, 8)
		})
		for r := range wanted {
			switch {
			case byMask(r):
				least[r] = ZMM()
				VPMOVM2W(missed[r], least[r])
			case !s.wide():
				VPXOR(ones, least[r], least[r])
			}
			s.move(least[r], at(candidates, 64*r+32*half))
		}
	}
	finish()
}
