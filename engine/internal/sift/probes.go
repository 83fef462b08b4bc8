package sift

import (
	"math/bits"
	"slices"

	"nimseq/engine/internal/kernel"
)

// Once the best taps are sifted, the least open classes are few, and most of them stay open. So the other taps are
// tried only on each heap's first few bands with an open class. That needs no transposition, since each lane can
// name its own bands. A heap knows nothing beyond its last band, and pays dearly if its candidate lies there.
// So probes need the ranking: without it, such heaps cost as much as the probes spare.

const (
	probeBands = len(kernel.Probes{})
	// mostProbes serve one group of heaps at a time.
	mostProbes = 2
	// probeTile taps are tried on all the heaps while what they read is in the cache.
	probeTile = 64
)

// stage is some taps, by offset, and the number of Probes that they are tried on.
type stage struct {
	taps   []kernel.KeyTap
	probes int
}

func newStage(taps []tap, probes int) stage {
	slices.Sort(taps)
	s := stage{make([]kernel.KeyTap, len(taps)+len(taps)%2), probes}
	for i := range s.taps {
		t := taps[min(i, len(taps)-1)]
		s.taps[i] = kernel.NewKeyTap(t.offset(), t.class())
	}
	return s
}

// try narrows what some heaps know to their first open bands, and clears what the taps give there.
// The first heap reads the classes from `at` on.
func (st *stage) try(k kernel.Set, s *Scratch, classes *kernel.Keys, at int, heaps []OpenClasses) {
	groups := (len(heaps) + kernel.Lanes - 1) / kernel.Lanes
	s.probes = slices.Grow(s.probes[:0], groups)[:groups]
	clear(s.probes)
	for i := range heaps {
		heaps[i].nameBands(s.probes[i/kernel.Lanes][:st.probes], i%kernel.Lanes)
	}
	for from := 0; from < len(st.taps); from += probeTile {
		taps := st.taps[from:min(from+probeTile, len(st.taps))]
		for group := range s.probes {
			for p := range st.probes {
				k.Probe(&s.probes[group][p], classes, at+group*kernel.Lanes, taps)
			}
		}
	}
	for i := range heaps {
		probes, lane := &s.probes[i/kernel.Lanes], i%kernel.Lanes
		for p := range st.probes * probeBands {
			probe := &probes[p/probeBands][p%probeBands]
			heaps[i].Page[probe.Band[lane]/8] &^= uint64(probe.Given[lane]) << (probe.Band[lane] % 8 * 8)
		}
	}
}

// nameBands puts the first open bands in one lane of the probes. Those left over ask about band 0.
func (o *OpenClasses) nameBands(probes []kernel.Probes, lane int) {
	named := 0
	for w, word := range o.Page[:(o.Known+63)/64] {
		for ; word != 0; named++ {
			place := bits.TrailingZeros64(word) &^ (kernel.BandKeys - 1)
			if named == len(probes)*probeBands {
				o.Known = min(o.Known, 64*w+place)
				return
			}
			probes[named/probeBands][named%probeBands].Band[lane] = byte((64*w + place) / kernel.BandKeys)
			word &^= 0xff << place
		}
	}
}
