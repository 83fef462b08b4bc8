package proved

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// A rare heap a makes a tap that reads the heap a or more before each later one. For the many early rare heaps, the
// paths keep those values in several forms, at some 30 bytes a heap. A late one would stretch all that to its own lag,
// so it is far instead: its taps read plain values, in order.
//
// Unless the window reaches that far (trail.go), each group of taps with close lags has a cursor: a short ring,
// which is filled from History one stretch of heaps at a time.

const (
	// A far tap costs several times as much as a near one. So by choice there are at most a few dozen, or a small share of many.
	fewFar, farShare = 64, 512
	// With fewer rare heaps than manyRare the pipeline may take the game, and needs this much budget for each heap that its taps reach.
	manyRare, bytesPerNearHeap = 4096, 128
	// Rare heaps up to these are near if the budget allows. The exact path keeps less for them than the pipeline.
	nearAmongFew, nearAmongMany = 1 << 20, 1 << 24
	// longestStretch is long enough that a pause to fill the cursors costs little.
	longestStretch = 1 << 22
)

// cursor holds the values that the taps with lags from shortest to longest read during one stretch.
type cursor struct {
	ring              tape.Tape
	shortest, longest uint64
	// filled ends the heaps in the ring.
	filled uint64
}

// farTaps is how the far taps are served.
type farTaps struct {
	// rare lists the far rare heaps that the view's taps were made from.
	rare []space.Rare
	// cursors is empty if the window holds the trail. Otherwise they serve the heaps below covered.
	cursors          []*cursor
	stretch, covered uint64
	// spill is nil unless the cursors need values that History would have to compute again.
	spill *spill
}

func (f *farTaps) memory() uint64 { return cursorsMemory(f.cursors, f.stretch) }

// horizon is the last heap that may be rare and near. Drafts run ahead of the proved heaps, and a far tap reads only proved ones.
func (s *State) horizon() uint64 {
	if !s.view.Sparse() || s.setting.History == nil {
		return math.MaxUint64
	}
	return max(s.view.Ahead, min(s.usefulNear(), s.affordableNear(), s.setting.Limits.Window))
}

// nearCount is the number of rare heaps, from the first on, that are not far.
func (s *State) nearCount() int {
	rare, horizon := s.view.Rare, s.horizon()
	return sort.Search(len(rare), func(i int) bool { return rare[i].Heap > horizon })
}

func (s *State) lastNear() uint64 { return lastHeap(s.view.Rare[:s.nearCount()]) }

// NearHeaps is the heap up to which any of so many rare heaps is near, if the budget allows.
func NearHeaps(rare uint64) uint64 {
	if rare >= manyRare {
		return nearAmongMany
	}
	return nearAmongFew
}

// usefulNear is the latest rare heap that is better near than far. It is a power of two, and so seldom moves.
func (s *State) usefulNear() uint64 {
	rare := s.view.Rare
	horizon := NearHeaps(uint64(len(rare)))
	surplus := len(rare) - fewFar - len(rare)/farShare
	if surplus > 0 {
		horizon = max(horizon, PowerOfTwo(rare[surplus-1].Heap))
	}
	return horizon
}

// affordableNear is the latest rare heap that the budget lets be near.
func (s *State) affordableNear() uint64 {
	v, window := &s.view, s.affordableWindow()
	switch {
	case len(v.Rare) < manyRare:
		return min(PowerOfTwo(s.setting.Budget.Memory/bytesPerNearHeap+1), window) / 2
	case v.LastRare()+s.setting.Rule.Reach()+2*margin+s.room() >= window:
		return window / 4 // The rest is for the cursors.
	}
	return window
}

// serveFar makes the view's far taps fit the rare heaps, and returns the heap up to which they can be read.
func (s *State) serveFar(ctx context.Context, end uint64, inWindow bool) (uint64, error) {
	f, rare := &s.far, s.view.Rare[s.nearCount():]
	moved := len(rare) > 0 && inWindow != (len(f.cursors) == 0)
	// A new mask may have left a spill that nothing will read.
	if !slices.Equal(f.rare, rare) || moved || len(rare) == 0 && f.spill != nil {
		if err := s.listFar(rare, inWindow); err != nil {
			return 0, err
		}
	}
	if len(f.cursors) == 0 {
		return end, nil
	}
	if s.view.Heaps >= f.covered {
		if err := s.fillCursors(ctx); err != nil {
			return 0, err
		}
	}
	return min(end, f.covered), nil
}

