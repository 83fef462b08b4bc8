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
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine/atlas"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
)

// longestBar is the most heaps that are shown as a total. A heap beyond it is reached by a period, or not at all.
const longestBar = 1 << 36

// showHeaps starts to show the way to heap `end`, and returns the options that feed the display.
func showHeaps(c *cli.Context, end *big.Int) (*progress.Display, sequence.Options) {
	job := progress.Job{Unit: "heaps"}
	if end.Cmp(big.NewInt(longestBar)) <= 0 {
		job.Total = end.Uint64()
	}
	display := progress.Start(c.App.ErrWriter, job)
	return display, sequence.Options{
		Tuning:   tuningOf(c),
		Progress: func(heaps uint64) { display.Set(heaps, "") },
		OnDamage: func(d *checkpoint.Damage) { display.Note(fmt.Sprintf("%v; computing its values again", d)) },
	}
}

// openSequence returns the values of a GAME|DIR argument. A game is taken as far as heap `end`.
func openSequence(c *cli.Context, t target, end *big.Int, opt sequence.Options) (*sequence.Sequence, error) {
	switch {
	case t.path == "":
		s := sequence.New(t.game, opt)
		return s, s.Reach(c.Context, end)
	case !t.isDir:
		return nil, fmt.Errorf("%s is a file, where a game or a run directory belongs; usage: nimseq %s %s",
			t.path, c.Command.Name, c.Command.ArgsUsage)
	}
	s, err := sequence.Open(t.path, opt)
	if err != nil {
		return nil, err
	}
	for _, d := range s.Run().Damage {
		say(c.App.ErrWriter, fmt.Sprintf("%s: %v; using the sound save; %s", t, d, repairAdvice(t.path)))
	}
	if p := s.Proof(); p != nil && end != nil && end.Cmp(new(big.Int).SetUint64(p.Preperiod+p.Period)) > 0 {
		say(c.App.ErrWriter, fmt.Sprintf("using the period stored in %s, which is checked here in a sample at most; only `nimseq verify %s` checks it whole", t, shellQuote(t.path)))
	}
	return s, nil
}

// withReachAdvice adds the next step to an error about a heap that is out of reach.
func withReachAdvice(err error) error {
	reach, ok := errors.AsType[*sequence.ReachError](err)
	if !ok {
		return err
	}
	known := atlas.Lookup(reach.Game)
	switch _, isOctal := reach.Game.Octal(); {
	case known.Computed != nil && known.Computed.Period > 0:
		return fmt.Errorf("%w; %s", err, periodAdvice(reach.Game, known))
	case reach.Dir != "":
		return fmt.Errorf("%w; go further with nimseq run --dir %s", err, shellQuote(reach.Dir))
	case reach.Limit < sequence.Limit(reach.Game):
		return fmt.Errorf("%w; raise --heaps, or give the directory of a run", err)
	case isOctal:
		return fmt.Errorf("%w; use nimseq run, which goes further", err)
	}
	return err
}

// periodAdvice names a period that the atlas knows, and the way to the values that it gives.
func periodAdvice(g game.Game, known atlas.Entry) string {
	found := report.Earlier(*known.Computed, "")
	if known.Bundle != "" && known.Computed.Game == g.String() {
		return fmt.Sprintf("%s; in place of the game, give its bundle %s from nimseq's source", found, known.Bundle)
	}
	return fmt.Sprintf("%s; `nimseq run %s` proves it again, and then its directory answers", found, shellQuote(g.String()))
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
