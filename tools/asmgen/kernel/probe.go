package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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
