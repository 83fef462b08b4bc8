// Package hunt decides what a hunt's campaign is to work on, from what the atlas knows, and replays what it finds.
package hunt

import (
	"cmp"
	"slices"

	"nimseq/engine/atlas"
	"nimseq/engine/game"
)

// Quarry is the codes of a hunt that have one root, and so are one game.
type Quarry struct {
	// Game is the one to run, and Cousins are the other codes.
	Game    game.Game
	Cousins []string
	Known   atlas.Entry
	// LeftOut says that it is known to be open further than the hunt could take it.
	LeftOut bool
}

// Solved reports whether the atlas has a period for the game.
func (q *Quarry) Solved() bool {
	return q.Known.Period != nil || q.Known.Computed != nil && q.Known.Computed.Period > 0
}

// Fold returns a quarry for each root among the codes. It is to be run as one of the games that are under way, if any has
// its root, or else as the atlas ran it, so that runs and bundles keep their names.
func Fold(codes, underWay []game.Game) []*Quarry {
	var roots []game.Game
	byRoot := map[string][]game.Game{}
	for _, g := range codes {
		root := g.Root().Form
		if byRoot[root.String()] == nil {
			roots = append(roots, root)
		}
		byRoot[root.String()] = append(byRoot[root.String()], g)
	}
	names := map[string]game.Game{}
	for _, g := range slices.Backward(underWay) {
		names[g.Root().Form.String()] = g
	}
	quarries := make([]*Quarry, len(roots))
	for i, root := range roots {
		cousins := byRoot[root.String()]
		g, named := names[root.String()]
		if !named {
			g = plainest(root, cousins)
		}
		quarries[i] = &Quarry{Game: g, Known: atlas.Lookup(g)}
		for _, cousin := range cousins {
			if name := cousin.String(); name != g.String() {
				quarries[i].Cousins = append(quarries[i].Cousins, name)
			}
		}
	}
	return quarries
}

// plainest is the shortest of the codes that repeat the root's values least. Where the game is open, it is the one
// that the atlas ran, or at least one that repeats nothing, even if that is not among the codes.
func plainest(root game.Game, codes []game.Game) game.Game {
	known := Quarry{Known: atlas.Lookup(root)}
	if !known.Solved() {
		codes = append(slices.Clone(codes), root)
	}
	if ours := known.Known.Computed; ours != nil && !known.Solved() {
		ran, err := game.Parse(ours.Game)
		if err == nil && ran.Root().Times == 1 {
			return ran
		}
	}
	return slices.MinFunc(codes, func(a, b game.Game) int {
		return cmp.Or(cmp.Compare(a.Root().Times, b.Root().Times), cmp.Compare(len(a.String()), len(b.String())))
	})
}
