package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gatherNibbles keeps the sums of two planes in registers, so it takes at most 128 heaps. A group's
// xor is folded into its two shuffles.
func gatherNibbles(width int) {
	s := avx2
	p := s.function(fmt.Sprint("gatherNibbles", width), "hit *byte, stride int, rows *byte, program *int32, words int", "")
	hit, stride, rows, program, end := p[0], p[1], p[2], p[3], p[4]
	LEAQ(indexed(program, end, 4, 0), end)
	shuffles := GP64()
	LEAQ(table("nibbleShuffles", 16*32, func(i int) int {
		low, plane, nibble := i/32, i/16%2, i%16
		if class := nibble ^ low; class/8 == plane {
			return 1 << (class % 8)
		}
		return 0
	}), shuffles)

	Label("group")
	sources, target, low := GP64(), relative(hit, at(program, 4)), GP64()
	MOVLQSX(at(program, 0), sources)
	MOVLQSX(at(program, 8), low)
	SHLQ(U8(5), low)
	var (
		tables [2]reg.VecVirtual
		sums   [2][]reg.VecVirtual
	)
	place := func(plane, i int) Mem {
		if plane == 0 {
			return at(target, i*s.bytes)
		}
		return indexed(target, stride, 1, i*s.bytes)
	}
	for plane := range tables {
		tables[plane] = YMM()
		VBROADCASTI128(indexed(shuffles, low, 1, 16*plane), tables[plane])
		for i := range width / s.bytes {
			sums[plane] = append(sums[plane], s.load(place(plane, i)))
		}
	}
	advance(program, 12)
	repeat("source", sources, func() {
		source := relative(rows, at(program, 0))
		for i := range width / s.bytes {
			nibbles := s.load(at(source, i*s.bytes))
			for plane, table := range tables {
				x := YMM()
				VPSHUFB(nibbles, table, x)
				VPOR(x, sums[plane][i], sums[plane][i])
			}
		}
		advance(program, 4)
	})
	for plane := range sums {
		for i, v := range sums[plane] {
			s.move(v, place(plane, i))
		}
	}
	CMPQ(program, end)
	JCS(LabelRef("group"))
	finish()
}

// publishNibbles adds 0x70 with saturation, which sets the top bit of every class outside the row.
func publishNibbles() {
	s := avx2
	p := s.function("publishNibbles", "rows *byte, stride int, count int, classes *byte", "")
	rows, stride, count := p[0], p[1], p[2]
	sixteen, bias := s.load(splat(16)), s.load(splat(0x70))
	classes := []reg.VecVirtual{s.load(at(p[3], 0)), s.load(at(p[3], s.bytes))}
	repeat("row", count, func() {
		for i, c := range classes {
			x := YMM()
			VPADDUSB(bias, c, x)
			s.move(x, at(rows, i*s.bytes))
			VPSUBB(sixteen, c, c)
		}
		ADDQ(stride, rows)
	})
	finish()
}
