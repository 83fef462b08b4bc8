package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/report"
)

// choiceFlags pick and order the rows of a table of games.
func choiceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "open", Usage: "list only the games with no period, and fold cousins into one row"},
		&cli.BoolFlag{Name: "solved", Usage: "list only the games with a period, and fold cousins into one row"},
		countFlag("max-rare", "list only the games with a sparse space of at most `N` rare heaps"),
		choiceFlag("sort", "", "put first the fewest rare heaps, longest period or most heaps, by `KEY`", report.ByRare, report.ByPeriod, report.ByHeaps),
	}
}

// choiceOf returns what choiceFlags ask for, or nil if none is set.
func choiceOf(c *cli.Context) (*report.Choice, error) {
	if !slices.ContainsFunc(choiceFlags(), func(f cli.Flag) bool { return c.IsSet(f.Names()[0]) }) {
		return nil, nil
	}
	choice := &report.Choice{Open: c.Bool("open"), Solved: c.Bool("solved"), MaxRare: countIfSet(c, "max-rare"), Sort: flagValue[string](c, "sort")}
	return choice, exclusive(c, "open", "solved")
}
