package kernel

import "math/bits"

// In a stack of planes each heap has one byte in each plane: class c is bit c%8 in plane c/8.
type planeKernels interface {
	// Gather runs a program over `width` heaps: 64 or 256. A program is a non-empty list of
	// groups, as AppendGroup writes them.
	Gather(hit, planes []byte, at int, program []int32, width int)
	// Permute ORs into hit what the taps make of the class bytes of 64 heaps, and so needs no planes
	// to read. There are at least two planes and an even number of taps.
	Permute(hit []byte, stride, planes int, classes []byte, at int, taps []Tap)
	// Mex writes the least class that each of 64 heaps lacks in hit, or None, and returns the
	// lanes with None.
	Mex(classes, hit []byte, stride, planes int) uint64
	// Clash returns the lanes i where some tap turns classes[at+i+Offset] into classes[at+i].
	// The number of taps is even.
	Clash(classes []byte, at int, taps []Tap) uint64
	// Match returns the lanes i%64 where pattern[i] ^ classes[i] == class and gaps[i] is 0.
	Match(pattern, gaps, classes []byte, class uint8) uint64
	// Publish writes 64 classes into the planes.
	Publish(planes []byte, stride, count int, classes []byte)
}

// AppendGroup adds to a program: OR the planes at these offsets from `at`, move bit b of each byte
// to bit b^low, and OR the result into hit at offset target. There is at least one source.
func AppendGroup(program []int32, target, low int, sources []int32) []int32 {
	return append(append(program, int32(len(sources)), int32(target), int32(low)), sources...)
}

// flipBits moves bit b of each byte to bit b^low.
func flipBits(w uint64, low int32) uint64 {
	if low&1 != 0 {
		w = w&(0x55*everyByte)<<1 | w>>1&(0x55*everyByte)
	}
	if low&2 != 0 {
		w = w&(0x33*everyByte)<<2 | w>>2&(0x33*everyByte)
	}
	if low&4 != 0 {
		w = w&(0x0f*everyByte)<<4 | w>>4&(0x0f*everyByte)
	}
	return w
}

func (portable) Gather(hit, planes []byte, at int, program []int32, width int) {
	for len(program) > 0 {
		target, low, sources := int(program[1]), program[2], program[3:3+program[0]]
		program = program[3+len(sources):]
		for i := 0; i < width; i += Lanes {
			var sum [Lanes / 8]uint64
			orSources(&sum, planes, at+i, sources)
			out := (*[Lanes]byte)(hit[target+i:])[:]
			for j := range sum {
				putWord(out, 8*j, word(out, 8*j)|flipBits(sum[j], low))
			}
		}
	}
}

// orSources ORs 64 bytes from each offset into sum. On its own it keeps the sum in registers.
//
//go:noinline
func orSources(sum *[Lanes / 8]uint64, bytes []byte, at int, offsets []int32) {
	a, b, c, d, e, f, g, h := sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7]
	for _, offset := range offsets {
		from := at + int(offset)
		p := bytes[from : from+Lanes : from+Lanes]
		a, b, c, d = a|word(p, 0), b|word(p, 8), c|word(p, 16), d|word(p, 24)
		e, f, g, h = e|word(p, 32), f|word(p, 40), g|word(p, 48), h|word(p, 56)
	}
	*sum = [...]uint64{a, b, c, d, e, f, g, h}
}

func (portable) Permute(hit []byte, stride, planes int, classes []byte, at int, taps []Tap) {
	for _, t := range taps {
		for i, source := range classes[at+int(t.Offset):][:Lanes] {
			if class := int(source ^ uint8(t.Xor)); class < 8*planes {
				hit[class/8*stride+i] |= 1 << (class % 8)
			}
		}
	}
}

func (portable) Mex(classes, hit []byte, stride, planes int) (full uint64) {
	for i := range Lanes {
		p := 0
		for p < planes && hit[p*stride+i] == 0xff {
			p++
		}
		if p == planes {
			classes[i] = None
			full |= 1 << i
		} else {
			classes[i] = byte(8*p + bits.TrailingZeros8(^hit[p*stride+i]))
		}
	}
	return full
}

func (portable) Clash(classes []byte, at int, taps []Tap) (lanes uint64) {
	const low7 = 0x7f * everyByte
	for i := 0; i < Lanes; i += 8 {
		own, differ := word(classes, at+i), ^uint64(0)
		for _, t := range taps {
			x := word(classes, at+i+int(t.Offset)) ^ own ^ uint64(t.Xor)*(1<<32+1)
			differ &= (x&low7 + low7) | x
		}
		lanes |= zeroBytes(differ&^low7) << i
	}
	return lanes
}

func (portable) Match(pattern, gaps, classes []byte, class uint8) (lanes uint64) {
	for i := 0; i < len(pattern); i += 8 {
		lanes |= zeroBytes(word(pattern, i)^word(classes, i)^uint64(class)*everyByte|word(gaps, i)) << (i % Lanes)
	}
	return lanes
}

func (portable) Publish(planes []byte, stride, count int, classes []byte) {
	for p := range count {
		clear(planes[p*stride:][:Lanes])
	}
	for i, c := range classes[:Lanes] {
		if p := int(c / 8); p < count {
			planes[p*stride+i] = 1 << (c % 8)
		}
	}
}
