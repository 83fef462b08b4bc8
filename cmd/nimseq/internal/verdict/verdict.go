// Package verdict puts the result of a check into words: what was checked, what was not, and every fault.
package verdict

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/period"
	"nimseq/verify"
)

const (
	// rangesShown is how many ranges a line names. The JSON has them all.
	rangesShown = 6
	// A computation is announced if it takes this many seconds or, without an estimate, this many heaps.
	longSeconds, longHeaps = 5, 1 << 26
)

// Verdict is the result of checking a run directory or a certificate file.
type Verdict struct {
	Path string `json:"path"`
	// OK says that there was no fault in what was checked.
	OK bool `json:"ok"`
	*verify.Result
}

// New returns the verdict on what lies at path.
func New(path string, r *verify.Result) Verdict { return Verdict{path, len(r.Faults) == 0, r} }

// Estimate is the line that goes before a long computation. It is empty for a short one.
func Estimate(heaps uint64, seconds float64) string {
	switch {
	case seconds >= longSeconds:
		return fmt.Sprintf("replaying %s; estimate: about %s", quantity.Plural(heaps, "heap"), quantity.Seconds(math.Round(seconds)))
	case seconds == 0 && heaps >= longHeaps:
		return fmt.Sprintf("computing %s, which takes about as long as the run did; verify DIR checks a run a leg at a time",
			quantity.Plural(heaps, "heap"))
	}
	return ""
}

// list writes a heading with its items, if there are any.
func list(p *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(p, "\n%s:\n  - %s\n", heading, strings.Join(items, "\n  - "))
	}
}

// Text gives the verdict for a reader.
func (v Verdict) Text() string {
	var p strings.Builder
	var checked, unchecked []string
	isRun := v.Segments > 0
	switch {
	case isRun:
		fmt.Fprintf(&p, "%s: %s, %s heaps in %s\nDigest %s\n", v.Path, v.Game, quantity.Heaps(v.Heaps), quantity.Plural(v.Segments, "segment"), v.Digest)
		checked, unchecked = v.ofRun()
	case v.Period != nil:
		fmt.Fprintf(&p, "%s: %s has preperiod %s and period %s%s\n", v.Path, v.Game,
			quantity.Count(v.Period.Preperiod), quantity.Count(v.Period.Period), saltus(" with saltus ", v.Period.Saltus))
		checked = []string{fmt.Sprintf("heaps %s, computed from the rules by %s", span(verify.Range{To: v.Heaps}), by(v.Method))}
	case v.OK:
		fmt.Fprintf(&p, "%s: %s, no heaps yet\n", v.Path, v.Game)
	default:
		fmt.Fprintf(&p, "%s is refused.\n", v.Path)
	}
	if v.Period != nil {
		yes, no := v.ofPeriod(isRun)
		checked, unchecked = append(checked, yes...), append(unchecked, no...)
	}
	list(&p, "Checked", checked)
	list(&p, "Not checked", unchecked)
	if v.Receipts != nil {
		list(&p, "All receipts together", v.ofReceipts())
	}
	list(&p, "Faults", v.faults())
	fmt.Fprintf(&p, "\n%s\n", v.conclusion(isRun))
	return p.String()
}

func (v Verdict) faults() []string {
	var faults []string
	for _, f := range v.Faults {
		if f.File != v.Path {
			f.File = filepath.Join(v.Path, filepath.FromSlash(f.File))
		}
		damage := &checkpoint.Damage{File: f.File, From: f.From, To: f.To, Problem: f.Problem}
		faults = append(faults, fmt.Sprintf("%v\n    Next: %s.", damage, f.Next))
	}
	return faults
}

// complete reports whether the period or the bound rests on nothing that was not checked.
func (v Verdict) complete() bool {
	return v.Period != nil && v.Period.Complete || v.Bound != nil && v.Bound.Complete
}

// known is the coverage of this call, with that of the receipts if there are any.
func (v Verdict) known() verify.Coverage {
	if v.Receipts != nil {
		return v.Receipts.Coverage
	}
	return v.Coverage
}

