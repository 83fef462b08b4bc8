package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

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
		Description: `Reads every file, and makes anew each that is missing or fails its checksum. It deletes nothing
that it cannot compute again: files beyond the last sound save are moved to DIR/set-aside-N. If neither save
is sound the run goes back to heap 0, so restore a copy of the save first if there is one.

Example:
  nimseq repair runs/grundy`,
		Flags:  []cli.Flag{threadsFlag(), memoryFlag(), noLockFlag(), jsonFlag()},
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
	done, err := engine.RepairRun(c.Context, engine.Config{Dir: dir, Tuning: tuningOf(c), NoLock: c.Bool("no-lock"),
		Notice: func(line string) { say(c.App.ErrWriter, line) }})
	if err != nil {
		return err
	}
	done.Mended = append([]*checkpoint.Damage{}, done.Mended...)
	return printResult(c, repairResult{dir, done})
}

type repairResult struct {
	Dir string `json:"dir"`
	*engine.Repairs
}

// WriteText calls a run sound only if nothing of it had to be set aside.
func (r repairResult) WriteText(w io.Writer) error {
	mended, heaps := quantity.Plural(len(r.Mended), "file"), quantity.Plural(r.Heaps, "heap")
	var text string
	switch {
	case r.SetAside != nil:
		aside := filepath.Join(r.Dir, r.SetAside.Dir)
		text = fmt.Sprintf("mended %s, and set aside %s that no sound save lists, in %s.\nThe run now holds %s; nimseq run --dir %s goes on from there.",
			mended, quantity.Plural(len(r.SetAside.Files), "file"), aside, heaps, shellQuote(r.Dir))
		if r.lostBothSaves() {
			text += fmt.Sprintf("\nNo save was sound. If you have a copy of one, put it in %s, which is then the whole run again.", aside)
		}
	case len(r.Mended) == 0:
		text = "every file is sound; nothing to mend."
	default:
		text = fmt.Sprintf("mended %s; the run is sound, and holds %s.", mended, heaps)
	}
	_, err := fmt.Fprintf(w, "%s: %s\n", r.Dir, text)
	return err
}

func (r repairResult) lostBothSaves() bool {
	lost := func(name string) bool {
		return slices.ContainsFunc(r.Mended, func(d *checkpoint.Damage) bool { return d.File == name })
	}
	return lost("save-a") && lost("save-b")
}
