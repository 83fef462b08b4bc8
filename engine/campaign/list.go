// Package campaign runs many games side by side on one machine.
//
// Every game is an ordinary run in a directory of its own. Beside them, the directory "campaign" holds
// the lock and the journals, which list the games and keep what was announced.
package campaign

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// Member is one game of a campaign.
type Member struct {
	// Game is nil only for a run that cannot be read, in a directory that is not named after a game.
	Game *game.Game
	// Dir is the game's run directory. Unless Started, there is no run in it yet.
	Dir     string
	Started bool
	// SetAside, unless empty, says why the game could not go on.
	SetAside string
	// News is what was announced of the game, the oldest first.
	News []News
	// Screened is nil unless a hunt has screened the game.
	Screened *Screening

	// asideAt is the number of heaps at which it was set aside.
	asideAt uint64
}

// Is reports whether dir is a campaign or any other directory of runs, and not itself a run.
func Is(dir string) bool {
	if holdsRun(dir) {
		return false
	}
	files, _ := os.ReadDir(dir) // What cannot be read is no campaign.
	return slices.ContainsFunc(files, func(f os.DirEntry) bool {
		path := filepath.Join(dir, f.Name())
		return f.Name() == homeDir && isHome(path) || holdsRun(path)
	})
}

// Home is the directory that holds a campaign's own lock, journals and status.
func Home(dir string) string { return filepath.Join(dir, homeDir) }

// isHome tells a campaign's own directory from a whole campaign that a user has given the same name.
func isHome(path string) bool {
	files, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(files, os.DirEntry.IsDir)
}

// holdsRun looks only at names, so it is true of a damaged run as well.
func holdsRun(dir string) bool {
	return slices.ContainsFunc([]string{"nimseq.json", "save-a", "save-b"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// List returns the games of a campaign or of any directory of runs: those that were named, in that
// order, and then the other runs. It writes nothing, and works beside a live campaign.
func List(dir string) ([]Member, error) {
	entries, err := readJournals(dir)
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	members, listed := named(dir, entries), map[string]bool{}
	for _, m := range members {
		listed[m.Dir] = true
	}
	for _, f := range files {
		if path := filepath.Join(dir, f.Name()); !listed[path] && holdsRun(path) {
			members = append(members, Member{Game: gameIn(path), Dir: path, Started: true})
		}
	}
	addNews(members, entries)
	return members, nil
}

// named returns the games that the journals list.
func named(dir string, entries []entry) (members []Member) {
	listed := map[string]bool{}
	for _, e := range entries {
		for _, name := range e.Games {
			if g, err := game.Parse(name); err == nil && !listed[g.String()] {
				listed[g.String()], members = true, append(members, memberOf(dir, g))
			}
		}
	}
	return members
}

// addNews gives each member what the journals say of it.
func addNews(members []Member, entries []entry) {
	about, screenings := map[string][]News{}, map[string]*Screening{}
	for _, e := range entries {
		if e.Screened == nil {
			about[e.Game] = append(about[e.Game], e.News)
			continue
		}
		e.Screened.Time, screenings[e.Game] = e.Time, e.Screened
	}
	for i, m := range members {
		if m.Game != nil && filepath.Base(m.Dir) == m.Game.DirName() {
			members[i].Screened = screenings[m.Game.String()]
			for _, n := range about[m.Game.String()] {
				members[i].note(n)
			}
		}
	}
}

func memberOf(dir string, g game.Game) Member {
	path := filepath.Join(dir, g.DirName())
	return Member{Game: &g, Dir: path, Started: holdsRun(path)}
}

// gameIn returns the game of a run that no journal lists.
func gameIn(dir string) *game.Game {
	saved := ""
	if snap, err := checkpoint.Open(dir); err == nil {
		saved = snap.Game
	}
	if g, err := game.Parse(cmp.Or(saved, filepath.Base(dir))); err == nil {
		return &g
	}
	return nil
}

// note takes in one line of a journal, and reports whether it said anything new.
func (m *Member) note(n News) bool {
	before := m.SetAside
	switch n.Kind {
	case SetAside:
		m.SetAside, m.asideAt = n.Text, n.Heap
	case takenUp:
		m.SetAside = ""
	default:
		if !slices.ContainsFunc(m.News, func(old News) bool { return old.Kind == n.Kind && old.Heap == n.Heap }) {
			m.News = append(m.News, n)
			return true
		}
	}
	return m.SetAside != before
}
