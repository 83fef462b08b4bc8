// Package prove shows that every rare value below a heap's candidate is one of its options.
//
// A split into two common heaps gives a rare value, whose class is the xor of theirs. So with a
// bitset of the common heaps for each class, the heaps at which a fixed small part gives a target
// class are one bitset, shifted. Any part will do, so the prover uses those that make the shift a
// whole number of bytes, and for each target it learns a list of good ones from its own failures.
// It strikes 1,024 heaps at a time off the open ones. The few that outlast the list try the least
// parts together, hundreds at a time, and then runs of parts from all over (winnow.go). The last get a scan
// of all their splits. A heap that the scan cannot settle is handed back unproved.
//
// The lists decide only the cost. Each bit struck is a real split of that heap.
package prove

import (
	"encoding/binary"
	"sync/atomic"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// Setting is what the provers of one start work with.
type Setting struct {
	*space.Space
	Kernels kernel.Set
	Tape    *tape.Tape
	// From is the first heap to prove.
	From uint64
	// Ceiling is above every class, and a multiple of 64 and of the pivot.
	Ceiling int
	// Depth bounds the lags in the lists.
	Depth int
	// Ahead is how far indexing may run before the oldest unproved heap.
	Ahead int
}

func (s Setting) shape() tape.Shape {
	return tape.Shape{Rows: s.Ceiling, Bits: true, Reach: s.Depth, Ahead: s.Ahead}
}

// Memory is about the number of bytes that an Index needs.
func (s Setting) Memory() uint64 { return s.shape().Memory() }

// Index holds the bitset of each class. The zero Index is ready for Start.
type Index struct {
	Setting
	sets   tape.Ring
	splits []game.Move
	// classes is the proposer's ring.
	classes *tape.Ring
	// runs holds the classes of the least parts, each run backwards, and says which are common.
	runs []kernel.SmallParts
	// tryWork is the work of trying one of those on a heap.
	tryWork int
	// The parts up to lastPart split every heap to come into two that are in memory. Scattered runs lie within
	// the first `scatter` of those, which grows when a witness lies beyond it.
	lastPart uint64
	scatter  atomic.Uint64
	// lags[c] lists the lags of the common small parts of class c.
	lags [][]int32
	// offsets outlive a Start, unless they lose their meaning; that makes a new generation.
	offsets    []*witnessOffsets
	generation int
	// stale[c] is a heap from which on row c is clear without being cleared.
	stale []atomic.Uint64
	// deepest is at least the smaller part of every witness found or listed.
	deepest atomic.Uint64
}

// WitnessDepth is at least the smaller part of every witness so far.
func (x *Index) WitnessDepth() uint64 { return x.deepest.Load() }

func (x *Index) deepen(part uint64) { raise(&x.deepest, part) }

func raise(bound *atomic.Uint64, to uint64) {
	for known := bound.Load(); to > known && !bound.CompareAndSwap(known, to); {
		known = bound.Load()
	}
}

// Counts holds the number of even and of odd heaps in each class.
type Counts [][2]uint64

// Chunk is the heaps From..To-1, as the index has taken them in.
type Chunk struct {
	From, To uint64
	Counts   Counts
	// A class byte below limit is the class of a common heap, unless the bytes are paged.
	limit int
	paged bool
}

// Start loads the heaps before s.From. The ring will hold the class byte of each heap that is added, and of
// s.Depth before it.
func (x *Index) Start(s Setting, classes *tape.Ring) {
	if s.Depth != x.Depth || s.Ahead != x.Ahead {
		x.offsets = nil
		x.generation++
	}
	for len(x.offsets) < s.Ceiling {
		x.offsets = append(x.offsets, new(witnessOffsets))
	}
	x.Setting, x.splits, x.lags = s, s.Rule.Splits(), make([][]int32, 2*s.Ceiling)
	x.sets.Reshape(s.shape())
	x.sets.Load(s.Tape, s.From, s.Ahead, x.load)
	x.stale = make([]atomic.Uint64, s.Ceiling)
	for class := range x.stale {
		x.soil(class, s.From)
	}
	// A part below half of every heap to come leaves another that is larger, so the split is legal.
	held := min((s.From-s.Rule.Reach()-1)/2, uint64(len(s.Tape.Prefix))-1, s.From-s.Tape.Start(s.From))
	deepest := min(uint64(s.Depth), held)
	x.lastPart = held - min(held, s.Rule.Reach())
	// A saved state reaches the last rare heap anyway.
	raise(&x.scatter, max(uint64(s.Depth), s.LastRare))
	x.classes, x.tryWork = classes, 1
	if s.Kernels.Strengths().VectorBytes < 16 {
		x.tryWork = wordwiseTryWork
	}
	x.loadParts(deepest - min(deepest, s.Rule.Reach()))
	for _, m := range x.splits {
		for lag := tape.RoundUp(m.Removed+1, 8); lag <= deepest; lag += 8 {
			if v := s.Tape.Prefix[lag-m.Removed]; s.Common(v, lag-m.Removed) {
				lags := &x.lags[s.Class(v)]
				*lags = append(*lags, int32(lag))
			}
		}
	}
}

// soil notes bits in a row up to heap n. Calls race, but the heaps in hand lie within a lap.
func (x *Index) soil(class int, n uint64) { x.stale[class].Store(n + 2*x.sets.Lap() + tape.Edge) }

// load sets the bits of some proved heaps.
func (x *Index) load(from, to uint64) {
	for class := range x.Ceiling {
		clear(x.sets.Row(class, from, to))
	}
	for n := max(from, 1, x.Tape.Start(x.From)); n < to; n++ {
		if v := x.Tape.At(n); x.Common(v, n) {
			x.sets.SetBit(n, x.Class(v))
		}
	}
}

// Add takes in the proposed heaps from..to-1, and counts them. It uses their class bytes for the
// classes below limit. Calls for different heaps may run side by side.
func (x *Index) Add(from, to uint64, pages tape.Pages, limit int) Chunk {
	counts, outliers := make(Counts, x.Ceiling), to-from
	x.spread(from, to, pages, limit)
	for class := range limit {
		counts[class] = x.Kernels.Count(x.sets.Row(class, from, to))
		outliers -= counts[class][0] + counts[class][1]
	}
	for class := limit; class < x.Ceiling; class++ {
		if from < x.stale[class].Load() {
			clear(x.sets.Row(class, from, to))
		}
	}
	values, classes := x.Tape.Span(from, to), x.classes.Row(0, from, to)
	for i := 0; outliers > 0; i += 8 {
		// Eight bytes at once: the sum carries into the top bit of each that reaches the limit.
		const each = 0x0101010101010101
		if w := binary.LittleEndian.Uint64(classes[i:]); (w&(0x7f*each)+uint64(max(0x80-limit, 0))*each|w)&(0x80*each) == 0 {
			continue
		}
		for j := i; j < i+8; j++ {
			if class := x.Class(values[j]); class >= limit {
				x.sets.SetBit(from+uint64(j), class)
				counts[class][j&1]++
				outliers--
			}
		}
	}
	for class, count := range counts {
		if count != [2]uint64{} && class >= limit {
			x.soil(class, to)
		}
		if class < limit || from < x.stale[class].Load() {
			x.sets.MirrorRow(class, from, to)
		}
	}
	return Chunk{from, to, counts, limit, pages.Count > 1}
}

// spread fills the bitsets of the classes below limit.
func (x *Index) spread(from, to uint64, pages tape.Pages, limit int) {
	// Short passes keep the class bytes in the first-level cache.
	const pass = 16 << 10
	for n := from; n < to; n += pass {
		at, end := x.sets.At(n), min(n+pass, to)
		for class := 0; class < limit; class += kernel.SpreadClasses {
			x.Kernels.Spread(x.sets.Bytes[class*x.sets.Stride+at:], x.sets.Stride, x.classes.Row(pages.Of(class), n, end), pages.Byte(class))
		}
	}
}
