package solver

import (
	"sort"

	"nimseq/engine/internal/tape"
)

// markParts marks the splits of heap n with a smaller part from..to, as far as memory holds them.
func (r *exactRun) markParts(n, known, from, to uint64, marks *tape.Marks) (depth uint64, whole bool) {
	for _, m := range r.splits {
		for a, last := from, min(to, tape.LastPart(m, n)); a <= last; {
			low, high := r.tape.Forward(a, known), r.tape.Backward(n-m.Removed-a, known)
			count := min(len(low), len(high), int(last-a+1))
			if count == 0 {
				return depth, false
			}
			tape.MarkSplits(marks, low[:count], high[len(high)-count:])
			a += uint64(count)
			depth = max(depth, a-1)
		}
	}
	return depth, true
}

// rareBelow counts the rare heaps below this one.
func (r *exactRun) rareBelow(heap uint64) int {
	return sort.Search(len(r.rare), func(i int) bool { return r.rare[i].Heap >= heap })
}

// markRare marks the splits of heap n into an old heap and one of rare[from:to], if byRare says to.
func (r *exactRun) markRare(n uint64, from, to int) {
	for i := 0; r.byRare && i < len(r.splits); i++ {
		m := r.splits[i]
		rest := n - min(n, m.Removed)
		first, end := max(from, r.rareBelow(rest+1-min(rest+1, r.start))), min(to, r.rareBelow(rest))
		if m.Unequal && rest%2 == 0 {
			r.tape.Mark(r.marksOf(n), rest, r.rare[first:max(first, min(end, r.rareBelow(rest/2)))])
			first = max(first, r.rareBelow(rest/2+1))
		}
		r.tape.Mark(r.marksOf(n), rest, r.rare[min(first, end):end])
	}
}

// tryOld tries the splits of heap n whose smaller part is more than n - start, so that both are old.
func (r *exactRun) tryOld(n uint64) (depth uint64) {
	marks := r.marksOf(n)
	// Marking a split serves every value, while a search serves one and is scanWidth times as fast. So
	// the marked stretch doubles whenever searches have cost as much as that would.
	first, stretch, searched := n-r.start+1, 2*uint64(r.limit), uint64(0)
	for v, pending := 0, true; v < r.limit; v++ {
		if pending {
			reached, whole := r.markParts(n, r.start, first, first+stretch-1, marks)
			if depth, pending, searched = max(depth, reached), false, 0; whole {
				first, stretch = first+stretch, first+stretch
			}
		}
		if marks[v] == given {
			continue
		} else if marks[v] == notByOld {
			break
		}
		part, outcome := r.searchOld(n, first, v)
		if outcome == tape.Absent {
			marks[v] = notByOld
		}
		if outcome != tape.Found {
			break
		}
		marks[v], depth = given, max(depth, part)
		searched += part - first
		pending = searched > stretch*r.scanWidth/2
	}
	return depth
}

// searchOld looks for a split of tryOld's, with a smaller part of `first` or more, that is worth v.
// The value is not yet marked.
func (r *exactRun) searchOld(n, first uint64, v int) (uint64, tape.Outcome) {
	if r.byRare && r.probes == nil && r.st.Mask.Common(uint16(v), n) || len(r.splits) == 0 {
		return 0, tape.Absent
	}
	return r.tape.Search(r.kernels, r.splits, n, r.start, first, n, uint16(v))
}
