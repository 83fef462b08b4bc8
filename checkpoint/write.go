package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
)

// AddValues stores the values from an edge of ValuesEnd on, at most to the next, if the budget
// has room. They count from the next Commit on.
func (s *Store) AddValues(from uint64, values []uint16) error {
	s.catchUp()
	if s.trail > 0 {
		s.trailEnd = max(s.trailEnd, from)
		return s.addValues(from, values, pointsToo)
	}
	return optional(s.addValues(from, values, onlyValues))
}

// AddPoint stores a restart point at a segment's edge, if the budget has room.
// It counts from the next Commit on.
func (s *Store) AddPoint(st State) error {
	s.catchUp()
	if err := s.ground(st); err != nil {
		return err
	}
	f, data := sealPoint(s.saved.ID, s.pack(st))
	if err := s.makeRoom(f.Size, 0, pointsToo); err != nil {
		return optional(err)
	}
	if err := s.write(f.Name, data); err != nil {
		return err
	}
	s.points = withPoint(s.points, f)
	return nil
}

func optional(err error) error {
	if _, full := errors.AsType[*FullError](err); full {
		return nil
	}
	return err
}

func (s *Store) addValues(from uint64, values []uint16, drop thinning) error {
	f, data := sealValues(s.saved.ID, from, s.codec().pack(values), uint64(len(values)))
	if err := s.makeRoom(f.Size, 0, drop); err != nil {
		return err
	}
	if err := s.write(f.Name, data); err != nil {
		return err
	}
	s.values = withValues(s.values, f)
	return nil
}

// ground readies the run for a state.
func (s *Store) ground(st State) error {
	if err := s.addPrefix(st.Prefix); err != nil {
		return err
	}
	return s.raise(formatFor(st.Trail))
}

// addPrefix stores whatever part of a prefix is not stored yet.
func (s *Store) addPrefix(prefix []uint16) error {
	heaps := uint64(len(prefix))
	s.spared = heaps
	for from := uint64(0); from < heaps; from = ValuesEnd(from) {
		to := min(ValuesEnd(from), heaps)
		if _, stored := s.Latest().ValuesAt(to - 1); stored {
			continue
		}
		if err := s.addValues(from, prefix[from:to], pointsToo); err != nil {
			if full, ok := errors.AsType[*FullError](err); ok {
				full.Need += 4 * (heaps - to)
			}
			return err
		}
	}
	return nil
}

func (s *Store) pack(st State) packedState {
	if s.packed.tail == nil || s.packed.Heaps != st.Heaps {
		s.packed = packState(s.codec(), st)
	}
	return s.packed
}

func sealValues(id string, from uint64, packed []byte, count uint64) (File, []byte) {
	data := seal(kindValues, firstFormat, section{"RUN ", []byte(id)}, section{"FROM", appendNumbers(nil, from)}, section{"VALS", packed})
	return File{Name: valuesName(from, from+count), Size: uint64(len(data)), Checksum: checksumOf(data),
		From: from, To: from + count}, data
}

func sealPoint(id string, p packedState) (File, []byte) {
	data := seal(kindPoint, formatFor(p.trail), append([]section{{"RUN ", []byte(id)}}, p.sections()...)...)
	return File{Name: pointName(p.Heaps), Size: uint64(len(data)), Checksum: checksumOf(data),
		From: p.Heaps - p.window, To: p.Heaps, Prefix: p.prefix, Trail: p.trail}, data
}

// Commit makes a new save of a state and the tally of the same heaps. It fails with a *FullError
// if the disk budget cannot hold that, however much is thinned.
func (s *Store) Commit(st State, t *Tally, l Ledger) error {
	s.catchUp()
	if st.Heaps != t.Heaps() {
		return fmt.Errorf("a state of %d heaps cannot be saved with a tally of %d", st.Heaps, t.Heaps())
	}
	if err := s.ground(st); err != nil {
		return err
	}
	next := s.saved
	next.state, next.Space, next.Ledger = s.pack(st), st.Space, l.Clone()
	next.Segments, next.digester = t.Segments(), packDigester(t.digester)
	if err := s.makeRoom(uint64(len(l.Certificate)), next.sizeBound(), trailsToo); err != nil {
		return err
	}
	next.Values, next.Points = s.values, s.points
	if len(l.Certificate) > 0 {
		if err := s.write(CertificateFile, l.Certificate); err != nil {
			return err
		}
	}
	return s.writeSave(next)
}

