package verdict

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/verify"
)

// Campaign is the result of checking each run of a campaign.
type Campaign struct {
	Path string `json:"path"`
	// OK says that every run was checked, and had no fault in what was.
	OK    bool      `json:"ok"`
	Games []Verdict `json:"games"`
	// NotStarted names the games that have no run yet.
	NotStarted []string    `json:"not_started"`
	NotChecked []Unchecked `json:"not_checked"`
}

// Unchecked is a run whose check could not be carried out.
type Unchecked struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

// NewCampaign returns the verdict on no runs yet.
func NewCampaign(path string) *Campaign {
	return &Campaign{Path: path, OK: true, Games: []Verdict{}, NotStarted: []string{}, NotChecked: []Unchecked{}}
}

// Add takes what verify.Run gave for one run.
func (c *Campaign) Add(path string, r *verify.Result, err error) {
	if err != nil {
		c.OK, c.NotChecked = false, append(c.NotChecked, Unchecked{path, err.Error()})
		return
	}
	c.OK, c.Games = c.OK && len(r.Faults) == 0, append(c.Games, New(path, r))
}

// Failed is the number of runs with a fault.
func (c *Campaign) Failed() (runs int) {
	for _, v := range c.Games {
		if !v.OK {
			runs++
		}
	}
	return runs
}

// Text gives a line for each run, and every fault in full.
func (c *Campaign) Text() string {
	var p strings.Builder
	var faults, unchecked []string
	whole, table := 0, tabwriter.NewWriter(&p, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "Run\tHeaps\tReplayed\tPlain\tVerdict") // A strings.Builder cannot fail.
	for _, v := range c.Games {
		known := v.known()
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", v.Path, quantity.Count(v.Heaps), v.share(known.Heaps), v.share(known.PlainHeaps), v.conclusion(true))
		if faults = append(faults, v.faults()...); v.complete() {
			whole++
		}
	}
	_ = table.Flush()
	for _, u := range c.NotChecked {
		unchecked = append(unchecked, u.Path+": "+u.Error)
	}
	if n := len(c.NotStarted); n > 0 {
		unchecked = append(unchecked, fmt.Sprintf("%s with no run yet, such as %s", quantity.Plural(n, "game"), c.NotStarted[0]))
	}
	list(&p, "Not checked", unchecked)
	list(&p, "Faults", faults)
	switch runs := quantity.Plural(len(c.Games)+len(c.NotChecked), "run"); {
	case c.Failed() > 0:
		fmt.Fprintf(&p, "\nFAILED: faults in %s of %s.\n", quantity.Count(c.Failed()), runs)
	case !c.OK:
		fmt.Fprintf(&p, "\nUNFINISHED: %s of %s could not be checked.\n", quantity.Count(len(c.NotChecked)), runs)
	default:
		fmt.Fprintf(&p, "\nOK: no fault in what was checked of %s; %s replayed whole from heap 0.\n", runs, quantity.Count(whole))
	}
	return p.String()
}
