package main

import (
	"fmt"
	"slices"
)

// The layouts of stepPlan, stepTap and rowPlan in engine/internal/kernel.
const (
	planSlide, planLow, planNear                  = 0, 16, 64
	planStride, planGroup, planMids, planFarPairs = 256, 264, 272, 280

	tapHigh, tapClass, tapOffset, tapSize = 32, 64, 80, 96

	keepBytes, planRows, rowShift = 64 * 4, 8 * keepBytes, 9
)

// setsBytes holds the 16-bit options of 32 heaps, and what the last step loads beyond them.
const setsBytes = 80

// step finishes as many heaps at once as the shortest lag allows. The last 16 classes stay in a register,
// a heap's options are a 16-bit lane, and far taps run one group of steps ahead, off the chain of latencies.
func step(nearTaps int) {
	p := function(fmt.Sprint("step", nearTaps), "classes *byte, heaps int, plan *byte, mid *byte, far *byte", "int", 2*setsBytes)
	start, end, plan := p[0], p[1], p[2]
	next, stride, group, lastMid := plus(start, 0), field(plan, planStride), field(plan, planGroup), field(plan, planMids)
	sets, later, set, ahead, tap, from := inFrame(0), inFrame(setsBytes), newScalar(), newScalar(), newScalar(), newScalar()
	emit("ADD %v, %v", start, end)
	window, slide, place := loadAt(newVectors(1), start, -16), loadAt(newVectors(1), plan, planSlide), loadAt(newVectors(1), plan, planLow)
	near, hot, ones, sixteen, seen := newVectors(2*nearTaps), oneHot(0), splat(0xff), splat(16), newVectors(1)
	load(near, plus(plan, planNear))
	scratch := newVectors(10)
	farOptions := stepFarTaps(p[4], field(plan, planFarPairs), scratch)
	farOptions("first", sets, start)

	label("group")
	emit("ADD %v, %v, %v", group, next, ahead)
	farOptions("far", later, ahead)
	emit("MOVD %v, %v", sets, set)
	fill(seen, 0)

	label("step")
	terms := scratch[:nearTaps+1]
	options, x, class := terms.one(nearTaps), scratch.one(8), scratch.one(9)
	load(options, set)
	emit("ADD %v, %v, %v", lastMid, p[3], tap)
	label("middle")
	emit("MOVW %d(%v), %v", tapOffset, tap, from)
	emit("FMOVD (%v)(%v), F%d", next, from, x[0])
	zipLow(x, x, x)
	xor(x, x, loadAt(class, tap, tapClass))
	lookUp(x, hot, x)
	or(options, options, x)
	emit("CMP %v, %v", p[3], tap)
	emit("SUB $%d, %v", tapSize, tap)
	emit("BNE middle")
	for t := range nearTaps {
		lookUp(terms.one(t), window, near.one(2*t))
		xor(terms.one(t), terms.one(t), near.one(2*t+1))
		lookUp(terms.one(t), hot, terms.one(t))
	}
	options = fold(or, terms, terms)
	// The mex is the number of trailing ones, which adding 1 clears. A full set gives 16.
	subtract16(x, options, ones)
	andNot(x, options, x)
	popCount(x, x)
	addBytes16(x, x)
	lookUp(window, window, slide)
	emit("VTBX V%d.B16, %v, V%d.B16", place[0], x, window[0])
	or(seen, seen, window)
	emit("ADD %v, %v", stride, next)
	emit("SUB $8, %v, %v", next, from)
	emit("VST1 V%d.D[1], (%v)", window[0], from)
	emit("ADD %v<<1, %v", stride, set)
	emit("CMP %v, %v", ahead, next)
	emit("BLO step")

	and(seen, seen, sixteen)
	anyBit(from, seen, seen)
	emit("CBNZ %v, overflow", from)
	emit("MOVD %v, %v", sets, from)
	emit("MOVD %v, %v", later, sets)
	emit("MOVD %v, %v", from, later)
	emit("CMP %v, %v", end, next)
	emit("BLO group")
	emit("B done")
	label("overflow")
	emit("SUB %v, %v", group, next)
	label("done")
	emit("SUB %v, %v", start, next)
	result(next)
}

