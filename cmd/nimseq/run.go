package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/campaign"
	"nimseq/engine/forecast"
	"nimseq/engine/status"
	"nimseq/engine/twice"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "start or resume the search of a game, or a campaign of many, kept in a directory",
		ArgsUsage: "GAME...",
		Description: `Goes on until a limit is reached, a period is proved or a signal comes; then saves and prints
the report. The same command resumes. It takes finite octal codes, finite subtraction sets and codes
that end in 1s. The budgets are stored with the run.

Several games or a family make a campaign. Each game is an ordinary run in DIR/GAME, they take
turns on the cores, and the threads and budgets cover them all.

Examples:
  nimseq run grundy --heaps 2^26
  nimseq run 0.007 --for 8h --disk 20GiB
  nimseq run --dir runs/0.007
  nimseq run open --for 8h
  nimseq run '0.1??' --dir ones --heaps 2^17
  nimseq run --dir ones --max-rare 1000 --for 1h`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "dir", Usage: "keep the run in `DIR` (default: runs/GAME, or runs for a campaign)"},
			goalFlag("stop at `H` heaps in all; record is just past the largest published bound"),
			durationFlag("for", "stop after `TIME`, such as 90m, 8h or 2d"),
			threadsFlag(),
			diskFlag(),
			memoryFlag(),
			durationFlag("save-every", "save after every `TIME` (default: 30s)"),
			twiceFlag(),
			choiceFlag("kernels", "", "use this instruction `SET`, not the best", budget.Kernels()...),
			noLockFlag(), jsonFlag(),
			&cli.StringFlag{Name: "cpuprofile", Hidden: true},
		}, campaignFlags()...),
		Action: taking(0, anyNumber, run),
	}
}

func run(c *cli.Context, args []string) error {
	work := runOne
	if asksForCampaign(c, args) {
		work = runCampaign
	}
	if !c.IsSet("cpuprofile") {
		return work(c, args)
	}
	profile, err := os.Create(c.String("cpuprofile"))
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(profile); err == nil {
		err = work(c, args)
		pprof.StopCPUProfile()
	}
	return errors.Join(err, profile.Close())
}

func twiceFlag() cli.Flag {
	return &cli.BoolFlag{Name: "twice", Usage: "wait until all that is reported has been computed twice, even with no core to spare"}
}

func runOne(c *cli.Context, args []string) error {
	cfg, err := runConfig(c, args)
	if err != nil {
		return err
	}
	if cfg.Heaps, err = heapsOf(flagValue[goal](c, "heaps"), cfg); err != nil {
		return err
	}
	defer keepToThreads(cfg.Threads)()
	job := progress.Job{Unit: "heaps", Total: cfg.Heaps}
	if cfg.For > 0 {
		job.Deadline = time.Now().Add(cfg.For)
	}
	display := progress.Start(c.App.ErrWriter, job)
	defer display.Stop()
	worked := false
	var (
		target  campaign.Goal
		lookout *forecast.Lookout
	)
	cfg.Notice = func(line string) { display.Note("nimseq: " + line) }
	cfg.Progress = func(p engine.Progress) {
		display.Set(p.Heaps, detailOf(p))
		if !worked && p.Doing == status.Loading {
			return
		}
		if !worked {
			if p.From > 0 {
				cfg.Notice(fmt.Sprintf("resuming %s in %s at heap %s", p.Game, cfg.Dir, quantity.Count(p.From)))
			}
			if line := earlierWork(p.Game, p.From); line != "" {
				cfg.Notice(line)
			}
			target = goal{heaps: cfg.Heaps}.of(p.Game)
			worked, lookout = true, forecast.NewLookout(cfg.Dir, target, cfg.Memory)
		}
		sure := p.Heaps
		if c.Bool("twice") {
			sure = p.Twice
		}
		if p.From <= target.Record && target.Record < sure && target.Record > 0 {
			cfg.Notice("passed the published bound of " + quantity.Plural(target.Record, "heap"))
			target.Record = 0
		}
		for _, warning := range lookout.See(p) {
			cfg.Notice(warning)
		}
	}
	cfg.OnEvent = func(e engine.Event) {
		if e.Kind == engine.LateRareHeap {
			cfg.Notice(fmt.Sprintf("heap %s is a late rare heap, of value %d", quantity.Count(e.Heap), e.Value))
		}
	}
	result, err := twice.Run(c.Context, twice.Config{Config: cfg, Wait: c.Bool("twice")})
	display.Stop()
	if result == nil {
		return err
	}
	if err == nil && result.Heaps > cfg.Heaps && cfg.Heaps > 0 && !worked && result.Proved == nil {
		say(c.App.ErrWriter, fmt.Sprintf("%s already holds %s; the report is of them all", cfg.Dir, quantity.Plural(result.Heaps, "heap")))
	}
	if err != nil && !worked {
		return signalCause(c.Context, err)
	}
	if _, short := errors.AsType[*budget.ShortError](err); short {
		err = fmt.Errorf("%w; %s are saved", err, quantity.Plural(result.Heaps, "heap"))
	} else if err != nil {
		err = fmt.Errorf("%w; %s are saved, and `nimseq run --dir %s` goes on from there",
			signalCause(c.Context, err), quantity.Plural(result.Heaps, "heap"), shellQuote(cfg.Dir))
	}
	return cmp.Or(err, printResult(c, report.FromEngine(result)))
}

// detailOf is what a bar says of a run after its heaps.
func detailOf(p engine.Progress) string {
	if p.Doing == status.SearchingWitness {
		return fmt.Sprintf("%s (%d%% of the splits tried)", p.Doing, int(100*p.Searched))
	} else if p.Doing != status.Computing {
		return string(p.Doing)
	}
	detail := "largest " + quantity.Count(p.MaxValue)
	if p.Sparse {
		detail += ", " + quantity.Count(p.RareHeaps) + " rare"
	}
	return detail
}

// heapsOf is where one run is to stop. A record needs its game, which may be known only to the directory.
func heapsOf(wanted goal, cfg engine.Config) (uint64, error) {
	if !wanted.record {
		return wanted.heaps, nil
	}
	if cfg.Game == nil {
		saved, err := engine.ReadReport(cfg.Dir)
		if err != nil {
			return 0, err
		}
		cfg.Game = &saved.Game
	}
	if heaps := wanted.of(*cfg.Game).Heaps; heaps > 0 {
		return heaps, nil
	}
	return 0, noRecord(cfg.Game.String())
}

func runConfig(c *cli.Context, args []string) (engine.Config, error) {
	cfg := engine.Config{
		Dir: c.String("dir"), For: flagValue[time.Duration](c, "for"),
		Disk: flagValue[uint64](c, "disk"), SaveEvery: flagValue[time.Duration](c, "save-every"), Version: release(),
		Tuning: tuningOf(c), NoLock: c.Bool("no-lock"),
	}
	if err := refuseCampaignFlags(c); err != nil || len(args) == 0 && cfg.Dir != "" {
		return cfg, err
	}
	if len(args) == 0 {
		return cfg, errors.New("name a game, as in `nimseq run grundy`, or a run to resume with --dir DIR")
	}
	t, err := parseTarget(args[0])
	switch {
	case err != nil:
		return cfg, err
	case t.path == "":
		cfg.Game, cfg.Dir = &t.game, cmp.Or(cfg.Dir, defaultDir(t.game.DirName()))
	case cfg.Dir != "":
		return cfg, fmt.Errorf("%s is not a game; with --dir, name a game or nothing", t.path)
	default:
		cfg.Dir = t.path
	}
	return cfg, nil
}

func defaultDir(name string) string { return filepath.Join("runs", name) }
