package main

import "fmt"

// A page has four quarters, each as much as one lookup reaches. A run has runPairs pairs.
const quarters, quarterBytes, runPairs = 4, 64, 128

// sifter holds the registers of the sift kernel.
type sifter struct {
	open, runs, count, own scalar
	// keys holds the addresses of A's bytes and bits and then B's, and next those of the pairs at hand.
	keys, next []scalar
	// first is the address of the first quarter that has a key.
	first, turns, hits, lane, at, bit, other scalar

	page, x, y, z vectors
	// firstByte is the place of that quarter in the page.
	firstByte, quarter, ownPage, bitOf vectors
}

// sift keeps the page in registers, from the first quarter that has a key to the last, and looks up 64 pairs a turn.
// A hit is cleared at once, so that no key is hit in two turns.
func sift() {
	p := function("sift", "open *[32]uint64, aBytes *byte, aBits *byte, bBytes *byte, bBits *byte, runs *int32, count int, own uint64", "int", 0)
	s := sifter{open: p[0], keys: p[1:5], runs: p[5], count: p[6], own: p[7]}
	s.next = []scalar{newScalar(), newScalar(), newScalar(), newScalar()}
	for _, r := range []*scalar{&s.first, &s.turns, &s.hits, &s.lane, &s.at, &s.bit, &s.other} {
		*r = newScalar()
	}
	s.page, s.x, s.y, s.z = newVectors(quarters*laneVectors), newVectors(laneVectors), newVectors(laneVectors), newVectors(laneVectors)
	s.quarter, s.ownPage, s.bitOf = splat(quarterBytes), broadcast(s.own, "B16"), oneHot(0)

	// used gets 16 bits for each quarter, which are 0 if it is empty. unused counts the empty ones at both ends.
	used, unused := s.hits, s.lane
	s.loadPage(s.open, quarters)
	for i := range quarters {
		fold(or, vectors{s.x[i], s.y[i]}, s.page[laneVectors*i:][:laneVectors])
	}
	all := fold(maxPairs, s.x, s.x)
	maxPairs(all, all, all)
	lowWord(used, all)
	emit("CBZ %v, empty", used)
	trailingZeros(s.at, used, 64)
	emit("LSR $4, %v", s.at)
	emit("CLZ %v, %v", used, unused)
	emit("ADD %v>>4, %v, %[1]v", unused, s.at)
	emit("LSL $6, %v", s.at)
	emit("ADD %v, %v, %v", s.at, s.open, s.first)
	s.firstByte = broadcast(s.at, "B16")
	for span := 1; span <= quarters; span++ {
		emit("CMP $%d, %v", quarters-span, unused)
		emit("BNE wider%d", span)
		s.pass(span)
		emit("B done")
		label(fmt.Sprint("wider", span))
	}
	label("done")
	s.loadPage(s.open, quarters)
	lowWord(used, countBits(s.page))
	label("empty")
	result(used)
}

func (s sifter) loadPage(from scalar, span int) {
	emit("MOVD %v, %v", from, s.at)
	load(s.page[:span*laneVectors], s.at)
}

// pass tries every run on this many quarters.
func (s sifter) pass(span int) {
	s.loadPage(s.first, span)
	repeat(fmt.Sprint("run", span), s.count, func() {
		emit("MOVW.P 4(%v), %v", s.runs, s.at)
		for i, keys := range s.keys {
			emit("ADD %v, %v, %v", s.at, keys, s.next[i])
		}
		emit("MOVD $%d, %v", runPairs/64, s.turns)
		repeat(fmt.Sprint("turn", span), s.turns, func() {
			hits, clean := s.lookUp(span), fmt.Sprint("clean", span)
			anyBit(s.hits, s.z, hits)
			emit("CBZ %v, %s", s.hits, clean)
			s.clearHits(fmt.Sprint("hit", span), hits)
			s.loadPage(s.first, span)
			label(clean)
		})
	})
}

// lookUp returns 0xff for each of the next 64 pairs whose key is in the page.
func (s sifter) lookUp(span int) vectors {
	index, found := s.x, s.y
	loadNext(index, s.next[0])
	loadNext(s.z, s.next[2])
	xor(index, index, s.z)
	subtract(index, index, s.firstByte)
	lookUp(found, s.page[:laneVectors], index)
	for i := 1; i < span; i++ {
		subtract(index, index, s.quarter)
		lookUp(s.z, s.page[laneVectors*i:][:laneVectors], index)
		or(found, found, s.z)
	}
	loadNext(index, s.next[1])
	loadNext(s.z, s.next[3])
	xor(index, index, s.z)
	// A key of another page is left with an index of 8 or more, and so with no bit.
	xor(index, index, s.ownPage)
	lookUp(index, s.bitOf, index)
	overlap(found, found, index)
	return found
}

