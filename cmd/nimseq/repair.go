package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine"
)

func repairCommand() *cli.Command {
	return &cli.Command{
		Name:      "repair",
		Usage:     "compute a run's damaged files again",
		ArgsUsage: "DIR",
		Description: `Reads every file, and makes anew each that is missing or fails its checksum. If neither save
is sound, the run goes back to heap 0, so restore a copy first if there is one.

Example:
  nimseq repair runs/grundy`,
		Flags:  []cli.Flag{threadsFlag(), jsonFlag()},
		Action: repair,
	}
}

// noLockFlag is read with c.Bool("no-lock").
func noLockFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-lock", Usage: "go on where the file system has no locks; then no other nimseq may write there"}
}

func repair(c *cli.Context) error {
	args, err := arguments(c, 1, 1)
	if err != nil {
		return err
	}
	dir, err := runDir(args[0])
	if err != nil {
		return err
	}
	tuning := engine.Tuning{Threads: flagValue[int](c, "threads")}
	mended, err := engine.Repair(c.Context, dir, tuning, func(line string) { say(c.App.ErrWriter, line) })
	if err != nil {
		return err
	}
	snap, err := checkpoint.Open(dir)
	switch {
	case err != nil:
	case c.Bool("json"):
		err = printJSON(c, struct {
			Dir    string               `json:"dir"`
			Heaps  uint64               `json:"heaps"`
			Mended []*checkpoint.Damage `json:"mended"`
		}{dir, snap.Heaps, append([]*checkpoint.Damage{}, mended...)})
	case len(mended) == 0:
		_, err = fmt.Fprintf(c.App.Writer, "%s: every file is sound; nothing to mend.\n", dir)
	default:
		_, err = fmt.Fprintf(c.App.Writer, "%s: mended %s; the run is sound, and holds %s.\n",
			dir, quantity.Plural(len(mended), "file"), quantity.Plural(snap.Heaps, "heap"))
	}
	return err
}
