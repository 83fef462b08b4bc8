package sift

import (
	"math/bits"
	"sync"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
)

// Now and then a finished heap has its splits tried run by run, to see which runs give its scarce options.
// Runs are ranked, not single parts: fewer of those would serve, but they would miss the cache.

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
	// mu lets samples be taken side by side.
	mu sync.Mutex
	// basis is the number of samples behind the present order.
	basis int
	// order is nil unless one is prepared and not yet in use.
	order     []int
	preparing bool
	// gives[r] lists the scarce options that run r gives, which are numbered over all the samples.
	gives                  [][]int32
	samples, options, hits int
}

// hit says that a run gives one of a sample's scarce options.
type hit struct{ run, option int32 }

// Memory is about the number of bytes held.
func (r *Ranking) Memory() uint64 { return 6 * uint64(r.hits) }

// SampledRuns is the number of runs that a sample tries.
func (s *Splits) SampledRuns() int {
	// The last run is left out, since a finished heap may find its other parts gone from the window.
	return max(int(min(s.High, sampledRuns*kernel.RunPairs)-min(s.Low, sampledRuns*kernel.RunPairs))/kernel.RunPairs-1, 0)
}

// Sample sees which runs give the wanted values of a page to heap n, which s has loaded, and which is at most
// RunPairs before the heap that s followed. It may run beside other samples, and beside readers of s.
func (r *Ranking) Sample(k kernel.Set, s *Splits, splits []game.Move, n uint64, wanted kernel.Page, page int) {
	r.mu.Lock()
	unwanted := r.full() || r.preparing
	r.mu.Unlock()
	if unwanted {
		return
	}
	runs := s.SampledRuns()
	var pairs kernel.Pairs
	try := func(open *kernel.Page, run int) (left int) {
		for _, m := range splits {
			s.name(&pairs, n-m.Removed, s.Low+uint64(run+1)*kernel.RunPairs, tile[:1])
			left = k.Sift(open, page, &pairs)
		}
		return left
	}
	for i, probes := 0, min(probeRuns/len(splits)+1, runs); i < probes; i++ {
		try(&wanted, (i*runs/probes+int(n%sampledRuns))%runs)
	}
	var before [len(wanted)]int
	scarce, used := 0, make([]int, 0, len(wanted))
	for w, word := range &wanted {
		if before[w], scarce = scarce, scarce+bits.OnesCount64(word); word != 0 {
			used = append(used, w)
		}
	}
	var open kernel.Page
	var hits []hit
	for run := 0; run < runs && scarce > 0; run++ {
		if open = wanted; try(&open, run) == scarce {
			continue
		}
		for _, w := range used {
			word := wanted[w]
			for given := word &^ open[w]; given != 0; given &= given - 1 {
				option := before[w] + bits.OnesCount64(word&(given&-given-1))
				hits = append(hits, hit{int32(int(s.Low)/kernel.RunPairs + run), int32(option)})
			}
		}
	}
	r.add(hits, scarce)
}

// add enters a sample with so many scarce options.
func (r *Ranking) add(hits []hit, scarce int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.preparing {
		return
	}
	if r.gives == nil {
		r.gives = make([][]int32, sampledRuns)
	}
	for _, h := range hits {
		r.gives[h.run] = append(r.gives[h.run], int32(r.options)+h.option)
	}
	r.samples, r.options, r.hits = r.samples+1, r.options+scarce, r.hits+len(hits)
}

func (r *Ranking) full() bool { return r.samples >= mostSamples || r.hits >= mostHits }

// Due reports whether there are enough new samples for a better order.
func (r *Ranking) Due() bool { return r.full() || r.samples >= max(2*r.basis, firstRanking) }

// Prepare makes that order, which is due. It may run beside samples, which are then left out, and beside readers of any Splits.
func (r *Ranking) Prepare() {
	r.mu.Lock()
	r.preparing = true
	r.mu.Unlock()
	order := cover(r.gives, r.options, rankedRuns)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.basis, r.order, r.preparing = r.samples, order, false
	if r.full() {
		for run := range r.gives {
			r.gives[run] = r.gives[run][:0]
		}
		r.samples, r.options, r.hits = 0, 0, 0
	}
}

// Rank gives s the order that has been prepared, if there is one.
func (r *Ranking) Rank(s *Splits) {
	if r.order != nil {
		s.first, s.runs, r.order = r.order, nil, nil
	}
}
