package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/page"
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
			htmlFlag(),
			&cli.BoolFlag{Name: "claim", Usage: "print what to send to the keeper of a table"},
			&cli.StringFlag{Name: "receipts", Usage: "take the claim's share replayed from verify's receipts in `DIR`"},
			&cli.BoolFlag{Name: "counts", Usage: "print the value counts below each power of two, tab-separated"},
			choiceFlag("bfile", "", "print a `SEQUENCE` as an OEIS b-file", report.RecordValues, report.RecordHeaps, report.RareHeaps, report.Zeros),
			jsonFlag(),
		},
		Action: reportRun,
	}
}

func htmlFlag() cli.Flag {
	return &cli.StringFlag{Name: "html", Usage: "also write a page with pictures to `FILE`"}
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
	if c.IsSet("html") {
		if err := readStrips(c, snap, r); err != nil {
			return err
		}
	}
	if err := writePage(c, r); err != nil {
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

// readStrips fetches the values that the page shows.
func readStrips(c *cli.Context, snap *checkpoint.Snapshot, r *report.Report) error {
	slow := time.AfterFunc(3*time.Second, func() {
		say(c.App.ErrWriter, "fetching the values that the page shows; dropped ones are computed again")
	})
	defer slow.Stop()
	add := func(s *page.Stretch, values []uint16) {
		for _, v := range values {
			s.Values = append(s.Values, uint32(v))
		}
	}
	read := func(s *page.Stretch, heaps report.Range) error {
		s.From = heaps.From
		warn := func(d *checkpoint.Damage) { say(c.App.ErrWriter, d.Error()+"; computing its values again") }
		return engine.Values(c.Context, snap, heaps.From, heaps.To, engine.Tuning{}, warn, func(_ uint64, values []uint16) error {
			add(s, values)
			return nil
		})
	}
	if err := read(&r.Opening, report.Range{To: min(r.Heaps, report.OpeningShown)}); err != nil {
		return err
	}
	later := r.LaterRange()
	// The newest values lie in the save's window, which spares a replay from the last restart point.
	if length := later.To - later.From; later.To == snap.Heaps {
		if st, err := snap.State(snap.Heaps); err == nil && uint64(len(st.Window)) >= length {
			r.Later.From = later.From
			add(&r.Later, st.Window[uint64(len(st.Window))-length:])
			return nil
		}
	}
	return read(&r.Later, later)
}

// printReport gives the result of run or period as --html and --json ask.
func printReport(c *cli.Context, r *report.Report) error {
	if err := writePage(c, r); err != nil {
		return err
	}
	return printResult(c, r)
}

func writePage(c *cli.Context, r *report.Report) error {
	if !c.IsSet("html") {
		return nil
	}
	path := c.String("html")
	if holdsOtherData(path) {
		return fmt.Errorf("%s exists and is not a page, so it is left alone; choose a name that ends in .html", path)
	}
	var html bytes.Buffer
	if err := r.WriteHTML(&html, release()); err != nil {
		return err
	}
	if err := os.WriteFile(path, html.Bytes(), 0o666); err != nil {
		return fmt.Errorf("cannot write the page: %w", err)
	}
	return nil
}

// holdsOtherData keeps a slip such as --html runs/grundy/save-a from destroying a file.
func holdsOtherData(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm") {
		return false
	}
	if info.Size() > page.MaxSize {
		return true
	}
	old, err := os.ReadFile(path)
	return err != nil || !bytes.HasPrefix(old, []byte("<!DOCTYPE html>"))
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
