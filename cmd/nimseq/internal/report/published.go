package report

import (
	"fmt"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/atlas"
	"nimseq/engine/game"
)

// Published is what others know of a game, in its own heaps, held against one search.
type Published struct {
	// G(n + Shift) of the game is G(n) of its StandardForm, and of its ReducedForm.
	StandardForm    string        `json:"standard_form,omitempty"`
	ReducedForm     string        `json:"reduced_form,omitempty"`
	Shift           uint64        `json:"standard_shift"`
	PublishedPeriod *atlas.Period `json:"published_period"`
	Bounds          []Bound       `json:"published_bounds"`
	// OlderBounds may since have been passed by others, so passing one is no record.
	OlderBounds []atlas.Bound `json:"older_bounds,omitempty"`

	// rule is nil where nothing has been looked up.
	rule  *game.Game
	known atlas.Entry
}

// Bound is a published search held against this one.
type Bound struct {
	atlas.Bound
	Passed bool `json:"passed"`
	// SecondsToPass is at the present rate, which falls as the heaps grow where there is no sparse space.
	// It is null once passed, or where no rate is known.
	SecondsToPass *float64 `json:"seconds_to_pass"`
}

// lookUp holds what is published against a search that has so many heaps, and gains rate a second.
func lookUp(g game.Game, heaps uint64, rate float64, sparse bool) Published {
	known := atlas.Lookup(g)
	form, shift := g.Standard()
	reduced, _ := g.Reduced()
	p := Published{StandardForm: form.String(), ReducedForm: reduced.String(), Shift: shift, PublishedPeriod: known.Period,
		Bounds: []Bound{}, OlderBounds: known.OlderBounds, rule: &g, known: known}
	for _, published := range known.Bounds {
		b := Bound{Bound: published, Passed: heaps > published.Heaps}
		if !b.Passed && rate > 0 {
			b.SecondsToPass = new(float64(b.Heaps+1-heaps) / rate)
			if !sparse {
				// Each heap then costs in proportion to its size.
				*b.SecondsToPass *= float64(b.Heaps+1+heaps) / float64(2*max(heaps, 1))
			}
		}
		p.Bounds = append(p.Bounds, b)
	}
	return p
}

// FileName is a name for the files of the game.
func (p *Published) FileName() string { return p.rule.DirName() }

// cite names the source of a figure that is given for the game called name.
func cite(c atlas.Credit, name string) string {
	text := c.Source
	if c.Date != "" {
		text += ", " + c.Date
	}
	if c.ListedAs != name {
		text += ", listed as " + c.ListedAs
	}
	if c.Note != "" {
		text += "; " + c.Note
	}
	return text
}

// nearPower writes a bound, which a shift may have moved off a power of two, as 2^34+1.
func nearPower(heaps uint64) string {
	const mostShift = 8
	for power := uint64(1) << 12; power != 0; power <<= 1 {
		if off := int64(heaps - power); off != 0 && max(off, -off) <= mostShift {
			return fmt.Sprintf("%s%+d", quantity.Power(power), off)
		}
	}
	return quantity.Power(heaps)
}

const (
	noCurrentBound  = "we know of no current one, so no record is claimed"
	olderIsNoRecord = "others may since have gone further, so passing it is no record"
)

// difference says how a proved period stands to the published one.
func difference(preperiod, length uint64, published *atlas.Period) string {
	switch {
	case length != published.Period:
		return "another period"
	case preperiod < published.Preperiod:
		return "the same period, starting " + quantity.Plural(published.Preperiod-preperiod, "heap") + " earlier"
	case preperiod > published.Preperiod:
		return "the same period, starting " + quantity.Plural(preperiod-published.Preperiod, "heap") + " later"
	}
	return "the same"
}

func (r *Report) publishedFacts(f *facts) {
	if r.rule == nil {
		return
	}
	r.formFacts(f)
	name, earlier := r.rule.String(), r.known.Computed
	if p := r.PublishedPeriod; p != nil {
		f.add("Published", "period %s from heap %s (%s)", count(p.Period), count(p.Preperiod), cite(p.Credit, name))
		if ours := r.Period; ours != nil && ours.Proved {
			f.add("Published", "this search finds %s", difference(ours.Preperiod, ours.Period, p))
		} else if earlier != nil && earlier.Period > 0 {
			f.add("Published", "a longer run of nimseq found %s", difference(earlier.Preperiod, earlier.Period, p))
		}
	}
	for _, b := range r.Bounds {
		state := "not passed"
		if b.Passed {
			state = "passed by this run"
		} else if b.SecondsToPass != nil {
			state = "passing it would take " + quantity.Seconds(*b.SecondsToPass) + " more at the present rate"
			if r.Space == nil {
				state += ", which falls as the heaps grow"
			}
		}
		f.add("Published bound", "%s heaps: %s (%s)", nearPower(b.Heaps), state, cite(b.Credit, name))
	}
	if len(r.Bounds) == 0 && r.PublishedPeriod == nil && r.Period == nil {
		f.add("Published bound", noCurrentBound)
	}
	f.addOlder(r.OlderBounds, name)
	if earlier != nil && (r.Period == nil || !r.Period.Proved) && (earlier.Period > 0 || earlier.Heaps > r.Heaps) {
		f.add("Atlas", "%s", Earlier(*earlier, r.known.Bundle))
	}
}

// Earlier says what an earlier run of nimseq found, and where its bundle is.
func Earlier(r atlas.Result, bundle string) string {
	text := fmt.Sprintf("nimseq's atlas already has a search of %s heaps, with no period", nearPower(r.Heaps))
	if r.Period > 0 {
		text = fmt.Sprintf("nimseq has proved period %s from heap %s", count(r.Period), count(r.Preperiod))
	}
	if bundle != "" {
		text += "; the bundle is " + bundle + " in its source"
	}
	return text
}

// formFacts say of which plainer games this one has the values.
func (p *Published) formFacts(f *facts) {
	if p.Shift > 0 {
		f.add("Standard form", "%s, whose G(n) is this game's G(n + %d)", p.StandardForm, p.Shift)
	}
	if p.ReducedForm != p.StandardForm {
		f.add("Reduced form", "%s, which has the values of %s with fewer moves", p.ReducedForm, p.StandardForm)
	}
	if p.known.Root.Times > 1 {
		f.add("Repeats", "%s, with each value %d times over", p.known.Root.Form, p.known.Root.Times)
	}
}

func (f *facts) addOlder(bounds []atlas.Bound, name string) {
	for _, b := range bounds {
		f.add("Older bound", "%s heaps (%s); %s", nearPower(b.Heaps), cite(b.Credit, name), olderIsNoRecord)
	}
}
