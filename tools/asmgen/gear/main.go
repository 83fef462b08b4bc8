// Command gear writes the assembly of engine/internal/gear, whose portable twin says what it computes.
package main

//go:generate go run . -out ../../../engine/internal/gear/roll_amd64.s -stubs ../../../engine/internal/gear/roll_amd64.go -pkg gear

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vectors of 32 bytes make one row of 64 values.
const vectors = 4

func main() {
	build.ConstraintExpr("amd64,!purego")
	build.TEXT("rollAVX2", build.NOSPLIT, "func(hashes *[64]uint16, values []uint16, low uint16, span uint16) int")
	build.Pragma("noescape")
	hashes := operand.Mem{Base: build.Load(build.Param("hashes"), build.GP64())}
	values := build.Load(build.Param("values").Base(), build.GP64())
	length := build.Load(build.Param("values").Len(), build.GP64())
	low, span := broadcast("low"), broadcast("span")

	var h, above [vectors]reg.VecVirtual
	for i := range h {
		h[i], above[i] = build.YMM(), build.YMM()
		build.VMOVDQU(hashes.Offset(32*i), h[i])
	}
	done, hits := build.GP64(), build.GP32()
	build.XORQ(done, done)

	build.Label("row")
	for i := range h {
		build.VPADDW(h[i], h[i], h[i])
		build.VPADDW(operand.Mem{Base: values, Index: done, Scale: 2, Disp: 32 * i}, h[i], h[i])
		build.VPSUBW(low, h[i], above[i])
	}
	build.VPMINUW(above[1], above[0], above[0])
	build.VPMINUW(above[3], above[2], above[2])
	build.VPMINUW(above[2], above[0], above[0])
	build.VPMINUW(span, above[0], above[1])
	build.VPCMPEQW(above[1], above[0], above[0])
	build.VPMOVMSKB(above[0], hits)
	build.ADDQ(operand.U8(16*vectors), done)
	build.TESTL(hits, hits)
	build.JNZ(operand.LabelRef("end"))
	build.CMPQ(done, length)
	build.JB(operand.LabelRef("row"))

	build.Label("end")
	for i := range h {
		build.VMOVDQU(h[i], hashes.Offset(32*i))
	}
	build.VZEROUPPER()
	build.Store(done, build.ReturnIndex(0))
	build.RET()
	build.Generate()
}

func broadcast(param string) reg.VecVirtual {
	scalar, vector := build.GP32(), build.YMM()
	build.Load(build.Param(param), scalar)
	build.VMOVD(scalar, vector.AsX())
	build.VPBROADCASTW(vector.AsX(), vector)
	return vector
}
