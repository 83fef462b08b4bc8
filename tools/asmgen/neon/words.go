package main

// In a RowTable, three near arrays come before the rows, and each of those has rowBytes too.
const rowBytes = 72 * 8

// freeBytes is the size of a Free.
const freeBytes = 64 * 8

// wordRows takes four heaps a turn, which see each other through scalar loads. What is free to the heaps after them
// would fill every register, so it stays in the frame, and each turn applies its four rows in one pass.
func wordRows() {
	p := function("wordRows", "classes *byte, hit *byte, stride int, planes int, table *uint64, before *[64]uint64, after *[64]uint64", "uint64", 2*freeBytes)
	classes, table := p[0], p[4]
	x, y := newVectors(8), newVectors(8)
	free, to := inFrame(0), inFrame(0)
	planesToWords(to, p[1], p[2], p[3], p[5], x, y)
	fill(x, 0xff)
	for range freeBytes / vectorBytes / len(x) {
		storeNext(to, x)
	}

	class := []scalar{newScalar(), newScalar(), newScalar(), newScalar()}
	near, word, rowSize := []scalar{table, plus(table, rowBytes), plus(table, 2*rowBytes)}, newScalar(), number(rowBytes)
	repeat("turn", number(64/len(class)), func() {
		emit("LDP.P 16(%v), (%v, %v)", free, class[0], class[1])
		emit("LDP.P 16(%v), (%v, %v)", free, class[2], class[3])
		for i := range class {
			for j := range i {
				emit("MOVD (%v)(%v<<3), %v", near[i-j-1], class[j], word)
				emit("AND %v, %v", word, class[i])
			}
			trailingZeros(class[i], class[i], 64)
			emit("MOVB.P %v, 1(%v)", class[i], classes)
		}
		// Each class gives way to the address of its row, at the lag of the first heap after this turn.
		for i, row := range class {
			emit("MADD %v, %v, %v, %[3]v", rowSize, table, row)
			emit("ADD $%d, %v", len(near)*rowBytes+8*(len(class)-i), row)
		}
		emit("MOVD %v, %v", free, to)
		sum, part := x[:laneVectors], y[:laneVectors]
		for range freeBytes / vectorBytes / len(sum) {
			load(sum, to)
			for _, row := range class {
				loadNext(part, row)
				and(sum, sum, part)
			}
			storeNext(to, sum)
		}
	})
	for range freeBytes / vectorBytes / len(x) {
		loadNext(x, free)
		storeNext(p[6], x)
	}
	full := x[:laneVectors]
	emit("SUB $64, %v", classes)
	load(full, classes)
	equal(full, full, splat(64))
	returnLanes(full)
}

// planesToWords writes a word for each of 64 heaps, with the bits of `before` that are clear in its planes.
// It moves `to` past them.
func planesToWords(to, hit, stride, planes, before scalar, x, y vectors) {
	from := newScalar()
	repeat("sixteen", number(64/vectorBytes), func() {
		fill(x, 0xff)
		emit("MOVD %v, %v", hit, from)
		for plane := range x {
			emit("CMP $%d, %v", plane, planes)
			emit("BEQ loaded")
			emit("VLD1.P (%v)(%v), %v", from, stride, x.one(plane))
		}
		label("loaded")
		// Eight vectors take three rounds, which end in y.
		options := interleave(x, y)
		loadNext(x, before)
		andNot(x, x, options)
		storeNext(to, x)
		emit("ADD $%d, %v", vectorBytes, hit)
	})
}
