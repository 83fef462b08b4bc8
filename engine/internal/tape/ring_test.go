package tape

import (
	"math/rand/v2"
	"testing"

	"nimseq/engine/internal/kernel"
)

// Between loads, drafts spoil as many heaps as they may, and the shape sometimes changes.
func TestALoadKeepsOnlyWhatStillStands(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	var r Ring
	tape, shape := Tape{Keep: 1 << 40}, Shape{Rows: 1, Reach: 50_000, Ahead: 4096}
	proved := func(n uint64) byte { return byte(1 + (n*0x9e3779b9>>20+uint64(shape.Form))%255) }
	var n, filled, reached uint64
	for range 300 {
		n += kernel.Lanes * (1 + random.Uint64N(1<<random.IntN(12)))
		ahead := 4096
		switch random.IntN(16) {
		case 0:
			shape.Reach = 1 + random.IntN(2*Edge)
		case 1:
			shape.Form++
		case 2:
			tape.Oldest = n - min(n, random.Uint64N(2*Edge))
		case 3:
			ahead = 2 * Edge
		}
		for m := n; m < n+uint64(ahead) && r.Bytes != nil; m += kernel.Lanes {
			clear(r.Row(0, m, m+kernel.Lanes))
			r.Mirror(m, m+kernel.Lanes)
		}
		r.Reshape(shape)
		r.Load(&tape, n, ahead, func(from, to uint64) {
			filled += to - from
			row := r.Row(0, from, to)
			clear(row)
			for m := max(from, tape.Oldest); m < to; m++ {
				row[m-from] = proved(m)
			}
		})
		at := r.At(n)
		for lag := 1; lag <= min(shape.Reach, int(n-tape.Oldest)); lag++ {
			if r.Bytes[at-lag] != proved(n-uint64(lag)) {
				t.Fatalf("with %+v, heap %d finds a wrong byte at lag %d", shape, n, lag)
			}
		}
		reached += min(n, uint64(shape.Reach))
	}
	if filled > reached*3/4 {
		t.Errorf("the loads wrote %d heaps of the %d in reach", filled, reached)
	}
}