// stepFarTaps returns the code that writes the options that the far taps give to 32 heaps.
func stepFarTaps(taps, pairs scalar, scratch vectors) func(name string, to, classes scalar) {
	tap, left, from := newScalar(), newScalar(), newScalar()
	// The sums alternate between low and high bytes, as the interleaving store wants them.
	sums, sources, tables, x := scratch[:4], scratch[4:6], scratch[6:8], scratch[8:10]
	return func(name string, to, classes scalar) {
		fill(sums, 0)
		emit("MOVD %v, %v", taps, tap)
		emit("MOVD %v, %v", pairs, left)
		repeat(name, left, func() {
			for _, at := range []int{0, tapSize} {
				emit("MOVW %d(%v), %v", at+tapOffset, tap, from)
				emit("ADD %v, %v", classes, from)
				load(sources, from)
				for half := range tables {
					lookUp(x, loadAt(tables.one(half), tap, at+half*tapHigh), sources)
					sum := vectors{sums[half], sums[2+half]}
					or(sum, sum, x)
				}
			}
			emit("ADD $%d, %v", 2*tapSize, tap)
		})
		emit("MOVD %v, %v", to, from)
		emit("VST2.P %v, 32(%v)", sums[:2], from)
		emit("VST2 %v, (%v)", sums[2:], from)
	}
}

// farSets builds four byte planes for 64 heaps, and its stores interleave them into 32-bit sets.
func farSets() {
	p := function("farSets", "sets *[64]uint32, classes *byte, taps *byte, count int", "", 0)
	sums, options, x := fill(newVectors(4*laneVectors), 0), newVectors(laneVectors), newVectors(laneVectors)
	hot, sixteen, nextTap := []vectors{oneHot(0), oneHot(8)}, splat(16), tapReader(p[1], p[2])
	repeat("tap", p[3], func() {
		nextTap(options)
		for plane := range 4 {
			// Tables of two vectors would spare this xor, but some cores take twice as long over them.
			if plane == 2 {
				xor(options, options, sixteen)
			}
			lookUp(x, hot[plane%2], options)
			sum := vectors{sums[plane], sums[4+plane], sums[8+plane], sums[12+plane]}
			or(sum, sum, x)
		}
	})
	for i := range laneVectors {
		emit("VST4.P %v, 64(%v)", sums[4*i:4*i+4], p[0])
	}
	emit("RET")
}

// rows finishes 64 heaps, eight at a time. Each finished heap ORs its class's row of options into
// the 64 heaps after those eight, held in vectors, and clears them from the rest of the eight, held
// in general registers. It returns the OR of the classes, in which 32 shows an overflow.
func rows(leastLag int) {
	p := function(fmt.Sprint("rows", leastLag), "classes *byte, sets *[64]uint32, pending *[64]uint32, plan *uint32", "uint64", 0)
	plan, pending, row := p[3], newVectors(16), newVectors(laneVectors)
	load(pending, plus(p[2], 0))
	// As the pending sets move down by eight heaps, empty ones follow them.
	moved := slices.Concat(pending[2:], fill(newVectors(2), 0))
	seen, from, keep := number(0), newScalar(), newScalar()
	repeat("eight", number(8), func() {
		due := row[:2]
		loadNext(due, p[1])
		or(due, due, pending)
		not(due, due)
		var free [8]scalar
		for i := range free {
			free[i] = newScalar()
			emit("VMOV V%d.S[%d], %v", due[i/4], i%4, free[i])
		}
		for i, class := range free {
			trailingZeros(class, class, 32)
			if i+leastLag < len(free) {
				emit("ADD %v<<2, %v, %v", class, plan, from)
			}
			for j := i + leastLag; j < len(free); j++ {
				emit("MOVWU %d(%v), %v", keepBytes*(j-i), from, keep)
				emit("ANDW %v, %v", keep, free[j])
			}
			emit("MOVB.P %v, 1(%v)", class, p[0])
			emit("ORR %v, %v", class, seen)
			emit("ADD %v<<%d, %v, %v", class, rowShift, plan, from)
			emit("ADD $%d, %v", planRows+4*(len(free)-i), from)
			before := pending
			if i == 0 {
				before = moved
			}
			for m := 0; m < len(pending); m += len(row) {
				loadNext(row, from)
				or(pending[m:m+len(row)], before[m:m+len(row)], row)
			}
		}
	})
	store(p[2], pending)
	result(seen)
}
