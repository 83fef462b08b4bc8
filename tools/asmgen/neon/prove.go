package main

import "slices"

// Witness settles groupVectors of heaps together, and looks at what is left after listStep entries.
const groupVectors, listStep = 8, 8

// scan returns the number of splits in the turns of 64 that miss the target. high points at the last value.
func scan() {
	p := function("scan", "low *uint16, high *uint16, turns int, target uint64", "int", 0)
	low, high, target := p[0], p[1], broadcast(p[3], "H8")
	reverse := table("reverseValues", 1, func(i int) byte { return byte(i ^ 14) })
	up, down, clean, found := newVectors(8), newVectors(8), number(0), newScalar()
	emit("SUB $126, %v", high)
	repeat("turn", p[2], func() {
		loadNext(up, low)
		load(down, high)
		emit("SUB $192, %v", high)
		xor(up, up, target)
		for i := range up {
			facing := down.one(len(down) - 1 - i)
			lookUp(facing, facing, reverse)
			equal16(up.one(i), up.one(i), facing)
		}
		anyBit(found, up, up)
		emit("CBNZ %v, turnDone", found)
		emit("ADD $64, %v", clean)
	})
	result(clean)
}

// witness keeps a group's open heaps in registers, and returns the number of groups that it settled.
func witness() {
	p := function("witness", "left *[128]byte, open *byte, groups int, sets *byte, list *int32, steps int", "int", 0)
	sets, open, struck := p[3], newVectors(groupVectors), newVectors(groupVectors)
	settled, entry, steps, left, from := number(0), newScalar(), newScalar(), newScalar(), [2]scalar{newScalar(), newScalar()}
	repeat("group", p[2], func() {
		loadNext(open, p[1])
		emit("MOVD %v, %v", p[4], entry)
		emit("MOVD %v, %v", p[5], steps)
		label("step")
		anyBit(left, struck, open)
		emit("CBZ %v, settled", left)
		emit("CBZ %v, unsettled", steps)
		for range listStep / len(from) {
			emit("LDPSW.P 8(%v), (%v, %v)", entry, from[0], from[1])
			for _, address := range from {
				emit("ADD %v, %v", sets, address)
				load(struck, address)
				andNot(open, open, struck)
			}
		}
		emit("SUB $1, %v", steps)
		emit("B step")
		label("settled")
		emit("ADD $%d, %v", groupVectors*vectorBytes, sets)
		emit("ADD $1, %v", settled)
	})
	result(settled)
	label("unsettled")
	store(p[0], open)
	result(settled)
}

// winnow keeps in registers what each part wants of its other. It stores every heap, and counts it only after a miss.
func winnow() {
	const partVectors = 192 / vectorBytes
	p := function("winnow", "heaps *int32, count int, classes *byte, parts *byte, target uint64, greatest uint64", "int", 0)
	wanted, usable, x := newVectors(partVectors), newVectors(partVectors), newVectors(laneVectors)
	target, greatest, found := broadcast(p[4], "B16"), broadcast(p[5], "B16"), newVectors(partVectors/laneVectors-1)
	loadNext(wanted, p[3])
	loadNext(usable, p[3])
	xor(wanted, wanted, target)
	for i := range wanted {
		min8(x[:1], wanted.one(i), greatest)
		equal(x[:1], x[:1], wanted.one(i))
		and(usable.one(i), usable.one(i), x[:1])
	}
	front, kept, heap, others, hits := plus(p[0], 0), number(0), newScalar(), newScalar(), newScalar()
	repeat("heap", p[1], func() {
		emit("MOVW.P 4(%v), %v", p[0], heap)
		emit("ADD %v, %v, %v", heap, p[2], others)
		for i := 0; i < partVectors; i += laneVectors {
			loadNext(x, others)
			equal(x, x, wanted[i:][:laneVectors])
			and(x, x, usable[i:][:laneVectors])
			if turn := i / laneVectors; turn < len(found) {
				or(x[:2], x[:2], x[2:])
				or(found.one(turn), x.one(0), x.one(1))
			}
		}
		anyBit(hits, x, slices.Concat(x, found))
		emit("MOVW %v, (%v)(%v<<2)", heap, front, kept)
		emit("CMP $0, %v", hits)
		emit("CINC EQ, %v, %v", kept, kept)
	})
	result(kept)
}

