package report

import (
	"fmt"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/atlas"
	"nimseq/engine/game"
)

// The statuses of a game in the atlas.
const (
	solved   = "solved"
	unsolved = "open"
	unlisted = "unlisted"
)

// ownSource sets our own figures apart from the published ones.
const ownSource = "computed by nimseq"

// Known is the result of the games command.
type Known struct {
	Games []*knownGame `json:"games"`
}

type knownGame struct {
	Game         string `json:"game"`
	Name         string `json:"name,omitempty"`
	StandardForm string `json:"standard_form"`
	Shift        uint64 `json:"standard_shift"`
	ReducedForm  string `json:"reduced_form"`
	// The game has each value of Root so many times over, after its shift.
	Root    string `json:"root"`
	Repeats uint64 `json:"repeats"`
	// Cousins are the other games that a Choice has folded into this row.
	Cousins []string `json:"cousins,omitempty"`
	Status  string   `json:"status"`
	// Period is the published one, or else ours.
	Period      *atlas.Period `json:"period"`
	ListedOpen  *atlas.Credit `json:"listed_open"`
	Bounds      []atlas.Bound `json:"published_bounds"`
	OlderBounds []atlas.Bound `json:"older_bounds"`
	Computed    *ownResult    `json:"computed"`

	published Published
}

type ownResult struct {
	Source string `json:"source"`
	Date   string `json:"date"`
	// ComputedAs is the game that was run, whose RareHeaps and Digest these are.
	ComputedAs      string             `json:"computed_as"`
	Heaps           uint64             `json:"heaps"`
	MaxValue        uint64             `json:"max_value"`
	RareHeaps       *uint64            `json:"rare_heaps"`
	Period          *Period            `json:"period"`
	ExcludedThrough *uint64            `json:"excluded_through"`
	Digest          *checkpoint.Digest `json:"digest"`
	// Bundle is a path within nimseq's source.
	Bundle string `json:"bundle,omitempty"`
}

// provedPeriod is the period of a result, or nil.
func provedPeriod(r atlas.Result) *Period {
	if r.Period == 0 {
		return nil
	}
	return &Period{Preperiod: r.Preperiod, Period: r.Period, Proved: true, Certificate: &r.Certificate}
}

// Know looks games up in the atlas.
func Know(games []game.Game) *Known {
	k := &Known{Games: []*knownGame{}}
	for _, g := range games {
		p := lookUp(g, 0, 0, false)
		e := p.known
		entry := &knownGame{Game: g.String(), Name: g.Name(), StandardForm: p.StandardForm, Shift: p.Shift, ReducedForm: p.ReducedForm,
			Root: e.Root.Form.String(), Repeats: e.Root.Times, published: p,
			Status: unlisted, Period: e.Period, ListedOpen: e.Open, Bounds: e.Bounds, OlderBounds: e.OlderBounds}
		if e.Computed != nil {
			entry.addOwn(*e.Computed)
			entry.Computed.Bundle = e.Bundle
		}
		if entry.Period != nil {
			entry.Status = solved
		} else if e.Open != nil || e.Computed != nil {
			entry.Status = unsolved
		}
		k.Games = append(k.Games, entry)
	}
	return k
}

func (g *knownGame) addOwn(r atlas.Result) {
	g.Computed = &ownResult{Source: ownSource, Date: r.Date, ComputedAs: r.Game,
		Heaps: r.Heaps, MaxValue: r.MaxValue, RareHeaps: r.RareHeaps, Period: provedPeriod(r)}
	switch {
	case r.Period == 0:
		g.Computed.ExcludedThrough, g.Computed.Digest = &r.ExcludedThrough, &r.Digest
	case g.Period == nil:
		g.Period = &atlas.Period{Preperiod: r.Preperiod, Period: r.Period, Credit: atlas.Credit{Source: ownSource, Date: r.Date, ListedAs: r.Game}}
	}
}

