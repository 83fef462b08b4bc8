package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
)

// campaignFlags are those of run that only a campaign takes.
func campaignFlags() []cli.Flag {
	return []cli.Flag{
		durationFlag("each", "in a campaign, stop each game once it has had `TIME` of one core in all"),
		countFlag("max-rare", "in a campaign, take only open games with a sparse space of at most `N` rare heaps"),
		countFlag("max-value", "in a campaign, take only open games with no value above `V`"),
		&cli.BoolFlag{Name: "candidates", Usage: "in a campaign, take only games with a period that awaits its proof"},
		parsedFlag("shard", "", "in a campaign, take only part `I/N` of the games", parseShard),
		formatFlag(),
	}
}

// asksForCampaign reports whether run's arguments name a campaign, and not one run.
func asksForCampaign(c *cli.Context, args []string) bool {
	dir := c.String("dir")
	if len(args) == 1 && dir == "" {
		if t, err := parseTarget(args[0]); err == nil {
			dir = t.path
		}
	}
	return len(args) > 1 || slices.ContainsFunc(args, isFamily) || dir != "" && campaign.Is(dir)
}

func runCampaign(c *cli.Context, args []string) error {
	dir := cmp.Or(c.String("dir"), defaultDir(""))
	if len(args) == 1 && !c.IsSet("dir") && !isFamily(args[0]) {
		dir, args = args[0], nil
	}
	// A hunt goes on as one, unless the call says which games to take or how far.
	steered := len(args) > 0 || slices.ContainsFunc([]string{"heaps", "each", "max-rare", "max-value", "candidates"}, c.IsSet)
	if !steered && campaign.Hunted(dir) != nil {
		return runHunt(c, dir, nil)
	}
	cfg, err := campaignConfig(c, dir, args)
	if err != nil {
		return err
	}
	mentionKnownGames(c, cfg)
	games, err := carryOutCampaign(c, cfg)
	switch {
	case games == nil:
		return err
	case len(games) == 0 && cfg.Pick != nil:
		say(c.App.ErrWriter, "none of the games is open and passes the tests given")
	case len(games) == 0:
		say(c.App.ErrWriter, "this shard has no games, since there are more shards than different games")
	}
	return cmp.Or(err, printCampaign(c, cfg.Dir, games))
}

// carryOutCampaign runs a campaign under its display. Unless the games are nil, their table is due whatever the error.
func carryOutCampaign(c *cli.Context, cfg campaign.Config) ([]game.Game, error) {
	if err := limitMemory(cfg.Tuning, cfg.Dir); err != nil {
		return nil, err
	}
	defer keepToThreads(cfg.Threads)()
	display := showCampaign(c, &cfg)
	games, err := campaign.Run(c.Context, cfg)
	display.Stop()
	if games != nil && c.Err() != nil && err != nil {
		err = fmt.Errorf("%w; the games are saved in %s, and the same command goes on from there", signalCause(c.Context, err), cfg.Dir)
		// The table is due all the same, as one run's report is.
		c.Context = context.WithoutCancel(c.Context)
	}
	return games, err
}

// sharedConfig holds the flags that run and hunt have in common.
func sharedConfig(c *cli.Context, dir string) campaign.Config {
	part := flagValue[shard](c, "shard")
	return campaign.Config{
		Dir: dir, For: flagValue[time.Duration](c, "for"),
		Shard: int(part.index), Shards: int(part.of), Disk: flagValue[uint64](c, "disk"), Tuning: tuningOf(c),
		SaveEvery: flagValue[time.Duration](c, "save-every"), Version: release(), NoLock: c.Bool("no-lock"), Twice: c.Bool("twice"),
	}
}

func campaignConfig(c *cli.Context, dir string, args []string) (campaign.Config, error) {
	cfg := sharedConfig(c, dir)
	cfg.Each, cfg.Pick = flagValue[time.Duration](c, "each"), pickOf(c)
	games, err := parseGames(args)
	if len(args) == 0 {
		games, err = gamesIn(c, dir)
	}
	if err != nil {
		return cfg, err
	}
	wanted := flagValue[goal](c, "heaps")
	for _, g := range games {
		cfg.Goals = append(cfg.Goals, wanted.of(g))
	}
	if wanted.record {
		cfg.Goals, err = withRecords(c, cfg.Goals)
	}
	return cfg, err
}

