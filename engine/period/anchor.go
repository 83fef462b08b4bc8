package period

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"nimseq/checkpoint"
	"nimseq/engine/internal/gear"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/periodic"
)

// These numbers define the anchors, and so belong to the stored format.
const (
	// anchorWidth is the number of values in an anchor's window.
	anchorWidth = 4096
	// A window is an anchor if the gear hash of its last heap lies in this range, as one in 2^14 does,
	// and that of none of the anchorGap heaps before. The gap keeps a short period from making a flood.
	anchorLow, anchorHigh = 0x9e34, 0x9e37
	anchorGap             = 1024
	// levelSize is the number of anchors that a level keeps.
	levelSize = 2048
)

// anchor is the window that starts at a heap.
type anchor struct {
	heap, fingerprint uint64
}

func fingerprint(values []uint16) uint64 { return xxh3.Hash(checkpoint.LittleEndian(values)) }

// finder picks windows by their content alone: whether it picks one depends on no value outside it.
type finder struct {
	scanner gear.Scanner
	// It has had the values of heaps from to next-1, and tail ends with the last of them.
	from, next uint64
	tail       []uint16
	lastHit    uint64
	// hits and joined, for a window that straddles two calls, are scratch.
	hits   []int
	joined []uint16
}

func newFinder(k kernel.Set, from uint64, low, high uint16) *finder {
	return &finder{scanner: gear.NewScanner(k, low, high), from: from, next: from}
}

// add takes the next values, and calls found for each window that is picked and ends among them.
func (f *finder) add(values []uint16, found func(anchor)) {
	f.hits = f.scanner.Scan(f.hits[:0], values)
	for _, i := range f.hits {
		last := f.next + uint64(i)
		if last-f.lastHit > anchorGap && last+1 >= f.from+anchorWidth {
			upTo := values[:i+1]
			if len(upTo) < anchorWidth {
				f.joined = append(append(f.joined[:0], f.recent()...), upTo...)
				upTo = f.joined
			}
			found(anchor{last + 1 - anchorWidth, fingerprint(upTo[len(upTo)-anchorWidth:])})
		}
		f.lastHit = last
	}
	f.next += uint64(len(values))
	if len(values) >= anchorWidth {
		f.tail, values = f.tail[:0], values[len(values)-anchorWidth:]
	}
	if f.tail = append(f.tail, values...); len(f.tail) > 4*anchorWidth {
		f.tail = append(f.tail[:0], f.recent()...)
	}
}

// recent returns the values that a window still to end may begin with.
func (f *finder) recent() []uint16 { return f.tail[max(len(f.tail)-(anchorWidth-1), 0):] }

// resumeFinder returns a finder that goes on at a heap, given the recent values before it.
// It reads those without assembly, since a watch is loaded before it is told its kernels.
func resumeFinder(k kernel.Set, heap uint64, recent []uint16, low, high uint16) *finder {
	portable, _ := kernel.Named("portable") // Every machine has it.
	f := newFinder(portable, heap-uint64(len(recent)), low, high)
	f.add(recent, nil) // They are too few for a window.
	f.scanner.Use(k)
	return f
}

// levels nests the anchors: level l has the newest of those whose fingerprint ends in l zero bits or more.
// A level that is not full is complete from heap 0.
type levels [][]anchor

func (a anchor) level() int { return bits.TrailingZeros64(a.fingerprint) }

func (ls *levels) add(a anchor) {
	for l := range a.level() + 1 {
		if l == len(*ls) {
			*ls = append(*ls, nil)
		}
		level := (*ls)[l]
		level = append(level[max(len(level)+1-levelSize, 0):], a)
		(*ls)[l] = level
	}
}

// all lists the anchors in order. Adding them to empty levels makes these again.
func (ls levels) all() []anchor {
	var all []anchor
	for l, level := range ls {
		for _, a := range level {
			if a.level() == l {
				all = append(all, a)
			}
		}
	}
	slices.SortFunc(all, func(a, b anchor) int { return cmp.Compare(a.heap, b.heap) })
	return all
}

// since is the heap from which on level l holds every one of its anchors.
func (ls levels) since(l int) uint64 {
	if l >= len(ls) || len(ls[l]) < levelSize {
		return 0
	}
	return ls[l][0].heap
}

// keeps reports whether the levels would still hold a, had it been added.
func (ls levels) keeps(a anchor) bool { return a.heap >= ls.since(a.level()) }

func (ls levels) holds(a anchor) bool {
	if a.level() >= len(ls) {
		return false
	}
	level := ls[a.level()]
	i, found := slices.BinarySearchFunc(level, a.heap, func(b anchor, heap uint64) int { return cmp.Compare(b.heap, heap) })
	return found && level[i] == a
}

// newest is the heap of the last anchor, or 0.
func (ls levels) newest() uint64 {
	if len(ls) == 0 {
		return 0
	}
	return ls[0][len(ls[0])-1].heap
}

// bound is the last anchor with a new fingerprint in the densest complete level. Its window
// occurs at no earlier heap, since there it would be an anchor of that level too.
func (ls levels) bound() uint64 {
	l := slices.IndexFunc(ls, func(level []anchor) bool { return len(level) < levelSize })
	if l < 0 {
		return 0
	}
	q, seen := uint64(0), map[uint64]bool{}
	for _, a := range ls[l] {
		if !seen[a.fingerprint] {
			q, seen[a.fingerprint] = a.heap, true
		}
	}
	return q
}

// refutes reports whether some anchor shows that G(n+p) = G(n) fails for an n >= from.
func (ls levels) refutes(from, p uint64) bool {
	for _, level := range ls {
		for _, a := range slices.Backward(level) {
			if a.heap < from+p {
				break
			}
			if twin := (anchor{a.heap - p, a.fingerprint}); ls.keeps(twin) && !ls.holds(twin) {
				return true
			}
		}
	}
	return false
}

// nominate returns the shift under which the newest anchors of some level repeat over the most
// heaps, or 0. A single fingerprint would mislead where a window occurs twice within a period.
// Levels with no anchor from heap `since` on are passed over.
func (ls levels) nominate(since uint64) uint64 {
	var best, bestSpan uint64
	for _, level := range ls {
		last := len(level) - 1
		if last < 2 || level[last].heap < since || !occurs(level[last].fingerprint, level[:last]) {
			continue
		}
		// A step is an anchor with its distance from the one before, so steps repeat as the values do.
		steps := make([]anchor, last)
		for i := range steps {
			steps[i] = anchor{level[i+1].heap - level[i].heap, level[i+1].fingerprint}
		}
		for shift, matched := range periodic.Matches(steps) {
			if shift == 0 || matched == 0 {
				continue
			}
			p, first := level[last].heap-level[last-shift].heap, level[last-int(matched)].heap
			if span := level[last].heap - first; span > bestSpan && !ls.refutes(max(first, p)-p, p) {
				best, bestSpan = p, span
			}
		}
	}
	return best
}

func occurs(fingerprint uint64, among []anchor) bool {
	return slices.ContainsFunc(among, func(a anchor) bool { return a.fingerprint == fingerprint })
}
