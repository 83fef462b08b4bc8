package prove

import (
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// The heaps that outlast a list try runs of small parts together. The first runs are the least parts, which are
// compared by their class bytes. The others are scattered, and compared by their values. Which runs serve best
// differs from target to target, so each list keeps its own order of them.
const (
	leastRuns  = 48
	winnowRuns = 128
)

// loadParts lays out the classes of the small parts up to this one.
func (x *Index) loadParts(last uint64) {
	x.runs = make([]kernel.SmallParts, min(leastRuns, last/kernel.WinnowParts))
	for run := range x.runs {
		for i := range kernel.WinnowParts {
			part := uint64((run+1)*kernel.WinnowParts - i)
			v := x.Tape.Prefix[part]
			if x.Common(v, part) && x.Class(v) <= 0xff {
				x.runs[run].Classes[i], x.runs[run].Usable[i] = byte(x.Class(v)), 0xff
			}
		}
	}
}

// winnow drops those of a chunk's heaps that some run gives the target class's rare value. It keeps the others
// in order, and counts the tries of a run on a heap.
func (p *Prover) winnow(x *Index, l *list, heaps []int32, c Chunk, target int) (left []int32, tries int) {
	if len(heaps) == 0 || x.lastPart < kernel.WinnowParts {
		return heaps, 0
	}
	for len(l.order) < winnowRuns {
		l.order = append(l.order, uint8(len(l.order)))
	}
	least := len(x.runs)
	if target > 0xff || c.paged {
		least = 0
	}
	// shares[i] is a little above the share of its heaps that the run in place i has dropped.
	var shares [winnowRuns]float32
	for place := 0; place < winnowRuns && len(heaps) > 0; place++ {
		run, before := int(l.order[place]), len(heaps)
		if run < least {
			heaps = x.tryClasses(heaps, c, run, target)
		} else {
			heaps = p.tryValues(x, heaps, c, x.scatteredPart(run-least, kernel.WinnowParts), target)
		}
		tries += before * len(x.splits)
		dropped := before - len(heaps)
		shares[place] = float32(dropped+1) / float32(before+1)
		if dropped > 1 && float32(dropped) > 2*shares[place/2]*float32(before) {
			l.order[place], l.order[place/2] = l.order[place/2], l.order[place]
		}
	}
	return heaps, tries
}

// tryClasses drops the heaps that split into two common ones with the target class, the smaller in this run.
func (x *Index) tryClasses(heaps []int32, c Chunk, run, target int) []int32 {
	at, last, before := x.classes.At(c.From), (run+1)*kernel.WinnowParts, len(heaps)
	for _, m := range x.splits {
		others := x.classes.Bytes[at-int(m.Removed)-last:]
		heaps = heaps[:x.Kernels.Winnow(heaps, others, &x.runs[run], uint8(target), uint8(c.limit-1))]
	}
	if len(heaps) < before {
		x.deepen(uint64(last))
	}
	return heaps
}

// tryValues drops the heaps that a split gives the target class's rare value, with a part in the run from `first` on.
func (p *Prover) tryValues(x *Index, heaps []int32, c Chunk, first uint64, target int) []int32 {
	before, even := len(heaps), x.Value(target, 0)^x.Pivot()
	if x.ByPosition {
		heaps, p.odd = byParity(heaps, p.odd[:0])
		heaps = x.dropWitnessed(heaps, c, first, even)
		heaps = merge(heaps, x.dropWitnessed(p.odd, c, first, even^x.Pivot()))
	} else {
		heaps = x.dropWitnessed(heaps, c, first, even)
	}
	if len(heaps) < before {
		x.deepen(first + kernel.WinnowParts - 1)
	}
	return heaps
}

// dropWitnessed is tryValues for heaps that all want the value v.
func (x *Index) dropWitnessed(heaps []int32, c Chunk, first uint64, v uint16) []int32 {
	parts := (*[kernel.WinnowParts]uint16)(x.Tape.Prefix[first:])
	for _, m := range x.splits {
		from := c.From - m.Removed - (first + kernel.WinnowParts - 1)
		to := from + tape.Edge + kernel.WinnowParts
		others := x.Tape.Span(from, to)
		wrap := len(others)
		if wrap == int(to-from) {
			heaps = heaps[:x.Kernels.WinnowValues(heaps, others, 0, parts, v)]
			continue
		}
		// The few heaps whose others lie on both sides of the window's end skip this run.
		astride, _ := slices.BinarySearch(heaps, int32(wrap-kernel.WinnowParts+1))
		after, _ := slices.BinarySearch(heaps, int32(wrap))
		kept := x.Kernels.WinnowValues(heaps[:astride], others, 0, parts, v)
		end := after + x.Kernels.WinnowValues(heaps[after:], x.Tape.Span(from+uint64(wrap), to), -wrap, parts, v)
		heaps = append(heaps[:kept], heaps[astride:end]...)
	}
	return heaps
}

// byParity leaves the even heaps where they are, and appends the odd ones to a list.
func byParity(heaps, list []int32) (even, odd []int32) {
	odd = slices.Grow(list, len(heaps))[:len(heaps)]
	odds := 0
	for i, heap := range heaps {
		heaps[i-odds], odd[odds] = heap, heap
		odds += int(heap & 1)
	}
	return heaps[:len(heaps)-odds], odd[:odds]
}

// merge adds some heaps to others that have room for them, and keeps all in order.
func merge(heaps, more []int32) []int32 {
	i, merged := len(heaps), heaps[:len(heaps)+len(more)]
	for j := len(more); j > 0; {
		if i > 0 && merged[i-1] > more[j-1] {
			merged[i+j-1] = merged[i-1]
			i--
		} else {
			merged[i+j-1] = more[j-1]
			j--
		}
	}
	return merged
}
