package kernel

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

func TestRowsTakeTheMexOfTheirTaps(t *testing.T) {
	const stride, blocks = 100, 3
	for seed := range uint64(100) {
		for _, k := range Available() {
			d := dice{rand.New(rand.NewPCG(seed, 0))}
			planes, taps := 1+d.IntN(8), d.taps(d.IntN(100), 1, Lanes, 1+d.IntN(WordClasses))
			classes, table := below[byte](d, (blocks+1)*Lanes, 80), NewRowTable(taps)
			free := table.After(classes)
			for at := Lanes; at < len(classes); at += Lanes {
				hit, before := d.bits(planes*stride, 1+d.IntN(2)), free
				for i := range d.IntN(len(hit)) {
					hit[i] = 0xff
				}
				full := k.Rows(classes[at:], hit, stride, planes, table, &before, &free)
				for i := range Lanes {
					options := ^uint64(0) << (8 * planes)
					for p := range planes {
						options |= uint64(hit[p*stride+i]) << (8 * p)
					}
					for _, tap := range taps {
						options |= 1 << (classes[at+i+int(tap.Offset)] ^ uint8(tap.Xor))
					}
					want := bits.TrailingZeros64(^options)
					if got := int(classes[at+i]); got != want || (full>>i&1 == 1) != (want == WordClasses) {
						t.Fatalf("%s, seed %d: heap %d has class %d, want %d; full lanes %x", k.Name(), seed, at+i, got, want, full)
					}
				}
			}
		}
	}
}
