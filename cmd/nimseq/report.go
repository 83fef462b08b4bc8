package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine"
	"nimseq/engine/campaign"
	"nimseq/engine/status"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "print a run's search bound or period, or a row for each of many runs",
		ArgsUsage: "DIR...",
		Description: `Reads the last save and writes nothing there, so it works on a live run, a read-only copy
and a bundle. Given a campaign, a directory of runs or several runs, it prints one row for each game.

Examples:
  nimseq report runs/grundy
  nimseq report runs/grundy --html grundy.html --figures figures
  nimseq report runs/grundy --claim --receipts receipts --author 'A. Name'
  nimseq report runs/grundy --bfile record-heaps --header > b180121.txt
  nimseq report runs --html index.html
  nimseq report runs --open --sort rare
  nimseq report runs/0.167 runs/0.174 --row --format latex`,
		Flags: append(choiceFlags(),
			htmlFlag(), figuresFlag(),
			&cli.BoolFlag{Name: "claim", Usage: "print what to send to the keeper of a table"},
			&cli.StringFlag{Name: "receipts", Usage: "count verify's receipts in `PATH`, a directory or a pack, beside the run's own"},
			parsedFlag("author", "", "sign a claim, or a b-file's header, with `NAME`", parseAuthor),
			&cli.BoolFlag{Name: "counts", Usage: "print the value counts below each power of two, tab-separated"},
			choiceFlag("bfile", "", "print a `SEQUENCE` as an OEIS b-file", report.RecordValues, report.RecordHeaps, report.RareHeaps, report.Zeros),
			&cli.BoolFlag{Name: "header", Usage: "start the b-file with comments that say what it holds"},
			&cli.BoolFlag{Name: "row", Usage: "print each run as a row in the manner of Flammenkamp's table"},
			&cli.BoolFlag{Name: "atlas", Usage: "print a row for each standard form, as the table that the games command embeds"},
			&cli.BoolFlag{Name: "merge", Usage: "with --atlas, keep the embedded rows where they go further"},
			formatFlag(), memoryFlag(), jsonFlag(),
		),
		Action: taking(1, anyNumber, reportRuns),
	}
}

func reportRuns(c *cli.Context, args []string) error {
	if err := cmp.Or(
		exclusive(c, "claim", "counts", "bfile", "row", "atlas"), exclusive(c, "claim", "counts", "bfile", "atlas", "format"),
		exclusive(c, "atlas", "json"), exclusive(c, "header", "json"),
	); err != nil {
		return err
	}
	if c.IsSet("receipts") && !c.Bool("claim") {
		return errors.New("--receipts goes with --claim")
	}
	if c.Bool("header") && !c.IsSet("bfile") {
		return errors.New("--header goes with --bfile")
	}
	if c.IsSet("author") && !c.Bool("claim") && !c.Bool("header") {
		return errors.New("--author goes with --claim, or with --bfile and --header")
	}
	if c.Bool("merge") && !c.Bool("atlas") {
		return errors.New("--merge goes with --atlas")
	}
	members, many, err := membersNamed(args)
	if err != nil {
		return err
	}
	if err := checkOutputs(c); err != nil {
		return err
	}
	choice, err := choiceOf(c)
	if err != nil {
		return err
	}
	if !many && choice == nil {
		return reportRun(c, members[0])
	}
	for _, flag := range []string{"claim", "counts", "bfile"} {
		if c.IsSet(flag) {
			return fmt.Errorf("--%s is for one run, not a table of games; name one, such as %s", flag, defaultDir("grundy"))
		}
	}
	for _, m := range members {
		if status.Live(m.Dir) {
			mentionLive(c, m.Dir)
		}
	}
	o, err := printRows(c, members, choice)
	if o != nil && wantsPictures(c) {
		return cmp.Or(writeIndex(c, o, shareFor(c, members)), err)
	}
	return err
}

// mentionLive is for the forms of a report that have no place to say it.
func mentionLive(c *cli.Context, dir string) {
	say(c.App.ErrWriter, fmt.Sprintf("%s is live, and this is its last save; `nimseq status %s` says how far it is now", dir, shellQuote(dir)))
}

// readRun reads a run's report, with the values that any pictures need.
func readRun(c *cli.Context, dir string) (*checkpoint.Snapshot, *report.Report, error) {
	snap, err := checkpoint.Inspect(c.Context, dir)
	if err != nil {
		return nil, nil, err
	}
	result, err := engine.NewReport(snap, tuningOf(c))
	if err != nil {
		return nil, nil, err
	}
	result.Live = status.Live(dir)
	r := report.FromEngine(result)
	if wantsPictures(c) {
		err = readStrips(c, snap, r)
	}
	return snap, r, err
}

func reportRun(c *cli.Context, run campaign.Member) error {
	snap, r, err := readRun(c, run.Dir)
	if err != nil {
		return withRepairAdvice(err, run.Dir)
	}
	pictures := writePictures(c, r)
	if r.Run.Live && slices.ContainsFunc([]string{"row", "atlas", "format", "claim", "bfile", "counts"}, c.IsSet) {
		mentionLive(c, run.Dir)
	}
	switch {
	case c.Bool("row") || c.Bool("atlas") || c.IsSet("format"):
		_, err = printRows(c, []campaign.Member{run}, nil)
		return cmp.Or(err, pictures)
	case c.Bool("claim"):
		err = printClaim(c, snap, r)
	case c.IsSet("bfile"):
		err = printSequence(c, r, flagValue[string](c, "bfile"))
	case c.Bool("counts") && !c.Bool("json"):
		err = r.WriteCounts(c.App.Writer)
	default:
		err = printResult(c, r)
		mentionCousin(c, run.Dir, r)
	}
	if len(snap.Damage) > 0 {
		err = snap.Damage[0]
	}
	return cmp.Or(withRepairAdvice(err, run.Dir), pictures)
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

func printSequence(c *cli.Context, r *report.Report, name string) error {
	s, err := r.Sequence(name)
	if err != nil {
		return err
	}
	if listed := uint64(len(s.Terms)); listed < s.Total {
		say(c.App.ErrWriter, fmt.Sprintf("a run lists the first %s of its %s %s; nimseq values gives the rest",
			quantity.Count(listed), quantity.Count(s.Total), name))
	}
	if c.Bool("header") {
		s.Header = r.BFileHeader(s, flagValue[string](c, "author"))
	}
	return printResult(c, s)
}
