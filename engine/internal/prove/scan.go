package prove

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// winnowRuns is the most runs of small parts that heaps try together, before each gets a scan of its own.
const winnowRuns = 48

// loadParts lays out the classes of the small parts up to this one.
func (x *Index) loadParts(last uint64) {
	x.parts = make([]byte, last)
	x.runs = make([]kernel.SmallParts, min(winnowRuns, last/kernel.WinnowParts))
	for part := uint64(1); part <= last; part++ {
		v := x.Tape.Prefix[part]
		x.parts[last-part] = byte(x.Class(v))
		if run := int(part-1) / kernel.WinnowParts; run < len(x.runs) && x.Common(v, part) && x.Class(v) <= 0xff {
			i := (run+1)*kernel.WinnowParts - int(part)
			x.runs[run].Classes[i], x.runs[run].Usable[i] = byte(x.Class(v)), 0xff
		}
	}
}

// winnow drops those of a chunk's heaps that split into two common ones, the smaller of them in the runs, with the target
// class. It keeps the others in order, and counts the tries of a run on a heap.
func (x *Index) winnow(heaps []int32, c Chunk, target int) (left []int32, tries int) {
	if len(heaps) == 0 || target > 0xff {
		return heaps, 0
	}
	at := x.classes.At(c.From)
	for run := 0; run < len(x.runs) && len(heaps) > 0; run++ {
		last, before := (run+1)*kernel.WinnowParts, len(heaps)
		for _, m := range x.splits {
			tries += len(heaps)
			others := x.classes.Bytes[at-int(m.Removed)-last:]
			heaps = heaps[:x.Kernels.Winnow(heaps, others, &x.runs[run], uint8(target), uint8(c.limit-1))]
		}
		if len(heaps) < before {
			x.deepen(uint64(last))
		}
	}
	return heaps, tries
}

// scan looks for any split of heap n that is worth v. The class bytes are quicker to scan than the values,
// but here they only suggest a part, and they lack the rare heaps and the deep ones.
func (x *Index) scan(n uint64, v uint16) (part uint64, found bool) {
	at := x.classes.At(n)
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
