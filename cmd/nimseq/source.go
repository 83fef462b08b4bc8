package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"unicode"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/sequence"
	"nimseq/engine"
)

// showHeaps starts to show the way to heap `end`, and returns the options that feed the display.
func showHeaps(c *cli.Context, end *big.Int) (*progress.Display, sequence.Options) {
	job := progress.Job{Unit: "heaps"}
	if end.Cmp(big.NewInt(sequence.MaxHeaps)) <= 0 {
		job.Total = end.Uint64()
	}
	display := progress.Start(c.App.ErrWriter, job)
	return display, sequence.Options{
		Tuning:   engine.Tuning{Threads: flagValue[int](c, "threads")},
		Progress: func(heaps uint64) { display.Set(heaps, "") },
		OnDamage: func(d *checkpoint.Damage) { display.Note(fmt.Sprintf("%v; computing its values again", d)) },
	}
}

// openSequence returns the values of a GAME|DIR argument. A game is taken as far as heap `end`.
func openSequence(c *cli.Context, t target, end *big.Int, opt sequence.Options) (*sequence.Sequence, error) {
	switch {
	case t.path == "":
		return sequence.OfGame(c.Context, t.game, end, opt)
	case !t.isDir:
		return nil, fmt.Errorf("%s is a file, where a game or a run directory belongs; usage: nimseq %s %s",
			t.path, c.Command.Name, c.Command.ArgsUsage)
	}
	s, err := sequence.OfRun(t.path, opt)
	if err != nil {
		return nil, err
	}
	for _, d := range s.Run.Damage {
		say(c.App.ErrWriter, fmt.Sprintf("%s: %v; using the sound save, and `nimseq repair %s` mends the run", t, d, shellQuote(t.path)))
	}
	return s, nil
}

// String names the target in a result.
func (t target) String() string {
	switch t.path {
	case "":
		return t.game.String()
	case "-":
		return "standard input"
	}
	return t.path
}

// parseInput is parseTarget for an argument that may be a file, and so also "-" for standard input.
func parseInput(arg string) (target, error) {
	if arg == "-" {
		return target{path: arg}, nil
	}
	t, err := parseTarget(arg)
	if ext := filepath.Ext(arg); err != nil && len(ext) > 1 && unicode.IsLetter(rune(ext[1])) && len(arg)-len(ext) > 1 {
		if _, statErr := os.Stat(arg); errors.Is(statErr, fs.ErrNotExist) {
			return t, fmt.Errorf("%s: no such file or directory", arg)
		}
	}
	return t, err
}
