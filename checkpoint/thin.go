package checkpoint

import (
	"io/fs"
	"path"
	"slices"
)

// MinDisk is the least disk budget that holds the smallest run.
const MinDisk = 128 << 10

// diskBlock is what sizes are rounded up to, as the disk does.
const diskBlock = 4096

func onDisk(size uint64) uint64 { return (size + diskBlock - 1) / diskBlock * diskBlock }

// sizeBound is a little more than the size of the save's file, without its lists of files.
func (s *Save) sizeBound() uint64 {
	size := 2048 + len(s.Game) + len(s.digester) + len(s.Watch) + len(s.Certificate) +
		100*(len(s.Stretches)+len(s.Faults)+len(s.Suspects))
	for _, part := range s.state.sections() {
		size += len(part.data)
	}
	var record []byte
	for _, segment := range s.Segments {
		record = appendSegment(record[:0], segment)
		size += len(record)
	}
	return uint64(size)
}

// entryBound is more than a file's entry takes in a save, or its name in a directory.
const entryBound = 80

// thinning says what may be dropped to make room.
type thinning int

const (
	onlyValues thinning = iota
	pointsToo
	// trailsToo gives up the trails of the newest states, so that the work itself can be saved.
	trailsToo
)

// makeRoom thins the run until its budget holds a new file and a save, of the sizes given.
// It keeps room for three saves, since the older one stays until the new one is whole.
func (s *Store) makeRoom(file, save uint64, drop thinning) error {
	save = max(save, s.sizes[saveFiles[0]], s.sizes[saveFiles[1]])
	receipts := s.receiptsSize()
	need := func() uint64 {
		total := 3*onDisk(save+diskBlock+entryBound*uint64(len(s.sizes))) + onDisk(file) + 3*diskBlock + receipts
		for name, size := range s.sizes {
			if name != saveFiles[0] && name != saveFiles[1] {
				total += onDisk(size) + entryBound
			}
		}
		return total
	}
	budget := s.DiskBudget()
	if _, aside := s.sizes[asideFile]; aside && need() > budget {
		s.remove(asideFile)
	}
	if need() <= budget {
		return s.failed
	}
	// Each thinning costs a save, so it frees an eighth of the budget more than it must.
	excess := need() - budget
	values, points, freed := s.thin(excess+budget/8, onlyValues)
	for harder := pointsToo; freed < excess && harder <= drop; harder++ {
		values, points, freed = s.thin(excess+budget/8, harder)
	}
	if freed < excess {
		return &FullError{Need: 2 * (need() - freed)}
	}
	kept := map[File]bool{}
	for _, f := range slices.Concat(values, points) {
		kept[f] = true
	}
	dropped := func(f File) bool { return !kept[f] }
	next := s.saved
	next.Points = slices.DeleteFunc(slices.Clone(next.Points), dropped)
	prefix := next.prefixNeeded()
	next.Values = slices.DeleteFunc(slices.Clone(next.Values), func(f File) bool { return f.From >= prefix && dropped(f) })
	s.values, s.points = values, points
	return s.writeSave(next)
}

// receiptsSize is the room for the run's own receipts, with some for those that may come before the next save.
func (s *Store) receiptsSize() uint64 {
	info, err := fs.Stat(s.fsys, OwnReceipts)
	if err != nil {
		return 0
	}
	return onDisk(uint64(info.Size())) + 4*diskBlock
}

// thin chooses the files to keep so as to free some bytes: values go first, the oldest first,
// and then restart points, evenly, each with the values that only it stands on.
func (s *Store) thin(bytes uint64, drop thinning) (values, points []File, freed uint64) {
	left := s.Latest().Save
	left.Values, left.Points = slices.Clone(left.Values), slices.Clone(left.Points)
	for freed = s.replaced(); freed < bytes; {
		spared := max(s.spared, left.prefixNeeded())
		left.Values = slices.DeleteFunc(left.Values, func(f File) bool {
			if freed >= bytes || f.From < spared || drop < trailsToo && s.inNewestTrails(f) || left.inPointTrail(f) {
				return false
			}
			freed += onDisk(f.Size)
			return true
		})
		if freed >= bytes || drop == onlyValues || len(left.Points) == 0 {
			break
		}
		i := leastMissed(left.Points, max(left.Heaps, s.packed.Heaps, left.Points[len(left.Points)-1].To))
		if left.Points[i].Name != packFile {
			freed += onDisk(left.Points[i].Size)
		} else if !slices.ContainsFunc(slices.Concat(left.Points[:i], left.Points[i+1:]), File.packed) {
			freed += onDisk(s.sizes[packFile])
		}
		left.Points = slices.Delete(left.Points, i, i+1)
	}
	return left.Values, left.Points, freed
}

// replaced is the size of the files of values that longer ones stand in for. They go with any thinning's save,
// unless the last save needs them for its prefix.
func (s *Store) replaced() (size uint64) {
	stays := map[string]bool{}
	prefix := s.saved.prefixNeeded()
	for _, f := range s.saved.Values {
		stays[f.Name] = f.From < prefix
	}
	for _, f := range s.values {
		stays[f.Name] = true
	}
	for name, bytes := range s.sizes {
		if path.Dir(name) == valuesDir && !stays[name] {
			size += onDisk(bytes)
		}
	}
	return size
}

func (f File) packed() bool { return f.Name == packFile }

// leastMissed returns the restart point whose loss leaves the shortest gap.
func leastMissed(points []File, end uint64) int {
	best, shortest := 0, uint64(MaxHeaps+1)
	for i := range points {
		from, to := uint64(0), end
		if i > 0 {
			from = points[i-1].To
		}
		if i+1 < len(points) {
			to = points[i+1].To
		}
		if to-from < shortest {
			best, shortest = i, to-from
		}
	}
	return best
}
