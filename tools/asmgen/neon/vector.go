package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

const (
	vectorBytes = 16
	// laneVectors hold a byte for each of 64 heaps. One instruction loads, stores or looks up that many.
	laneVectors = 4
)

// vectors names vector registers, which the helpers treat as one long vector. As a source, a shorter list repeats.
type vectors []int

// newVectors returns neighbours, as loads and tables need.
func newVectors(count int) (v vectors) {
	for range count {
		v = append(v, current.vectors)
		current.vectors++
	}
	if current.vectors > 32 {
		log.Fatalf("%s has run out of vector registers", current.name)
	}
	return v
}

func (v vectors) one(i int) vectors { return v[i : i+1] }

// String lists the registers as bytes.
func (v vectors) String() string {
	names := make([]string, len(v))
	for i, r := range v {
		names[i] = fmt.Sprintf("V%d.B16", r)
	}
	return "[" + strings.Join(names, ", ") + "]"
}

type operation func(to, a, b vectors)

// lanewise is an instruction on lanes of this arrangement: B16 for bytes, H8 for 16 bits, and so on.
func lanewise(name, lanes string) operation {
	return func(to, a, b vectors) {
		for i, r := range to {
			emit("%s V%d.%s, V%d.%[3]s, V%[5]d.%[3]s", name, b[i%len(b)], lanes, a[i%len(a)], r)
		}
	}
}

// encoded is an instruction that Go's assembler lacks. The opcode is Arm's, with 0 in each field for a register.
func encoded(name string, opcode int) operation {
	return func(to, a, b vectors) {
		for i, d := range to {
			n, m := a[i%len(a)], b[i%len(b)]
			emit("WORD $0x%08x // %s v%d, v%d, v%d", opcode|m<<16|n<<5|d, name, d, n, m)
		}
	}
}

// encodedUnary is the same with one source.
func encodedUnary(name string, opcode int) func(to, from vectors) {
	return func(to, from vectors) {
		for i, d := range to {
			emit("WORD $0x%08x // %s v%d, v%d", opcode|from[i]<<5|d, name, d, from[i])
		}
	}
}

var (
	and, or, xor    = lanewise("VAND", "B16"), lanewise("VORR", "B16"), lanewise("VEOR", "B16")
	add, subtract   = lanewise("VADD", "B16"), lanewise("VSUB", "B16")
	add16           = lanewise("VADD", "H8")
	subtract16      = lanewise("VSUB", "H8")
	min8, min16     = lanewise("VUMIN", "B16"), lanewise("VUMIN", "H8")
	equal, equal16  = lanewise("VCMEQ", "B16"), lanewise("VCMEQ", "H8")
	overlap         = lanewise("VCMTST", "B16")
	addPairs        = lanewise("VADDP", "B16")
	zipLow, zipHigh = lanewise("VZIP1", "B16"), lanewise("VZIP2", "B16")
	evens, odds     = lanewise("VUZP1", "B16"), lanewise("VUZP2", "B16")
	// takeUnless copies the bits of a where b has none.
	takeUnless = lanewise("VBIF", "B16")

	andNot     = encoded("bic.16b", 0x4e601c00)
	maxPairs   = encoded("umaxp.16b", 0x6e20a400)
	greater32  = encoded("cmgt.4s", 0x4ea03400)
	not        = encodedUnary("not.16b", 0x6e205800)
	addBytes16 = encodedUnary("uaddlp.8h", 0x6e202800)
	least16    = encodedUnary("uminv.8h", 0x6e71a800)
)

func move(to, from vectors) { or(to, from, from) }

func popCount(to, from vectors) {
	for i, r := range to {
		emit("VCNT V%d.B16, V%d.B16", from[i], r)
	}
}

// lookUp reads a table of up to four vectors. An index past its end gives 0.
func lookUp(to, table, index vectors) {
	for i, r := range to {
		emit("VTBL V%d.B16, %v, V%d.B16", index[i%len(index)], table, r)
	}
}

func fill(v vectors, b byte) vectors {
	for _, r := range v {
		emit("VMOVI $%d, V%d.B16", b, r)
	}
	return v
}

func splat(b byte) vectors { return fill(newVectors(1), b) }

