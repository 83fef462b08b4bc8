package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa hides the differences between the two vector widths.
type isa struct {
	name  string
	bytes int
}

var (
	avx2   = isa{"AVX2", 32}
	avx512 = isa{"AVX512", 64}
)

// Truth tables for VPTERNLOG.
const (
	or3  = U8(0xfe)
	xor3 = U8(0x96)
	// orBoth ors into the destination the bits that both sources have.
	orBoth = U8(0xf8)
)

func (s isa) wide() bool { return s.bytes == 64 }

// function opens an assembly function and loads its parameters, which must all be words.
func (s isa) function(name, params, results string) []reg.GPVirtual {
	TEXT(name+s.name, NOSPLIT, fmt.Sprintf("func(%s) %s", params, results))
	Pragma("noescape")
	var loaded []reg.GPVirtual
	for _, p := range strings.Split(params, ",") {
		r := GP64()
		Load(Param(strings.Fields(p)[0]), r)
		loaded = append(loaded, r)
	}
	return loaded
}

func finish() {
	VZEROUPPER()
	RET()
}

func result(r reg.Register) {
	Store(r, ReturnIndex(0))
	finish()
}

func (s isa) vector() reg.VecVirtual {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

// zeros returns n cleared vectors.
func (s isa) zeros(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = s.vector()
		s.xor(vs[i], vs[i], vs[i])
	}
	return vs
}

func (s isa) move(from, to Op) {
	if s.wide() {
		VMOVDQU64(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

func (s isa) load(from Op) reg.VecVirtual {
	v := s.vector()
	s.move(from, v)
	return v
}

func (s isa) or(a, b, to Op) {
	if s.wide() {
		VPORQ(a, b, to)
	} else {
		VPOR(a, b, to)
	}
}

func (s isa) and(a, b, to Op) {
	if s.wide() {
		VPANDQ(a, b, to)
	} else {
		VPAND(a, b, to)
	}
}

func (s isa) xor(a, b, to Op) {
	if s.wide() {
		VPXORQ(a, b, to)
	} else {
		VPXOR(a, b, to)
	}
}

// broadcast fills a vector from the low element of r, with one of the VPBROADCAST instructions.
func (s isa) broadcast(instruction func(...Op), r reg.GPVirtual) reg.VecVirtual {
	v := s.vector()
	VMOVQ(r, v.AsX())
	instruction(v.AsX(), v)
	return v
}

var constants = map[string]Mem{}

// constant returns 64 bytes of read-only data, where byte i is f(i).
func constant(name string, f func(i int) int) Mem { return table(name, 64, f) }

// table is constant for any multiple of 8 bytes.
func table(name string, size int, f func(i int) int) Mem {
	if m, ok := constants[name]; ok {
		return m
	}
	m := GLOBL(name, RODATA|NOPTR)
	for w := range size / 8 {
		var word uint64
		for b := range 8 {
			word |= uint64(uint8(f(8*w+b))) << (8 * b)
		}
		DATA(8*w, U64(word))
	}
	constants[name] = m
	return m
}

func splat(b int) Mem {
	return constant(fmt.Sprintf("splat%02x", b), func(int) int { return b })
}

// oneHot is the byte shuffle that turns first+i into 1<<i, for i below 8, and the rest into 0.
func oneHot(first int) Mem {
	return constant(fmt.Sprintf("oneHot%d", first), func(i int) int {
		if bit := i%16 - first; bit >= 0 && bit < 8 {
			return 1 << bit
		}
		return 0
	})
}

// firstClear is the byte shuffle from a nibble to base plus its lowest clear bit, or to full.
func firstClear(base, full int) Mem {
	return constant(fmt.Sprintf("firstClear%d_%d", base, full), func(i int) int {
		for bit := range 4 {
			if i>>bit&1 == 0 {
				return base + bit
			}
		}
		return full
	})
}

// reverseWords is the byte permutation that reverses the words of 64 bytes, and reverseLane the shuffle that does it in each 16.
func reverseWords() Mem { return constant("reverseWords", func(i int) int { return 62 - i&62 + i&1 }) }
func reverseLane() Mem  { return constant("reverseLane", func(i int) int { return 14 - i&14 + i&1 }) }

// byNibble shuffles low by the low nibbles of x into x, and high by the high nibbles into spare.
func (s isa) byNibble(x, spare, low, high, nibble Op) {
	VPSRLW(U8(4), x, spare)
	s.and(nibble, x, x)
	s.and(nibble, spare, spare)
	VPSHUFB(x, low, x)
	VPSHUFB(spare, high, spare)
}

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index reg.Register, scale uint8, offset int) Mem {
	return Mem{Base: base, Index: index, Scale: scale, Disp: offset}
}

// relative returns base plus the int32 at offset.
func relative(base reg.Register, offset Mem) reg.GPVirtual {
	p := GP64()
	MOVLQSX(offset, p)
	ADDQ(base, p)
	return p
}

func zero() reg.GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func clone(from Op) reg.GPVirtual {
	r := GP64()
	MOVQ(from, r)
	return r
}

// repeat emits body, to run n times, and counts n down. n may be 0.
func repeat(label string, n reg.Register, body func()) {
	TESTQ(n, n)
	JZ(LabelRef(label + "_end"))
	Label(label)
	body()
	DECQ(n)
	JNZ(LabelRef(label))
	Label(label + "_end")
}

func advance(r reg.Register, by int) { ADDQ(U32(by), r) }
