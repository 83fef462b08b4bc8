package proved

import (
	"slices"

	"nimseq/engine/internal/tape"
)

const (
	// Below this many heaps, a scan of every split costs less than a new start does.
	tallAfter = 1 << 20
	// Trying a tall heap costs as much as scanning some hundreds of splits, so they must be far fewer than the heaps.
	tallShare, mostTall = 4096, 4096
)

// listTall lists the tall heaps from heap 0 on, as far as the memory holds the values without a gap. That takes
// a pass over them, so it waits until a recent rare heap or a deep witness shows that there will be long searches to spare.
func (s *State) listTall() {
	v, t := &s.view, &s.view.Tape
	tall := &t.Tall
	if tall.Least == 0 {
		if v.Heaps < tallAfter || v.LastRare() < v.Heaps/2 && s.deepest < tallAfter {
			return
		}
		tall.Least = s.leastTall()
	}
	for uint64(len(tall.Heaps)) < s.heapsFrom(tall.Least) {
		values := t.Forward(tall.Known, v.Heaps)
		switch {
		case len(values) == 0:
			return
		case len(tall.Heaps) > 2*mostTall:
			// The memory holds more of them than leastTall reckoned with.
			*tall = tape.Tall{Least: 2 * tall.Least}
		default:
			tall.Add(values[:min(len(values), tape.Edge)])
		}
	}
	tall.Known = v.Heaps
}

// leastTall is the least power of two that few heaps reach.
func (s *State) leastTall() int {
	v := &s.view
	most := uint64(mostTall)
	if !v.Tape.Whole(v.Heaps) {
		// Only those in the prefix will be listed.
		most *= v.Heaps / max(uint64(len(v.Tape.Prefix)), tallAfter)
	}
	least := int(PowerOfTwo(uint64(len(v.Counts[0]))))
	for least > 1 && s.heapsFrom(least/2) <= min(v.Heaps/tallShare, most) {
		least /= 2
	}
	return least
}

// heapsFrom counts the heaps of this value or more.
func (s *State) heapsFrom(value int) (heaps uint64) {
	for _, byValue := range s.view.Counts {
		for _, count := range byValue[min(value, len(byValue)):] {
			heaps += count
		}
	}
	return heaps
}

// extendTall adds a batch to a list that is up to date, or ends that list once it is too long to pay.
func (s *State) extendTall(b Batch) {
	tall := &s.view.Tape.Tall
	switch {
	case tall.Least == 0 || tall.Known != b.From:
	case len(tall.Heaps) > 2*mostTall:
		*tall = tape.Tall{}
	case slices.ContainsFunc(b.Counts[min(tall.Least, len(b.Counts)):], func(count uint64) bool { return count > 0 }):
		tall.Add(b.Values)
	default:
		tall.Known += uint64(len(b.Values))
	}
}
