package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/manpage"
)

func manCommand() *cli.Command {
	return &cli.Command{
		Name:      "man",
		Usage:     "write this help as manual pages",
		ArgsUsage: "DIR",
		Description: `Writes nimseq.1 and a page for each command, such as nimseq-run.1.

Example:
  nimseq man ~/.local/share/man/man1`,
		Action: taking(1, 1, writeManPages),
	}
}

func writeManPages(c *cli.Context, args []string) error {
	if err := os.MkdirAll(args[0], 0o777); err != nil {
		return fmt.Errorf("cannot write the pages: %w", err)
	}
	for _, page := range manPages(c.App) {
		page.Version = release()
		if err := checkpoint.WriteFile(filepath.Join(args[0], page.Name+".1"), page.Roff()); err != nil {
			return fmt.Errorf("cannot write the pages: %w", err)
		}
	}
	return nil
}

func manPages(app *cli.App) (pages []manpage.Page) {
	var summaries []manpage.Entry
	var names []string
	for _, command := range app.VisibleCommands() {
		if command.Name == "help" {
			continue
		}
		page := commandPage(command)
		pages, names = append(pages, page), append(names, page.Name)
		summaries = append(summaries, manpage.Entry{Term: command.Name, Meaning: command.Usage})
	}
	return append(pages, manpage.Page{
		Name: app.Name, Summary: app.Usage, Synopsis: app.UsageText, Description: app.Description,
		Lists:   []manpage.List{{Title: "Commands", Entries: summaries}},
		SeeAlso: names,
	})
}

func commandPage(command *cli.Command) manpage.Page {
	var flags []manpage.Entry
	for _, flag := range command.VisibleFlags() {
		term, meaning, _ := strings.Cut(flag.String(), "\t")
		flags = append(flags, manpage.Entry{Term: term, Meaning: meaning})
	}
	page := manpage.Page{
		Name: "nimseq-" + command.Name, Summary: command.Usage, Description: command.Description,
		Synopsis: "nimseq " + command.Name + " " + command.ArgsUsage + " [FLAGS]",
		SeeAlso:  []string{"nimseq"},
	}
	if len(flags) > 0 {
		page.Lists = []manpage.List{{Title: "Flags", Entries: flags}}
	}
	return page
}
