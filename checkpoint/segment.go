package checkpoint

import (
	"crypto/sha256"
	"math/bits"
	"slices"
	"sort"
)

// MaxHeaps is the most heaps that a run may have.
const MaxHeaps = 1 << 62

// ZerosListed is how many heaps of value 0 the records list. Later ones are only counted.
const ZerosListed = 10_000

// SegmentEnd is the first segment edge after heap n. The edges are the powers of two up to 2^16,
// then the multiples of 2^16, and from 2^24 on 256 to each doubling.
func SegmentEnd(n uint64) uint64 {
	return nextEdge(n, 1, max(leafSize, uint64(1)<<bits.Len64(n)>>9))
}

// Heap is a heap with its value.
type Heap struct {
	Heap  uint64 `json:"heap"`
	Value uint16 `json:"value"`
}

// Segment is the record of heaps From to To-1. It holds only what every honest run agrees on.
type Segment struct {
	From, To uint64
	// Digest is of all the values below To, from heap 0 on.
	Digest Digest
	// Counts[v] is the number of the segment's heaps with value v. It does not end in 0.
	Counts []uint64
	// Records are the segment's heaps whose value is above that of every earlier heap, heap 0 included.
	Records []Heap
	// Zeros are the segment's heaps of value 0 that are among the run's first ZerosListed.
	Zeros []uint64
}

// closed reports whether the segment has reached its edge. Only a run's last segment may be open.
func (s Segment) closed() bool { return s.To == SegmentEnd(s.From) }

// Chain returns the hash chain over the records: entry i vouches for the game and segments 0 to i.
func Chain(game string, segments []Segment) []Digest {
	links := make([]Digest, len(segments))
	link := Digest(sha256.Sum256([]byte(game)))
	for i, s := range segments {
		link = sha256.Sum256(appendSegment(link[:], s))
		links[i] = link
	}
	return links
}

// Tally turns values into the records of their segments.
type Tally struct {
	segments []Segment
	digester Digester
	// above is one more than the largest value so far.
	above int
	zeros uint64
}

// NewTally goes on after a run's first segments, which must be closed. With none it starts at heap 0.
func NewTally(before []Segment) *Tally {
	t := &Tally{segments: slices.Clone(before)}
	for _, s := range before {
		t.above = max(t.above, len(s.Counts))
		if len(s.Counts) > 0 {
			t.zeros += s.Counts[0]
		}
		t.digester = Digester{heaps: s.To, whole: s.Digest}
	}
	return t
}

// Heaps is the number of heaps tallied, from heap 0 on.
func (t *Tally) Heaps() uint64 { return t.digester.heaps }

// MaxValue is the largest value so far.
func (t *Tally) MaxValue() uint16 { return uint16(max(t.above-1, 0)) }

// Add takes the next values. If counts is not nil, counts[v] must be how often v stands among
// them; single values are then looked at only to find a record or a listed zero.
func (t *Tally) Add(values []uint16, counts []uint64) { t.AddHashed(values, counts, LeafHash{}) }

// AddHashed is Add for a caller that may have the values' HashLeaf already.
func (t *Tally) AddHashed(values []uint16, counts []uint64, hash LeafHash) {
	for len(values) > 0 {
		from := t.Heaps()
		if len(t.segments) == 0 || t.segments[len(t.segments)-1].closed() {
			t.segments = append(t.segments, Segment{From: from, To: from})
		}
		part := values[:min(SegmentEnd(from)-from, uint64(len(values)))]
		if counts == nil || len(part) < len(values) {
			counts, hash = nil, LeafHash{}
			t.add(part, count(part), hash)
		} else {
			t.add(part, counts, hash)
		}
		values = values[len(part):]
	}
}

func (t *Tally) add(values []uint16, counts []uint64, hash LeafHash) {
	s := &t.segments[len(t.segments)-1]
	for counts[len(counts)-1] == 0 {
		counts = counts[:len(counts)-1]
	}
	if len(counts) > t.above || counts[0] > 0 && t.zeros < ZerosListed {
		zeros := t.zeros
		for i, v := range values {
			if int(v) >= t.above {
				s.Records, t.above = append(s.Records, Heap{s.To + uint64(i), v}), int(v)+1
			}
			if v == 0 && zeros < ZerosListed {
				s.Zeros, zeros = append(s.Zeros, s.To+uint64(i)), zeros+1
			}
		}
	}
	t.zeros += counts[0]
	s.Counts = addCounts(s.Counts, counts)
	t.digester.write(values, hash)
	if s.To += uint64(len(values)); s.closed() {
		s.Digest = t.digester.Sum()
	}
}

