package main

import (
	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/tabular"
)

// formatFlag goes with jsonFlag on every command that prints a table of games.
func formatFlag() cli.Flag {
	return choiceFlag("format", string(tabular.Terminal), "print a table of games in this `FORMAT`",
		string(tabular.Terminal), string(tabular.CSV), string(tabular.Markdown), string(tabular.LaTeX), "json")
}

// wantsJSON is for a command with a formatFlag, which can ask for JSON in two ways.
func wantsJSON(c *cli.Context) bool {
	return c.Bool("json") || flagValue[string](c, "format") == "json"
}

// printTable writes a table of games as --format and --json ask. Refuse the two together before
// the work, with exclusive.
func printTable(c *cli.Context, result interface{ Table() *tabular.Table }) error {
	if wantsJSON(c) {
		return printJSON(c, result)
	}
	return result.Table().Write(c.App.Writer, tabular.Format(flagValue[string](c, "format")))
}
