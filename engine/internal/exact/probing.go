package exact

import "nimseq/engine/internal/sift"

// probing decides when the taps are ranked, and how many of them are sifted before the rest are only probed.
// Fewer are quicker, until too many heaps outrun their probes and must try every tap again, one by one.
type probing struct {
	// sifted is 0 until the taps are ranked.
	sifted int
	// rankedTaps is the number of taps at the last ranking, and sinceRanking counts the heaps.
	rankedTaps   int
	sinceRanking uint64
	// A ranking that is due waits until its memory is granted.
	due, granted bool
	// Since `sifted` was last weighed, `outrun` of so many heaps have outrun their probes.
	heaps, outrun uint64
}

const (
	// One heap in this many may outrun its probes, which then costs about a fiftieth of the time.
	outrunOneIn = 128
	// Spare candidates lie further out, where more sifted taps help little. So many of them count as one.
	sparesPerOutrun = 8
	// A ranking costs about as much as 4,000 heaps on one worker, and ages slowly while the taps stay the same.
	// So the later ones wait this many times as long as the first.
	laterRankings = 64
	// All other workers wait for a ranking. But the first gains so much that it is put off only for this many.
	fewWorkers = 4
)

// planProbes readies the order of the taps for a block.
func (p *Path) planProbes(b *sift.Block) {
	s, taps, first := &p.probing, b.Taps(), p.tuning.SiftedPerClass*b.Classes
	if first == 0 || 4*taps < 5*first {
		return
	}
	if s.granted {
		p.taps.Rank(b)
		if s.rankedTaps, s.sinceRanking, s.granted = taps, 0, false; s.sifted == 0 {
			s.sifted = first
		}
	}
	wait := p.tuning.RankAfter * uint64(min(len(p.workers), fewWorkers))
	if taps >= s.rankedTaps && 8*taps < 9*s.rankedTaps {
		wait = laterRankings * p.tuning.RankAfter * uint64(len(p.workers))
	}
	s.sinceRanking += b.End - b.Start
	if s.due = s.sinceRanking >= wait; s.sifted == 0 {
		return
	}
	for i := range p.workers {
		w := &p.workers[i]
		s.outrun += w.outrun + w.sparesOutrun/sparesPerOutrun
		w.outrun, w.sparesOutrun = 0, w.sparesOutrun%sparesPerOutrun
	}
	s.weigh(taps)
	s.heaps += b.End - b.Start
	p.taps.SiftOnly(s.sifted)
}

// weigh moves the number of sifted taps: up as soon as it is clearly too low, and else only on good evidence.
func (s *probing) weigh(taps int) {
	const clearly, goodEvidence = 64, 256
	switch allowed := s.heaps / outrunOneIn; {
	case s.outrun > max(2*allowed, clearly):
		s.sifted = min(s.sifted+s.sifted/8+1, taps)
	case allowed < goodEvidence:
		return
	case 2*s.outrun > 3*allowed:
		s.sifted = min(s.sifted+s.sifted/16, taps)
	case 3*s.outrun < 2*allowed:
		s.sifted -= s.sifted / 16
	}
	s.heaps, s.outrun = 0, 0
}
