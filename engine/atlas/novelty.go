package atlas

import (
	"slices"
	"strings"
	"sync"

	"nimseq/engine/game"
)

// TrivialHeaps is the most that preperiod + period can be in a root whose period is not worth a claim.
const TrivialHeaps = 1000

// Tabulated names the game under which Flammenkamp's tables cover g, or is empty. They cover the codes of up to three
// digits, 0.0...07 with up to 25 zeros, and the few other games that are listed here. We hold only some of their rows.
func Tabulated(g game.Game) (listedAs string) { return tabulated()[g.Root().Form.String()] }

var tabulated = sync.OnceValue(func() map[string]string {
	const mostZeros = 25
	short, _ := game.Family("?.???") // The pattern is sound.
	games := slices.Concat(OpenGames(), SolvedGames(), short)
	for zeros := range mostZeros + 1 {
		games = append(games, must(game.Parse("0."+strings.Repeat("0", zeros)+"7")))
	}
	names := map[string]string{}
	for _, g := range slices.Backward(games) {
		names[g.Root().Form.String()] = g.String()
	}
	return names
})

// Novel reports whether a result is a period worth a claim. It is not if the published tables cover its root, if it comes within
// TrivialHeaps, or if the game has no split, as a subtraction game, and so is sure to be periodic.
func (r Result) Novel() bool {
	g, err := game.Parse(r.Game)
	if err != nil || r.Period == 0 || !g.Splits() {
		return false
	}
	return g.Root().Heap(r.Preperiod+r.Period) > TrivialHeaps && Tabulated(g) == ""
}
