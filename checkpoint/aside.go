package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Aside names the files that Acquire has moved out of a run, where it would otherwise have deleted them.
type Aside struct {
	// Dir is a directory within the run's. The Files have the same paths in it as they had in the run.
	Dir   string   `json:"dir"`
	Files []string `json:"files"`
}

// setAside moves away the files that the save could not give again, and the saves themselves if neither is sound.
func (s *Store) setAside(r *root) error {
	kept := s.kept()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.sizes)), func(name string) bool {
		return kept[name] || name == tempFile || reach(name) <= s.saved.Heaps
	})
	if r.newest < 0 {
		names = append(names, slices.DeleteFunc(slices.Clone(saveFiles[:]), func(name string) bool { return s.sizes[name] == 0 })...)
	}
	if len(names) == 0 {
		return nil
	}
	dir, err := s.newAsideDir()
	if err != nil {
		return err
	}
	// With its identity, the directory is the run again as soon as a sound save is put there.
	if id, err := readWhole(s.fsys, identityFile, maxIdentity); err == nil && r.newest < 0 {
		s.fail(writeFile(s.fsys, path.Join(dir, identityFile), id))
	}
	s.unsynced["."], s.unsynced[dir] = true, true
	for _, name := range names {
		if s.failed == nil {
			s.fail(s.fsys.Mkdir(path.Join(dir, path.Dir(name))))
		}
		s.unsynced[path.Join(dir, path.Dir(name))] = true
	}
	if err := s.syncDirs(); err != nil {
		return err
	}
	for _, name := range names {
		if s.fail(s.fsys.Rename(name, path.Join(dir, name))); s.failed != nil {
			break
		}
		delete(s.sizes, name)
		s.unsynced[path.Join(dir, path.Dir(name))] = true
	}
	s.SetAside = &Aside{dir, names}
	// The new names are made durable before the loss of the old ones is.
	_ = s.syncDirs() // Its error stays in s.failed.
	for _, name := range names {
		s.unsynced[path.Dir(name)] = true
	}
	return s.syncDirs()
}

// reach is the number of heaps that it takes to make a file, as far as its name tells.
func reach(name string) uint64 {
	heaps, err := strconv.ParseUint(name[strings.LastIndexAny(name, "/-")+1:], 10, 64)
	if err != nil {
		return MaxHeaps + 1
	}
	return heaps
}

func (s *Store) newAsideDir() (string, error) {
	for n := 1; ; n++ {
		dir := fmt.Sprint("set-aside-", n)
		if _, err := fs.Stat(s.fsys, dir); errors.Is(err, fs.ErrNotExist) {
			return dir, s.fsys.Mkdir(dir)
		} else if err != nil {
			return "", err
		}
	}
}
