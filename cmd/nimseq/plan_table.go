package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine/atlas"
	"nimseq/engine/forecast"
)

// plans is the result of plan. Its JSON is promised to scripts.
type plans struct {
	Games []gamePlan `json:"games"`
}

type gamePlan struct {
	Game string `json:"game"`
	// Heaps is the target. It and the three after it are null if there is none. Of a range, these give the middle.
	Heaps         *uint64  `json:"heaps"`
	Seconds       *float64 `json:"seconds"`
	Memory        *uint64  `json:"memory"`
	Disk          *uint64  `json:"disk"`
	UsefulThreads int      `json:"useful_threads"`
	Obstacle      *string  `json:"obstacle"`
	Warnings      []string `json:"warnings"`
	TrialHeaps    uint64   `json:"trial_heaps"`
	Rate          float64  `json:"rate"`
	// Solved says that the trial or the run proved a period. The figures are then for that.
	Solved bool `json:"solved"`
	// Dir is the run that goes on, from heap From.
	Dir     *string           `json:"dir"`
	From    uint64            `json:"from"`
	Outlook *forecast.Outlook `json:"outlook"`
	// HeapsRange is for --for, and SecondsRange for any other target. Replay is in seconds of one core.
	HeapsRange   *forecast.Range `json:"heaps_range"`
	SecondsRange *forecast.Range `json:"seconds_range"`
	Replay       *forecast.Range `json:"replay_seconds_range"`

	// period is the proved one, in words, and published says that the tables list one.
	period    string
	published bool
	record    uint64
}

// planOf takes the time that was asked about, or 0.
func planOf(subject planned, f *forecast.Forecast, span time.Duration) gamePlan {
	p := gamePlan{Game: subject.Game.String(), UsefulThreads: f.UsefulThreads, Warnings: f.Warnings, TrialHeaps: f.TrialHeaps,
		Rate: f.Rate, Solved: f.Period != nil, From: f.From, published: atlas.Lookup(subject.Game).Period != nil, record: subject.Record}
	if subject.dir != "" {
		p.Dir = &subject.dir
	}
	if f.Obstacle != "" {
		p.Obstacle = &f.Obstacle
	}
	if f.Outlook == "" {
		return p
	}
	p.Outlook, p.Memory, p.Disk, p.Replay = &f.Outlook, &f.Memory, &f.Disk, &f.Replay
	if p.Solved {
		p.period = fmt.Sprintf("period %s from heap %s", quantity.Count(f.Period.Period), quantity.Count(f.Period.Preperiod))
	}
	if span > 0 && !p.Solved {
		p.HeapsRange, p.Heaps = &f.Heaps, new(uint64(f.Heaps.Middle()))
		// A limit of nimseq's may end the run sooner.
		if p.Seconds = new(span.Seconds()); f.Seconds.Most < 0.99**p.Seconds {
			*p.Seconds = f.Seconds.Middle()
		}
		return p
	}
	p.SecondsRange, p.Seconds = &f.Seconds, new(f.Seconds.Middle())
	if subject.Heaps > 0 && span == 0 {
		p.Heaps = &subject.Heaps
	}
	return p
}

// cheaper puts the games with a time first, and goes by the rate where the times are the same.
func cheaper(a, b gamePlan) int {
	seconds := func(g gamePlan) float64 { return *cmp.Or(g.Seconds, new(math.Inf(1))) }
	return cmp.Or(cmp.Compare(seconds(a), seconds(b)), cmp.Compare(b.Rate, a.Rate))
}

