package main

import (
	"encoding/json"
	"io"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/tabular"
)

// formatFlag goes with jsonFlag on every command that prints a table of games.
func formatFlag() cli.Flag {
	return choiceFlag("format", string(tabular.Terminal), "print a table of games in this `FORMAT`",
		string(tabular.Terminal), string(tabular.CSV), string(tabular.Markdown), string(tabular.LaTeX), "json")
}

// printJSON writes a result to standard output, as one object on one line.
func printJSON[T any](c *cli.Context, result T) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// printResult writes a result to standard output in words, or as JSON if --json asks for it.
func printResult(c *cli.Context, result interface{ Text() string }) error {
	if c.Bool("json") {
		return printJSON(c, result)
	}
	_, err := io.WriteString(c.App.Writer, result.Text())
	return err
}

// printTable writes a table of games as --format and --json ask.
func printTable(c *cli.Context, result interface{ Table() *tabular.Table }) error {
	format := flagValue[string](c, "format")
	if c.Bool("json") || format == "json" {
		return printJSON(c, result)
	}
	return result.Table().Write(c.App.Writer, tabular.Format(format))
}
