package main

import (
	"embed"
	"fmt"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"nimseq/engine/game"
)

// The scripts are static. cli's own completion runs the half-typed command line with a flag
// appended, and after a "--" that would start the command.
//
//go:embed completion/*
var completionScripts embed.FS

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a completion script for a shell",
		ArgsUsage: "bash|zsh|fish",
		Description: `Completes commands, flags, the values of flags that have few, the names of games, and file names.

Examples:
  source <(nimseq completion bash)
  source <(nimseq completion zsh)
  nimseq completion fish > ~/.config/fish/completions/nimseq.fish`,
		Action: taking(1, 1, printCompletion),
	}
}

func printCompletion(c *cli.Context, args []string) error {
	scripts := template.Must(template.New("").Funcs(template.FuncMap{
		"name":       func(f cli.Flag) string { return f.Names()[0] },
		"takesValue": takesValue,
		"choices":    func(f cli.Flag) string { return strings.Join(choicesOf(f), " ") },
		"games":      gameNames,
		"quote":      shellQuote,
	}).ParseFS(completionScripts, "completion/*"))
	script := scripts.Lookup(args[0] + ".tmpl")
	if script == nil {
		return fmt.Errorf("no completion for %q; choose bash, zsh or fish", args[0])
	}
	return script.Execute(c.App.Writer, commands())
}

// gameNames are the words that a command takes for a game, if it takes any.
func gameNames(command *cli.Command) string {
	first, _, _ := strings.Cut(command.ArgsUsage, " ")
	if !strings.Contains(first, "GAME") && !strings.Contains(first, "FAMILY") {
		return ""
	}
	names := game.Names()
	if strings.Contains(first, "...") {
		names = append(names, "open")
	}
	return strings.Join(names, " ")
}

// shellQuote makes text one word for a shell, so that a command we print can be pasted.
func shellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