// gamesIn returns the games of a campaign that is to be resumed.
func gamesIn(c *cli.Context, dir string) (games []game.Game, err error) {
	members, err := campaign.List(dir)
	for _, m := range members {
		if m.SolvedInScreen() {
			continue
		}
		if m.Game != nil && filepath.Base(m.Dir) == m.Game.DirName() {
			games = append(games, *m.Game)
		} else {
			say(c.App.ErrWriter, fmt.Sprintf("left out %s, which is not named after its game; `nimseq run --dir %s` resumes it", m.Dir, shellQuote(m.Dir)))
		}
	}
	return games, err
}

// withRecords leaves out the games that have no record to pass.
func withRecords(c *cli.Context, goals []campaign.Goal) ([]campaign.Goal, error) {
	var without []string
	goals = slices.DeleteFunc(goals, func(g campaign.Goal) bool {
		if g.Record == 0 {
			without = append(without, g.Game.String())
		}
		return g.Record == 0
	})
	switch {
	case len(without) == 0:
	case len(goals) == 0:
		return nil, noRecord(someOf(without))
	default:
		say(c.App.ErrWriter, "left out "+someOf(without)+", since nimseq knows no current published bound to pass")
	}
	return goals, nil
}

func someOf(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + quantity.Count(len(names)-most) + " more"
}

// pickOf returns the test that the flags put to each game's report, or nil if there is none.
func pickOf(c *cli.Context) func(*engine.Report) bool {
	byRare, byValue, byCandidate := c.IsSet("max-rare"), c.IsSet("max-value"), c.Bool("candidates")
	if !byRare && !byValue && !byCandidate {
		return nil
	}
	rare, value := flagValue[uint64](c, "max-rare"), flagValue[uint64](c, "max-value")
	return func(r *engine.Report) bool {
		return (!byRare || r.Sparse && uint64(len(r.Rare)) <= rare) &&
			(!byValue || uint64(r.Largest().Value) <= value) && (!byCandidate || r.AwaitsProof)
	}
}

// showCampaign starts the display, and has the campaign report to it.
func showCampaign(c *cli.Context, cfg *campaign.Config) *progress.Pool {
	whole, width := progress.Job{Unit: "games"}, 0
	if len(cfg.Goals) == 1 {
		whole.Unit = "game"
	}
	if cfg.For > 0 {
		whole.Deadline = time.Now().Add(cfg.For)
	}
	for _, goal := range cfg.Goals {
		width = max(width, len(goal.Game.DirName()))
	}
	display := progress.StartPool(c.App.ErrWriter, whole)
	cfg.Notice = func(line string) { display.Note("nimseq: " + line) }
	cfg.OnNews = func(n campaign.News) {
		if n.Kind == campaign.SetAside {
			n.Text = "set aside: " + n.Text
		}
		cfg.Notice(n.Game + ": " + n.Text)
	}
	cfg.Progress = func(p campaign.Progress) {
		parts := make([]progress.Part, len(p.Running))
		for i, r := range p.Running {
			parts[i] = progress.Part{Job: progress.Job{Label: fmt.Sprintf("%-*s", width, r.Game.DirName()), Unit: "heaps", Total: r.Goal},
				Done: r.Heaps, Detail: detailOf(r.Progress)}
			if r.Threads > 1 {
				parts[i].Detail += ", " + quantity.Plural(r.Threads, "thread")
			}
		}
		done := p.Solved + p.Stopped + p.SetAside
		totals := fmt.Sprintf("%s to go, %s solved", quantity.Count(p.Games-done), quantity.Count(p.Solved))
		if p.Unscreened > 0 {
			totals += ", " + quantity.Count(p.Unscreened) + " to screen"
		}
		if p.SetAside > 0 {
			totals += ", " + quantity.Count(p.SetAside) + " set aside"
		}
		display.Set(uint64(p.Games), totals, parts)
	}
	return display
}

// refuseCampaignFlags is for a single run, which would otherwise ignore them.
func refuseCampaignFlags(c *cli.Context) error {
	for _, flag := range campaignFlags() {
		if name := flag.Names()[0]; c.IsSet(name) {
			return errors.New("--" + name + " is for a campaign; name several games or a family, or give a campaign's --dir")
		}
	}
	return nil
}
