package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/verify"
)

const longestAuthor = 200

// parseAuthor puts a name on one line, so that it can pass for nothing else in a claim or a b-file.
func parseAuthor(text string) (string, error) {
	name := strings.Join(strings.Fields(text), " ")
	switch {
	case name == "":
		return "", errors.New("it needs a name")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", fmt.Errorf("%q is not plain text in UTF-8", name)
	case utf8.RuneCountInString(name) > longestAuthor:
		return "", fmt.Errorf("a name may have at most %d characters", longestAuthor)
	}
	return name, nil
}

func printClaim(c *cli.Context, snap *checkpoint.Snapshot, r *report.Report) error {
	if r.Heaps == 0 {
		return fmt.Errorf("%s has no heaps yet, so there is nothing to claim; `nimseq run --dir %s` starts on them", snap.Dir, shellQuote(snap.Dir))
	}
	isZip, bundle := checkpoint.IsZip(snap.Dir), r.FileName()+".zip"
	if isZip {
		bundle = asPath(filepath.Base(snap.Dir))
	}
	claim := &report.Claim{
		Report:      r,
		Author:      flagValue[string](c, "author"),
		Check:       "nimseq verify " + shellQuote(snap.Dir) + " --all",
		CheckBundle: "nimseq verify " + shellQuote(bundle) + " --all",
		Reproduce:   "nimseq run " + shellQuote(snap.Game),
	}
	if r.Period == nil {
		claim.Reproduce += fmt.Sprint(" --heaps ", r.Heaps)
	}
	if len(snap.Damage) > 0 {
		return printResult(c, claim)
	}
	receipts, err := verify.ReadReceipts(underBudget(c, snap), receiptsNamed(c)...)
	if err != nil {
		return err
	}
	mentionIgnored(c, receipts)
	claim.Replayed, claim.ReplayedPlain, claim.ReplayedWhole = receipts.Heaps, receipts.PlainHeaps, receipts.Complete
	if err := printResult(c, claim); err != nil || isZip || c.Bool("json") {
		return err
	}
	export := "nimseq export " + shellQuote(asPath(snap.Dir)) + " " + shellQuote(bundle)
	if c.IsSet("receipts") {
		export += " --receipts " + shellQuote(c.String("receipts"))
	}
	say(c.App.ErrWriter, "`"+export+"` writes the bundle to send with it")
	return nil
}
