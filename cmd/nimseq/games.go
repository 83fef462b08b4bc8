package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine/atlas"
)

func gamesCommand() *cli.Command {
	return &cli.Command{
		Name:      "games",
		Usage:     "say what is known of games, and whose the figures are",
		ArgsUsage: "[GAME...]",
		Description: `Computes nothing. Gives each game's standard form, and its period or how far it has been searched,
in its own heaps. One game gets all that is known of it, and several get a table. Without arguments
it lists the games that the published tables give as open or solved.

Examples:
  nimseq games
  nimseq games 0.04
  nimseq games open --format latex
  nimseq games '0.1??' --format csv
  nimseq games '?.?????' --open --max-rare 20 --sort rare`,
		Flags:  append(choiceFlags(), formatFlag(), jsonFlag()),
		Action: taking(0, anyNumber, showGames),
	}
}

func showGames(c *cli.Context, args []string) error {
	choice, err := choiceOf(c)
	if err != nil {
		return err
	}
	games, err := parseGames(args)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		games = slices.Concat(atlas.OpenGames(), atlas.SolvedGames())
	}
	known := report.Know(games)
	if len(games) == 1 && !slices.ContainsFunc(args, isFamily) && !c.IsSet("format") && choice == nil {
		return printResult(c, known)
	}
	known.Choose(choice)
	return printTable(c, known)
}