// broadcast returns a new vector with the low bits of r in every lane.
func broadcast(r scalar, lanes string) vectors {
	v := newVectors(1)
	emit("VDUP %v, V%d.%s", r, v[0], lanes)
	return v
}

// load spoils the address if there are more than four vectors, and so does store.
func load(v vectors, from scalar) {
	last := (len(v) - 1) / laneVectors * laneVectors
	loadNext(v[:last], from)
	emit("VLD1 (%v), %v", from, v[last:])
}

func store(to scalar, v vectors) {
	last := (len(v) - 1) / laneVectors * laneVectors
	storeNext(to, v[:last])
	emit("VST1 %v, (%v)", v[last:], to)
}

// loadNext moves the address past what it loads, and so does storeNext.
func loadNext(v vectors, from scalar) {
	for some := range slices.Chunk(v, laneVectors) {
		emit("VLD1.P %d(%v), %v", vectorBytes*len(some), from, some)
	}
}

func storeNext(to scalar, v vectors) {
	for some := range slices.Chunk(v, laneVectors) {
		emit("VST1.P %v, %d(%v)", some, vectorBytes*len(some), to)
	}
}

// loadAt loads one vector from an offset.
func loadAt(v vectors, base scalar, offset int) vectors {
	emit("FMOVQ %d(%v), F%d", offset, base, v[0])
	return v
}

// loadIndexed loads one vector from base+index, which Go's assembler cannot say.
func loadIndexed(v vectors, base, index scalar) {
	emit("WORD $0x%08x // ldr q%d, [x%d, x%d]", 0x3ce06800|int(index)<<16|int(base)<<5|v[0], v[0], int(base), int(index))
}

// fold joins vectors into one, in as shallow a tree as may be. It keeps the order of the lanes, for the
// operations on pairs. The scratch is half as long as v, and may be v itself.
func fold(join operation, scratch, v vectors) vectors {
	for len(v) > 1 {
		pairs := len(v) / 2
		for i := range pairs {
			join(scratch.one(i), v.one(2*i), v.one(2*i+1))
		}
		v = slices.Concat(scratch[:pairs], v[2*pairs:])
	}
	return v
}

func lowWord(to scalar, v vectors) { emit("FMOVD F%d, %v", v[0], to) }

// anyBit makes `to` 0 exactly if all of v is.
func anyBit(to scalar, scratch, v vectors) {
	all := fold(or, scratch, v)
	maxPairs(scratch[:1], all, all)
	lowWord(to, scratch)
}

// laneWeights gives each byte the bit of its place among eight.
func laneWeights() vectors { return table("laneWeights", 1, func(i int) byte { return 1 << (i % 8) }) }

// laneBits turns 64 bytes of 0 or 0xff, which it spoils, into 64 bits. NEON has no instruction for that.
func laneBits(to scalar, v, weights vectors) {
	and(v, v, weights)
	sums := fold(addPairs, v, v)
	addPairs(sums, sums, sums)
	lowWord(to, sums)
}

// oneHot is the table that turns the classes from first to first+7 into their bits, and all others into 0.
func oneHot(first int) vectors {
	return table(fmt.Sprint("oneHot", first), 1, func(class int) byte { return bitAt(class-first, 8) })
}

// bitAt is 1<<place, or 0 if the place is not among the lowest `width`.
func bitAt(place, width int) byte {
	if place < 0 || place >= width {
		return 0
	}
	return 1 << place
}

// nibbles splits each byte of v, and leaves the low nibble there.
func nibbles(v, high, fifteen vectors) {
	for i, r := range v {
		emit("VUSHR $4, V%d.B16, V%d.B16", r, high[i])
	}
	and(v, v, fifteen)
}

// interleave takes the first byte of each vector, then the second of each, and so on. The result is in v or in spare.
func interleave(v, spare vectors) vectors {
	for done, half := 1, len(v)/2; done < len(v); done *= 2 {
		for i := range half {
			zipLow(spare.one(2*i), v.one(i), v.one(half+i))
			zipHigh(spare.one(2*i+1), v.one(i), v.one(half+i))
		}
		v, spare = spare, v
	}
	return v
}
