package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine"
	"nimseq/verify"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "print a run's search bound or period, and its statistics",
		ArgsUsage: "DIR",
		Description: `Reads the last save and writes nothing there, so it works on a live run, a read-only copy
and a bundle.

Examples:
  nimseq report runs/grundy
  nimseq report runs/grundy --html grundy.html
  nimseq report runs/grundy --claim --receipts receipts
  nimseq report runs/grundy --bfile record-heaps > b180121.txt`,
		Flags: []cli.Flag{
			htmlFlag(), figuresFlag(),
			&cli.BoolFlag{Name: "claim", Usage: "print what to send to the keeper of a table"},
			&cli.StringFlag{Name: "receipts", Usage: "take the claim's share replayed from verify's receipts in `DIR`"},
			&cli.BoolFlag{Name: "counts", Usage: "print the value counts below each power of two, tab-separated"},
			choiceFlag("bfile", "", "print a `SEQUENCE` as an OEIS b-file", report.RecordValues, report.RecordHeaps, report.RareHeaps, report.Zeros),
			jsonFlag(),
		},
		Action: reportRun,
	}
}

func reportRun(c *cli.Context) error {
	args, err := arguments(c, 1, 1)
	if err != nil {
		return err
	}
	if err := exclusive(c, "claim", "counts", "bfile"); err != nil {
		return err
	}
	if c.IsSet("receipts") && !c.Bool("claim") {
		return errors.New("--receipts goes with --claim")
	}
	if err := checkOutputs(c); err != nil {
		return err
	}
	dir, err := runDir(args[0])
	if err != nil {
		return err
	}
	snap, err := checkpoint.Open(dir)
	if err != nil {
		return err
	}
	result, err := engine.NewReport(snap)
	if err != nil {
		return err
	}
	result.Live = checkpoint.Live(dir)
	r := report.FromEngine(result)
	if wantsPictures(c) {
		if err := readStrips(c, snap, r); err != nil {
			return err
		}
	}
	if err := writePictures(c, r); err != nil {
		return err
	}
	switch {
	case c.Bool("claim"):
		err = printClaim(c, snap, r)
	case c.IsSet("bfile"):
		err = printSequence(c, r, flagValue[string](c, "bfile"))
	case c.Bool("counts") && !c.Bool("json"):
		err = r.WriteCounts(c.App.Writer)
	default:
		err = printResult(c, r)
	}
	if err == nil && len(result.Damage) > 0 {
		err = fmt.Errorf("%s: %w; the report is of the sound save, and `nimseq repair %s` mends the run", dir, result.Damage[0], shellQuote(dir))
	}
	return err
}

// runDir reads an argument that can only be a run. A game stands for its default directory.
func runDir(arg string) (string, error) {
	if _, err := os.Stat(arg); !os.IsNotExist(err) {
		return arg, nil
	}
	if t, err := parseTarget(arg); err == nil && t.path == "" {
		return defaultDir(t.game.DirName()), nil
	}
	return "", fmt.Errorf("%s: no such directory; name a run's, such as %s", arg, defaultDir("grundy"))
}

func printClaim(c *cli.Context, snap *checkpoint.Snapshot, r *report.Report) error {
	claim := &report.Claim{
		Report:    r,
		Check:     "nimseq verify " + shellQuote(snap.Dir) + " --all",
		Reproduce: "nimseq run " + shellQuote(snap.Game) + " --heaps " + strconv.FormatUint(r.Heaps, 10),
	}
	if c.IsSet("receipts") {
		receipts, err := verify.ReadReceipts(snap, c.String("receipts"))
		if err != nil {
			return err
		}
		if n := len(receipts.Ignored); n > 0 {
			say(c.App.ErrWriter, fmt.Sprintf("left out %s that cannot be read or belong to other records, such as %s", quantity.Plural(n, "receipt"), receipts.Ignored[0]))
		}
		claim.Replayed, claim.ReplayedPlain = receipts.Heaps, receipts.PlainHeaps
	}
	return printResult(c, claim)
}

func printSequence(c *cli.Context, r *report.Report, name string) error {
	s, err := r.Sequence(name)
	if err != nil {
		return err
	}
	if listed := uint64(len(s.Terms)); listed < s.Total {
		say(c.App.ErrWriter, fmt.Sprintf("a run lists the first %s of its %s %s; nimseq values gives the rest",
			quantity.Count(listed), quantity.Count(s.Total), name))
	}
	return printResult(c, s)
}
