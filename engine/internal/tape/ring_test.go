package tape

import (
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

func TestLoadPlanesEqualsLoad(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	best, _ := kernel.Named("")
	for range 40 {
		tape := Tape{Keep: 1 + random.Uint64N(Edge)}
		tape.Resize(Edge)
		for n := range uint64(Edge) {
			tape.Set(n, uint16(random.IntN(1<<random.IntN(11))))
		}
		mask := space.Mask{Bits: uint16(0xff80 | random.IntN(128)), ByPosition: random.IntN(2) == 0}
		shape := Shape{Rows: 1 + random.IntN(kernel.None/8), Reach: 1 + random.IntN(Edge), Ahead: 4096}
		n := kernel.Lanes * (1 + random.Uint64N(1<<random.IntN(14)))

		var got, want Ring
		got.Reshape(shape)
		want.Reshape(shape)
		for i := range got.Bytes {
			got.Bytes[i], want.Bytes[i] = 0xaa, 0xaa
		}
		got.LoadPlanes(&tape, mask, n, best.Publish)
		want.Load(&tape, mask, n, 0, func(at, class int) {
			if class < 8*shape.Rows {
				want.Bytes[class/8*want.Stride+at] = 1 << (class % 8)
			}
		})
		if !slices.Equal(got.Bytes, want.Bytes) {
			t.Fatalf("they differ for %+v and %+v, with %d heaps kept before heap %d", shape, mask, tape.Keep, n)
		}
	}
}
