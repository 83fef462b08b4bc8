package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine"
	"nimseq/engine/atlas"
	"nimseq/engine/campaign"
	"nimseq/engine/forecast"
)

func planCommand() *cli.Command {
	return &cli.Command{
		Name:      "plan",
		Usage:     "say what it would take to pass a game's record, or to reach a heap",
		ArgsUsage: "GAME...",
		Description: `
Computes each game for a few seconds, and foretells the time, memory, disk and threads of a run from
heap 0 on this machine, the cheapest first. It warns of what would stop the run, and stores nothing.
The machine should be otherwise idle.

Examples:
  nimseq plan grundy 0.007 0.167
  nimseq plan open --threads 1
  nimseq plan 0.06 --heaps 2^24`,
		Flags: []cli.Flag{
			goalFlag("plan for `H` heaps (default: record, which is just past the largest published bound)"),
			threadsFlag(), memoryFlag(),
			durationFlag("trial", "try each game for `TIME`, and a slow one for twice that (default: 3s)"),
			formatFlag(), jsonFlag(),
		},
		Action: plan,
	}
}

// plans is the result of plan. Its JSON is promised to scripts.
type plans struct {
	Games []gamePlan `json:"games"`
}

type gamePlan struct {
	Game string `json:"game"`
	// Heaps is the target. It and the three after it are null if there is none.
	Heaps         *uint64  `json:"heaps"`
	Seconds       *float64 `json:"seconds"`
	Memory        *uint64  `json:"memory"`
	Disk          *uint64  `json:"disk"`
	UsefulThreads int      `json:"useful_threads"`
	Obstacle      *string  `json:"obstacle"`
	Warnings      []string `json:"warnings"`
	TrialHeaps    uint64   `json:"trial_heaps"`
	Rate          float64  `json:"rate"`
	// Solved says that the trial proved a period. The figures are then for that.
	Solved bool `json:"solved"`

	// period is the one that the trial proved, in words, and published says that the tables list one.
	period    string
	published bool
}

func plan(c *cli.Context) error {
	args, err := arguments(c, 1, anyNumber)
	if err = cmp.Or(err, exclusive(c, "format", "json")); err != nil {
		return err
	}
	games, _, err := parseGames(args)
	if err != nil {
		return err
	}
	wanted := flagValue[goal](c, "heaps")
	wanted.record = wanted.heaps == 0
	goals := goalsOf(games, wanted)
	for _, goal := range goals {
		if err := (engine.Config{Game: &goal.Game, Dir: defaultDir(""), Heaps: goal.Heaps, Tuning: tuningOf(c)}).Check(); err != nil {
			return err
		}
	}

	display := progress.Start(c.App.ErrWriter, progress.Job{Unit: "games", Total: uint64(len(goals))})
	defer display.Stop()
	var result plans
	for i, goal := range goals {
		display.Set(uint64(i), "trying "+goal.Game.String())
		f, err := forecast.Plan(c.Context, goal.Forecast(), flagValue[time.Duration](c, "trial"), tuningOf(c))
		if err != nil {
			return fmt.Errorf("%s: %w", goal.Game, err)
		}
		result.Games = append(result.Games, planOf(goal, f))
	}
	display.Stop()
	slices.SortStableFunc(result.Games, cheaper)
	return printTable(c, result)
}

func planOf(goal campaign.Goal, f *forecast.Forecast) gamePlan {
	p := gamePlan{Game: goal.Game.String(), UsefulThreads: f.UsefulThreads, Warnings: f.Warnings,
		TrialHeaps: f.TrialHeaps, Rate: f.Rate, Solved: f.Period != nil, published: atlas.Lookup(goal.Game).Period != nil}
	if goal.Heaps > 0 {
		p.Heaps = &goal.Heaps
	}
	if goal.Heaps > 0 || p.Solved {
		p.Seconds, p.Memory, p.Disk = &f.Seconds, &f.Memory, &f.Disk
	}
	if p.Solved {
		p.period = fmt.Sprintf("period %s from heap %s", quantity.Count(f.Period.Period), quantity.Count(f.Period.Preperiod))
	}
	if f.Obstacle != "" {
		p.Obstacle = &f.Obstacle
	}
	return p
}

// cheaper puts the games with a time first, and the others by their rate.
func cheaper(a, b gamePlan) int {
	switch {
	case a.Seconds != nil && b.Seconds != nil:
		return cmp.Compare(*a.Seconds, *b.Seconds)
	case a.Seconds != nil:
		return -1
	case b.Seconds != nil:
		return 1
	}
	return cmp.Compare(b.Rate, a.Rate)
}

// Table has a row for each game, and its warnings below.
func (p plans) Table() *tabular.Table {
	table := tabular.New(p.Games, []tabular.Column[gamePlan]{
		{Title: "game", Key: "game", Cell: func(g gamePlan) tabular.Cell { return tabular.Text(g.Game) }},
		{Title: "target", Key: "heaps", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Heaps, targetCell) }},
		{Title: "time", Key: "seconds", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Seconds, tabular.Seconds) }},
		{Title: "memory", Key: "memory", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Memory, tabular.Size) }},
		{Title: "disk", Key: "disk", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Disk, tabular.Size) }},
		{Title: "threads", Key: "useful_threads", Cell: func(g gamePlan) tabular.Cell { return tabular.Count(g.UsefulThreads) }},
		{Title: "heaps/s now", Key: "rate", Cell: func(g gamePlan) tabular.Cell {
			return tabular.Figure(quantity.Short(g.Rate), fmt.Sprintf("%.0f", g.Rate))
		}},
		{Title: "outlook", Cell: func(g gamePlan) tabular.Cell { return tabular.Text(g.outlook()) }},
		{Key: "obstacle", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Obstacle, tabular.Text) }},
	})
	for _, g := range p.Games {
		if g.Obstacle != nil {
			table.Notes = append(table.Notes, g.Game+" cannot get there: "+*g.Obstacle+".")
		}
		for _, warning := range g.Warnings {
			table.Notes = append(table.Notes, g.Game+": "+warning+".")
		}
	}
	if slices.ContainsFunc(p.Games, func(g gamePlan) bool { return g.Seconds == nil }) {
		table.Notes = append(table.Notes, "Where nimseq knows no current published bound there is no record to pass; give --heaps.")
	}
	return table
}

func (g gamePlan) outlook() string {
	switch {
	case g.Obstacle != nil:
		return "out of reach"
	case g.Solved:
		return "solved in the trial: " + g.period
	case g.published:
		return "has a published period"
	case g.Heaps == nil:
		return "no current bound"
	case len(g.Warnings) > 0:
		return "see below"
	}
	return "in reach"
}

// targetCell shows a target just past a power of two as that.
func targetCell(heaps uint64) tabular.Cell {
	if power := quantity.Power(heaps - 1); power != quantity.Count(heaps-1) {
		return tabular.Figure(power+"+1", fmt.Sprint(heaps))
	}
	return tabular.Power(heaps)
}
