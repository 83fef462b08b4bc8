package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	// Threads, unless 0, is the most that may decompress at once. Set it before the snapshot is shared.
	Threads int

	fsys fs.FS
}

// Starts lists in order the heaps that State takes: 0, each restart point, and the heaps saved.
func (s *Snapshot) Starts() []uint64 {
	starts := []uint64{0}
	for _, p := range s.Points {
		starts = append(starts, p.To)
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
	if err != nil || packed.Heaps != f.To || packed.prefix != f.Prefix {
		return packed, f.damage(errMalformed)
	}
	return packed, nil
}

func (s *Snapshot) complete(packed packedState, source File) (State, error) {
	files, edge := s.prefixFiles(packed.prefix)
	if edge < packed.prefix {
		return State{}, source.damage(fmt.Errorf("needs the values from heap %d on, which are not stored", edge))
	}
	prefix := make([]uint16, edge)
	for _, f := range files {
		if err := s.readValues(f, prefix[f.From:f.To]); err != nil {
			return State{}, err
		}
	}
	st, err := packed.unpack(prefix[:packed.prefix], s.Threads)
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

// ReadValues reads one of Values: heaps f.From to f.To-1.
func (s *Snapshot) ReadValues(f File) ([]uint16, error) {
	values := make([]uint16, f.To-f.From)
	if err := s.readValues(f, values); err != nil {
		return nil, err
	}
	return values, nil
}

func (s *Snapshot) readValues(f File, dst []uint16) error {
	sections, err := s.read(kindValues, f)
	if errors.Is(err, ErrThinned) {
		// A run replaces its last file by a longer one, and this may be part of the prefix.
		if now, opening := OpenFS(s.fsys, s.Dir); opening == nil {
			if longer, ok := now.ValuesAt(f.To - 1); ok {
				values, err := now.ReadValues(longer)
				copy(dst, values)
				return err
			}
		}
	}
	if err != nil {
		return err
	}
	r := reader{data: sections["FROM"]}
	if r.number() != f.From || r.bad || unpack(dst, sections["VALS"], s.Threads) != nil {
		return f.damage(errMalformed)
	}
	return nil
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

// Check reads every file and returns all the damage, that which Open found included.
// Open has checked the chain of records already. Only a replay checks the values themselves.
func (s *Snapshot) Check(ctx context.Context) ([]*Damage, error) {
	return s.check(ctx, func(kind byte, f File) error {
		_, err := s.read(kind, f)
		return err
	})
}

// Glance is Check for files that are missing or have the wrong length, and so is quick on any run.
func (s *Snapshot) Glance(ctx context.Context) ([]*Damage, error) {
	return s.check(ctx, func(kind byte, f File) error {
		if info, err := fs.Stat(s.fsys, f.Name); err == nil && s.fits(f, uint64(info.Size())) {
			return nil
		}
		_, err := s.read(kind, f)
		return err
	})
}

func (s *Snapshot) check(ctx context.Context, look func(kind byte, f File) error) ([]*Damage, error) {
	found := slices.Clone(s.Damage)
	note := func(err error) error {
		if damage, ok := errors.AsType[*Damage](err); ok {
			found = append(found, damage)
		} else if err != nil && !errors.Is(err, ErrThinned) {
			return err
		}
		return ctx.Err()
	}
	for i, f := range slices.Concat(s.Values, s.Points) {
		kind := byte(kindValues)
		if i >= len(s.Values) {
			kind = kindPoint
		}
		if err := note(look(kind, f)); err != nil {
			return found, err
		}
	}
	err := note(s.checkCertificate())
	return found, err
}

// ReadCertificate returns CertificateFile as it stands on the disk. Check holds it against the save's copy.
func (s *Snapshot) ReadCertificate() ([]byte, error) {
	text, err := readWhole(s.fsys, CertificateFile, maxIndex)
	if isDamage(err) {
		return nil, &Damage{File: CertificateFile, Problem: err.Error()}
	}
	return text, err
}

func (s *Snapshot) checkCertificate() error {
	if len(s.Certificate) == 0 {
		return nil
	}
	text, err := s.ReadCertificate()
	if err == nil && !sameText(text, s.Certificate) {
		return &Damage{File: CertificateFile, Problem: "is not the certificate that the run issued"}
	}
	return err
}