func (v Verdict) ofRun() (checked, unchecked []string) {
	checked = []string{fmt.Sprintf("the chain of %s, and the checksums of the saves, and of %s of values or restart points",
		quantity.Plural(v.Segments, "record"), quantity.Plural(v.Files, "file"))}
	if c := v.Coverage; c.Heaps > 0 {
		checked = append(checked, fmt.Sprintf("heaps %s (%s), replayed by %s: digests, counts, record values, zeros, anchors and stored values",
			spans(c.Replayed), v.share(c.Heaps), by(v.Method)))
		if c.Joints > 0 {
			checked = append(checked, quantity.Plural(c.Joints, "joint")+": the replay arrived at the stored window, counts and rare heaps")
		}
	}
	known := v.known()
	if len(known.NotReplayed) > 0 {
		why := "not replayed; --all does so"
		if !v.OK {
			why = "not replayed, or not without a fault"
		}
		unchecked = append(unchecked, fmt.Sprintf("heaps %s (%s): %s", spans(known.NotReplayed), v.share(v.Heaps-known.Heaps), why))
	}
	if n := len(known.Replayed); n > 0 && known.Replayed[n-1].To > known.Joined {
		unchecked = append(unchecked, "the restart point that a replay began at, unless another replay arrived at it")
	}
	if known.PlainHeaps == 0 && known.Heaps > 0 {
		unchecked = append(unchecked, "the engine itself; --plain replays with code that shares nothing with it")
	}
	if r := v.Receipts; r != nil && len(r.ValuesLeft) > 0 {
		unchecked = append(unchecked, fmt.Sprintf("the stored values of heaps %s, which no receipt covers; --all does so", spans(r.ValuesLeft)))
	}
	if r := v.Receipts; r != nil && len(r.AnchorsLeft) > 0 {
		unchecked = append(unchecked, fmt.Sprintf("the anchors of heaps %s, on which the bound rests and which no receipt covers; --all does so", spans(r.AnchorsLeft)))
	}
	if b := v.Bound; b != nil {
		checked = append(checked, "the bound, derived again from the first values, the records and the anchors: every eventual period has preperiod + period > "+
			quantity.Count(b.ExcludedThrough))
		if !b.Complete && len(known.NotReplayed) > 0 {
			unchecked = append(unchecked, "the records and anchors of the heaps not replayed, on which the bound rests")
		}
	} else if v.Period == nil {
		unchecked = append(unchecked, "the period or the bound, because of the faults below")
	}
	return checked, unchecked
}

// conditions says what the theorems that allow a saltus ask for beside their window.
var conditions = map[period.Kind]string{
	period.Frontier: "the options by repeating digits repeat as well",
	period.Austin:   "every lower value has a witness, and no heap has a rival",
}

// saltus writes a saltus after some words, or nothing if it is 0.
func saltus(words string, s uint64) string {
	if s == 0 {
		return ""
	}
	return words + quantity.Count(s)
}

