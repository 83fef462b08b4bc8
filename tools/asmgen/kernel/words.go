package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// In a RowTable, three near arrays come before the rows, and each of those has rowBytes too.
const rowBytes = 72 * 8

// wordRows takes four heaps a turn. What is free to the next 64 heaps fills all 16 registers, and moves
// down by one as the turn's four rows are applied. Within a turn the heaps see each other through scalar loads.
func wordRows() {
	p := avx2.function("wordRows", "classes *byte, hit *byte, stride int, planes int, table *uint64, before *[64]uint64, after *[64]uint64", "uint64")
	classes, table := p[0], p[4]
	words := GP64()
	LEAQ(AllocLocal(64*8+32).Offset(31), words)
	ANDQ(I8(-32), words)
	planesToWords(words, p[1], p[2], p[3])

	free := []reg.VecPhysical{
		reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
		reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
	}
	for i, v := range free {
		VMOVDQU(at(p[5], 32*i), v)
	}
	end := GP64()
	LEAQ(at(classes, 64), end)
	Label("turn")
	VPAND(at(words, 0), free[0], free[0])
	VMOVDQU(free[0], at(words, 0))
	var class, row [4]reg.GPVirtual
	for i := range class {
		class[i], row[i] = GP64(), GP64()
		MOVQ(at(words, 8*i), class[i])
		for j := range i {
			ANDQ(indexed(table, class[j], 8, (i-j-1)*rowBytes), class[i])
		}
		TZCNTQ(class[i], class[i])
		MOVB(class[i].As8(), at(classes, i))
	}
	for i := range class {
		IMUL3Q(U32(rowBytes), class[i], row[i])
		ADDQ(table, row[i])
	}
	for m, v := range free {
		for i := range row {
			switch part := at(row[i], 3*rowBytes+8*(4*m+4-i)); {
			case i > 0:
				VPAND(part, v, v)
			case m+1 < len(free):
				VPAND(part, free[m+1], v)
			default:
				VMOVDQU(part, v)
			}
		}
	}
	advance(words, 32)
	advance(classes, 4)
	CMPQ(classes, end)
	JNE(LabelRef("turn"))

	after := GP64()
	Load(Param("after"), after)
	for i, v := range free {
		VMOVDQU(v, at(after, 32*i))
	}
	// Doubling moves the bit of class 64 to the sign.
	halves := []reg.VecVirtual{avx2.load(at(classes, -64)), avx2.load(at(classes, -32))}
	for _, v := range halves {
		VPADDB(v, v, v)
	}
	result(signs(halves))
}

// planesToWords writes a word for each of 64 heaps, with the bits that are clear in its planes.
func planesToWords(words, hit, stride, planes reg.GPVirtual) {
	for half, label := range []string{"low", "high"} {
		v, from := avx2.zeros(8), clone(hit)
		for plane := range v {
			CMPQ(planes, U8(plane))
			JEQ(LabelRef(label))
			VMOVDQU(at(from, 32*half), v[plane])
			VPXOR(splat(0xff), v[plane], v[plane])
			ADDQ(stride, from)
		}
		Label(label)
		// Each half of vector j now has two heaps: 2j and 2j+1 of its own 16.
		v = interleaveBytes(avx2, v)
		for j := 0; j < len(v); j += 2 {
			for lane, pick := range []uint8{0x20, 0x31} {
				x := YMM()
				VPERM2I128(U8(pick), v[j+1], v[j], x)
				VMOVDQU(x, at(words, 8*(32*half+16*lane+2*j)))
			}
		}
	}
}