// Table has a row for each game, and its warnings below.
func (p plans) Table() *tabular.Table {
	columns := []tabular.Column[gamePlan]{
		{Title: "game", Key: "game", Cell: func(g gamePlan) tabular.Cell { return tabular.Text(g.Game) }},
		{Title: "from", OmitEmpty: true, Cell: func(g gamePlan) tabular.Cell { return tabular.If(g.Dir != nil, tabular.Power(g.From)) }},
		{Title: "target", Key: "heaps", Cell: gamePlan.targetCell},
		{Title: "time", Key: "seconds", Cell: gamePlan.timeCell},
		{Title: "replay on one core", Cell: func(g gamePlan) tabular.Cell {
			return tabular.Optional(g.Replay, func(r forecast.Range) tabular.Cell { return tabular.Figure(quantity.Between(r.Least, r.Most), "") })
		}},
		{Title: "memory", Key: "memory", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Memory, tabular.Size) }},
		{Title: "disk", Key: "disk", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Disk, tabular.Size) }},
		{Title: "threads", Key: "useful_threads", Cell: func(g gamePlan) tabular.Cell { return tabular.Count(g.UsefulThreads) }},
		{Title: "heaps/s now", Key: "rate", Cell: func(g gamePlan) tabular.Cell { return tabular.Rate(g.Rate) }},
		{Title: "outlook", Cell: func(g gamePlan) tabular.Cell { return tabular.Text(g.outlook()) }},
		{Key: "obstacle", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Obstacle, tabular.Text) }},
		{Key: "outlook", Cell: func(g gamePlan) tabular.Cell { return tabular.Optional(g.Outlook, tabular.Text) }},
		{Key: "from", Cell: func(g gamePlan) tabular.Cell { return tabular.Count(g.From) }},
	}
	table := tabular.New(p.Games, slices.Concat(columns,
		rangeColumns("seconds", "%.3f", func(g gamePlan) *forecast.Range { return g.SecondsRange }),
		rangeColumns("heaps", "%.0f", func(g gamePlan) *forecast.Range { return g.HeapsRange }),
		rangeColumns("replay_seconds", "%.3f", func(g gamePlan) *forecast.Range { return g.Replay })))
	table.Notes = p.notes()
	return table
}

// rangeColumns give CSV the two ends of a range.
func rangeColumns(name, format string, of func(gamePlan) *forecast.Range) []tabular.Column[gamePlan] {
	column := func(key string, end func(forecast.Range) float64) tabular.Column[gamePlan] {
		return tabular.Column[gamePlan]{Key: key, Cell: func(g gamePlan) tabular.Cell {
			return tabular.Optional(of(g), func(r forecast.Range) tabular.Cell { return tabular.Figure("", fmt.Sprintf(format, end(r))) })
		}}
	}
	return []tabular.Column[gamePlan]{
		column("least_"+name, func(r forecast.Range) float64 { return r.Least }),
		column("most_"+name, func(r forecast.Range) float64 { return r.Most }),
	}
}

func (p plans) notes() (notes []string) {
	for _, g := range p.Games {
		if g.Obstacle != nil {
			notes = append(notes, g.Game+" cannot get there: "+*g.Obstacle+".")
		}
		for _, warning := range g.Warnings {
			notes = append(notes, g.Game+": "+warning+".")
		}
	}
	if slices.ContainsFunc(p.Games, func(g gamePlan) bool { return g.Seconds == nil }) {
		notes = append(notes, "Where nimseq knows no current published bound there is no record to pass; give --heaps or --for.")
	}
	return notes
}

func (g gamePlan) outlook() string {
	switch {
	case g.Obstacle != nil:
		return string(forecast.OutOfReach)
	case g.Solved && g.From >= g.TrialHeaps:
		return "solved: " + g.period
	case g.Solved:
		return "solved in the trial: " + g.period
	case g.Outlook != nil && *g.Outlook == forecast.Unknown:
		return string(forecast.Unknown)
	case g.HeapsRange == nil && g.Heaps != nil && g.From >= *g.Heaps:
		return "there already"
	case g.published:
		return "has a published period"
	case g.Heaps == nil || g.HeapsRange != nil && g.record == 0:
		return "no current bound"
	case g.HeapsRange != nil:
		return g.againstRecord()
	case len(g.Warnings) > 0:
		return "in reach, but see below"
	}
	return string(forecast.InReach)
}

func (g gamePlan) againstRecord() string {
	switch record := float64(g.record); {
	case g.HeapsRange.Least > record:
		return "past the published bound"
	case g.HeapsRange.Most > record:
		return "may pass the published bound"
	}
	return "short of the published bound"
}

// targetCell shows a target just past a power of two as that.
func (g gamePlan) targetCell() tabular.Cell {
	if g.Heaps == nil {
		return tabular.Cell{}
	}
	heaps := *g.Heaps
	switch power := quantity.Power(heaps - 1); {
	case g.HeapsRange != nil:
		return tabular.Figure(quantity.Short(g.HeapsRange.Least)+" to "+quantity.Short(g.HeapsRange.Most), fmt.Sprint(heaps))
	case power != quantity.Count(heaps-1):
		return tabular.Figure(power+"+1", fmt.Sprint(heaps))
	}
	return tabular.Power(heaps)
}

func (g gamePlan) timeCell() tabular.Cell {
	if r := g.SecondsRange; r != nil {
		return tabular.Figure(quantity.Between(r.Least, r.Most), fmt.Sprintf("%.3f", *g.Seconds))
	}
	return tabular.Optional(g.Seconds, tabular.Seconds)
}
