// Command neon writes the arm64 assembly of engine/internal/kernel. The portable twins there say what
// each function computes; the comments here say how.
//
// avo has no arm64, so emit.go and vector.go stand in for it. Their helpers take the destination first.
package main

//go:generate go run . ../../../engine/internal/kernel/asm_arm64

import (
	"log"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: neon STEM, which writes STEM.s and STEM.go")
	}
	scan()
	witness()
	winnow()
	spread()
	count()
	widen()
	expand()
	roll()

	gather(64)
	gather(256)
	mex()
	clash()
	match()
	publish()
	wordRows()

	step(3)
	step(6)
	farSets()
	rows(1)
	rows(2)

	sift()
	transpose()
	probe()
	tryParts()

	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