// Census is the function of that name, for the heaps tallied.
func (t *Tally) Census(from, to uint64) []uint64 { return Census(t.segments, from, to) }

// Census returns the counts by value of the segments that heaps from to to-1 lie in. It returns nil
// if the segments end before those do, or if the counts do not add up.
func Census(segments []Segment, from, to uint64) []uint64 {
	first := sort.Search(len(segments), func(i int) bool { return segments[i].To > from })
	last := sort.Search(len(segments), func(i int) bool { return segments[i].To >= to })
	if last == len(segments) || last < first {
		return nil
	}
	counts := Counts(segments[first : last+1])
	if !sumsTo(segments[last].To-segments[first].From, counts) {
		return nil
	}
	return counts
}

// Segments returns every record from heap 0 on. The last may be open.
func (t *Tally) Segments() []Segment {
	segments := slices.Clone(t.segments)
	if len(segments) > 0 {
		segments[len(segments)-1] = segments[len(segments)-1].clone()
		segments[len(segments)-1].Digest = t.digester.Sum()
	}
	return segments
}

// Clone returns a tally that shares nothing that Add changes.
func (t *Tally) Clone() *Tally {
	clone := *t
	clone.segments, clone.digester.leaf = t.Segments(), slices.Clone(t.digester.leaf)
	return &clone
}

func (s Segment) clone() Segment {
	s.Counts, s.Records, s.Zeros = slices.Clone(s.Counts), slices.Clone(s.Records), slices.Clone(s.Zeros)
	return s
}

// Counts adds up the value counts of segments.
func Counts(segments []Segment) []uint64 {
	total := []uint64{}
	for _, s := range segments {
		total = addCounts(total, s.Counts)
	}
	return total
}

func addCounts(total, more []uint64) []uint64 {
	total = append(total, make([]uint64, max(len(more)-len(total), 0))...)
	for v, c := range more {
		total[v] += c
	}
	return total
}

func count(values []uint16) []uint64 {
	counts := make([]uint64, int(slices.Max(values))+1)
	for _, v := range values {
		counts[v]++
	}
	return counts
}

func appendSegment(b []byte, s Segment) []byte {
	b = appendNumbers(b, s.From, s.To)
	b = append(b, s.Digest[:]...)
	b = appendList(b, s.Counts)
	b = appendHeaps(b, s.Records)
	return appendList(b, s.Zeros)
}

// readSegments decodes records, and refuses any that do not hang together.
func readSegments(data []byte) ([]Segment, error) {
	var segments []Segment
	r, edge := reader{data: data}, uint64(0)
	for len(r.data) > 0 && !r.bad {
		s := Segment{From: r.number(), To: r.number()}
		copy(s.Digest[:], r.bytes(sha256.Size))
		s.Counts, s.Records, s.Zeros = r.list(), r.heaps(), r.list()
		if s.From != edge || !s.sound() || len(r.data) > 0 && !s.closed() {
			return nil, errMalformed
		}
		segments, edge = append(segments, s), s.To
	}
	return segments, r.err()
}

func (s Segment) sound() bool {
	if s.To <= s.From || s.To > min(SegmentEnd(s.From), MaxHeaps) || !sumsTo(s.To-s.From, s.Counts) ||
		len(s.Counts) > 1<<16 || s.Counts[len(s.Counts)-1] == 0 {
		return false
	}
	outside := func(n uint64) bool { return n < s.From || n >= s.To }
	return !slices.ContainsFunc(s.Zeros, outside) &&
		!slices.ContainsFunc(s.Records, func(h Heap) bool { return outside(h.Heap) })
}

func sumsTo(total uint64, counts []uint64) bool {
	for _, c := range counts {
		if c > total {
			return false
		}
		total -= c
	}
	return total == 0
}
