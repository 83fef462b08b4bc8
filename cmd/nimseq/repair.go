package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine"
	"nimseq/engine/campaign"
)

func repairCommand() *cli.Command {
	return &cli.Command{
		Name:      "repair",
		Usage:     "compute the damaged files of a run or a campaign again",
		ArgsUsage: "DIR",
		Description: `Reads every file, and makes anew each that is missing or fails its checksum. It deletes nothing
that it cannot compute again: files beyond the last sound save are moved to DIR/set-aside-N. If neither save
is sound the run goes back to heap 0, so restore a copy of the save first if there is one.
Given a campaign, it mends each of its runs in turn.

Examples:
  nimseq repair runs/grundy
  nimseq repair runs`,
		Flags:  []cli.Flag{threadsFlag(), memoryFlag(), diskFlag(), noLockFlag(), jsonFlag()},
		Action: taking(1, 1, repair),
	}
}

// noLockFlag is read with c.Bool("no-lock").
func noLockFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-lock", Usage: "go on where the file system has no locks; then no other nimseq may write there"}
}

func repair(c *cli.Context, args []string) error {
	dir, err := runDir(args[0])
	if err != nil {
		return err
	}
	if campaign.Is(dir) {
		return repairCampaign(c, dir)
	}
	done, err := repairRun(c, dir, func(line string) { say(c.App.ErrWriter, line) })
	if err != nil {
		return err
	}
	return printResult(c, done)
}

func repairRun(c *cli.Context, dir string, notice func(string)) (repairResult, error) {
	if err := limitMemory(tuningOf(c), dir); err != nil {
		return repairResult{}, err
	}
	done, err := engine.RepairRun(c.Context, engine.Config{Dir: dir, Disk: flagValue[uint64](c, "disk"), Tuning: tuningOf(c),
		NoLock: c.Bool("no-lock"), Notice: notice})
	if err == nil {
		done.Mended = append([]*checkpoint.Damage{}, done.Mended...)
	}
	return repairResult{dir, done}, err
}

// repairAdvice is the next step for damage in some runs.
func repairAdvice(dirs ...string) string {
	first, parent := dirs[0], filepath.Dir(filepath.Clean(dirs[0]))
	elsewhere := func(dir string) bool { return filepath.Dir(filepath.Clean(dir)) != parent }
	switch {
	case checkpoint.IsZip(first):
		return "copy the zip file again, or unpack it and repair the directory"
	case len(dirs) == 1:
		return fmt.Sprintf("`nimseq repair %s` mends the run", shellQuote(asPath(first)))
	case slices.ContainsFunc(dirs, elsewhere):
		return fmt.Sprintf("`nimseq repair %s` mends the first", shellQuote(asPath(first)))
	}
	return fmt.Sprintf("`nimseq repair %s` mends the runs", shellQuote(asPath(parent)))
}

// asPath keeps a directory's name from being read as a flag.
func asPath(dir string) string {
	if strings.HasPrefix(dir, "-") {
		return "./" + dir
	}
	return dir
}

// withRepairAdvice adds the run and the next step to an error that is damage in it.
func withRepairAdvice(err error, dir string) error {
	if !isBareDamage(err) {
		return err
	}
	return fmt.Errorf("%s: %w; %s", dir, err, repairAdvice(dir))
}

// isBareDamage is false for a SaveError, which comes with advice of its own.
func isBareDamage(err error) bool {
	_, advised := errors.AsType[*engine.SaveError](err)
	_, damaged := errors.AsType[*checkpoint.Damage](err)
	return damaged && !advised
}

type repairResult struct {
	Dir string `json:"dir"`
	*engine.Repairs
}

// Text calls a run sound only if nothing of it had to be set aside.
func (r repairResult) Text() string {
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
	return fmt.Sprintf("%s: %s\n", r.Dir, text)
}

func (r repairResult) lostBothSaves() bool {
	lost := func(name string) bool {
		return slices.ContainsFunc(r.Mended, func(d *checkpoint.Damage) bool { return d.File == name })
	}
	return lost("save-a") && lost("save-b")
}
