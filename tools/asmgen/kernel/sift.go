package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// A call takes at most mostRuns runs of pairs.
	runPairs, mostRuns = 128, 32
	pageBytes          = 256
	// The frame of sift holds a word for each 64 pairs, with 0 for a hit; then where those pairs
	// start; then the keys hit.
	hitStarts = 2 * mostRuns * 8
	hitKeys   = hitStarts + 2*mostRuns*4
	// passRows rows of a page fit the registers.
	passRows = 6
)

// pairs holds the parameters that sift and mark share.
type pairs struct {
	open, aBytes, aBits, bBytes, bBits, runs, count, own reg.GPVirtual
}

// pairsFunction opens a function with a frame, and returns the frame's first cache line.
func (s isa) pairsFunction(name string, frame int) (pairs, reg.GPVirtual) {
	p := s.function(name, "open *[32]uint64, aBytes *byte, aBits *byte, bBytes *byte, bBits *byte, runs *int32, count int, own uint64", "int")
	Attributes(0)
	local := GP64()
	LEAQ(AllocLocal(frame+64).Offset(63), local)
	ANDQ(I8(-64), local)
	return pairs{p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7]}, local
}

// xorOf loads the xor of two arrays.
func (s isa) xorOf(a, b, i reg.Register, offset int) reg.VecVirtual {
	x := s.load(indexed(a, i, 1, offset))
	s.xor(indexed(b, i, 1, offset), x, x)
	return x
}

// keysLeft returns the number of keys in a page.
func keysLeft(open reg.Register) {
	total := zero()
	for w := range pageBytes / 8 {
		count := GP64()
		POPCNTQ(at(open, 8*w), count)
		ADDQ(count, total)
	}
	result(total)
}

// usedRows returns a bit for each row of a page that is not empty, at every other place.
func usedRows(open reg.Register) reg.GPVirtual {
	none := avx2.zeros(1)[0]
	var empty []reg.VecVirtual
	for i := range pageBytes / 32 {
		empty = append(empty, YMM())
		VPCMPEQQ(at(open, 32*i), none, empty[i])
	}
	// Packing leaves 16 bits for each row, with the even rows in the low half.
	for ; len(empty) > 1; empty = empty[:len(empty)/2] {
		for i := range len(empty) / 2 {
			VPACKSSWB(empty[2*i+1], empty[2*i], empty[i])
		}
	}
	x, later, rows := empty[0], XMM(), GP64()
	VPCMPEQW(splat(0xff), x, x)
	VEXTRACTI128(U8(1), x, none.AsX())
	VPUNPCKHWD(none.AsX(), x.AsX(), later)
	VPUNPCKLWD(none.AsX(), x.AsX(), x.AsX())
	VINSERTI128(U8(1), later, x, x)
	VPMOVMSKB(x, rows.As32())
	NOTL(rows.As32())
	ANDL(U32(0x55555555), rows.As32())
	return rows
}

// sifting is one pass over the runs. It notes the hits as bits, and clears their keys only at the end, so
// that no branch of the main loop depends on them.
type sifting struct {
	pairs
	// hitWords has a bit for each word of the frame that holds a hit, and slot counts the words.
	frame, hitWords, slot reg.GPVirtual
	bitOf                 reg.VecVirtual
}

// sifting opens a sift kernel, whose page is below 16.
func (s isa) sifting() sifting {
	p, frame := s.pairsFunction("sift", hitKeys+2*runPairs*mostRuns+8)
	// The shuffle reads one bit of the page, so some keys of other pages pass for hits until they are cleared.
	bitOf := s.load(oneHot(0))
	TESTQ(U32(8), p.own)
	JZ(LabelRef("even"))
	s.move(oneHot(8), bitOf)
	Label("even")
	return sifting{pairs: p, frame: frame, bitOf: bitOf}
}

func (p *sifting) begin() {
	p.hitWords, p.slot = zero(), GP64()
	Load(Param("count"), p.slot)
	ADDQ(p.slot, p.slot)
	Load(Param("runs"), p.runs)
}

