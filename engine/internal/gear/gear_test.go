package gear

import (
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/internal/kernel"
)

func TestScannersFollowTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	total := 0
	for range 200 {
		values := make([]uint16, r.IntN(5000))
		limit := 2 << r.IntN(16)
		for i := range values {
			values[i] = uint16(r.IntN(limit))
		}
		low, span := uint16(r.Uint32()), uint16(r.IntN(1<<r.IntN(13)))
		hashes := Hashes(values)
		var want []int
		for n := range values {
			var h uint16
			for back := 0; back <= min(n, Reach); back += stride {
				h += values[n-back] << (back / stride)
			}
			if hashes[n] != h {
				t.Fatalf("hash %d is %d, want %d", n, hashes[n], h)
			}
			if h-low <= span {
				want = append(want, n)
			}
		}
		total += len(want)
		for _, k := range kernel.Available() {
			s := NewScanner(k, low, low+span)
			var got []int
			for from := 0; from < len(values); {
				to := min(len(values), from+r.IntN(1000))
				for _, i := range s.Scan(nil, values[from:to]) {
					got = append(got, from+i)
				}
				from = to
			}
			if !slices.Equal(got, want) {
				t.Fatalf("hits %v, want %v", got, want)
			}
		}
	}
	if total == 0 {
		t.Fatal("nothing was ever hit")
	}
}

func BenchmarkRoll(b *testing.B) {
	values := make([]uint16, 1<<16)
	for _, k := range kernel.Available() {
		b.Run(k.Name(), func(b *testing.B) {
			b.SetBytes(int64(2 * len(values)))
			var hashes [stride]uint16
			for b.Loop() {
				k.Roll(&hashes, values, 1, 3)
			}
		})
	}
}