// spread deals the heaps out to four vectors. Tables then make, of four heaps in a row, a nibble for each
// class, which takes half the work of comparing with each.
func spread() {
	p := function("spread", "sets *byte, stride int, classes *byte, turns int, first uint64", "", 0)
	first, sets := broadcast(p[4], "B16"), []scalar{p[0]}
	for i := range 3 {
		sets = append(sets, newScalar())
		emit("ADD %v, %v, %v", p[1], sets[i], sets[i+1])
	}
	// Vector 4*pair + heap has that heap's bit in the low nibble for class 2*pair, and in the high for the next.
	bits := table("spreadBits", 8, func(i int) byte {
		pair, heap, class := i/64, i/16%4, i%16
		return bitAt(4*(class-2*pair)+heap, 8)
	})
	classes, x, pairs := newVectors(4), newVectors(4), newVectors(2)
	repeat("turn", p[3], func() {
		emit("VLD4.P 64(%v), %v", p[2], classes)
		subtract(classes, classes, first)
		for pair := range pairs {
			for heap := range x {
				lookUp(x.one(heap), bits.one(4*pair+heap), classes.one(heap))
			}
			or(x[:2], x[:2], x[2:])
			or(pairs.one(pair), x.one(0), x.one(1))
		}
		// Neighbouring nibbles of one class make a byte: classes 0 and 2 in x[0], and 1 and 3 in x[1].
		evens(x.one(0), pairs[:1], pairs[1:])
		odds(x.one(1), pairs[:1], pairs[1:])
		move(x.one(2), x.one(0))
		emit("VSLI $4, V%d.B16, V%d.B16", x[1], x[0])
		emit("VSRI $4, V%d.B16, V%d.B16", x[2], x[1])
		for class, set := range sets {
			emit("VST1.P V%d.D[%d], 8(%v)", x[class%2], class/2, set)
		}
	})
	emit("RET")
}

// countBits leaves in the low word of v[0] the number of bits in v, which has fewer than 32 vectors.
func countBits(v vectors) vectors {
	popCount(v, v)
	sum := fold(add, v, v)
	emit("VUADDLV V%d.B16, V%d", sum[0], sum[0])
	return sum
}

func count() {
	p := function("count", "sums *[2]uint64, set *byte, turns int", "", 0)
	evenBits, sums, odd, even := splat(0x55), fill(newVectors(2), 0), newVectors(8), newVectors(8)
	repeat("turn", p[2], func() {
		loadNext(odd, p[1])
		and(even, odd, evenBits)
		xor(odd, odd, even)
		for i, v := range []vectors{even, odd} {
			lanewise("VADD", "D2")(sums.one(i), sums.one(i), countBits(v))
		}
	})
	emit("FSTPD (F%d, F%d), (%v)", sums[0], sums[1], p[0])
	emit("RET")
}

func widen() {
	p := function("widen", "open *byte, base *byte, above *byte, equal *byte, turns int, pattern uint64", "", 0)
	pattern, base, above, equal := broadcast(p[5], "D2"), newVectors(laneVectors), newVectors(laneVectors), newVectors(laneVectors)
	repeat("turn", p[4], func() {
		loadNext(base, p[1])
		load(above, p[2])
		loadNext(equal, p[3])
		or(above, above, equal)
		and(equal, equal, pattern)
		or(base, base, equal)
		storeNext(p[0], base)
		storeNext(p[2], above)
	})
	emit("RET")
}

// expand takes 32 heaps a turn. The store interleaves the low and the high bytes.
func expand() {
	p := function("expand", "values *uint16, classes *byte, turns int, expansion *[4][16]byte", "", 0)
	e, fifteen, low, high := newVectors(4), splat(15), newVectors(2), newVectors(2)
	load(e, p[3])
	byPlace := e.one(2)
	emit("VDUP V%d.D[0], V%[1]d.D2", byPlace[0])
	repeat("turn", p[2], func() {
		loadNext(low, p[1])
		nibbles(low, high, fifteen)
		lookUp(low, e.one(0), low)
		xor(low, low, byPlace)
		for i := range low {
			value := newVectors(2)
			lookUp(value[:1], e.one(1), high.one(i))
			lookUp(value[1:], e.one(3), high.one(i))
			xor(value[:1], value[:1], low.one(i))
			emit("VST2.P %v, 32(%v)", value, p[0])
		}
	})
	emit("RET")
}

// roll returns the number of values taken. Some hash is in range if the least distance above low is.
func roll() {
	p := function("roll", "hashes *[64]uint16, values *uint16, rows int, low uint64, span uint64", "int", 0)
	hashes, x, low, taken, least := newVectors(8), newVectors(8), broadcast(p[3], "H8"), number(0), newScalar()
	load(hashes, plus(p[0], 0))
	repeat("row", p[2], func() {
		loadNext(x, p[1])
		add16(hashes, hashes, hashes)
		add16(hashes, hashes, x)
		subtract16(x, hashes, low)
		least16(x[:1], fold(min16, x, x))
		lowWord(least, x)
		emit("ADD $64, %v", taken)
		emit("CMP %v, %v", p[4], least)
		emit("BLS rowDone")
	})
	store(p[0], hashes)
	result(taken)
}
