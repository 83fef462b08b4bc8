// Command kernel writes the assembly of engine/internal/kernel. The portable twins there say what
// each function computes; the comments here say how.
package main

//go:generate go run . -out ../../../engine/internal/kernel/asm_amd64.s -stubs ../../../engine/internal/kernel/asm_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	ConstraintExpr("amd64,!purego")
	for _, s := range []isa{avx2, avx512} {
		s.scan()
		s.winnowValues()
		s.spread()
		s.count()
		s.widen()
		for _, width := range []int{64, 256} {
			s.gather(width)
		}
		s.mex()
		s.clash()
		s.match()
		s.publish()
		s.classify()
		s.transpose()
		s.farSets()
		s.step(3)
		s.step(6)
	}
	// These gain nothing from width: expand is bound by its stores, witness by loads that straddle lines.
	expand()
	witness()
	listHeaps()
	winnow()
	wordRows()

	siftRows()
	siftHalves()
	mark()
	for sheets := 1; sheets <= mostSheets; sheets++ {
		markOdd(sheets)
	}
	probe()
	probeWide()

	gatherNibbles(64)
	gatherNibbles(128)
	publishNibbles()
	for planes := 2; planes <= 8; planes += 2 {
		permuteNibbles(planes)
	}
	for planes := 2; planes <= 2*bankPlanes; planes++ {
		permute(planes)
	}
	for _, leastLag := range []int{1, 2} {
		rows(leastLag)
	}
	for _, lagOne := range []string{"Nothing", "Own", "Any"} {
		rowPairs(lagOne)
	}
	Generate()
}
