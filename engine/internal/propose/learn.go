package propose

import (
	"math/bits"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

const (
	// sieveReach bounds the lags in the filter, in blocks.
	sieveReach = 132
	sieveTiles = 16
)

// learner grows the sieve's lists from the filter's own misses. A tap that would have caught a miss
// is likely to catch others like it, the more so if its source has a frequent class. Drawing taps
// that way approaches a greedy cover, with no training pass.
type learner struct {
	// lists[tile][class] holds the taps of one range of lags that the filter tries for a class.
	lists *[sieveTiles][]kernel.Sources
	// missed[class] lists heaps of the last block that had the class through a tap not listed.
	missed [][]uint64
	// misses counts them all, and taught says that they were few enough for comparing to pay.
	misses int
	taught bool
}

func (p *sieve) startLearning(w *Workspace) {
	p.lists, p.missed = &w.sieves, make([][]uint64, p.Ceiling)
	for tile := range p.lists {
		// Lists hold offsets into the ring, whose stride is the same for every ceiling.
		p.lists[tile] = append(p.lists[tile], make([]kernel.Sources, max(0, p.Ceiling-len(p.lists[tile])))...)
	}
}

// noteMisses records the classes below heap n's own that the filter let through.
func (p *sieve) noteMisses(n uint64, h *sieved, own int) {
	most := p.block/Tune("tol", 256) + Tune("lessons", 48)
	for w, hit := range h.hit.Words()[:own/64+1] {
		for late := hit &^ h.filtered[w]; late != 0; late &= late - 1 {
			if class := 64*w + bits.TrailingZeros64(late); class < own {
				if p.misses++; len(p.missed[class]) < most {
					p.missed[class] = append(p.missed[class], n)
				}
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

// bestTap returns, of the first few taps that give heap n this class, the one whose source class is
// most frequent.
func (p *sieve) bestTap(n uint64, class int) (best space.Tap, ok bool) {
	v, share := p.Value(class, n), -1.0
	from, to := uint64(p.block), min(p.LastRare, uint64(p.reach)-p.Rule.Reach())
	for range Tune("best", 4) {
		part, outcome := p.Tape.Search(p.Kernels, p.splits, n, n, from, to, v)
		if outcome != tape.Found {
			break
		}
		value := p.Tape.Prefix[part]
		for _, m := range p.splits {
			lag, source := part+m.Removed, p.Class(value^v)
			if !p.Common(value, part) && p.Tape.At(n-lag)^value == v && source < len(p.Share) && p.Share[source] > share {
				best, share = space.Tap{Lag: int(lag), Value: value, Class: p.Class(value)}, p.Share[source]
			}
		}
		// A tap far beyond the first found is not worth the search.
		from, to = part+1, min(to, part*uint64(Tune("far", 4)))
	}
	return best, share >= 0
}

// tileOf sorts lags into ranges that widen as rare heaps thin out.
func tileOf(lag int) int {
	bounds := [sieveTiles - 1]int{5, 8, 12, 16, 20, 24, 29, 34, 40, 47, 55, 66, 80, 100, 140}
	tile, _ := slices.BinarySearch(bounds[:], lag>>10)
	return tile
}
