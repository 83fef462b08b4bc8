// Command roll writes the assembly of kernel.Set.Roll, whose portable twin says what it computes.
package main

//go:generate go run . -out ../../../engine/internal/kernel/roll_amd64.s -stubs ../../../engine/internal/kernel/roll_amd64.go -pkg kernel

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rowBytes is the size of a row of 64 values.
const rowBytes = 128

func main() {
	build.ConstraintExpr("amd64,!purego")
	roll("rollAVX2", build.YMM, func(least, span reg.VecVirtual) {
		clamped, hits := build.YMM(), build.GP32()
		build.VPMINUW(span, least, clamped)
		build.VPCMPEQW(clamped, least, least)
		build.VPMOVMSKB(least, hits)
		build.TESTL(hits, hits)
	})
	roll("rollAVX512", build.ZMM, func(least, span reg.VecVirtual) {
		const lessOrEqual = 2
		hits := build.K()
		build.VPCMPUW(operand.U8(lessOrEqual), span, least, hits)
		build.KORTESTD(hits, hits)
	})
	build.Generate()
}

// roll writes one kernel. Its test clears the zero flag if a lane of least is at most span.
func roll(name string, vector func() reg.VecVirtual, test func(least, span reg.VecVirtual)) {
	build.TEXT(name, build.NOSPLIT, "func(hashes *[64]uint16, values []uint16, low uint16, span uint16) int")
	build.Pragma("noescape")
	hashes := operand.Mem{Base: build.Load(build.Param("hashes"), build.GP64())}
	values := build.Load(build.Param("values").Base(), build.GP64())
	length := build.Load(build.Param("values").Len(), build.GP64())
	low, span := broadcast("low", vector()), broadcast("span", vector())

	size := int(low.Size())
	h := make([]reg.VecVirtual, rowBytes/size)
	for i := range h {
		h[i] = vector()
		build.VMOVUPS(hashes.Offset(size*i), h[i])
	}
	done := build.GP64()
	build.XORQ(done, done)

	build.Label("row")
	least := vector()
	for i := range h {
		build.VPADDW(h[i], h[i], h[i])
		build.VPADDW(operand.Mem{Base: values, Index: done, Scale: 2, Disp: size * i}, h[i], h[i])
		if i == 0 {
			build.VPSUBW(low, h[i], least)
			continue
		}
		above := vector()
		build.VPSUBW(low, h[i], above)
		build.VPMINUW(above, least, least)
	}
	build.ADDQ(operand.U8(rowBytes/2), done)
	test(least, span)
	build.JNZ(operand.LabelRef("end"))
	build.CMPQ(done, length)
	build.JB(operand.LabelRef("row"))

	build.Label("end")
	for i := range h {
		build.VMOVUPS(h[i], hashes.Offset(size*i))
	}
	build.VZEROUPPER()
	build.Store(done, build.ReturnIndex(0))
	build.RET()
}

func broadcast(param string, vector reg.VecVirtual) reg.VecVirtual {
	scalar := build.GP32()
	build.Load(build.Param(param), scalar)
	build.VMOVD(scalar, vector.AsX())
	build.VPBROADCASTW(vector.AsX(), vector)
	return vector
}
