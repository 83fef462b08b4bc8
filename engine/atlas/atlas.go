// Package atlas holds what is known of each game, as embedded data: what others have published, and
// apart from that what nimseq has computed. It is only ever shown. Nothing that computes or checks a
// value imports it.
//
// Games with one reduced form share their figures, and each gets them in its own heaps.
package atlas

import (
	"sync"

	"nimseq/engine/game"
)

// Credit says where a published figure comes from.
type Credit struct {
	Source string `json:"source"`
	// Date is that of the publication, or when a table that keeps changing was read. It is empty if we do not know it.
	Date string `json:"date"`
	// ListedAs is the game's name in the source.
	ListedAs string `json:"listed_as"`
	Note     string `json:"note,omitempty"`
}

// Period says that G(n + Period) = G(n) from heap Preperiod on.
type Period struct {
	Preperiod uint64 `json:"preperiod"`
	Period    uint64 `json:"period"`
	// Solved is the year in which it was found, or 0 if we do not know it.
	Solved int `json:"solved,omitempty"`
	Credit
}

// Bound is how many heaps somebody has searched without finding a period.
type Bound struct {
	Heaps uint64 `json:"heaps"`
	Credit
}

// Entry is what is known of one game, in its own heaps.
type Entry struct {
	// Period is the published period, and Open the table that lists the game as unsolved. Either may be nil.
	Period *Period
	Open   *Credit
	// Bounds are the furthest searches that we know of. OlderBounds may since have been passed by
	// others, so passing one is no record.
	Bounds, OlderBounds []Bound
	// LastRareHeap is the last that is published, or 0. It is held only where it comes too late for a short run to see.
	LastRareHeap uint64
	// Computed is nimseq's own result, or nil.
	Computed *Result
}

// Lookup returns what is known of a game under any of its names.
func Lookup(g game.Game) Entry {
	form, shift := g.Reduced()
	var e Entry
	listed := published()[form.String()]
	if listed.Period != nil {
		e.Period = new(*listed.Period)
		e.Period.Preperiod = e.Period.Preperiod + shift - shiftOf(e.Period.ListedAs)
	}
	if listed.Open != nil {
		e.Open = new(*listed.Open)
	}
	e.Bounds, e.OlderBounds = shifted(listed.Bounds, shift), shifted(listed.OlderBounds, shift)
	for name, heap := range lastRareHeaps {
		if other, err := game.Parse(name); err == nil {
			if otherForm, otherShift := other.Reduced(); otherForm.String() == form.String() {
				e.LastRareHeap = heap + shift - otherShift
			}
		}
	}
	if rows, ok := computed()[form.String()]; ok {
		standard, _ := g.Standard()
		r := best(rows, standard.String())
		e.Computed = new(r.in(g, shift, shiftOf(r.Game)))
	}
	return e
}

func shifted(listed []Bound, shift uint64) []Bound {
	bounds := make([]Bound, len(listed))
	for i, b := range listed {
		bounds[i] = Bound{b.Heaps + shift - shiftOf(b.ListedAs), b.Credit}
	}
	return bounds
}

// Record returns the largest published bound of a game, which a search passes with one heap more.
// It reports false if we know of no current one.
func Record(g game.Game) (heaps uint64, ok bool) {
	for _, b := range Lookup(g).Bounds {
		heaps = max(heaps, b.Heaps)
	}
	return heaps, heaps > 0
}

// OpenGames returns the games that the published tables list as unsolved.
func OpenGames() []game.Game {
	games := make([]game.Game, len(openGames))
	for i, name := range openGames {
		games[i] = mustParse(name)
	}
	return games
}

// SolvedGames returns the games whose published period is held here.
func SolvedGames() []game.Game {
	games := make([]game.Game, len(periods))
	for i, p := range periods {
		games[i] = mustParse(p.ListedAs)
	}
	return games
}

// published has the figures of each reduced form, still in the heaps of the game listed.
var published = sync.OnceValue(func() map[string]Entry {
	forms := map[string]Entry{}
	edit := func(name string, change func(*Entry)) {
		form, _ := mustParse(name).Reduced()
		e := forms[form.String()]
		change(&e)
		forms[form.String()] = e
	}
	for _, p := range periods {
		edit(p.ListedAs, func(e *Entry) { e.Period = &p })
	}
	for _, name := range openGames {
		edit(name, func(e *Entry) { e.Open = new(flammenkamp(name)) })
	}
	for _, b := range bounds {
		edit(b.ListedAs, func(e *Entry) { e.Bounds = append(e.Bounds, b) })
	}
	for _, b := range olderBounds {
		edit(b.ListedAs, func(e *Entry) { e.OlderBounds = append(e.OlderBounds, b) })
	}
	return forms
})

// mustParse is for the names in this package's own data, all of which the tests read.
func mustParse(name string) game.Game {
	g, err := game.Parse(name)
	if err != nil {
		panic(err)
	}
	return g
}

func shiftOf(name string) uint64 {
	_, shift := mustParse(name).Standard()
	return shift
}
