package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"nimseq/checkpoint"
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
	// Check is the command that replays the run, and Reproduce the one that makes it anew.
	Check     string `json:"check_command"`
	Reproduce string `json:"reproduce_command"`
}

// WriteText writes the claim of a report that has a Run.
func (c *Claim) WriteText(w io.Writer) error {
	var f facts
	c.periodFacts(&f)
	f.add("Heaps", "%s", quantity.Heaps(c.Heaps))
	f.add("Largest value", "%s, first at heap %s", quantity.Count(c.MaxValue), count(c.MaxFirstHeap))
	c.spaceFacts(&f)
	c.publishedFacts(&f)
	c.provenance(&f)
	c.Run.troubleFacts(&f)
	if c.Replayed == 0 {
		f.add("Replayed", "0%% of the heaps, as far as receipts show")
	} else {
		f.add("Replayed", "%s of the heaps (%s); by the plain verifier, %s (%s)",
			c.share(c.Replayed), count(c.Replayed), c.share(c.ReplayedPlain), count(c.ReplayedPlain))
		f.add("Replayed", "%s", c.extent())
	}
	f.add("To check", "%s", c.Check)
	f.add("To check", "or, without the files, compare the digests with those of")
	f.add("To check", "%s", c.Reproduce)
	f.add("Record chain", "%s", c.Run.Chain)
	for _, t := range c.totals() {
		f.add("Digests", "%s  %s", t.Digest, "below heap "+quantity.Power(t.Heaps))
	}
	return f.write(w, "Claim for "+c.Title()+", under normal play", c.verdict())
}

// extent says whether the receipts cover all that the claim rests on, which is more than its heaps.
func (c *Claim) extent() string {
	switch {
	case c.Period != nil && c.ReplayedWhole:
		return "the whole proof: joined from heap 0, with every condition of the certificate confirmed"
	case c.Period != nil:
		return "not the whole proof; verify --receipts lists what is left"
	case c.ReplayedWhole:
		return "all that the bound rests on: joined from heap 0, with the anchors"
	}
	return "not all that the bound rests on; verify --receipts lists what is left"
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
	var versions, machines []string
	for _, s := range c.Run.Stretches {
		machine := fmt.Sprintf("%s, %s, %s, %s kernels", s.CPU, s.System, quantity.Plural(s.Threads, "thread"), s.Kernels)
		if !slices.Contains(machines, machine) {
			machines = append(machines, machine)
		}
		if !slices.Contains(versions, s.Version) {
			versions = append(versions, s.Version)
		}
	}
	for _, version := range versions {
		f.add("Versions", "nimseq %s", version)
	}
	for _, machine := range machines {
		f.add("Hardware", "%s", machine)
	}
	c.Run.timeFacts(f)
	if stretches := c.Run.Stretches; len(stretches) > 0 {
		ended := endOf(stretches[len(stretches)-1])
		f.add("Time", "from %s to %s UTC", stretches[0].Started.UTC().Format(time.DateTime), ended.UTC().Format(time.DateTime))
	}
}

func endOf(s checkpoint.Stretch) time.Time {
	return s.Started.Add(time.Duration(s.Seconds * float64(time.Second)))
}
