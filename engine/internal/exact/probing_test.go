package exact

import "testing"

func TestSiftedTapsSettleWhereFewHeapsOutrunTheirProbes(t *testing.T) {
	const taps, block, enough = 20_000, 2048, 6000
	for _, start := range []int{100, taps} {
		s := probing{sifted: start}
		for range 2000 {
			// The share of heaps that outrun their probes falls as the cube of the sifted taps.
			short := float64(enough) / float64(s.sifted)
			s.heaps, s.outrun = s.heaps+block, s.outrun+uint64(min(block, short*short*short*block/outrunOneIn))
			s.weigh(taps)
		}
		if s.sifted < enough*4/5 || s.sifted > enough*5/4 {
			t.Errorf("from %d, the sifted taps settle at %d, not near %d", start, s.sifted, enough)
		}
	}
}
