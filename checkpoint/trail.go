package checkpoint

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

// A state's trail is the newest values, as far back as its far taps read. The state does not hold them: they lie in
// the files of values. Any that are missing can be computed again, but only from a state whose own trail is stored.

// Gap is the heaps From to To-1, whose values are wanted and not stored. From is an edge of ValuesEnd.
type Gap struct{ From, To uint64 }

// TrailStart is the first heap that is stored for a trail of this length. It is an edge between segments too,
// so that the records' digests vouch for the values.
func TrailStart(heaps, trail uint64) uint64 {
	if trail == 0 {
		return heaps
	}
	first := heaps - min(heaps, trail)
	if first < leafSize {
		return 0
	}
	return first - first%TrailStep(first)
}

// TrailStep is the distance between the heaps near this one at which a trail may start.
func TrailStep(heap uint64) uint64 {
	doubling := uint64(1) << (bits.Len64(max(heap, leafSize)) - 1)
	return max(ValuesEnd(doubling), SegmentEnd(doubling)) - doubling
}

// gaps lists the parts of a trail that no file holds.
func (s *Save) gaps(heaps, trail uint64) (gaps []Gap) {
	for from := TrailStart(heaps, trail); from < heaps; from = ValuesEnd(from) {
		to := min(ValuesEnd(from), heaps)
		if _, stored := s.ValuesAt(to - 1); stored {
			continue
		}
		if last := len(gaps) - 1; last >= 0 && gaps[last].To == from {
			gaps[last].To = to
		} else {
			gaps = append(gaps, Gap{from, to})
		}
	}
	return gaps
}

// Usable reports whether a restart point has its trail, if it needs one.
func (s *Save) Usable(point File) bool { return len(s.gaps(point.To, point.Trail)) == 0 }

// trailFiles returns the files that hold a trail.
func (s *Save) trailFiles(heaps, trail uint64) []File {
	if trail == 0 {
		return nil
	}
	first := TrailStart(heaps, trail)
	return slices.DeleteFunc(slices.Clone(s.Values), func(f File) bool { return f.To <= first || f.From >= heaps })
}

// inPointTrail reports whether a restart point stands on a file of values.
func (s *Save) inPointTrail(f File) bool {
	later := sort.Search(len(s.Points), func(i int) bool { return s.Points[i].To > f.From })
	return slices.ContainsFunc(s.Points[later:], func(p File) bool { return p.Trail > 0 && f.To > TrailStart(p.To, p.Trail) })
}

// KeepTrail has the store keep a trail of this length from these heaps on, and returns what it lacks of it. AddValues
// then fails rather than leave a file out. A *FullError says that the disk budget is too small, and that none is kept.
func (s *Store) KeepTrail(heaps, trail uint64) ([]Gap, error) {
	if trail > 0 || s.trail > 0 {
		s.catchUp()
		s.trail = 0
	}
	if trail == 0 {
		return nil, nil
	}
	// The last save's trail stays until the next save has its own.
	stored := 2*(trail+TrailStep(heaps)) + s.saved.state.prefix
	need := uint64(1.125*s.bytesPerValue()*float64(stored)) + 4*onDisk(s.saved.sizeBound())
	if need > s.DiskBudget() {
		// The rest is for restart points.
		return nil, &FullError{Need: 2 * need}
	}
	s.trail, s.trailEnd = trail, heaps
	return s.Latest().gaps(heaps, trail), nil
}

// bytesPerValue goes by the largest file of values.
func (s *Store) bytesPerValue() float64 {
	if len(s.values) == 0 {
		return 1
	}
	largest := slices.MaxFunc(s.values, func(a, b File) int { return cmp.Compare(a.Size, b.Size) })
	return float64(largest.Size) / float64(largest.To-largest.From)
}

// ListValues has the next Amend list the new files of values among the saved heaps.
func (s *Store) ListValues() {
	s.catchUp()
	for _, f := range s.values {
		if f.To <= s.saved.Heaps && !slices.Contains(s.saved.Values, f) {
			s.saved.Values = withValues(s.saved.Values, f)
		}
	}
}

// inNewestTrails reports whether the last save, or the work since, stands on a file of values.
func (s *Store) inNewestTrails(f File) bool {
	saved := &s.saved.state
	return s.trail > 0 && f.To > TrailStart(s.trailEnd, s.trail) ||
		saved.trail > 0 && f.From < saved.Heaps && f.To > TrailStart(saved.Heaps, saved.trail)
}

// raise makes the run's format at least this one. The identity changes first, so that an older release
// refuses the run rather than take its new files for damage.
func (s *Store) raise(format byte) error {
	if format <= s.saved.format {
		return nil
	}
	s.saved.format = format
	if err := s.write(identityFile, s.saved.identity()); err != nil {
		return err
	}
	return s.syncDirs()
}