// listFar makes the taps of some rare heaps, and their cursors if they need any.
func (s *State) listFar(rare []space.Rare, inWindow bool) error {
	v := &s.view
	v.Far, s.far, s.drafter = nil, farTaps{spill: s.far.spill}, nil
	var taps []tape.FarTap
	for _, r := range rare {
		for _, m := range v.Splits {
			tap := tape.FarTap{Lag: r.Heap + m.Removed, Value: r.Value, Source: &v.Tape}
			if m.Unequal {
				tap.EqualAt = tap.Lag + r.Heap
			}
			taps = append(taps, tap)
		}
	}
	slices.SortFunc(taps, func(a, b tape.FarTap) int { return cmp.Compare(a.Lag, b.Lag) })
	if len(taps) == 0 || inWindow {
		s.far.spill.forget(math.MaxUint64)
		s.far.spill = nil
	} else if err := s.makeCursors(taps); err != nil {
		return err
	}
	v.Far, v.near = taps, len(v.Rare)-len(rare)
	s.far.rare = slices.Clone(rare)
	return nil
}

// makeCursors gives each tap a cursor, with the longest stretch that an eighth of the budget holds.
func (s *State) makeCursors(taps []tape.FarTap) error {
	f := &s.far
	stretch := min(longestStretch, max(PowerOfTwo(s.setting.Limits.Window/2), tape.Edge))
	cursors := groupTaps(taps, stretch)
	for stretch > tape.Edge && cursorsMemory(cursors, stretch) > s.setting.Budget.Memory/8 {
		stretch /= 2
		cursors = groupTaps(taps, stretch)
	}
	if err := s.afford(cursorsMemory(cursors, stretch)); err != nil {
		return err
	}
	f.cursors, f.stretch = cursors, stretch
	for _, c := range cursors {
		c.ring.Resize(c.places(stretch))
		for ; len(taps) > 0 && taps[0].Lag <= c.longest; taps = taps[1:] {
			taps[0].Source = &c.ring
		}
	}
	if f.spill == nil && !s.setting.HistoryKeepsUp {
		f.spill = newSpill(s.view.Heaps)
	}
	return nil
}

// groupTaps lets taps share a cursor where their stretches overlap. They come in order of lag.
func groupTaps(taps []tape.FarTap, stretch uint64) (cursors []*cursor) {
	for _, tap := range taps {
		if last := len(cursors) - 1; last >= 0 && tap.Lag-cursors[last].longest <= stretch {
			cursors[last].longest = tap.Lag
		} else {
			cursors = append(cursors, &cursor{shortest: tap.Lag, longest: tap.Lag})
		}
	}
	return cursors
}

func (c *cursor) places(stretch uint64) uint64 { return PowerOfTwo(c.longest - c.shortest + stretch) }

func cursorsMemory(cursors []*cursor, stretch uint64) (bytes uint64) {
	for _, c := range cursors {
		bytes += valueBytes * c.places(stretch)
	}
	return bytes
}

// fillCursors reads what the next stretch of heaps needs. It ends at an edge, as the paths' work in hand does.
func (s *State) fillCursors(ctx context.Context) error {
	f, heaps := &s.far, s.view.Heaps
	covered := heaps + min(f.stretch, f.cursors[0].shortest)
	covered -= covered % tape.Edge
	for _, c := range slices.Backward(f.cursors) {
		c.filled = max(c.filled, heaps-min(heaps, c.longest))
		for to := covered - min(covered, c.shortest); c.filled < to; {
			dst := c.ring.Span(c.filled, to)
			if err := s.read(ctx, c.filled, dst); err != nil {
				return err
			}
			c.filled += uint64(len(dst))
		}
	}
	f.spill.forget(heaps - min(heaps, s.trailWindow()))
	f.covered = covered
	return nil
}
