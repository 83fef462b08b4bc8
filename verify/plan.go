package verify

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// briefSeconds is the time that the default replay aims at.
const briefSeconds = 30

// checkCall refuses options that do not fit the run.
func (a *audit) checkCall() error {
	segments, heaps := uint64(len(a.snap.Segments)), a.snap.Heaps
	switch {
	case a.Segment != nil && *a.Segment >= segments:
		return fmt.Errorf("%s has %d segments, counted from 0, so there is no segment %d", a.snap.Dir, segments, *a.Segment)
	case a.Heap != nil && *a.Heap >= heaps:
		return fmt.Errorf("%s has %d heaps, counted from 0, so it does not reach heap %d", a.snap.Dir, heaps, *a.Heap)
	case a.Through > heaps:
		return fmt.Errorf("%s has only %d heaps; give --through %[2]d or less", a.snap.Dir, heaps)
	case a.Shard > a.Shards || a.Shard == 0 && a.Shards > 0:
		return errors.New("shards are counted from 1 to their number")
	}
	return nil
}

// soundStarts lists the heaps at which a leg may start or end: those whose state is in undamaged files.
func soundStarts(snap *checkpoint.Snapshot, damage []*checkpoint.Damage) []uint64 {
	starts := []uint64{0}
	for _, p := range snap.Points {
		harms := func(d *checkpoint.Damage) bool {
			inTrail := p.Trail > 0 && d.From < p.To && d.To > checkpoint.TrailStart(p.To, p.Trail)
			return d.File == p.Name && d.To == p.To || strings.HasPrefix(d.File, "values/") && (d.From < p.Prefix || inTrail)
		}
		if p.To < snap.Heaps && snap.Usable(p) && !slices.ContainsFunc(damage, harms) {
			starts = append(starts, p.To)
		}
	}
	return append(starts, snap.Heaps)
}

// atOrBefore returns the last of starts that is not after heap.
func atOrBefore(starts []uint64, heap uint64) uint64 {
	return starts[sort.Search(len(starts), func(i int) bool { return starts[i] > heap })-1]
}

// segmentOf returns the index of the segment that holds a heap.
func (a *audit) segmentOf(heap uint64) int {
	return sort.Search(len(a.snap.Segments), func(i int) bool { return a.snap.Segments[i].To > heap })
}

// plan returns the legs to replay. Each goes from a start to the next, or to a segment's edge before that.
func (a *audit) plan(starts []uint64) []Range {
	if a.snap.Heaps == 0 {
		return nil
	}
	end := a.snap.Segments[a.segmentOf(cmp.Or(a.Through, a.snap.Heaps)-1)].To
	var whole Range
	switch {
	case a.Shards > 0:
		whole = a.shard(starts, end)
	case a.Segment != nil:
		whole = Range{atOrBefore(starts, a.snap.Segments[*a.Segment].From), a.snap.Segments[*a.Segment].To}
	case a.Heap != nil:
		whole = Range{atOrBefore(starts, *a.Heap), a.snap.Segments[a.segmentOf(*a.Heap)].To}
	default:
		whole = a.newest(starts, end)
	}
	if a.Shards == 0 && a.detour(starts, Range{whole.To - 1, whole.To}) {
		return nil
	}
	var legs []Range
	for i, from := range starts[:len(starts)-1] {
		if r := (Range{from, starts[i+1]}).within(whole); r.size() > 0 {
			legs = append(legs, r)
		}
	}
	return legs
}

// detour reports whether damage has put some heaps out of quick reach. The news of the damage should not wait for them.
func (a *audit) detour(starts []uint64, r Range) bool {
	extra := Range{atOrBefore(starts, r.From), atOrBefore(a.snap.Starts(), r.From)}
	return a.estimate(extra, a.method()) > briefSeconds
}

// shard cuts the heaps below end evenly, and moves the cuts back to starts. A run that may go on may also drop the
// restart point at a cut between the times of two shards, so there each shard goes on to the start after its cut.
func (a *audit) shard(starts []uint64, end uint64) Range {
	cut := func(i uint64) uint64 {
		high, low := bits.Mul64(end, i)
		heap, _ := bits.Div64(high, low, a.Shards)
		return heap
	}
	from, to := atOrBefore(starts, cut(a.Shard-1)), atOrBefore(starts, cut(a.Shard))
	if len(a.snap.Certificate) == 0 || a.Shard == a.Shards {
		next, _ := slices.BinarySearch(starts, cut(a.Shard))
		to = min(starts[next], end)
	}
	return Range{from, to}
}

// newest returns as many of the last legs below end as are brief, or else the first segments of the very last.
func (a *audit) newest(starts []uint64, end uint64) Range {
	r := Range{atOrBefore(starts, end-1), end}
	for a.estimate(r, a.method()) > 2*briefSeconds {
		edge := a.snap.Segments[a.segmentOf(r.To-1)].From
		if edge == r.From {
			break
		}
		r.To = edge
	}
	for r.From > 0 && r.To == end {
		longer := Range{atOrBefore(starts, r.From-1), end}
		// A sliver after the last restart point says little, so the leg before it may take a little longer.
		if seconds := a.estimate(longer, a.method()); seconds > 3*briefSeconds ||
			seconds > briefSeconds && a.estimate(r, a.method()) > briefSeconds/10 {
			break
		}
		r = longer
	}
	return r
}

// estimate is the seconds that a replay of r should take.
func (a *audit) estimate(r Range, method Method) float64 {
	if method == Plain {
		return plainSeconds(r, a.snap.Sparse, len(a.snap.Rare), len(a.rule.Splits())) / float64(a.share.Workers)
	}
	// The heaps of each of the run's stretches take the time that they took then.
	seconds := 0.0
	for _, s := range a.snap.Stretches {
		if s.To > s.From {
			share := float64(r.within(Range{s.From, s.To}).size()) / float64(s.To-s.From)
			seconds += share * s.Seconds * max(1, float64(s.Threads)/float64(a.share.Workers))
		}
	}
	return seconds
}

// PlainSeconds estimates the time that one core takes to compute the first heaps of a game by the plain method.
// rareHeaps is nil without a sparse space.
func PlainSeconds(rule game.Octal, heaps uint64, rareHeaps *uint64) float64 {
	if rareHeaps == nil {
		return plainSeconds(Range{0, heaps}, false, 0, len(rule.Splits()))
	}
	return plainSeconds(Range{0, heaps}, true, int(*rareHeaps), len(rule.Splits()))
}

// plainSeconds models the plain method on one core: some 5 ns for each rare heap, or 1 ns for each split.
func plainSeconds(r Range, sparse bool, rareHeaps, splits int) float64 {
	perMove := float64(r.From+r.To) / 4
	if sparse {
		perMove = min(perMove, 5*float64(rareHeaps))
	}
	return float64(r.size()) * (50 + float64(splits)*perMove) / 1e9
}
