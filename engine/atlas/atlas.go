// Package atlas holds what is known of each game, as embedded data: what others have published, and
// apart from that what nimseq has computed. It may choose a game or inform a plan, but nothing that
// computes or checks a value imports it.
//
// Games with one root share their figures, and each gets them in its own heaps.
package atlas

import (
	"slices"
	"strings"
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
	Root game.Root
	// Period is the published period, and Open the table that lists the game as unsolved. Either may be nil.
	Period *Period
	Open   *Credit
	// Bounds are the furthest searches that we know of. OlderBounds may since have been passed by
	// others, so passing one is no record.
	Bounds, OlderBounds []Bound
	// Shape is from the furthest search that gives one, published or our own. It is zero for a game that repeats another.
	Shape Shape
	// Computed is nimseq's own result, or nil.
	Computed *Result
	// Bundle, unless empty, is where nimseq's source has a bundle of that result, which is a run of Computed.Game.
	Bundle string
}

// Shape is what decides the cost of a game, as seen in so many Heaps. Each figure is 0 where it is not known.
type Shape struct {
	// RareHeaps leaves out heap 0.
	Heaps, RareHeaps, LastRareHeap, MaxValue uint64
}

// Lookup returns what is known of a game under any of its names.
func Lookup(g game.Game) Entry {
	root := g.Root()
	listed := published()[root.Form.String()]
	e := Entry{Root: root, Bounds: restated(listed.Bounds, g, root), OlderBounds: restated(listed.OlderBounds, g, root)}
	if p := listed.Period; p != nil {
		e.Period = new(*p)
		e.Period.Preperiod, e.Period.Period = restate(p.ListedAs, g, root).period(p.Preperiod, p.Period)
	}
	if listed.Open != nil {
		e.Open = new(*listed.Open)
	}
	if listed.shapeOf != "" {
		e.Shape = restate(listed.shapeOf, g, root).shape(listed.Shape)
	}
	r, found := computed(root.Form.String())
	if !found {
		return e
	}
	into := restate(r.Game, g, root)
	e.Computed = new(into.result(r))
	if slices.Contains(strings.Fields(bundled), r.Game) {
		e.Bundle = "docs/bundles/" + r.Game
	}
	ours := Shape{Heaps: r.Heaps, LastRareHeap: r.LastRareHeap, MaxValue: r.MaxValue}
	if r.RareHeaps != nil {
		ours.RareHeaps = *r.RareHeaps
	}
	e.Shape = e.Shape.with(into.shape(ours))
	return e
}

// with joins two searches. Each figure only grows as a search goes on.
func (s Shape) with(other Shape) Shape {
	return Shape{max(s.Heaps, other.Heaps), max(s.RareHeaps, other.RareHeaps), max(s.LastRareHeap, other.LastRareHeap), max(s.MaxValue, other.MaxValue)}
}

func restated(listed []Bound, g game.Game, root game.Root) []Bound {
	bounds := make([]Bound, len(listed))
	for i, b := range listed {
		bounds[i] = Bound{restate(b.ListedAs, g, root).heaps(b.Heaps), b.Credit}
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
		games[i] = must(game.Parse(name))
	}
	return games
}

// SolvedGames returns the games whose published period is held here.
func SolvedGames() []game.Game {
	games := make([]game.Game, len(periods))
	for i, p := range periods {
		games[i] = must(game.Parse(p.ListedAs))
	}
	return games
}

// listing is the published figures of one root, each still in the heaps of the game listed.
type listing struct {
	Entry
	// shapeOf is the game of the Shape.
	shapeOf string
}

var published = sync.OnceValue(func() map[string]listing {
	forms := map[string]listing{}
	edit := func(name string, change func(*listing)) {
		root := must(game.Parse(name)).Root().Form.String()
		l := forms[root]
		change(&l)
		forms[root] = l
	}
	for name, shape := range shapes {
		edit(name, func(l *listing) { l.Shape, l.shapeOf = shape, name })
	}
	for _, p := range periods {
		edit(p.ListedAs, func(l *listing) { l.Period = &p })
	}
	for _, name := range openGames {
		edit(name, func(l *listing) { l.Open = new(flammenkamp(name)) })
	}
	for _, b := range bounds {
		edit(b.ListedAs, func(l *listing) { l.Bounds = append(l.Bounds, b) })
	}
	for _, b := range olderBounds {
		edit(b.ListedAs, func(l *listing) { l.OlderBounds = append(l.OlderBounds, b) })
	}
	return forms
})

// must is for reading this package's own data, all of which the tests read.
func must[T game.Game | Result](read T, err error) T {
	if err != nil {
		panic(err)
	}
	return read
}
