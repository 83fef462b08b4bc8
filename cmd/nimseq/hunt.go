package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/hunt"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
)

const (
	defaultHuntDir = "hunt"
	// openEnded stands for the time of a hunt that has no limit, in judging what it could reach.
	openEnded = 24 * time.Hour
)

func huntCommand() *cli.Command {
	return &cli.Command{
		Name:      "hunt",
		Usage:     "look for new periods in a family of games",
		ArgsUsage: "FAMILY...",
		Description: `Skips the games that are solved, or have been searched further than this hunt could go. Screens the
others in memory, and then gives the time to those with few rare heaps. A new period is replayed before
it is announced, if that takes under a minute.

A hunt is a campaign: the same command goes on after a stop, and report and verify take its directory.

Examples:
  nimseq hunt '0.1000??' --for 1m
  nimseq hunt '0.1?????' '0.3?????' --dir six --for 8h
  nimseq hunt --dir six --for 8h`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "dir", Usage: "keep the hunt in `DIR` (default: " + defaultHuntDir + ")"},
			durationFlag("for", "stop after `TIME`, such as 90m, 8h or 2d"),
			threadsFlag(), diskFlag(), memoryFlag(),
			durationFlag("save-every", "save after every `TIME` (default: 30s)"),
			parsedFlag("shard", "", "take only part `I/N` of the games", parseShard),
			twiceFlag(), noLockFlag(), formatFlag(), jsonFlag(),
		},
		Action: taking(0, anyNumber, func(c *cli.Context, families []string) error {
			return runHunt(c, cmp.Or(c.String("dir"), defaultHuntDir), families)
		}),
	}
}

// runHunt hunts some families, or without any those that were hunted in dir before.
func runHunt(c *cli.Context, dir string, families []string) error {
	if len(families) == 0 {
		families = campaign.Hunted(dir)
	}
	if len(families) == 0 {
		return fmt.Errorf("%s holds no hunt to resume; name a family, as in `nimseq hunt '0.1000??' --for 1m`", dir)
	}
	codes, err := parseGames(families)
	if err != nil {
		return err
	}
	quarries := hunt.Fold(codes, gamesUnderWay(dir))
	cfg := sharedConfig(c, dir)
	cfg.Hunt = &campaign.Hunt{Families: families, Replay: hunt.Replay, Keep: withinReach(cfg, quarries)}
	for _, q := range quarries {
		if !q.Solved() {
			cfg.Goals = append(cfg.Goals, goal{}.of(q.Game))
		}
	}
	games, err := carryOutCampaign(c, cfg)
	if errors.Is(err, hunt.ErrRefuted) {
		err = withStatus(exitMismatch, err)
	}
	if games == nil {
		return err
	}
	return cmp.Or(err, printHunt(c, dir, len(codes), quarries, games))
}

// gamesUnderWay lists the games of the campaign in dir, if there is one. What is wrong with it is for the campaign to say.
func gamesUnderWay(dir string) (games []game.Game) {
	members, _ := campaign.List(dir)
	for _, m := range members {
		if m.Game != nil && filepath.Base(m.Dir) == m.Game.DirName() {
			games = append(games, *m.Game)
		}
	}
	return games
}

// withinReach returns the test by which a hunt leaves games out, which also marks their quarries.
func withinReach(cfg campaign.Config, quarries []*hunt.Quarry) func([]campaign.Goal) []campaign.Goal {
	byName := map[string]*hunt.Quarry{}
	for _, q := range quarries {
		byName[q.Game.String()] = q
	}
	reached := func(q *hunt.Quarry) uint64 {
		r, err := engine.ReadReport(filepath.Join(cfg.Dir, q.Game.DirName()))
		if err != nil {
			return 0
		}
		if r.Proved != nil {
			return q.Searched()
		}
		return r.Heaps
	}
	return func(goals []campaign.Goal) []campaign.Goal {
		mine := make([]*hunt.Quarry, len(goals))
		for i, g := range goals {
			mine[i] = byName[g.Game.String()]
		}
		hunt.LeaveOut(mine, cmp.Or(cfg.For, openEnded).Seconds()*float64(cfg.Resolve(0).Workers), reached)
		return slices.DeleteFunc(goals, func(g campaign.Goal) bool { return byName[g.Game.String()].LeftOut })
	}
}

func printHunt(c *cli.Context, dir string, codes int, quarries []*hunt.Quarry, taken []game.Game) error {
	members, err := membersAmong(dir, taken)
	if err != nil {
		return err
	}
	o, err := report.ReadOverview(context.WithoutCancel(c.Context), members, shareFor(c, members), func(string) {})
	if err != nil {
		return err
	}
	result := report.NewHunt(dir, codes, quarries, o)
	if c.IsSet("format") {
		return cmp.Or(printTable(c, result), o.Err())
	}
	return cmp.Or(printResult(c, result), o.Err())
}
