package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/survey"
	"nimseq/engine/game"
)

func surveyCommand() *cli.Command {
	return &cli.Command{
		Name:      "survey",
		Usage:     "give a row for each game of a family",
		ArgsUsage: "[GAME|FAMILY...]",
		Description: `
Looks for the period of each game named, or of every octal code of up to D digits, and groups
the games that agree up to a shift. A family is a pattern such as '0.1??', or open.

Examples:
  nimseq survey --digits 2 --heaps 601
  nimseq survey --digits 3 --leading-4 --format csv > three.csv
  nimseq survey '0.1??' --format latex
  nimseq survey kayles 0.07 0.137 lasker 'S(1,3,4)'`,
		Flags: []cli.Flag{
			positiveFlag("digits", "all codes of up to `D` digits (default: 2, if no game is named)"),
			&cli.BoolFlag{Name: "leading-4", Usage: "also the codes that start with 4."},
			positiveFlag("heaps", "take each game to `H` heaps at most (default: 10,000, or a quarter of its limit if that is less)"),
			formatFlag(), threadsFlag(), memoryFlag(), jsonFlag(),
		},
		Action: taking(0, anyNumber, surveyGames),
	}
}

func surveyGames(c *cli.Context, args []string) error {
	games, err := gamesToSurvey(c, args)
	if err != nil {
		return err
	}
	display := progress.Start(c.App.ErrWriter, progress.Job{Unit: "games", Total: uint64(len(games))})
	defer display.Stop()
	display.Set(0, "")
	s, err := survey.Run(c.Context, games, flagValue[uint64](c, "heaps"), tuningOf(c),
		func(done uint64) { display.Set(done, "") })
	if err != nil {
		return err
	}
	display.Stop()
	return printTable(c, s)
}

func gamesToSurvey(c *cli.Context, args []string) ([]game.Game, error) {
	digits, lead := cmp.Or(flagValue[uint64](c, "digits"), 2), "0."
	if c.Bool("leading-4") {
		lead = "?."
	}
	switch {
	case digits > survey.MaxDigits:
		return nil, fmt.Errorf("--digits may be at most %d, since each digit makes eight times the games; name longer codes one by one", survey.MaxDigits)
	case c.IsSet("digits") || len(args) == 0:
		args = slices.Insert(args, 0, lead+strings.Repeat("?", int(digits)))
	case c.Bool("leading-4"):
		return nil, errors.New("--leading-4 widens a family of codes; give --digits with it")
	}
	return parseGames(args)
}
