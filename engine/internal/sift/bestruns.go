package sift

import (
	"math/bits"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
)

// Now and then a finished heap has its splits tried run by run, to see which runs give its scarce options.

const (
	// Run r holds the parts from r*RunPairs+1 on, and those below sampledRuns are sampled.
	sampledRuns = 2048
	// An option is scarce if probeRuns runs from all over fail to give it.
	probeRuns = 24
	// A round of samples ends at either of these, and the next starts afresh, since the values drift.
	mostSamples, mostHits = 512, 1 << 19
	// The first order is made from firstRanking samples. An order names about rankedRuns runs.
	firstRanking = 32
	rankedRuns   = 384
)

// Ranking learns which runs to try first. The zero Ranking is ready.
type Ranking struct {
	// basis is the number of samples behind the present order.
	basis int
	// gives[r] lists the scarce options that run r gives, which are numbered over all the samples.
	gives                  [][]int32
	samples, options, hits int
	pairs                  kernel.Pairs
}

// Memory is about the number of bytes held.
func (r *Ranking) Memory() uint64 { return 6 * uint64(r.hits) }

// SampledRuns is the number of runs that a sample tries.
func (s *Splits) SampledRuns() int {
	// The last run is left out, since a finished heap may find its other parts gone from the window.
	return max(int(min(s.High, sampledRuns*kernel.RunPairs)-min(s.Low, sampledRuns*kernel.RunPairs))/kernel.RunPairs-1, 0)
}

// Sample sees which runs give the wanted values of a page to heap n, one of the last RunPairs that s has
// followed. It may run beside readers of s.
func (r *Ranking) Sample(k kernel.Set, s *Splits, splits []game.Move, n uint64, wanted kernel.Page, page int) {
	if r.gives == nil {
		r.gives = make([][]int32, sampledRuns)
	}
	runs := s.SampledRuns()
	try := func(open *kernel.Page, run int) (left int) {
		for _, m := range splits {
			s.name(&r.pairs, n-m.Removed, s.Low+uint64(run+1)*kernel.RunPairs, tile[:1])
			left = k.Sift(open, page, &r.pairs)
		}
		return left
	}
	for i, probes := 0, min(probeRuns/len(splits)+1, runs); i < probes; i++ {
		try(&wanted, (i*runs/probes+r.samples)%runs)
	}
	var before [len(wanted)]int
	scarce, used := 0, make([]int, 0, len(wanted))
	for w, word := range &wanted {
		if before[w], scarce = scarce, scarce+bits.OnesCount64(word); word != 0 {
			used = append(used, w)
		}
	}
	var open kernel.Page
	for run := 0; run < runs && scarce > 0; run++ {
		if open = wanted; try(&open, run) == scarce {
			continue
		}
		gives := &r.gives[int(s.Low)/kernel.RunPairs+run]
		for _, w := range used {
			word := wanted[w]
			for given := word &^ open[w]; given != 0; given &= given - 1 {
				*gives = append(*gives, int32(r.options+before[w]+bits.OnesCount64(word&(given&-given-1))))
				r.hits++
			}
		}
	}
	r.samples, r.options = r.samples+1, r.options+scarce
}

// Rank gives s a new order, if there are enough new samples for a better one.
func (r *Ranking) Rank(s *Splits) {
	full := r.samples >= mostSamples || r.hits >= mostHits
	if !full && r.samples < max(2*r.basis, firstRanking) {
		return
	}
	r.basis, s.first, s.runs = r.samples, cover(r.gives, r.options, rankedRuns), nil
	if full {
		for run := range r.gives {
			r.gives[run] = r.gives[run][:0]
		}
		r.samples, r.options, r.hits = 0, 0, 0
	}
}
