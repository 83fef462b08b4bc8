package propose

import (
	"math/bits"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

const (
	// sieveReach bounds the lags in the filter.
	sieveReach = 1 << 18
	sieveTiles = 8
)

// learner grows the sieve's lists from the filter's own misses. A tap that would have caught a miss
// is likely to catch others like it, the more so if its source has a frequent class. Drawing taps
// that way approaches a greedy cover, with no training pass.
type learner struct {
	// lists[tile][class] holds the taps of one range of lags that the filter tries for a class.
	lists   *[sieveTiles][]kernel.Sources
	byClass [][]space.Tap
	// missed[class] lists heaps of the last block that had the class through a tap not listed.
	missed [][]uint64
}

func (p *sieve) startLearning(w *Workspace) {
	p.lists, p.missed, p.byClass = &w.sieves, make([][]uint64, p.Ceiling), make([][]space.Tap, 2*p.Ceiling)
	for tile := range p.lists {
		// Lists hold offsets into the ring, whose stride is the same for every ceiling.
		p.lists[tile] = append(p.lists[tile], make([]kernel.Sources, max(0, p.Ceiling-len(p.lists[tile])))...)
	}
	for _, t := range p.Lags(p.block, sieveReach) {
		p.byClass[t.Class] = append(p.byClass[t.Class], t)
	}
}

// noteMisses records the classes below heap n's own that the filter let through.
func (p *sieve) noteMisses(n uint64, h *sieved, own int) {
	const most = 128
	for w, hit := range h.hit.Words()[:own/64+1] {
		for late := hit &^ h.filtered[w]; late != 0; late &= late - 1 {
			if class := 64*w + bits.TrailingZeros64(late); class < own && len(p.missed[class]) < most {
				p.missed[class] = append(p.missed[class], n)
			}
		}
	}
}

// learn lists a tap for each of a class's misses, but for the few that cost less than taps would.
func (p *sieve) learn(class int) {
	tolerated := p.block / Tune("tol", 256)
	var learned []space.Tap
	for _, n := range p.missed[class][min(tolerated, len(p.missed[class])):] {
		v := p.Value(class, n)
		gives := func(t space.Tap) bool { return p.Tape.At(n-uint64(t.Lag))^t.Value == v }
		if slices.ContainsFunc(learned, gives) {
			continue
		}
		if t, ok := p.bestTap(n, class); ok {
			learned = append(learned, t)
			list := &p.lists[tileOf(t.Lag)][class]
			*list = list.Add(8*(class^t.Class)*p.sets.Stride - t.Lag)
		}
	}
	p.missed[class] = p.missed[class][:0]
}

// bestTap returns, of the taps that give heap n this class, one whose source class is most frequent.
func (p *sieve) bestTap(n uint64, class int) (space.Tap, bool) {
	v, values, wrap := p.Value(class, n), p.Tape.Flat(), p.Tape.Size()-1
	for _, source := range p.Frequent {
		for _, t := range p.byClass[source^class] {
			if values[(n-uint64(t.Lag))&wrap]^t.Value == v {
				return t, true
			}
		}
	}
	return space.Tap{}, false
}

// tileOf sorts lags into ranges that widen as rare heaps thin out.
func tileOf(lag int) int {
	bounds := [sieveTiles - 1]int{10 << 10, 20 << 10, 32 << 10, 46 << 10, 64 << 10, 96 << 10, 144 << 10}
	tile, _ := slices.BinarySearch(bounds[:], lag)
	return tile
}