// loop takes the last run first. missed returns a bit for each of 64 pairs that is no hit.
func (p *sifting) loop(label string, missed func(i reg.Register, offset int) reg.GPVirtual) {
	Label(label)
	i := GP64()
	MOVLQSX(indexed(p.runs, p.slot, 2, -4), i)
	for word := 1; word >= 0; word-- {
		bits := missed(i, 64*word)
		MOVQ(bits, indexed(p.frame, p.slot, 8, 8*word-16))
		CMPQ(bits, I8(-1))
		ADCQ(p.hitWords, p.hitWords)
	}
	MOVL(i.As32(), indexed(p.frame, p.slot, 4, hitStarts-8))
	ADDL(U8(64), i.As32())
	MOVL(i.As32(), indexed(p.frame, p.slot, 4, hitStarts-4))
	SUBQ(U8(2), p.slot)
	JNZ(LabelRef(label))
}

func (p *sifting) end() {
	Label("hits")
	TESTQ(p.hitWords, p.hitWords)
	JZ(LabelRef("cleared"))
	clearKeys(p.pairs, p.frame, listHits(p.pairs, p.frame, p.hitWords))
	Label("cleared")
}

// siftRows looks 32 pairs up at once in the page, one row at a time: a row is the 16 bytes that one shuffle
// reaches. A pass takes the rows from the first that is not empty to the last that fits the registers.
func siftRows() {
	p := avx2.sifting()
	rows := usedRows(p.open)
	JZ(LabelRef("done"))
	sixteen, none := avx2.load(splat(16)), avx2.zeros(1)[0]

	Label("pass")
	p.begin()
	first, span := GP64(), GP64()
	TZCNTQ(rows, first)
	SHRXQ(first, rows, span)
	ANDL(U32(1<<(2*passRows)-1), span.As32())
	rest := GP64()
	SHLXQ(first, span, rest)
	XORQ(rest, rows)
	BSRL(span.As32(), span.As32())
	// Rows count in twos, so eight times one is its first byte.
	SHLQ(U8(3), first)
	base := avx2.broadcast(VPBROADCASTB, first)
	var tables []reg.VecVirtual
	for len(tables) < passRows {
		last := YMM()
		VBROADCASTI128(indexed(p.open, first, 1, 16*len(tables)), last)
		if len(tables) > 0 {
			VPXOR(last, tables[len(tables)-1], tables[len(tables)-1])
		}
		tables = append(tables, last)
		more := fmt.Sprint("beyond", len(tables))
		if len(tables) < passRows {
			CMPL(span.As32(), U8(2*(len(tables)-1)))
			JNE(LabelRef(more))
		}
		bias := avx2.load(splat(0x80 - 16*len(tables)))
		p.loop(fmt.Sprint("rows", len(tables)), func(i reg.Register, offset int) reg.GPVirtual {
			var missed [2]reg.GPVirtual
			for half := range missed {
				places := avx2.xorOf(p.aBytes, p.bBytes, i, offset+32*half)
				VPSUBB(base, places, places)
				x := lookUp(places, bias, sixteen, tables)
				bit := avx2.xorOf(p.aBits, p.bBits, i, offset+32*half)
				VPSHUFB(bit, p.bitOf, bit)
				VPAND(bit, x, x)
				VPCMPEQB(none, x, x)
				missed[half] = GP64()
				VPMOVMSKB(x, missed[half].As32())
			}
			SHLQ(U8(32), missed[1])
			ORQ(missed[1], missed[0])
			return missed[0]
		})
		if len(tables) < passRows {
			JMP(LabelRef("hits"))
			Label(more)
		}
	}
	p.end()
	TESTQ(rows, rows)
	JNZ(LabelRef("pass"))
	Label("done")
	keysLeft(p.open)
}

