package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"nimseq/engine/atlas"
	"nimseq/engine/campaign"
	"nimseq/engine/forecast"
	"nimseq/engine/game"
)

// goal is the value of --heaps for run and plan: a count, or the word "record".
type goal struct {
	heaps  uint64
	record bool
}

func goalFlag(usage string) cli.Flag {
	return parsedFlag("heaps", "", usage, func(text string) (goal, error) {
		if strings.EqualFold(strings.TrimSpace(text), "record") {
			return goal{record: true}, nil
		}
		n, err := parsePositive(text)
		return goal{heaps: n}, err
	})
}

// of is the goal for one game. Its Heaps are 0 if a record is asked for and there is none.
func (g goal) of(one game.Game) campaign.Goal {
	record, known := atlas.Record(one)
	if g.record && known {
		g.heaps = record + 1
	}
	return campaign.Goal{Game: one, Heaps: g.heaps, Record: record, Known: forecast.Known(atlas.Lookup(one).Shape)}
}

func noRecord(games string) error {
	return fmt.Errorf("nimseq knows no current published bound for %s, so there is no record to pass; give --heaps a count", games)
}