func (g *knownGame) hasPublishedPeriod() bool { return g.Period != nil && g.Period.Source != ownSource }

// dissent says how our own period differs from the published one, if it does.
func (g *knownGame) dissent() string {
	if !g.hasPublishedPeriod() || g.Computed == nil || g.Computed.Period == nil {
		return ""
	}
	ours := g.Computed.Period
	if ours.Preperiod == g.Period.Preperiod && ours.Period == g.Period.Period {
		return ""
	}
	return fmt.Sprintf("nimseq proves %s: period %s from heap %s", difference(ours.Preperiod, ours.Period, g.Period), count(ours.Period), count(ours.Preperiod))
}

// Text gives all that is known of the first game, in words.
func (k *Known) Text() string {
	g := k.Games[0]
	return g.facts().text((&Report{Game: &g.Game, Name: g.Name}).Title(), g.verdict())
}

func (g *knownGame) verdict() string {
	switch {
	case g.dissent() != "":
		return "Solved, but nimseq's figures differ from the published ones."
	case g.Period != nil:
		return fmt.Sprintf("Solved: period %s from heap %s.", count(g.Period.Period), count(g.Period.Preperiod))
	case g.ListedOpen != nil:
		return "Open: no period is known."
	case atlas.Tabulated(*g.published.rule) != "":
		return "No period is known to nimseq. Flammenkamp's table covers the game, but we do not hold its row."
	case g.Computed != nil:
		return "Open as far as nimseq has searched, and in no published table that we know."
	}
	return "Unlisted: it is in no table that we hold. `nimseq period` looks for its period."
}

func (g *knownGame) facts() (f facts) {
	if g.Shift == 0 {
		f.add("Standard form", "%s", g.StandardForm)
	}
	g.published.formFacts(&f)
	if p := g.Period; g.hasPublishedPeriod() {
		year := ""
		if p.Solved > 0 {
			year = fmt.Sprint(", solved in ", p.Solved)
		}
		f.add("Published", "period %s from heap %s%s (%s)", count(p.Period), count(p.Preperiod), year, cite(p.Credit, g.Game))
	}
	if g.ListedOpen != nil {
		f.add("Published", "unsolved (%s)", cite(*g.ListedOpen, g.Game))
	}
	for _, b := range g.Bounds {
		f.add("Published bound", "%s heaps (%s)", nearPower(b.Heaps), cite(b.Credit, g.Game))
	}
	if g.Period == nil && len(g.Bounds) == 0 {
		f.add("Published bound", noCurrentBound)
	}
	f.addOlder(g.OlderBounds, g.Game)
	if g.Computed != nil {
		g.ownFacts(&f)
	}
	return f
}

func (g *knownGame) ownFacts(f *facts) {
	const label = "Our own result"
	r, whose := g.Computed, ""
	if r.ComputedAs != g.Game {
		whose = " of " + r.ComputedAs
	}
	f.add(label, "%s, %s, in a run%s", ownSource, r.Date, whose)
	if p := r.Period; p == nil {
		f.add(label, "no period in %s: every eventual period has preperiod + period > %s", quantity.Plural(r.Heaps, "heap"), count(*r.ExcludedThrough))
	} else if f.add(label, "period %s from heap %s, by a %s certificate", count(p.Period), count(p.Preperiod), *p.Certificate); g.hasPublishedPeriod() {
		f.add(label, "beside the published figures, that is %s", difference(p.Preperiod, p.Period, g.Period))
	}
	f.add(label, "largest value %s", count(r.MaxValue))
	if r.RareHeaps != nil {
		f.add(label, "%s%s, without heap 0", quantity.Plural(*r.RareHeaps, "rare heap"), whose)
	}
	if r.Digest != nil {
		f.add(label, "digest%s %s", whose, r.Digest)
	}
	if r.Bundle != "" {
		f.add(label, "its bundle is %s in nimseq's source", r.Bundle)
	}
}
