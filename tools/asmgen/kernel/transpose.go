package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transpose interleaves eight taps in three steps, in each 16 bytes of the vectors. It does so twice,
// and the fourth step joins the two.
func (s isa) transpose() {
	p := s.function("transpose", "rows *byte, stride int, plane *byte, offsets *int32, turns int", "")
	rows, stride, plane, offsets := p[0], p[1], p[2], p[3]
	// AVX2 has too few registers for both eights.
	keep := func(_ int, v reg.VecVirtual) Op { return v }
	if !s.wide() {
		spilled := GP64()
		LEAQ(AllocLocal(9*32).Offset(31), spilled)
		ANDQ(I8(-32), spilled)
		keep = func(j int, v reg.VecVirtual) Op {
			VMOVDQU(v, at(spilled, 32*j))
			return at(spilled, 32*j)
		}
	}
	repeat("turn", p[4], func() {
		var later []Op
		for j, v := range s.interleave(plane, offsets, 8) {
			later = append(later, keep(j, v))
		}
		row := clone(rows)
		for j, v := range s.interleave(plane, offsets, 0) {
			x := s.vector()
			VPUNPCKLQDQ(later[j], v, x)
			s.move(x, at(row, 0))
			VPUNPCKHQDQ(later[j], v, x)
			s.move(x, indexed(row, stride, 1, 0))
			LEAQ(indexed(row, stride, 2, 0), row)
		}
		advance(rows, s.bytes)
		advance(offsets, 4*s.bytes)
	})
	finish()
}

// interleave returns eight vectors, with eight taps for two heaps in each 16 bytes.
func (s isa) interleave(plane, offsets reg.Register, first int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, 8)
	for j := range v {
		v[j] = s.vector()
		for lane := range s.bytes / 16 {
			offset := GP64()
			MOVLQSX(at(offsets, 4*(first+j+16*lane)), offset)
			switch from := indexed(plane, offset, 1, 0); {
			case lane == 0 && s.wide():
				VBROADCASTI32X4(from, v[j])
			case lane == 0:
				VBROADCASTI128(from, v[j])
			case s.wide():
				VINSERTI32X4(U8(lane), from, v[j], v[j])
			default:
				VINSERTI128(U8(lane), from, v[j], v[j])
			}
		}
	}
	return interleaveBytes(s, v)
}

// interleaveBytes transposes eight vectors: each 16 bytes of vector j get the eight bytes of places 2j and 2j+1.
func interleaveBytes(s isa, v []reg.VecVirtual) []reg.VecVirtual {
	for range 3 {
		var next []reg.VecVirtual
		for j := range 4 {
			low, high := s.vector(), s.vector()
			VPUNPCKLBW(v[j+4], v[j], low)
			VPUNPCKHBW(v[j+4], v[j], high)
			next = append(next, low, high)
		}
		v = next
	}
	return v
}
