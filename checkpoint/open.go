package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
)

// root is what the identity file and the two saves say.
type root struct {
	identity identity
	// saves are the sound ones, and newest is the place of the later of them, or -1.
	saves  [2]*Save
	newest int
	damage []*Damage
	// unwritten names the files of a new run that its first process has not come to. That is no damage.
	unwritten []string
}

// Open reads the newest sound save of the run in a directory or a zip file. It fails with a *Refusal if that is
// no run that this release reads, and with a *Damage if no save is sound.
func Open(path string) (*Snapshot, error) {
	if !IsZip(path) {
		return OpenFS(Dir(path), path)
	}
	fsys, err := openZip(path)
	if err != nil {
		return nil, err
	}
	return OpenFS(fsys, path)
}

// OpenBytes is the memory that Open takes for the run in a directory, since it reads both saves whole.
func OpenBytes(dir string) (bytes uint64) {
	for _, name := range saveFiles {
		if info, err := fs.Stat(Dir(dir), name); err == nil {
			bytes += uint64(info.Size())
		}
	}
	return bytes
}

// OpenFS is Open on any file system whose files can ReadAt. Messages call it dir.
func OpenFS(fsys fs.FS, dir string) (*Snapshot, error) {
	if isRun, err := survey(fsys, dir); err != nil {
		return nil, err
	} else if !isRun {
		return nil, &Refusal{dir, "holds no run; start one with nimseq run GAME"}
	}
	r, err := readRoot(fsys, dir)
	if err != nil {
		return nil, err
	}
	if r.newest < 0 {
		return nil, r.noSave()
	}
	return &Snapshot{Save: *r.saves[r.newest], Dir: dir, SaveFile: saveFiles[r.newest], Damage: r.damage, fsys: fsys}, nil
}

// survey tells a run from a place where one may start, and refuses anything else.
func survey(fsys fs.FS, dir string) (isRun bool, err error) {
	info, err := fs.Stat(fsys, ".")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err == nil && !info.IsDir() && hasZipName(dir):
		return false, &Refusal{dir, "is a zip file, which nimseq does not change; unpack it, and name the directory that it holds"}
	case errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG), err == nil && !info.IsDir():
		return false, &Refusal{dir, "is not a directory"}
	}
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return false, err
	}
	foreign := ""
	for _, e := range entries {
		switch e.Name() {
		case identityFile, saveFiles[0], saveFiles[1]:
			return true, nil
		case lockFile, tempFile:
		default:
			if !Litter(e.Name()) {
				foreign = e.Name()
			}
		}
	}
	if foreign != "" {
		return false, &Refusal{dir, fmt.Sprintf("is not a run and is not empty (it holds %q); choose another directory", foreign)}
	}
	return false, nil
}

// readIdentity returns what can be made of the identity file, and refuses a newer format.
func readIdentity(fsys fs.FS, dir string) (identity, []byte, error) {
	var id identity
	text, err := readText(fsys, identityFile, maxIdentity)
	if json.Unmarshal(text, &id) != nil {
		id = identity{}
	}
	if id.Format > Version {
		return id, text, &Refusal{dir, fmt.Sprintf("has format %d by its %s, and this nimseq reads up to format %d; use a newer nimseq",
			id.Format, identityFile, Version)}
	}
	return id, text, err
}

func readRoot(fsys fs.FS, dir string) (*root, error) {
	id, text, idProblem := readIdentity(fsys, dir)
	if idProblem != nil && !isDamage(idProblem) {
		return nil, idProblem
	}
	r := &root{identity: id, newest: -1}
	var problems [2]error
	for i, name := range saveFiles {
		file, err := readWhole(fsys, name, 4*maxPacked)
		if err != nil && !isDamage(err) {
			return nil, err
		}
		if problems[i] = err; err == nil {
			r.saves[i], problems[i] = decodeSave(file)
		}
	}
	// A save that the identity file disowns needs the other save, or the values, on its side.
	outvoted := r.saves[0] != nil && r.saves[1] != nil && r.saves[0].ID == r.saves[1].ID
	for i, s := range r.saves {
		switch {
		case s == nil:
		case !outvoted && id.ID != "" && s.ID != id.ID && !ownsValues(fsys, s):
			r.saves[i], problems[i] = nil, errForeign
		case r.newest < 0 || s.generation > r.saves[r.newest].generation:
			r.newest = i
		}
	}
	if r.newest >= 0 {
		newest := r.saves[r.newest]
		if id.Format > int(newest.format) {
			newest.format = byte(id.Format) // The identity is raised before any save is.
		}
		if idProblem == nil && !sameJSON(text, newest.identity()) {
			idProblem = errors.New("does not match the saves")
		}
		if newest.alone && errors.Is(problems[1-r.newest], errMissing) {
			problems[1-r.newest] = nil
		}
	}
	for i, name := range []string{saveFiles[0], saveFiles[1], identityFile} {
		problem := append(problems[:], idProblem)[i]
		switch {
		case errors.Is(problem, errMissing) && r.yetToWrite(name):
			r.unwritten = append(r.unwritten, name)
		case problem != nil:
			r.damage = append(r.damage, &Damage{File: name, Problem: problem.Error()})
		}
	}
	return r, nil
}

// yetToWrite reports whether a run is so new that it may never have had a file. Store.create writes the first save,
// the second and the identity in that order, and only then does any save hold a heap.
func (r *root) yetToWrite(name string) bool {
	if r.newest < 0 || r.saves[r.newest].Heaps > 0 || r.saves[r.newest].generation > 2 {
		return false
	}
	return name == identityFile || name == saveFiles[1] && r.saves[r.newest].generation == 1
}

func ownsValues(fsys fs.FS, s *Save) bool {
	if len(s.Values) == 0 {
		return false
	}
	file, err := readWhole(fsys, s.Values[0].Name, s.Values[0].Size)
	return err == nil && len(file) >= checksumSize && checksumOf(file) == s.Values[0].Checksum
}

func (r *root) noSave() *Damage {
	return &Damage{File: saveFiles[0], Problem: fmt.Sprintf("%s and %v, so no save is left", r.damage[0].Problem, r.damage[1])}
}

// lacks reports whether a save or the identity has to be written.
func (r *root) lacks(name string) bool {
	return slices.Contains(r.unwritten, name) || slices.ContainsFunc(r.damage, func(d *Damage) bool { return d.File == name })
}