// siftHalves looks 64 pairs up at once in each half of the page, or in the lower alone if the upper is empty.
func siftHalves() {
	p := avx512.sifting()
	var quarters [4]reg.VecVirtual
	for i := range quarters {
		quarters[i] = avx512.load(at(p.open, 64*i))
	}
	top, upper, k := avx512.load(splat(0x80)), ZMM(), K()
	missed := func(found, bit reg.VecVirtual) reg.GPVirtual {
		k, bits := K(), GP64()
		VPSHUFB(bit, p.bitOf, bit)
		VPTESTNMB(bit, found, k)
		KMOVQ(k, bits)
		return bits
	}
	p.begin()
	VPORQ(quarters[2], quarters[3], upper)
	VPTESTMB(upper, upper, k)
	KORTESTQ(k, k)
	JNZ(LabelRef("both"))
	p.loop("lower", func(i reg.Register, offset int) reg.GPVirtual {
		x, bit := avx512.xorOf(p.aBytes, p.bBytes, i, offset), avx512.xorOf(p.aBits, p.bBits, i, offset)
		// A place in the upper half gets no bit.
		VPTERNLOGD(orBoth, top, x, bit)
		VPERMI2B(quarters[1], quarters[0], x)
		return missed(x, bit)
	})
	JMP(LabelRef("hits"))
	p.loop("both", func(i reg.Register, offset int) reg.GPVirtual {
		x, high, low := avx512.xorOf(p.aBytes, p.bBytes, i, offset), K(), K()
		VPMOVB2M(x, high)
		KNOTQ(high, low)
		VPERMI2B(quarters[3], quarters[2], high, x)
		VPERMI2B(quarters[1], quarters[0], low, x)
		return missed(x, avx512.xorOf(p.aBits, p.bBits, i, offset))
	})
	p.end()
	keysLeft(p.open)
}

// lookUp returns the byte at each place, if that is in one of the tables' rows, and else 0. Each table but
// the last is its row xor the next. A shuffle gives 0 for an index of 0x80 or more, and each step pushes one
// more row that far, from the top down. So a place gets the tables from the last to its own, whose xor is its row.
func lookUp(places, bias, sixteen reg.VecVirtual, tables []reg.VecVirtual) (found reg.VecVirtual) {
	for _, table := range slices.Backward(tables) {
		x := YMM()
		VPADDUSB(bias, places, places)
		VPSHUFB(places, table, x)
		if found != nil {
			VPXOR(found, x, x)
		}
		found, bias = x, sixteen
	}
	return found
}

// listHits takes one hit from each word in a round, which is one mispredicted branch for them all.
// It returns the end of the list.
func listHits(p pairs, frame, hitWords reg.GPVirtual) reg.GPVirtual {
	end := GP64()
	LEAQ(at(frame, hitKeys), end)
	Label("round")
	rest := clone(hitWords)
	Label("hit")
	w, hits, i := GP64(), GP64(), GP64()
	TZCNTQ(rest, w)
	MOVQ(indexed(frame, w, 8, 0), hits)
	LEAQ(at(hits, 1), i)
	ORQ(i, hits)
	TZCNTQ(i, i)
	MOVQ(hits, indexed(frame, w, 8, 0))
	INCQ(hits)
	MOVQ(hitWords, hits)
	BTRQ(w, hits)
	CMOVQEQ(hits, hitWords)
	ADDL(indexed(frame, w, 4, hitStarts), i.As32())
	for j, planes := range [][2]reg.GPVirtual{{p.aBytes, p.bBytes}, {p.aBits, p.bBits}} {
		MOVBLZX(indexed(planes[0], i, 1, 0), w.As32())
		XORB(indexed(planes[1], i, 1, 0), w.As8())
		MOVB(w.As8(), at(end, j))
	}
	advance(end, 2)
	BLSRQ(rest, rest)
	JNZ(LabelRef("hit"))
	TESTQ(hitWords, hitWords)
	JNZ(LabelRef("round"))
	return end
}

// clearKeys clears the listed keys from the page. On many virtual machines a load may not pass an
// earlier store whose address is unknown. Hence the list, and hence it is read two keys at a time.
func clearKeys(p pairs, frame, end reg.GPVirtual) {
	// Loading these again frees their registers meanwhile.
	Load(Param("own"), p.own)
	MOVQ(I32(-1), at(end, 0)) // keys of no page below 16
	allBut := GP64()
	LEAQ(table("allBut", 512, func(i int) int { return ^(1 << uint(i-256)) }).Offset(256), allBut)
	SUBQ(p.own, allBut)
	next := GP64()
	LEAQ(at(frame, hitKeys), next)
	Label("keys")
	var place [2]reg.GPVirtual
	var bit [len(place)]reg.GPVirtual
	for j := range place {
		place[j], bit[j] = GP64(), GP64()
		MOVBLZX(at(next, 2*j+1), bit[j].As32())
		MOVBLZX(indexed(allBut, bit[j], 1, 0), bit[j].As32())
		MOVBLZX(at(next, 2*j), place[j].As32())
	}
	for j := range place {
		ANDB(bit[j].As8(), indexed(p.open, place[j], 1, 0))
	}
	advance(next, 2*len(place))
	CMPQ(next, end)
	JCS(LabelRef("keys"))
}

