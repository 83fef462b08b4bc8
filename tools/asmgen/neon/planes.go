package main

import (
	"fmt"
	"slices"
)

// A flip in engine/internal/kernel starts with its two nibble tables, and has 1<<flipShift bytes.
const flipShift = 6

// gather keeps a group's sum in registers, and moves its bits with a table for each nibble.
func gather(width int) {
	p := function(fmt.Sprint("gather", width), "hit *byte, planes *byte, program *int32, size int, flips *byte", "", 0)
	program, end := p[2], p[3]
	sum, x, high, flip, fifteen := newVectors(width/vectorBytes), newVectors(laneVectors), newVectors(laneVectors), newVectors(2), splat(15)
	sources, target, low, from := newScalar(), newScalar(), newScalar(), newScalar()
	emit("ADD %v<<2, %v, %v", end, program, end)
	label("group")
	emit("LDPSW.P 8(%v), (%v, %v)", program, sources, target)
	emit("LDPSW.P 8(%v), (%v, %v)", program, low, from)
	emit("ADD %v, %v", p[0], target)
	emit("ADD %v<<%d, %v, %v", low, flipShift, p[4], low)
	load(flip, low)
	emit("ADD %v, %v", p[1], from)
	load(sum, from)
	emit("SUB $1, %v", sources)
	repeat("source", sources, func() {
		emit("MOVW.P 4(%v), %v", program, from)
		emit("ADD %v, %v", p[1], from)
		for some := range slices.Chunk(sum, laneVectors) {
			loadNext(x, from)
			or(some, some, x)
		}
	})
	for some := range slices.Chunk(sum, laneVectors) {
		load(x, target)
		nibbles(some, high, fifteen)
		for i, nibble := range []vectors{some, high} {
			lookUp(nibble, flip.one(i), nibble)
			or(x, x, nibble)
		}
		storeNext(target, x)
	}
	emit("CMP %v, %v", end, program)
	emit("BLO group")
	emit("RET")
}

// mex goes down the planes, and keeps for each heap the last byte that was not full.
func mex() {
	p := function("mex", "classes *byte, hit *byte, stride int, planes int", "uint64", 0)
	hit, stride, planes := p[1], p[2], p[3]
	kept, class := fill(newVectors(laneVectors), 0xff), fill(newVectors(laneVectors), 0)
	x, full, ones, eight, firstClass := newVectors(laneVectors), newVectors(laneVectors), splat(0xff), splat(8), broadcast(planes, "B16")
	emit("VSHL $3, V%d.B16, V%[1]d.B16", firstClass[0])
	emit("MADD %v, %v, %v, %[2]v", stride, hit, planes)
	repeat("plane", planes, func() {
		emit("SUB %v, %v", stride, hit)
		load(x, hit)
		subtract(firstClass, firstClass, eight)
		equal(full, x, ones)
		takeUnless(kept, x, full)
		takeUnless(class, firstClass, full)
	})
	// Adding 1 clears the trailing ones, whose number is the least clear bit.
	subtract(x, kept, ones)
	andNot(x, kept, x)
	popCount(x, x)
	add(class, class, x)
	equal(full, kept, ones)
	or(class, class, full)
	store(p[0], class)
	returnLanes(full)
}

func returnLanes(v vectors) {
	lanes := newScalar()
	laneBits(lanes, v, laneWeights())
	result(lanes)
}

// tapReader returns the code that loads what the next Tap makes of the classes.
func tapReader(classes, taps scalar) func(to vectors) {
	from, class := newScalar(), newVectors(1)
	return func(to vectors) {
		emit("MOVW.P 4(%v), %v", taps, from)
		emit("VLD1R.P 4(%v), [V%d.S4]", taps, class[0])
		emit("ADD %v, %v", classes, from)
		load(to, from)
		xor(to, to, class)
	}
}

func clash() {
	p := function("clash", "classes *byte, taps *byte, pairs int", "uint64", 0)
	own, x, clashes, nextTap := newVectors(laneVectors), newVectors(laneVectors), fill(newVectors(laneVectors), 0), tapReader(p[0], p[1])
	load(own, p[0])
	repeat("pair", p[2], func() {
		for range 2 {
			nextTap(x)
			equal(x, x, own)
			or(clashes, clashes, x)
		}
	})
	returnLanes(clashes)
}

func match() {
	p := function("match", "pattern *byte, gaps *byte, classes *byte, turns int, class uint64", "uint64", 0)
	class, zero, matches := broadcast(p[4], "B16"), splat(0), fill(newVectors(laneVectors), 0)
	x, gaps, classes := newVectors(laneVectors), newVectors(laneVectors), newVectors(laneVectors)
	repeat("turn", p[3], func() {
		for i, v := range []vectors{x, gaps, classes} {
			loadNext(v, p[i])
		}
		xor(x, x, classes)
		xor(x, x, class)
		or(x, x, gaps)
		equal(x, x, zero)
		or(matches, matches, x)
	})
	returnLanes(matches)
}

func publish() {
	p := function("publish", "planes *byte, stride int, count int, classes *byte", "", 0)
	classes, x, hot, eight := newVectors(laneVectors), newVectors(laneVectors), oneHot(0), splat(8)
	load(classes, p[3])
	repeat("plane", p[2], func() {
		lookUp(x, hot, classes)
		emit("VST1.P %v, (%v)(%v)", x, p[0], p[1])
		subtract(classes, classes, eight)
	})
	emit("RET")
}
