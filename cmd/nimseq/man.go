package main

import (
	"fmt"
	"os"
	"path/filepath"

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
	for name, page := range manpage.Pages(c.App, release()) {
		if err := checkpoint.WriteFile(filepath.Join(args[0], name+".1"), []byte(page)); err != nil {
			return fmt.Errorf("cannot write the pages: %w", err)
		}
	}
	return nil
}
