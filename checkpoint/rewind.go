package checkpoint

import (
	"io/fs"
	"slices"
)

// Rewind takes the run back to one of its starts, and drops all that came after. The ledger's watch must be of that heap.
// The save that it gives up is kept as a damaged one.
func (s *Store) Rewind(heap uint64, l Ledger) error {
	snap := s.Snapshot()
	st, err := snap.State(heap)
	if err != nil {
		return err
	}
	// The file of values that the heap lies in is cut there, since earlier states may stand on it.
	var cut []uint16
	straddling, stored := snap.ValuesAt(heap)
	if stored && straddling.From < heap {
		cut, _ = snap.ReadValues(straddling) // If it is damaged, they can be computed again.
	}
	given, err := fs.ReadFile(s.fsys, snap.SaveFile)
	if err == nil {
		err = s.write(asideFile, given)
	}
	if err != nil {
		return err
	}
	s.Rollback()
	later := func(f File) bool { return f.To > heap }
	s.values, s.points = slices.DeleteFunc(slices.Clone(s.values), later), slices.DeleteFunc(slices.Clone(s.points), later)
	if len(cut) > 0 {
		if err := s.AddValues(straddling.From, cut[:heap-straddling.From]); err != nil {
			return err
		}
	}
	segments := slices.DeleteFunc(slices.Clone(snap.Segments), func(segment Segment) bool { return segment.To > heap })

	l = l.Clone()
	l.Suspects = slices.DeleteFunc(l.Suspects, func(suspect Suspect) bool { return suspect.Heap >= heap })
	for i, stretch := range l.Stretches {
		l.Stretches[i].From, l.Stretches[i].To = min(stretch.From, heap), min(stretch.To, heap)
	}
	if err := s.Commit(st, NewTally(segments), l); err != nil {
		return err
	}
	// Otherwise damage to this save would bring back the other.
	return s.Amend(l)
}