func (v Verdict) ofPeriod(isRun bool) (checked, unchecked []string) {
	p, count := v.Period, quantity.Count[uint64]
	checked = []string{fmt.Sprintf("the %s certificate: G(n + %s) = G(n)%s for %s <= n < %s, on exact values",
		p.Kind, count(p.Period), saltus(" + ", p.Saltus), count(p.Preperiod), count(p.Heaps-p.Period))}
	if words, ok := conditions[p.Kind]; ok {
		checked = append(checked, fmt.Sprintf("%s, for the period %s from heap %s", words, count(p.Multiple*p.Period), count(p.Start)))
	}
	if p.Preperiod > 0 {
		checked = append(checked, fmt.Sprintf("the preperiod %s is exact: G(%s)%s differs from G(%s)",
			count(p.Preperiod), count(p.Preperiod-1), saltus(" + ", p.Saltus), count(p.Preperiod-1+p.Period)))
	}
	checked = append(checked, fmt.Sprintf("the period %s is the least: no proper divisor of it is a period", count(p.Period)))
	if isRun && !p.Complete {
		unchecked = append(unchecked, fmt.Sprintf("that the certificate's values are the game's, where not replayed: they come from the run's "+
			"files, or from its restart points by %s", by(p.Method)))
	}
	if s := p.Space; s != nil {
		rare := fmt.Sprintf("no heap after %s is rare under mask %#x", count(s.LastRare), s.Mask)
		if p.Complete {
			checked = append(checked, rare)
		} else {
			checked = append(checked, rare+", by the run's value counts")
			unchecked = append(unchecked, "those counts, where not replayed: that no later heap is rare rests on replay")
		}
		witnesses := "have every witness within the depth searched, " + count(s.Depth)
		if len(p.Unwitnessed) == 0 {
			checked = append(checked, fmt.Sprintf("heaps %s %s", span(verify.Range{From: p.End, To: p.Heaps}), witnesses))
		} else {
			needs := "replay"
			if len(v.known().NotReplayed) == 0 {
				needs = "--all or --plain, which look for them where the engine has gone deeper"
			}
			unchecked = append(unchecked, fmt.Sprintf("that heaps %s %s: that rests on %s", spans(p.Unwitnessed), witnesses, needs))
		}
	}
	if isRun {
		unchecked = append(unchecked, "the report's lists of exceptions, which are no part of the proof")
	}
	return checked, unchecked
}

func (v Verdict) ofReceipts() []string {
	r := v.Receipts
	lines := []string{quantity.Plural(r.Count, "receipt")}
	if r.Machines > 0 {
		lines[0] += " from " + quantity.Plural(r.Machines, "machine")
	}
	if r.Heaps > 0 {
		lines = append(lines,
			fmt.Sprintf("heaps %s are replayed: %s of the run, and %s by the plain verifier", spans(r.Replayed), v.share(r.Heaps), v.share(r.PlainHeaps)),
			fmt.Sprintf("%s checked; %s from heap 0 on rest on no unchecked restart point", quantity.Plural(r.Joints, "joint"), quantity.Plural(r.Joined, "heap")))
	}
	if len(r.Ignored) > 0 {
		lines = append(lines, fmt.Sprintf("ignored as damaged, or for other records, values, anchors or states: %s, the first being %s", quantity.Plural(len(r.Ignored), "file"), r.Ignored[0]))
	}
	return lines
}

func (v Verdict) conclusion(isRun bool) string {
	switch {
	case !v.OK:
		return "FAILED: " + quantity.Plural(len(v.Faults), "fault") + "."
	case !isRun && v.Period != nil:
		return "OK: the period is proved."
	case v.Period != nil && v.Period.Complete:
		return "OK: every heap is replayed from heap 0, and the period is proved."
	case v.Bound != nil && v.Bound.Complete:
		return "OK: every heap is replayed from heap 0, and the bound holds."
	}
	return "OK: no fault in what was checked."
}

func by(method verify.Method) string {
	if method == verify.Plain {
		return "the plain verifier"
	}
	return "the engine"
}

func span(r verify.Range) string { return quantity.Count(r.From) + " to " + quantity.Count(r.To-1) }

func spans(ranges []verify.Range) string {
	var parts []string
	for _, r := range ranges[:min(len(ranges), rangesShown)] {
		parts = append(parts, span(r))
	}
	if len(ranges) > rangesShown {
		parts = append(parts, fmt.Sprintf("%d more ranges", len(ranges)-rangesShown))
	}
	return strings.Join(parts, " and ")
}

// share never rounds a part to none or to all.
func (v Verdict) share(heaps uint64) string {
	switch percent := 100 * float64(heaps) / float64(v.Heaps); {
	case heaps == 0:
		return "0%"
	case heaps == v.Heaps:
		return "100%"
	case percent < 0.1:
		return "under 0.1%"
	case percent > 99.9:
		return "over 99.9%"
	default:
		return fmt.Sprintf("%.1f%%", percent)
	}
}
