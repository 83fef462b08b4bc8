package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write a run as a small bundle that others can check",
		ArgsUsage: "DIR BUNDLE",
		Description: `A bundle is a new directory with the records, the newest state, the certificate, and as many
restart points as fit. Every command takes it as it does a run. More restart points make one segment
quicker to check.

Examples:
  nimseq export runs/0.106 0.106-bundle
  nimseq export runs/grundy grundy-bundle --size 500MB`,
		Flags:  []cli.Flag{parsedFlag("size", "5MB", "keep the bundle within `SIZE`", quantity.ParseSize), threadsFlag(), memoryFlag(), jsonFlag()},
		Action: export,
	}
}

func export(c *cli.Context) error {
	args, err := arguments(c, 2, 2)
	if err != nil {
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
	share := tuningOf(c).Resolve(snap.Memory)
	bundle, err := snap.Within(share.Workers, share.Whole()).Export(c.Context, args[1], flagValue[uint64](c, "size"))
	if full, ok := errors.AsType[*checkpoint.FullError](err); ok {
		return fmt.Errorf("the smallest bundle of this run is too large for --size; give --size %dkB or more", (full.Need+999)/1000)
	}
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, struct {
			Dir   string `json:"dir"`
			Game  string `json:"game"`
			Heaps uint64 `json:"heaps"`
			checkpoint.Bundle
		}{args[1], snap.Game, snap.Heaps, bundle})
	}
	_, err = fmt.Fprintf(c.App.Writer, "%s: %s of %s in %s, with %s.\nTo check it: nimseq verify %s --all\n",
		args[1], quantity.Plural(snap.Heaps, "heap"), snap.Game, quantity.Size(bundle.Size),
		quantity.Plural(bundle.Points, "restart point"), shellQuote(args[1]))
	return err
}