// Fit thins the run to the disk budget, or leaves it as it was with a *FullError.
func (s *Store) Fit() error {
	s.catchUp()
	return s.makeRoom(0, 0, pointsToo)
}

// Amend makes a new save of the heaps of the last one, with another ledger.
// The run is thinned to fit the disk budget, or else left as it was with a *FullError.
func (s *Store) Amend(l Ledger) error {
	s.catchUp()
	before := s.saved
	s.saved.Ledger = l.Clone()
	err := s.Fit()
	if err != nil && s.saved.generation == before.generation {
		s.saved = before
	}
	if err != nil || s.saved.generation != before.generation {
		return err
	}
	return s.writeSave(s.saved)
}

// MendValues writes anew a file of values that the last save lists.
func (s *Store) MendValues(from uint64, values []uint16) error {
	s.catchUp()
	f, data := sealValues(s.saved.ID, from, s.codec().pack(values), uint64(len(values)))
	s.saved.Values, s.values = withValues(s.saved.Values, f), withValues(s.values, f)
	return s.write(f.Name, data)
}

// MendPoint writes anew a restart point that the last save lists.
func (s *Store) MendPoint(st State) error {
	s.catchUp()
	if err := s.ground(st); err != nil {
		return err
	}
	f, data := sealPoint(s.saved.ID, packState(s.codec(), st))
	s.points = withPoint(s.points, f)
	s.saved.Values, s.saved.Points = s.values, s.points
	return s.write(f.Name, data)
}

// MendCertificate writes the certificate anew from the last save's copy.
func (s *Store) MendCertificate() error {
	s.catchUp()
	return s.write(CertificateFile, s.saved.Certificate)
}

// writeSave puts a save in place of the older one, and then deletes what is no longer needed.
func (s *Store) writeSave(next Save) error {
	next.generation, next.alone = s.saved.generation+1, false
	data, err := next.encode()
	if err != nil {
		return err
	}
	if err := s.syncDirs(); err != nil {
		return err
	}
	if err := s.write(saveFiles[1-s.slot], data); err != nil {
		return err
	}
	if err := s.syncDirs(); err != nil {
		return err
	}
	s.fallback, s.saved, s.slot = s.saved.Values, next, 1-s.slot
	return s.sweep()
}

func (s *Store) write(name string, data []byte) error {
	dir := path.Dir(name)
	if s.failed == nil && dir != "." && !s.unsynced[dir] {
		s.fail(s.fsys.Mkdir(dir))
		s.unsynced["."] = true
	}
	if s.failed == nil {
		s.fail(writeFile(s.fsys, name, data))
		s.sizes[name], s.unsynced[dir] = uint64(len(data)), true
		delete(s.sizes, tempFile)
	}
	return s.failed
}

func (s *Store) syncDirs() error {
	for _, dir := range slices.Sorted(maps.Keys(s.unsynced)) {
		if s.failed == nil {
			s.fail(s.fsys.SyncDir(dir))
		}
	}
	clear(s.unsynced)
	return s.failed
}

func (s *Store) fail(err error) {
	if err != nil && s.failed == nil {
		s.failed = fmt.Errorf("cannot write to %s, whose last save stands: %w", s.dir, err)
	}
}

// kept names the files that the run needs.
func (s *Store) kept() map[string]bool {
	keep := map[string]bool{identityFile: true, saveFiles[0]: true, saveFiles[1]: true, asideFile: true,
		CertificateFile: len(s.saved.Certificate) > 0}
	for _, f := range slices.Concat(s.saved.Values, s.saved.Points, s.values, s.points) {
		keep[f.Name] = true
	}
	// The older save keeps a file that has been replaced by a longer one, but none that has been thinned.
	for _, f := range s.fallback {
		if _, stored := s.saved.ValuesAt(f.From); stored {
			keep[f.Name] = true
		}
	}
	return keep
}

// sweep deletes the files that nothing lists.
func (s *Store) sweep() error {
	keep := s.kept()
	for _, name := range slices.Sorted(maps.Keys(s.sizes)) {
		if !keep[name] {
			s.remove(name)
		}
	}
	return s.failed
}

func (s *Store) remove(name string) {
	if s.failed != nil {
		return
	}
	// A file that a reader has open cannot be removed on Windows: a later sweep gets it.
	if err := s.fsys.Remove(name); err == nil || errors.Is(err, fs.ErrNotExist) {
		delete(s.sizes, name)
	} else if !inUse(err) {
		s.fail(err)
	}
}
