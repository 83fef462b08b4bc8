package checkpoint

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
)

// DefaultDisk is the disk budget of a run that has stored none, where the disk has room for it.
const DefaultDisk = 10 << 30

// Store is a run directory that is open for writing. It is not safe for concurrent use.
// After an error of the machine it writes nothing more, and the last save stands.
type Store struct {
	fsys   FS
	dir    string
	unlock func()
	failed error
	// threads and memory bound the codec, as in a Snapshot.
	threads int
	memory  uint64
	// disk is the budget of Within, and usualDisk the default as the free space stood when the run was opened.
	disk, usualDisk uint64

	// saved is the newest save, and slot its place in saveFiles.
	saved Save
	slot  int
	// values and points are those of saved, and those written since.
	values, points []File
	// fallback holds the files of values of the older save.
	fallback []File
	// sizes has every file of the run that is on the disk, and unsynced each directory with new names.
	sizes    map[string]uint64
	unsynced map[string]bool
	// packed is the last state packed, since a restart point and a save may share it.
	packed packedState
	// spared is the length of the newest state's prefix, which thinning must leave.
	spared uint64
	// trail is that of KeepTrail, which thinning must leave too. It ends at trailEnd, and moves on as values are added.
	trail, trailEnd uint64

	// ahead is the copy of the store on which the background is writing, if it is, and lateErr what has come of that.
	background Background
	ahead      *Store
	lateErr    error

	// Mended is the damage to the saves and the identity file that Acquire has put right.
	Mended []*Damage
	// SetAside is nil unless Claim.StartOver has moved files out of the run.
	SetAside *Aside
}

// Claim says which run Acquire is to open.
type Claim struct {
	// Dir is what messages call the directory.
	Dir string
	// Game, unless empty, must be the run's game, and lets Acquire start a run where there is none.
	Game string
	// Disk and Memory are stored with a new run.
	Disk, Memory uint64
	// StartOver is for a repair. Acquire then goes back to heap 0 if no save is sound, and sets aside
	// what it would otherwise sweep up: the files that lie beyond the save that it goes on from.
	StartOver bool
}

// Acquire locks a run directory. It sets a damaged save aside and sweeps up what a crash left.
// It fails as Open does, or with ErrLocked.
func Acquire(fsys FS, c Claim) (*Store, error) {
	isRun, err := survey(fsys, c.Dir)
	if err != nil {
		return nil, err
	}
	if !isRun && c.Game == "" {
		return nil, &Refusal{c.Dir, "holds no run; name a game to start one"}
	}
	if err := refuseEarly(fsys, c); err != nil {
		return nil, err
	}
	if err := fsys.Mkdir("."); err != nil {
		return nil, err
	}
	unlock, err := fsys.Lock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", c.Dir, err)
	}
	s := &Store{fsys: fsys, dir: c.Dir, unlock: unlock, sizes: map[string]uint64{}, unsynced: map[string]bool{}}
	if err := s.load(c); err != nil {
		unlock()
		return nil, err
	}
	s.usualDisk = DefaultDisk
	if free, err := fsys.Free(); err == nil {
		s.usualDisk = min(DefaultDisk, max(free/10*9+s.saved.Size(), MinDisk))
	}
	return s, nil
}

// Within holds this process to a number of threads, and to budgets of memory and disk in bytes, which are not stored.
// For 0 those are all cores and the run's own budgets.
func (s *Store) Within(threads int, memory, disk uint64) {
	s.catchUp()
	s.threads, s.memory, s.disk = threads, memory, disk
}

// LiftDisk takes back the disk budget of Within.
func (s *Store) LiftDisk() {
	s.catchUp()
	s.disk = 0
}

// DiskBudget is the one in force.
func (s *Store) DiskBudget() uint64 {
	s.catchUp()
	return cmp.Or(s.disk, s.saved.Disk, s.usualDisk)
}

// refuseEarly turns away a newer format or another game before even the lock is written.
func refuseEarly(fsys FS, c Claim) error {
	id, _, err := readIdentity(fsys, c.Dir)
	if err != nil && !isDamage(err) {
		return err
	}
	if id.Game == "" || c.Game == "" || id.Game == c.Game {
		return nil
	}
	r, err := readRoot(fsys, c.Dir)
	if err != nil {
		return err
	}
	return c.admit(r.game())
}

func (r *root) game() string {
	if r.newest >= 0 {
		return r.saves[r.newest].Game
	}
	return r.identity.Game
}

func (c Claim) admit(game string) error {
	if c.Game != "" && game != "" && game != c.Game {
		return &Refusal{c.Dir, fmt.Sprintf("holds a run of %s, not of %s; choose another directory", game, c.Game)}
	}
	return nil
}

