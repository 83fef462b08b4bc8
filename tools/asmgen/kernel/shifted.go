package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A 64-byte load that straddles two cache lines takes two to three times as long as one that does not.
// So the AVX-512 scan reads whole lines, blends each with the next, and rotates the blend into place.
// The rotations are a table in engine/internal/kernel: 64 byte orders, then 64 blend masks.
const blendMasks = 64 * 64

// rotations loads the table's address, where there is use for it.
func (s isa) rotations() reg.GPVirtual {
	table := GP64()
	if s.wide() {
		MOVQ(NewDataAddr(Symbol{Name: "·rotations"}, 0), table)
	}
	return table
}

// lines rounds an address down to its cache line, and returns the rotation and mask that undo that.
func lines(address, rotations reg.GPVirtual) (reg.VecVirtual, reg.OpmaskVirtual) {
	within, rotation, fromNext := clone(address), ZMM(), K()
	ANDQ(I8(63), within)
	ANDQ(I8(-64), address)
	KMOVQ(indexed(rotations, within, 8, blendMasks), fromNext)
	SHLQ(U8(6), within)
	VMOVDQU64(indexed(rotations, within, 1, 0), rotation)
	return rotation, fromNext
}

// orFrom ORs the bytes at any address into sum.
func (s isa) orFrom(source reg.GPVirtual, sum []reg.VecVirtual) {
	for i, v := range sum {
		s.or(at(source, i*s.bytes), v, v)
	}
}
