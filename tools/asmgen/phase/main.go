// Command phase writes the assembly of the phase path's kernels. Their portable twins in
// engine/internal/kernel/phase.go say what each computes; the comments here say how.
package main

//go:generate go run . -out ../../../engine/internal/kernel/phase_amd64.s -stubs ../../../engine/internal/kernel/phase_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("amd64,!purego")
	tryParts()
	tryPartsWide()
	for _, arcs := range []int{16, 32, 64} {
		pairLists(arcs)
		pairListsWide(arcs)
	}
	fetchLists()
	Generate()
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// endOf is the address after a list whose length is a parameter, and whose items take 2^shift bytes.
func endOf(list reg.Register, length string, shift uint8) reg.Register {
	end := param(length)
	SHLQ(U8(shift), end)
	ADDQ(list, end)
	return end
}

func broadcast(from reg.Register) reg.VecVirtual {
	vector := YMM()
	VMOVD(from, vector.AsX())
	VPBROADCASTD(vector.AsX(), vector)
	return vector
}

func constant(n uint32) reg.VecVirtual {
	scalar := GP32()
	MOVL(U32(n), scalar)
	return broadcast(scalar)
}
