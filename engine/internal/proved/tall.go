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

// listTall starts the list of tall heaps. That takes a pass over all the values, so it waits until they are in
// memory, and until a recent rare heap shows that there will be long searches to spare.
func (s *State) listTall() {
	v, t := &s.view, &s.view.Tape
	if t.Tall.Least > 0 || v.Heaps < tallAfter || v.LastRare() < v.Heaps/2 || !t.Whole(v.Heaps) {
		return
	}
	least := int(PowerOfTwo(uint64(len(v.Counts[0]))))
	for least > 1 && s.heapsFrom(least/2) <= min(v.Heaps/tallShare, mostTall) {
		least /= 2
	}
	tall := tape.Tall{Least: least}
	for uint64(len(tall.Heaps)) < s.heapsFrom(least) && tall.Known < v.Heaps {
		tall.Add(t.Forward(tall.Known, v.Heaps))
	}
	tall.Known = v.Heaps
	t.Tall = tall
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

// extendTall adds a batch to the list, or ends the list once it is too long to pay.
func (s *State) extendTall(b Batch) {
	tall := &s.view.Tape.Tall
	switch {
	case tall.Least == 0:
	case len(tall.Heaps) > 2*mostTall:
		*tall = tape.Tall{}
	case slices.ContainsFunc(b.Counts[min(tall.Least, len(b.Counts)):], func(count uint64) bool { return count > 0 }):
		tall.Add(b.Values)
	default:
		tall.Known += uint64(len(b.Values))
	}
}
