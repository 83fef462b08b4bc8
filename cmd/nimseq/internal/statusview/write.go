package statusview

import (
	"fmt"
	"math"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine/status"
)

// usualSilence is the most seconds for which a process that is at work says nothing.
const usualSilence = 10

// IsLive reports whether anything is going on.
func (p *Process) IsLive() bool { return p.Live }

func (p *Process) headline() string {
	switch {
	case !p.Live:
		return "not running"
	case p.Host == nil:
		return "running"
	}
	return fmt.Sprintf("running on %s as process %d, with %s", tabular.OneLine(*p.Host), *p.PID, quantity.Plural(*p.Threads, "thread"))
}

func (p *Process) silent() bool { return p.Silence != nil && *p.Silence > usualSilence }

// Text gives a line to each thing that is known.
func (r *Run) Text() string {
	var text strings.Builder
	add := func(label, words string) { fmt.Fprintf(&text, "%-16s%s\n", label, tabular.OneLine(words)) }
	fmt.Fprintf(&text, "%s in %s is %s.\n\n", tabular.OneLine(r.Game), r.Dir, r.headline())
	add("Heaps", r.heapsInWords())
	if r.Doing != nil {
		add("Doing", r.doing())
	}
	if r.SaveAge != nil {
		add("Last save", quantity.Seconds(*r.SaveAge)+" ago")
	}
	add("Computed twice", percent(r.Twice))
	if r.Doing != nil {
		add("Limit", r.limitInWords())
	}
	if r.Bound != nil {
		add("Published bound", r.boundInWords())
	}
	return text.String()
}

func (r *Run) heapsInWords() string {
	heaps := quantity.Count(r.Heaps)
	switch {
	case r.Rate != nil:
		return fmt.Sprintf("%s, at %s heaps/s", heaps, quantity.Short(*r.Rate))
	case r.solved:
		return heaps + ", which prove a period"
	case r.Live && r.Doing == nil:
		return heaps + " at the last save; the process has not said how far it is now"
	}
	return heaps
}

func (r *Run) doing() string {
	if r.silent() {
		return fmt.Sprintf("%s, but silent for %s", *r.Doing, quantity.Seconds(*r.Silence))
	}
	return string(*r.Doing)
}

func (r *Run) limitInWords() string {
	switch {
	case r.byDeadline:
		return "its time is up in " + quantity.Seconds(*r.ToLimit)
	case r.Limit == nil:
		return "none"
	}
	return quantity.Power(*r.Limit) + " heaps" + inAbout(r.ToLimit)
}

func (r *Run) boundInWords() string {
	bound := quantity.Power(*r.Bound) + " heaps"
	if r.Heaps > *r.Bound {
		return bound + ", passed"
	}
	return bound + inAbout(r.ToBound)
}

func inAbout(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return ", in about " + quantity.Seconds(*seconds)
}

// percent rounds down, so that 100% means all.
func percent(share float64) string { return fmt.Sprintf("%g%%", math.Floor(1000*share)/10) }

// Text has a row for each game that is running.
func (c *Campaign) Text() string {
	text := fmt.Sprintf("%s is %s.\n", c.Dir, c.headline())
	if c.silent() {
		text += fmt.Sprintf("It has been silent for %s.\n", quantity.Seconds(*c.Silence))
	}
	if n := c.Counts; n != nil && n.All > 0 {
		text += fmt.Sprintf("%s: %s to go, %s solved, %s stopped, %s set aside.\n", quantity.Plural(n.All, "game"),
			quantity.Count(n.All-n.Solved-n.Stopped-n.SetAside), quantity.Count(n.Solved), quantity.Count(n.Stopped), quantity.Count(n.SetAside))
	}
	if c.ToLimit != nil {
		text += fmt.Sprintf("Its time is up in %s.\n", quantity.Seconds(*c.ToLimit))
	}
	if len(c.Games) > 0 {
		text += "\n" + c.table().Text()
	}
	return text
}

func (c *Campaign) table() *tabular.Table {
	return tabular.New(c.Games, []tabular.Column[Run]{
		{Title: "game", Cell: func(r Run) tabular.Cell { return tabular.Text(r.Game) }},
		{Title: "heaps", Cell: func(r Run) tabular.Cell { return tabular.Count(r.Heaps) }},
		{Title: "heaps/s", Cell: func(r Run) tabular.Cell { return tabular.Optional(r.Rate, tabular.Rate) }},
		{Title: "last save", Cell: func(r Run) tabular.Cell { return tabular.Optional(r.SaveAge, tabular.Seconds) }},
		{Title: "twice", Cell: func(r Run) tabular.Cell { return tabular.Figure(percent(r.Twice), "") }},
		{Title: "to limit", OmitEmpty: true, Cell: func(r Run) tabular.Cell { return tabular.Optional(r.ToLimit, tabular.Seconds) }},
		{Title: "to bound", OmitEmpty: true, Cell: func(r Run) tabular.Cell { return tabular.Optional(r.ToBound, tabular.Seconds) }},
		{Title: "process", OmitEmpty: true, Cell: c.otherProcess},
		{Title: "doing", Cell: func(r Run) tabular.Cell {
			return tabular.Optional(r.Doing, func(status.Activity) tabular.Cell { return tabular.Text(r.doing()) })
		}},
	})
}

// otherProcess names a run's process unless it is the campaign's.
func (c *Campaign) otherProcess(r Run) tabular.Cell {
	if r.Host == nil || c.Host != nil && *c.Host == *r.Host && *c.PID == *r.PID {
		return tabular.Cell{}
	}
	return tabular.Text(fmt.Sprintf("%d on %s", *r.PID, *r.Host))
}