// mark stores a doubleword for each pair, at its key or else just past the page, and then gathers those
// of the rows in use. Narrower stores are slower on some processors.
func mark() {
	const rowMarks, keys = 4 * 128, 4*8*pageBytes + 64
	p, marks := avx2.pairsFunction("mark", keys+2*runPairs*mostRuns)
	rows := usedRows(p.open)
	JZ(LabelRef("done"))
	none := avx2.zeros(1)[0]
	eachRow := func(label string, body func(row, marks reg.GPVirtual)) {
		rest, row, own := clone(rows), GP64(), GP64()
		Label(label)
		TZCNTQ(rest, row)
		IMUL3Q(U32(rowMarks/2), row, own)
		ADDQ(marks, own)
		body(row, own)
		BLSRQ(rest, rest)
		JNZ(LabelRef(label))
	}
	eachRow("clear", func(_, marks reg.GPVirtual) {
		for offset := 0; offset < rowMarks; offset += 32 {
			VMOVDQU(none, at(marks, offset))
		}
	})

	own, i := avx2.broadcast(VPBROADCASTB, p.own), zero()
	weights := avx2.load(constant("keyWeights", func(i int) int { return 1 + i%2*7 }))
	eight := avx2.load(splat(8))
	repeat("run", p.count, func() {
		run := GP64()
		MOVLQSX(at(p.runs, 0), run)
		for j := 0; j < runPairs; j += 32 {
			place, bit, x := avx2.xorOf(p.aBytes, p.bBytes, run, j), avx2.xorOf(p.aBits, p.bBits, run, j), YMM()
			// A key of another page becomes place 255 and bit 8.
			VPXOR(own, bit, bit)
			VPMINUB(eight, bit, bit)
			VPCMPEQB(eight, bit, x)
			VPOR(x, place, place)
			for half, unpack := range []func(...Op){VPUNPCKLBW, VPUNPCKHBW} {
				unpack(place, bit, x)
				VPMADDUBSW(weights, x, x)
				VMOVDQU(x, indexed(marks, i, 2, keys+2*j+32*half))
			}
		}
		advance(p.runs, 4)
		advance(i, runPairs)
	})

	// Loads go before stores, as in clearKeys.
	Label("store")
	var loaded [8]reg.GPVirtual
	for j := range loaded {
		loaded[j] = GP64()
		MOVWLZX(indexed(marks, i, 2, keys-2-2*j), loaded[j].As32())
	}
	for _, key := range loaded {
		MOVL(I32(-1), indexed(marks, key, 4, 0))
	}
	SUBQ(U8(len(loaded)), i)
	JNZ(LabelRef("store"))

	// Packing works in each half of a vector, which this undoes.
	order := avx2.load(constant("packOrder", func(i int) int { return []int{0, 4, 1, 5, 2, 6, 3, 7}[i/4%8] * max(0, 1-i%4) }))
	eachRow("gather", func(row, marks reg.GPVirtual) {
		for j := range 4 {
			x, y, given := avx2.load(at(marks, 128*j)), avx2.load(at(marks, 128*j+64)), GP32()
			VPACKSSDW(at(marks, 128*j+32), x, x)
			VPACKSSDW(at(marks, 128*j+96), y, y)
			VPACKSSWB(y, x, x)
			VPERMD(x, order, x)
			VPMOVMSKB(x, given)
			NOTL(given)
			ANDL(given, indexed(p.open, row, 8, 4*j))
		}
	})
	Label("done")
	keysLeft(p.open)
}
