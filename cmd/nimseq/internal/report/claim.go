package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/page"
	"nimseq/cmd/nimseq/internal/quantity"
)

// Claim is what one sends to the keeper of a table: a run's report, and how to check it.
type Claim struct {
	*Report
	// Replayed is the number of heaps that receipts show to have been computed again, and
	// ReplayedPlain the number of those that the plain verifier did.
	Replayed      uint64 `json:"replayed_heaps"`
	ReplayedPlain uint64 `json:"replayed_plain_heaps"`
	// ReplayedWhole says that the receipts join from heap 0, and bear out all that the period or the bound rests on.
	ReplayedWhole bool `json:"replayed_whole"`
	// Check is the command that replays the run where it lies. On another machine CheckBundle replays a bundle
	// of it, and Reproduce makes it anew.
	Check       string `json:"check_command"`
	CheckBundle string `json:"check_bundle_command"`
	Reproduce   string `json:"reproduce_command"`
	Author      string `json:"author,omitempty"`
}

// Text gives the claim of a report that has a Run. It fits a screen, and leaves the details to the JSON.
func (c *Claim) Text() string {
	var f facts
	c.standing().publishedFacts(&f)
	if !slices.ContainsFunc(f, func(fact page.Fact) bool { return strings.HasPrefix(fact.Label, "Published") }) {
		f.add("Published", "no period that we know of")
	}
	if c.proof != nil {
		f.add("Certificate", "%s, on %s", c.proof.Kind, quantity.Plural(c.proof.Heaps, "heap"))
	}
	f.add("Largest value", "%s, first at heap %s", quantity.Count(c.MaxValue), count(c.MaxFirstHeap))
	c.replayFacts(&f)
	c.provenance(&f)
	f.add("Digest", "%s", c.Digest)
	// A run stops once it notices its period, and another may notice it at another heap.
	outcome := "give that digest"
	if c.proof != nil {
		outcome = "prove that period"
		f.add("Digest", "of the first %s", quantity.Plural(c.Heaps, "heap"))
	}
	f.add("To check", "%s", c.Reproduce)
	f.add("To check", "must %s; or, with the bundle,", outcome)
	f.add("To check", "%s", c.CheckBundle)
	if c.Author != "" {
		f.add("Author", "%s", c.Author)
	}
	return f.text("Claim for "+c.Title()+", under normal play", c.verdict())
}

// standing is the report without what is published but bears on no record, and without the sender's prospects.
func (c *Claim) standing() *Report {
	r := *c.Report
	r.OlderBounds, r.Bounds = nil, slices.Clone(r.Bounds)
	for i := range r.Bounds {
		r.Bounds[i].SecondsToPass = nil
	}
	return &r
}

func (c *Claim) replayFacts(f *facts) {
	switch {
	case len(c.Run.Damage) > 0:
		f.add("Damage", "%v; no receipt counts until nimseq repair has mended it", c.Run.Damage[0])
	case c.Replayed == 0:
		f.add("Replayed", "0%% of the heaps, as far as receipts show")
	default:
		f.add("Replayed", "%s of the heaps; by the plain verifier, %s", c.share(c.Replayed), c.share(c.ReplayedPlain))
		f.add("Replayed", "%s", c.extent())
	}
}

// extent says whether the receipts cover all that the claim rests on, which is more than its heaps.
func (c *Claim) extent() string {
	switch {
	case c.Period != nil && c.ReplayedWhole:
		return "the whole proof: joined from heap 0, every condition confirmed"
	case c.Period != nil:
		return "not the whole proof"
	case c.ReplayedWhole:
		return "all that the bound rests on, joined from heap 0"
	}
	return "not all that the bound rests on"
}

// share rounds down, so that 100% means all.
func (c *Claim) share(heaps uint64) string {
	hundredths := math.Floor(1e4 * float64(heaps) / float64(c.Heaps))
	if hundredths == 0 && heaps > 0 {
		return "under 0.01%"
	}
	return fmt.Sprintf("%g%%", hundredths/100)
}

func (c *Claim) provenance(f *facts) {
	f.add("Version", "%s", c.Run.versions())
	processors := c.Run.lastAmong(func(s checkpoint.Stretch) string { return s.CPU })
	f.add("Computed", "in %s%s, on %s", quantity.Seconds(c.Run.Seconds), c.Run.lastDay(), processors)
	switch n := len(c.Run.Faults); {
	case slices.ContainsFunc(c.Run.Faults, checkpoint.Fault.IsUnsettled):
		f.add("In doubt", "a replay contradicts the run; nimseq run settles which is right")
	case n > 0:
		f.add("Computed", "with %s, after which it went back", quantity.Plural(n, "failed recheck"))
	}
}

func (r *Run) versions() string {
	return "nimseq " + r.lastAmong(func(s checkpoint.Stretch) string { return s.Version })
}

// lastAmong names something of the newest stretch, and counts what others the earlier ones had.
func (r *Run) lastAmong(name func(checkpoint.Stretch) string) string {
	last, names := "", map[string]bool{}
	for _, s := range r.Stretches {
		last = name(s)
		names[last] = true
	}
	last = cmp.Or(last, "(unknown)")
	if len(names) > 1 {
		return last + " and " + quantity.Plural(len(names)-1, "other")
	}
	return last
}

// lastDay reads on from the words on how a run was computed.
func (r *Run) lastDay() string {
	if len(r.Stretches) == 0 {
		return ""
	}
	return ", ending " + endOf(r.Stretches[len(r.Stretches)-1]).UTC().Format(time.DateOnly)
}

func endOf(s checkpoint.Stretch) time.Time {
	return s.Started.Add(time.Duration(s.Seconds * float64(time.Second)))
}
