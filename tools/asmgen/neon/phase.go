package main

// A call of tryParts takes batchParts parts. A residue has residueBits bits.
const batchParts, residueBits = 64, 13

// tryParts keeps a row's marks as four byte planes, which take one lookup each, and interleaves them at the end.
// It returns the number of rows kept.
func tryParts() {
	p := function("tryParts", "windows *uint16, places *[64]int64, flips *[64]uint16, marks *uint32, slots *int32, splits int, "+
		"bounds *int32, band int, rows *int32, count int", "int", 0)
	windows, marks, splits, bounds, rows := p[0], p[3], p[5], p[6], p[8]
	band, hot, sixteen := broadcast(p[7], "S4"), []vectors{oneHot(0), oneHot(8)}, splat(16)
	planes, x, labels, flip, lacking := newVectors(4), newVectors(4), newVectors(2), newVectors(2), newVectors(1)
	bound := newVectors(4)
	kept, offset, residue, place, places, flips := number(0), newScalar(), newScalar(), newScalar(), newScalar(), newScalar()
	left, from, slots := newScalar(), newScalar(), newScalar()
	firstRow := plus(rows, 0)
	repeat("row", p[9], func() {
		emit("LDPSW.P 8(%v), (%v, %v)", rows, offset, residue)
		emit("ADD %v<<%d, %v, %v", offset, residueBits, residue, place)
		emit("MOVD %v, %v", p[1], places)
		emit("MOVD %v, %v", p[2], flips)
		fill(planes, 0)
		emit("MOVD $%d, %v", batchParts, left)
		repeat("part", left, func() {
			emit("MOVD.P 8(%v), %v", places, from)
			emit("ADD %v, %v", place, from)
			emit("ASR $%d, %v", residueBits, from)
			emit("ADD %v<<1, %v, %[1]v", from, windows)
			// These loads part the low bytes from the high. A label of another band gets an index past the tables.
			emit("VLD2 (%v), %v", from, labels)
			emit("VLD2R.P 2(%v), %v", flips, flip)
			xor(labels, labels, flip)
			index, high := labels[:1], labels[1:]
			overlap(high, high, high)
			or(index, index, high)
			xor(high, index, sixteen)
			for plane := range planes {
				lookUp(x.one(plane), hot[plane%2], labels.one(plane/2))
			}
			or(planes, planes, x)
		})
		// Four vectors take two rounds, which end in planes.
		options := interleave(planes, x)
		fill(lacking, 0)
		emit("MUL %v, %v, %v", splits, residue, slots)
		emit("ADD %v<<2, %v, %[1]v", slots, p[4])
		emit("MOVD %v, %v", splits, left)
		repeat("slot", left, func() {
			emit("MOVW.P 4(%v), %v", slots, place)
			emit("ADD %v<<2, %v, %v", place, marks, from)
			load(x, from)
			or(x, x, options)
			store(from, x)
			emit("ADD %v<<2, %v, %v", place, bounds, from)
			load(bound, from)
			greater32(bound, bound, band)
			andNot(bound, bound, x)
			or(lacking, lacking, fold(or, bound, bound))
		})
		anyBit(left, lacking, lacking)
		emit("CBZ %v, full", left)
		emit("ADD %v<<3, %v, %v", kept, firstRow, from)
		emit("STPW (%v, %v), (%v)", offset, residue, from)
		emit("ADD $1, %v", kept)
		label("full")
	})
	result(kept)
}