func (s *Store) load(c Claim) error {
	isRun, err := survey(s.fsys, s.dir)
	if err != nil {
		return err
	}
	r, err := readRoot(s.fsys, s.dir)
	if err != nil {
		return err
	}
	if err := c.admit(r.game()); err != nil {
		return err
	}
	if c.Game == "" {
		c.Game = r.game()
	}
	switch {
	case r.newest >= 0:
		s.saved, s.slot = *r.saves[r.newest], r.newest
		if older := r.saves[1-r.newest]; older != nil {
			s.fallback = older.Values
		}
	case isRun && (!c.StartOver || c.Game == ""):
		return r.noSave()
	default:
		s.start(c)
	}
	s.Rollback()
	if !isRun {
		return s.create()
	}
	s.Mended = r.damage
	if err := s.measure(); err != nil {
		return err
	}
	// A process that was killed may have left the newest save's name unsynced.
	if err := s.fsys.SyncDir("."); err != nil {
		return err
	}
	if c.StartOver {
		if err := s.setAside(r); err != nil {
			return err
		}
	}
	if err := s.mendRoot(r); err != nil {
		return err
	}
	return s.sweep()
}

func (s *Store) start(c Claim) {
	s.saved = Save{Game: c.Game, ID: rand.Text(), Ledger: Ledger{Disk: c.Disk, Memory: c.Memory},
		format: firstFormat, state: packState(serial, State{}), digester: packDigester(Digester{})}
	s.slot = 1
}

// create writes the files of a new run. Once one save is durable, a crash can leave nothing that Acquire
// does not mend, so the other names wait for the next save's sync: syncs are most of the cost of a tiny run.
func (s *Store) create() error {
	if err := s.writeSave(s.saved); err != nil {
		return err
	}
	s.saved.generation++
	second, err := s.saved.encode()
	if err != nil {
		return err
	}
	s.slot = 1 - s.slot
	return cmp.Or(s.write(saveFiles[s.slot], second), s.write(identityFile, s.saved.identity()))
}

// mendRoot writes whichever of the saves and the identity file is not sound.
func (s *Store) mendRoot(r *root) error {
	if r.newest < 0 && r.identity.ID != "" {
		s.saved.ID = r.identity.ID
	}
	for range saveFiles {
		name := saveFiles[1-s.slot]
		if !r.lacks(name) {
			break
		}
		if size := s.sizes[name]; size > 0 {
			if err := s.fsys.Rename(name, asideFile); err != nil {
				return err
			}
			s.sizes[asideFile], s.sizes[name] = size, 0
		}
		// The lost save may have thinned files that this one still lists.
		gone := func(f File) bool { return s.sizes[f.Name] == 0 }
		s.saved.Points = slices.DeleteFunc(slices.Clone(s.saved.Points), gone)
		prefix := s.saved.prefixNeeded()
		s.saved.Values = slices.DeleteFunc(slices.Clone(s.saved.Values), func(f File) bool { return gone(f) && f.From >= prefix })
		s.Rollback()
		if err := s.writeSave(s.saved); err != nil {
			return err
		}
	}
	if !r.lacks(identityFile) {
		return nil
	}
	if err := s.write(identityFile, s.saved.identity()); err != nil {
		return err
	}
	return s.syncDirs()
}

// measure finds the files of the run.
func (s *Store) measure() error {
	own := []string{identityFile, saveFiles[0], saveFiles[1], CertificateFile, tempFile, asideFile}
	for _, dir := range []string{".", valuesDir, pointsDir} {
		entries, err := fs.ReadDir(s.fsys, dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, e := range entries {
			if name := path.Join(dir, e.Name()); dataName.MatchString(name) || slices.Contains(own, name) {
				if info, err := fs.Stat(s.fsys, name); err == nil {
					s.sizes[name] = uint64(info.Size())
				} else if isDamage(problemOf(err)) {
					s.sizes[name] = 0
				} else {
					return err
				}
			}
		}
	}
	return nil
}

// Close releases the lock. What was written since the last save is swept up by the next Acquire.
func (s *Store) Close() {
	s.catchUp()
	s.unlock()
}

// Snapshot returns the last save.
func (s *Store) Snapshot() *Snapshot {
	s.catchUp()
	return &Snapshot{Save: s.saved, Dir: s.dir, SaveFile: saveFiles[s.slot], fsys: s.fsys,
		threads: s.threads, budget: s.memory}
}

func (s *Store) codec() codec { return s.Snapshot().codec() }

// Latest is Snapshot with the files written since the save, which may lie beyond its heaps.
func (s *Store) Latest() *Snapshot {
	snap := s.Snapshot()
	snap.Values, snap.Points = s.values, s.points
	return snap
}

// Rollback forgets the files written since the last save.
func (s *Store) Rollback() {
	s.catchUp()
	s.values, s.points, s.packed = s.saved.Values, s.saved.Points, packedState{}
	s.trail = 0
}
