package main

import (
	"strings"

	"nimseq/engine/atlas"
	"nimseq/engine/game"
)

// parseGames reads arguments that each name a game or a family: a pattern such as 0.1??, or open.
// Each game comes once, in the order named.
func parseGames(args []string) (games []game.Game, err error) {
	listed := map[string]bool{}
	for _, arg := range args {
		named := make([]game.Game, 1)
		switch {
		case isOpenFamily(arg):
			named = atlas.OpenGames()
		case game.IsPattern(arg):
			named, err = game.Family(arg)
		default:
			named[0], err = game.Parse(arg)
		}
		if err != nil {
			return nil, err
		}
		for _, g := range named {
			if name := g.String(); !listed[name] {
				listed[name], games = true, append(games, g)
			}
		}
	}
	return games, nil
}

func isFamily(arg string) bool { return isOpenFamily(arg) || game.IsPattern(arg) }

func isOpenFamily(arg string) bool { return strings.EqualFold(strings.TrimSpace(arg), "open") }
