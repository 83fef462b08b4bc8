package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/verify"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write a run as a small bundle that others can check",
		ArgsUsage: "DIR BUNDLE",
		Description: `A bundle has the records, the newest state, the certificate, the run's receipts, and as many restart
points as fit. It is a zip file if its name ends in .zip, and otherwise a new directory. Every command reads
either as it does a run. More restart points make one segment quicker to check.

Examples:
  nimseq export runs/0.106 0.106.zip
  nimseq export runs/grundy grundy-bundle --size 500MB --receipts receipts`,
		Flags: []cli.Flag{
			parsedFlag("size", "5MB", "keep the bundle within `SIZE`", quantity.ParseSize),
			&cli.StringFlag{Name: "receipts", Usage: "also put in verify's receipts from `PATH`, a directory or a pack"},
			threadsFlag(), memoryFlag(), jsonFlag(),
		},
		Action: taking(2, 2, export),
	}
}

func export(c *cli.Context, args []string) error {
	dir, err := runDir(args[0])
	if err != nil {
		return err
	}
	snap, err := checkpoint.Open(dir)
	if err != nil {
		return err
	}
	receipts, err := receiptsToSend(c, snap)
	if err != nil {
		return withRepairAdvice(err, dir)
	}
	share := tuningOf(c).Resolve(snap.Memory)
	bundle, err := snap.Within(share.Workers, share.Whole()).Export(c.Context, args[1], flagValue[uint64](c, "size"), receipts...)
	if full, ok := errors.AsType[*checkpoint.FullError](err); ok {
		return fmt.Errorf("the smallest bundle of this run is too large for --size; give --size %dkB or more", kilobytes(full.Need))
	}
	if err != nil {
		return withRepairAdvice(err, dir)
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Dir   string `json:"dir"`
			Game  string `json:"game"`
			Heaps uint64 `json:"heaps"`
			checkpoint.Bundle
		}{args[1], snap.Game, snap.Heaps, bundle})
	}
	contents := quantity.Plural(bundle.Points, "restart point")
	if len(receipts) > 0 {
		contents += " and the receipts"
	}
	_, err = fmt.Fprintf(c.App.Writer, "%s: %s of %s in %s, with %s.\nTo check it: nimseq verify %s --all\n",
		args[1], quantity.Plural(snap.Heaps, "heap"), snap.Game, quantity.Size(bundle.Size), contents, shellQuote(args[1]))
	return err
}

func kilobytes(bytes uint64) uint64 { return (bytes + 999) / 1000 }

// receiptsToSend packs the receipts that count. Unless they are asked for, they may not crowd out the restart points.
func receiptsToSend(c *cli.Context, snap *checkpoint.Snapshot) ([]checkpoint.Attachment, error) {
	pack, sum, err := verify.PackFor(underBudget(c, snap), receiptsNamed(c)...)
	if err != nil {
		return nil, err
	}
	mentionIgnored(c, sum)
	if len(pack) == 0 {
		return nil, nil
	}
	if need := 2 * uint64(len(pack)); need > flagValue[uint64](c, "size") && !c.IsSet("receipts") {
		say(c.App.ErrWriter, fmt.Sprintf("left out the run's receipts, which would fill half of the bundle; --size %dkB takes them", kilobytes(need)))
		return nil, nil
	}
	return []checkpoint.Attachment{{Name: checkpoint.ReceiptsDir + "/receipts" + verify.PackSuffix, Data: pack}}, nil
}