// clearHits clears from the page in memory the keys of the last 64 pairs that hit.
func (s sifter) clearHits(name string, hits vectors) {
	// No register is spare for the lanes' weights, but they are the first half of bitOf, twice.
	emit("VDUP V%d.D[0], V%d.D2", s.bitOf[0], s.z[0])
	laneBits(s.hits, hits, s.z[:1])
	label(name)
	trailingZeros(s.lane, s.hits, 64)
	emit("SUB $64, %v", s.lane)
	for i, half := range []scalar{s.at, s.bit} {
		emit("MOVBU (%v)(%v), %v", s.next[i], s.lane, half)
		emit("MOVBU (%v)(%v), %v", s.next[2+i], s.lane, s.other)
		emit("EOR %v, %v", s.other, half)
	}
	// The key is known to be in the page, so its bit number is what the page's leaves.
	emit("EOR %v, %v", s.own, s.bit)
	emit("MOVD $1, %v", s.other)
	emit("LSL %v, %v, %[1]v", s.bit, s.other)
	emit("MOVBU (%v)(%v), %v", s.open, s.at, s.other)
	emit("BIC %v, %v", s.bit, s.other)
	emit("MOVB %v, (%v)(%v)", s.other, s.open, s.at)
	emit("SUB $1, %v, %v", s.hits, s.other)
	emit("AND %v, %v", s.other, s.hits)
	emit("CBNZ %v, %s", s.hits, name)
}

// transpose takes 16 taps a turn, and needs every vector register.
func transpose() {
	p := function("transpose", "rows *byte, stride int, plane *byte, offsets *int32, turns int", "", 0)
	taps, spare, to, offsets := newVectors(vectorBytes), newVectors(vectorBytes), newScalar(), []scalar{newScalar(), newScalar()}
	repeat("turn", p[4], func() {
		for i := 0; i < len(taps); i += len(offsets) {
			emit("LDPSW.P 8(%v), (%v, %v)", p[3], offsets[0], offsets[1])
			for j, offset := range offsets {
				loadIndexed(taps.one(i+j), p[2], offset)
			}
		}
		heaps := interleave(taps, spare)
		emit("MOVD %v, %v", p[0], to)
		for i := range heaps {
			emit("VST1.P %v, (%v)(%v)", heaps.one(i), to, p[1])
		}
		emit("ADD $%d, %v", vectorBytes, p[0])
	})
	emit("RET")
}

// probe takes half of the 64 heaps at a time, since their bands and sums fill half the registers.
func probe() {
	const probes, probeBytes, given, half = 4, 128, 64, 32
	p := function("probe", "probes *byte, bands *byte, bits *byte, taps *byte, count int", "", 0)
	wanted, sums := newVectors(2*probes), newVectors(2*probes)
	band, bit, x, own, bitOf := newVectors(2), newVectors(2), newVectors(2), newVectors(2), oneHot(0)
	tap, left, offset, at := newScalar(), newScalar(), newScalar(), newScalar()
	for lanes := 0; lanes < 64; lanes += half {
		each := func(do func(v vectors), all vectors, field int) {
			for i := range probes {
				emit("ADD $%d, %v, %v", probeBytes*i+field+lanes, p[0], at)
				do(all[2*i:][:2])
			}
		}
		each(func(v vectors) { load(v, at) }, wanted, 0)
		each(func(v vectors) { load(v, at) }, sums, given)
		emit("MOVD %v, %v", p[3], tap)
		emit("MOVD %v, %v", p[4], left)
		repeat(fmt.Sprint("tap", lanes), left, func() {
			emit("MOVW.P 4(%v), %v", tap, offset)
			for i, keys := range []vectors{band, bit} {
				emit("VLD1R.P 4(%v), [V%d.S4]", tap, own[i])
				emit("ADD %v, %v, %v", offset, p[1+i], at)
				load(keys, at)
				xor(keys, keys, own.one(i))
			}
			lookUp(bit, bitOf, bit)
			for i := range probes {
				equal(x, band, wanted[2*i:][:2])
				and(x, x, bit)
				or(sums[2*i:][:2], sums[2*i:][:2], x)
			}
		})
		each(func(v vectors) { store(at, v) }, sums, given)
		emit("ADD $%d, %v", half, p[1])
		emit("ADD $%d, %v", half, p[2])
	}
	emit("RET")
}
