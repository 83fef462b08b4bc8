package prove

import (
	"encoding/binary"
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

const (
	// The longer a list, the less one more entry catches. So a group may leave one heap to a scan,
	// and teach nothing, for each entriesPerLeftover entries.
	entriesPerLeftover = 32
	// mostPartners bounds the classes whose bitsets the lists read.
	mostPartners = 256
	// A search for a part that fails foretells more that will, so it is charged several times over.
	failurePenalty = 3
	// scanSetup is the credit for a scan besides its splits.
	scanSetup = 100
)

// Prover is one thread's lists and scratch. The zero Prover is ready, and one may serve any number
// of Starts of an Index while the mask stays the same.
type Prover struct {
	lists []list
	// generation is that of the witness offsets from which the lists were copied.
	generation  int
	open, above [tape.Edge / 8]byte
	left        [kernel.GroupBytes]byte
}

// Prove settles the heaps from..to-1, once they and all before them are in the index. It returns `to`,
// or the first heap that has a rare value below its candidate with no witness in memory.
func (p *Prover) Prove(x *Index, from, to uint64, counts Counts) uint64 {
	if p.generation != x.generation {
		p.lists, p.generation = nil, x.generation
	}
	p.lists = append(p.lists, make([]list, max(0, x.Ceiling-len(p.lists)))...)
	size := int(to-from) / 8
	open, above := p.open[:tape.RoundUp(size, kernel.GroupBytes)], p.above[:size]
	clear(open)
	clear(above)

	// Classes that differ only below the pivot form a band. A band's rare values lie below the heaps
	// of higher bands, and below those of its own that have the pivot set.
	band, firstUnproved, reached := int(x.Pivot()), to, false
	for top := x.Ceiling; top > 0; top -= band {
		base := above
		for class := top - band; class < top; class++ {
			if counts[class] != [2]uint64{} {
				x.Kernels.Widen(open, base, above, x.sets.Row(class, from, to), x.pivotLanes(class))
				base, reached = open, true
			}
		}
		if !reached {
			continue
		}
		if &base[0] == &above[0] {
			copy(open, above)
		}
		for target := top - band; target < top; target++ {
			// Where every heap may be taken whole, 0 needs no split.
			if target > 0 || x.Rule.OnesFrom == 0 {
				firstUnproved = p.settle(x, target, from, firstUnproved, open)
			}
		}
	}
	return firstUnproved
}

// pivotLanes has a bit for each heap, from an even one on, at which this class's value has the pivot set.
func (x *Index) pivotLanes(class int) (lanes uint64) {
	for parity := range uint64(2) {
		if x.Value(class, parity)&x.Pivot() != 0 {
			lanes |= 0x5555555555555555 << parity
		}
	}
	return lanes
}

// settle finds a witness of one class for each open heap below firstUnproved, and returns the first without.
func (p *Prover) settle(x *Index, target int, from, firstUnproved uint64, open []byte) uint64 {
	l, at := &p.lists[target], x.sets.At(from)
	open = open[:tape.RoundUp(int(firstUnproved-from+7)/8, kernel.GroupBytes)]
	for group := 0; group < len(open); group += kernel.GroupBytes {
		l.catchUp(x.offsets[target])
		group += x.Kernels.Witness(&p.left, open[group:], x.sets.Bytes, at+group, l.entries)
		if group < len(open) {
			if n, ok := p.leftovers(x, target, from+8*uint64(group), at+group); !ok {
				return min(n, firstUnproved)
			}
		}
	}
	return firstUnproved
}

// leftovers settles the heaps of one group that the list left open, or returns the first that it cannot.
func (p *Prover) leftovers(x *Index, target int, first uint64, at int) (uint64, bool) {
	var left [kernel.GroupBytes / 8]uint64
	count := 0
	for w := range left {
		left[w] = binary.LittleEndian.Uint64(p.left[8*w:])
		count += bits.OnesCount64(left[w])
	}
	l, classesAt := &p.lists[target], x.classes.At(first)
	toLearn := count - l.known/entriesPerLeftover
	for w := range left {
		for ; left[w] != 0; left[w] &= left[w] - 1 {
			lane := 64*w + bits.TrailingZeros64(left[w])
			n := first + uint64(lane)
			v := x.Value(target, n) ^ x.Pivot()
			if x.Tape.Unsplit(x.Rule, n, v) {
				continue
			}
			// A heap that the list missed needs a scan, or a costlier search for a part worth listing.
			// Scans earn credit and searches spend it, so learning never costs much more than scanning.
			if toLearn > 0 && l.credit >= 0 {
				class, lag, tries := x.bestPart(target, n)
				if l.credit -= tries; lag > 0 {
					entry := class*x.sets.Stride - lag/8
					x.deepen(uint64(lag))
					x.offsets[target].add(int32(entry))
					toLearn -= x.strike(left[w:], at+8*w+entry, left[w]&-left[w])
					continue
				}
				l.credit -= failurePenalty * tries
			}
			part, found := x.scan(n, classesAt+lane, v)
			if !found {
				return n, false
			}
			x.deepen(part)
			l.credit += scanSetup + int(part)/x.Kernels.Strengths().VectorBytes
		}
	}
	return 0, true
}

// scan looks for any split of heap n that is worth v. The class bytes, where the heap lies at `at`, are quicker
// to scan than the values, but they only suggest a part, and they lack the rare heaps and the deep ones.
func (x *Index) scan(n uint64, at int, v uint16) (part uint64, found bool) {
	// Near a period only the least parts may serve, and only of one move, so the moves take turns.
	for end, stride := len(x.parts), 1024; end >= kernel.Lanes; end, stride = end-stride, 4*stride {
		start := max(end-stride, 0)
		for _, m := range x.splits {
			others := x.classes.Bytes[at-int(m.Removed)-len(x.parts):]
			for i := end; ; {
				// A scan that starts again after a false lead reaches further down, so as to leave nothing out.
				low := max(i-tape.RoundUp(i-start, kernel.Lanes), 0)
				if i = low + x.Kernels.ScanClasses(x.parts[low:i], others[low:], uint8(x.Class(v))); i < start {
					break
				}
				if part = uint64(len(x.parts) - i); x.Tape.Prefix[part]^x.Tape.At(n-m.Removed-part) == v {
					return part, true
				}
			}
		}
	}
	part, outcome := x.Tape.Search(x.Kernels, x.splits, n, n, 1, n, v)
	return part, outcome == tape.Found
}

// bestPart looks for a witness for heap n whose larger part has as frequent a class as may be.
// It returns that class and the lag, which is 0 if there is none.
func (x *Index) bestPart(target int, n uint64) (class, lag, tries int) {
	for _, class := range x.Frequent[:min(len(x.Frequent), mostPartners)] {
		lags := x.lags[class^target]
		if i := x.Tape.Find(n, lags, x.Value(class, n)); i >= 0 {
			return class, int(lags[i]), tries + i
		}
		tries += len(lags) + 8
	}
	return 0, 0, tries
}

// strike clears from left the bits at this offset in the index, but for `spared` in its first word.
// It returns how many it cleared or spared.
func (x *Index) strike(left []uint64, offset int, spared uint64) (struck int) {
	for w, open := range left {
		if open != 0 {
			hit := open & binary.LittleEndian.Uint64(x.sets.Bytes[offset+8*w:])
			left[w] &^= hit
			struck += bits.OnesCount64(hit)
		}
	}
	left[0] |= spared
	return struck
}
