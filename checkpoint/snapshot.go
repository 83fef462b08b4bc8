package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"sort"
)

// Snapshot is a run as of one save. It writes nothing and is safe for concurrent use.
//
// Its methods check all that they read. They fail with a *Damage that names the file, with
// ErrThinned if a live run has dropped the file since, or with an error of the machine.
type Snapshot struct {
	Save
	// Dir is the run directory, and SaveFile the name of the save within it.
	Dir, SaveFile string
	// Damage is what Open found wrong with the identity file and the other save.
	Damage []*Damage

	fsys fs.FS
	// threads and budget are those of Within.
	threads int
	budget  uint64
}

// Within returns the same snapshot, held to a number of threads and a memory budget in bytes as it unpacks
// values or exports. Without it, and for 0, those are all cores and the run's own budget.
func (s *Snapshot) Within(threads int, memory uint64) *Snapshot {
	held := *s
	held.threads, held.budget = threads, memory
	return &held
}

// Files gives the run's files for reading, whether they lie in a directory or in a zip file.
func (s *Snapshot) Files() fs.FS { return s.fsys }

// memory is unbounded for a run that records no budget.
func (s *Snapshot) memory() uint64 { return cmp.Or(s.budget, s.Memory, math.MaxUint64) }

func (s *Snapshot) codec() codec { return newCodec(s.threads, s.memory()) }

// Starts lists in order the heaps that State takes: 0, each usable restart point, and the heaps saved.
func (s *Snapshot) Starts() []uint64 {
	starts := []uint64{0}
	for _, p := range s.Points {
		if s.Usable(p) {
			starts = append(starts, p.To)
		}
	}
	if starts[len(starts)-1] < s.Heaps {
		starts = append(starts, s.Heaps)
	}
	return starts
}

// State reads the state at one of Starts. Its slices are the caller's own.
func (s *Snapshot) State(heap uint64) (State, error) {
	if heap == 0 {
		return State{}, nil
	}
	if heap == s.Heaps {
		return s.complete(s.state, File{Name: s.SaveFile})
	}
	i := slices.IndexFunc(s.Points, func(p File) bool { return p.To == heap })
	if i < 0 {
		return State{}, fmt.Errorf("%s has no restart point at heap %d", s.Dir, heap)
	}
	return s.ReadPoint(s.Points[i])
}

// Lengths returns those of the prefix and the window of the state at one of Starts, without reading it.
func (s *Snapshot) Lengths(heap uint64) (prefix, window uint64) {
	if heap == s.Heaps {
		return s.state.prefix, s.state.window
	}
	i := slices.IndexFunc(s.Points, func(p File) bool { return p.To == heap })
	if i < 0 {
		return 0, 0
	}
	return s.Points[i].Prefix, heap - s.Points[i].From
}

// ReadPoint reads one of Points.
func (s *Snapshot) ReadPoint(f File) (State, error) {
	packed, err := s.packedPoint(f)
	if err != nil {
		return State{}, err
	}
	return s.complete(packed, f)
}

func (s *Snapshot) packedPoint(f File) (packedState, error) {
	sections, err := s.read(kindPoint, f)
	if err != nil {
		return packedState{}, err
	}
	packed, err := readState(sections)
	if err != nil || packed.Heaps != f.To || packed.prefix != f.Prefix || packed.trail != f.Trail {
		return packed, f.damage(errMalformed)
	}
	return packed, nil
}

func (s *Snapshot) complete(packed packedState, source File) (State, error) {
	files, edge := s.prefixFiles(packed.prefix)
	if edge < packed.prefix {
		return State{}, source.damage(fmt.Errorf("needs the values from heap %d on, which are not stored", edge))
	}
	prefix := make([]uint16, packed.prefix)
	for _, f := range files {
		if err := s.ReadValuesAt(f, f.From, prefix[f.From:min(f.To, packed.prefix)]); err != nil {
			return State{}, err
		}
	}
	st, err := packed.unpack(s.codec(), prefix)
	if err != nil {
		return State{}, source.damage(err)
	}
	return st, nil
}

// prefixFiles returns the unbroken files from heap 0 on, until they hold the heaps wanted, and where they end.
func (s *Save) prefixFiles(heaps uint64) (files []File, edge uint64) {
	for _, f := range s.Values {
		if edge >= heaps || f.From != edge {
			break
		}
		files, edge = append(files, f), f.To
	}
	return files, edge
}

// ValuesAt returns the file that holds the value of a heap, if that is stored.
func (s *Save) ValuesAt(heap uint64) (File, bool) {
	i := sort.Search(len(s.Values), func(i int) bool { return s.Values[i].To > heap })
	if i == len(s.Values) || s.Values[i].From > heap {
		return File{}, false
	}
	return s.Values[i], true
}

// read returns the sections of a listed file.
func (s *Snapshot) read(kind byte, f File) (map[string][]byte, error) {
	data, err := readPart(s.fsys, f.Name, func(size uint64) (uint64, uint64, bool) {
		return f.Offset, f.Size, s.fits(f, size)
	})
	if err != nil && !isDamage(err) {
		return nil, err
	}
	var sections map[string][]byte
	if err == nil {
		sections, err = unseal(kind, data)
	}
	switch {
	case errors.Is(err, errMissing) && s.thinned(f):
		return nil, ErrThinned
	case err != nil:
	case string(sections["RUN "]) != s.ID:
		err = errForeign
	case checksumOf(data) != f.Checksum:
		err = errors.New("is not the file that the save lists")
	default:
		return sections, nil
	}
	return nil, f.damage(err)
}

// fits reports whether a file of this size can hold the entry.
func (s *Snapshot) fits(f File, size uint64) bool {
	return size == f.Offset+f.Size || f.Name == packFile && size > f.Offset+f.Size
}

// thinned reports whether a later save has dropped the file.
func (s *Snapshot) thinned(f File) bool {
	now, err := OpenFS(s.fsys, s.Dir)
	return err == nil && now.ID == s.ID && now.generation > s.generation &&
		!slices.Contains(now.Values, f) && !slices.Contains(now.Points, f)
}

// Size is the number of bytes in the files of values and the restart points.
func (s *Save) Size() uint64 { return totalSize(s.Values) + totalSize(s.Points) }

func totalSize(files []File) uint64 {
	total := uint64(0)
	for _, f := range files {
		total += f.Size
	}
	return total
}
