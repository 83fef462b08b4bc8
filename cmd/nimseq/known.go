package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine/atlas"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
)

// longSearch is the least heaps of an earlier result that are worth a word before they are computed again.
const longSearch = 1 << 30

// earlierWork says what the atlas has of a game, if that took long and goes beyond so many heaps.
func earlierWork(g game.Game, heaps uint64) string {
	known := atlas.Lookup(g)
	if known.Computed == nil || known.Computed.Heaps <= max(heaps, longSearch) {
		return ""
	}
	return g.String() + ": " + report.Earlier(*known.Computed, known.Bundle)
}

// mentionKnownGames gives the earlierWork of the first few games that a campaign is about to start.
func mentionKnownGames(c *cli.Context, cfg campaign.Config) {
	const most = 5
	mentioned := map[string]bool{}
	for _, goal := range cfg.Goals {
		line := earlierWork(goal.Game, 0)
		if line == "" {
			continue
		}
		root := goal.Game.Root().Form.String()
		_, absent := os.Stat(filepath.Join(cfg.Dir, goal.Game.DirName()))
		if absent == nil || mentioned[root] {
			continue
		}
		mentioned[root] = true
		if len(mentioned) <= most {
			say(c.App.ErrWriter, line)
		}
	}
	if len(mentioned) > most {
		say(c.App.ErrWriter, fmt.Sprintf("the atlas has long runs of %d more of these games; `nimseq hunt` skips what is known", len(mentioned)-most))
	}
}
