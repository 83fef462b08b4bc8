package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/campaign"
	"nimseq/engine/forecast"
)

func planCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "say what it would take to pass a game's record or to reach a heap, or how far some time gets",
		ArgsUsage: "GAME|DIR...",
		Description: `
Computes each game for a few seconds, and foretells the time, memory, disk and threads of a run on this
machine, and the cost of replaying it. A game starts from heap 0, and a run goes on from its last save.
The cheapest comes first. It warns of what would stop the run, and stores nothing.

Examples:
  nimseq plan grundy 0.007 0.167
  nimseq plan open --threads 1
  nimseq plan 0.06 --heaps 2^24
  nimseq plan runs/grundy --for 1w`,
		Flags: []cli.Flag{
			goalFlag("plan for `H` heaps (default: record, which is just past the largest published bound)"),
			durationFlag("for", "say how far a run gets in `TIME`, such as 8h or 1w"),
			threadsFlag(), memoryFlag(),
			durationFlag("trial", "try as much of each game as one core does in very roughly `TIME` (default: 3s)"),
			formatFlag(), jsonFlag(),
		},
		Action: taking(1, anyNumber, plan),
	}
}

// planned is a game to plan for, from heap 0 or from the run in dir.
type planned struct {
	campaign.Goal
	dir string
}

func plan(c *cli.Context, args []string) error {
	if err := exclusive(c, "heaps", "for"); err != nil {
		return err
	}
	wanted := flagValue[goal](c, "heaps")
	wanted.record = wanted.heaps == 0
	list, err := plannedIn(args, wanted)
	if err != nil {
		return err
	}
	for _, p := range list {
		if err := (engine.Config{Game: &p.Game, Dir: defaultDir(""), Heaps: p.Heaps, Tuning: tuningOf(c)}).Check(); err != nil {
			return err
		}
	}
	options := forecast.Options{Tuning: tuningOf(c), For: flagValue[time.Duration](c, "for"), Trial: flagValue[time.Duration](c, "trial")}

	display := progress.Start(c.App.ErrWriter, progress.Job{Unit: "games", Total: uint64(len(list))})
	defer display.Stop()
	var result plans
	for i, p := range list {
		display.Set(uint64(i), "trying "+p.Game.String())
		f, err := p.foretell(c, options)
		if err != nil {
			return err
		}
		result.Games = append(result.Games, planOf(p, f, options.For))
	}
	display.Stop()
	slices.SortStableFunc(result.Games, cheaper)
	return printTable(c, result)
}

func (p planned) foretell(c *cli.Context, options forecast.Options) (*forecast.Forecast, error) {
	if p.dir == "" {
		f, err := forecast.Plan(c.Context, p.Goal, options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Game, err)
		}
		return f, nil
	}
	snap, err := checkpoint.Open(p.dir)
	if err != nil {
		return nil, withRepairAdvice(err, p.dir)
	}
	f, err := forecast.PlanRun(c.Context, snap, p.Goal, options)
	return f, withRepairAdvice(err, p.dir)
}

// plannedIn reads games, families, runs and campaigns.
func plannedIn(args []string, wanted goal) (list []planned, err error) {
	var names, dirs []string
	for _, arg := range args {
		switch t, err := parseTarget(arg); {
		case isFamily(arg), err == nil && t.path == "":
			names = append(names, arg)
		case err != nil:
			return nil, err
		default:
			dirs = append(dirs, arg)
		}
	}
	games, err := parseGames(names)
	if err != nil {
		return nil, err
	}
	for _, g := range games {
		list = append(list, planned{Goal: wanted.of(g)})
	}
	members, _, err := membersNamed(dirs)
	if err != nil {
		return nil, err
	}
	for _, m := range members {
		p, err := plannedOf(m, wanted)
		if err != nil {
			return nil, withRepairAdvice(err, m.Dir)
		}
		list = append(list, p)
	}
	return list, nil
}

func plannedOf(m campaign.Member, wanted goal) (planned, error) {
	if !m.Started {
		return planned{Goal: wanted.of(*m.Game)}, nil
	}
	snap, err := checkpoint.Open(m.Dir)
	if err != nil {
		return planned{}, err
	}
	g, _, err := archive.GameOf(snap)
	if err != nil {
		return planned{}, err
	}
	return planned{wanted.of(g), m.Dir}, nil
}
