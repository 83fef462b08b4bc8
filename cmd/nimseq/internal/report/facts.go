package report

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/page"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/period"
)

// count is short because nearly every figure goes through it.
var count = quantity.Count[uint64]

// verdict is the period or the bound, in a sentence.
func (r *Report) verdict() string {
	if r.live() && r.Heaps == 0 {
		return "The run has begun, and has not saved any heaps yet."
	}
	if p := r.Period; p != nil {
		text := "Period " + count(p.Period)
		if p.Saltus != 0 {
			text += " with saltus " + count(p.Saltus)
		}
		text += " from heap " + count(p.Preperiod)
		if p.Proved {
			return text + ", proved."
		}
		return fmt.Sprintf("%s: observed, not proved, in heaps %s to %s.", text, count(r.Opening.From), count(r.Heaps-1))
	}
	heaps := quantity.Plural(r.Heaps-r.Opening.From, "heap")
	if r.ExcludedThrough == nil {
		return "No period seen in " + heaps + "."
	}
	if r.SaltusPossible {
		return fmt.Sprintf("No period proved in %s: every eventual period without a saltus has preperiod + period > %s. "+
			"One with a saltus is not ruled out.", heaps, count(*r.ExcludedThrough))
	}
	return fmt.Sprintf("No period proved in %s: every eventual period has preperiod + period > %s.", heaps, count(*r.ExcludedThrough))
}

func (r *Report) live() bool { return r.Run != nil && r.Run.Live }

// facts is a table of labelled lines.
type facts []page.Fact

func (f *facts) add(label, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if n := len(*f); n > 0 && (*f)[n-1].Label == label {
		(*f)[n-1].Text += "\n" + text
		return
	}
	*f = append(*f, page.Fact{Label: label, Text: text})
}

func (r *Report) facts() (f facts) {
	if r.live() {
		f.add("Live", "a run is going on; this is its last save, and `nimseq status` says how far it is now")
	}
	r.lateRareFacts(&f)
	r.periodFacts(&f)
	r.valueFacts(&f)
	r.publishedFacts(&f)
	if r.Digest != nil {
		f.add("Digest", "%s", r.Digest)
	}
	if r.Run != nil {
		r.Run.timeFacts(&f)
		r.Run.storeFacts(&f)
		r.Run.troubleFacts(&f)
	}
	return f
}

// lateRareFacts come first, since a late rare heap is a discovery.
func (r *Report) lateRareFacts(f *facts) {
	if len(r.LateRare) == 0 {
		return
	}
	first, later := r.LateRare[0], r.LateRare[1:]
	text := fmt.Sprintf("heap %s, of value %d", count(first.Heap), first.Value)
	if len(later) > 0 {
		text += fmt.Sprintf(", and %s more up to heap %s", quantity.Count(len(later)), count(later[len(later)-1].Heap))
	}
	f.add("Late rare heap", "%s", text)
}

func (r *Report) periodFacts(f *facts) {
	if c := r.Candidate; c != nil && c.Needs <= r.Heaps {
		f.add("Candidate", "period %s has held since heap %s; it is not proved, but has the heaps for that, and `nimseq run` goes on with the check", count(c.Period), count(c.From))
	} else if c != nil {
		f.add("Candidate", "period %s has held since heap %s; it is not proved, and needs %s heaps", count(c.Period), count(c.From), count(c.Needs))
	}
	p := r.Period
	if p == nil {
		return
	}
	if c := r.proof; c != nil {
		f.add("Certificate", "%s: %s for %s <= n < %s, which takes %s",
			c.Kind, equation(c), count(c.Start), count(c.End), quantity.Plural(c.Heaps, "heap"))
		if c.Space != nil {
			f.add("Certificate", "no heap above %s is rare, and heaps %s to %s have witnesses within the certificate's bound, a part of at most %s",
				count(c.Space.LastRare), count(c.End), count(c.Heaps-1), count(c.Space.Depth))
		}
	}
	if r.Run != nil && p.Proved {
		r.Run.sampleFacts(f)
	}
	if len(p.Block) > 0 {
		f.add("Repeating block", "%s", strings.Trim(fmt.Sprint(p.Block), "[]"))
	}
	switch e := p.Exceptions; {
	case !p.Proved:
	case p.Preperiod == 0:
		f.add("Exceptions", "none")
	case e == nil:
		f.add("Exceptions", "the last heap at which G(n) differs from G(n + p), and from the periodic continuation, is %s; "+
			"the earlier ones are not listed for a preperiod or period this long", count(p.Preperiod-1))
	default:
		f.add("Exceptions", "%s differs from G(n + %s): %s", raised(p.Saltus), count(p.Period), listExceptions(e.Shift))
		f.add("Exceptions", "G(n) differs from the periodic continuation: %s", listExceptions(e.Continuation))
		f.add("Exceptions", "G(n) is a value that the periodic part never takes: %s", listExceptions(e.Absent))
	}
}

func listExceptions(l period.ExceptionList) string {
	if l.Count == 0 {
		return "none"
	}
	return listHeaps(l.Heaps, l.Count, l.Last, 40)
}

// listHeaps gives at most `most` heaps of a set. last is 0 if it is not known.
func listHeaps(first []uint64, total, last uint64, most int) string {
	if total > uint64(most) {
		first = first[:min(len(first), most/2)]
	}
	words := make([]string, len(first))
	for i, heap := range first {
		words[i] = strconv.FormatUint(heap, 10)
	}
	text := strings.Join(words, ", ")
	if total == uint64(len(first)) {
		return text
	}
	if len(first) > 0 {
		text += ", ... "
	}
	if last == 0 {
		return fmt.Sprintf("%s(%s in all)", text, count(total))
	}
	return fmt.Sprintf("%s(%s in all, the last %s)", text, count(total), count(last))
}

func (r *Report) valueFacts(f *facts) {
	f.add("Heaps", "%s", quantity.Heaps(r.Heaps-r.Opening.From))
	if len(r.Counts) == 0 {
		return
	}
	f.add("Largest value", "%s, first at heap %s", quantity.Count(r.MaxValue), count(r.MaxFirstHeap))
	const recordsShown = 6
	var records []string
	if len(r.Records) > recordsShown {
		records = append(records, fmt.Sprintf("(%s in all) ...", quantity.Count(len(r.Records))))
	}
	for _, record := range r.Records[max(len(r.Records)-recordsShown, 0):] {
		records = append(records, fmt.Sprintf("G(%d)=%d", record.Heap, record.Value))
	}
	f.add("Record values", "%s", strings.Join(records, " "))
	r.spaceFacts(f)
	if zeros := r.Counts[0]; zeros > 0 {
		var last uint64
		if zeros == uint64(len(r.Zeros)) {
			last = r.Zeros[zeros-1]
		}
		f.add("Zeros", "G(n) = 0 at n = %s", listHeaps(r.Zeros, zeros, last, 20))
	}
	if periods := r.ExcludedPeriods; len(periods) > 0 {
		f.add("Zeros exclude", "every period that divides a heap of value 0: %s",
			listHeaps(periods, uint64(len(periods)), periods[len(periods)-1], 200))
	}
	r.countFacts(f)
}

func (r *Report) spaceFacts(f *facts) {
	s := r.Space
	if s == nil {
		if len(r.Powers) > 0 && r.Period == nil {
			f.add("Sparse space", "none found")
		}
		return
	}
	if *r.RareHeaps == 0 {
		f.add("Rare heaps", "none but heap 0")
	} else {
		f.add("Rare heaps", "%s without heap 0, the last %s", quantity.Count(*r.RareHeaps), count(*r.LastRareHeap))
	}
	kind := "by value"
	if s.ByPosition {
		kind = "by value and position"
	}
	f.add("Sparse space", "mask %s, %s", r.MaskText(), kind)
	if s.DepthFrom < r.Heaps {
		f.add("Depth searched", "witnesses were sought, and found, among parts of at most %s, from heap %s on; "+
			"the least depth that would do was not measured", count(s.Depth), count(s.DepthFrom))
	}
}

// mask leaves out the bits above the largest value, as published masks do: they decide nothing.
func (r *Report) mask() uint32 { return uint32(r.Space.Mask) & (1<<bits.Len32(r.MaxValue) - 1) }

// MaskText is the mask in hexadecimal, and empty without a sparse space.
func (r *Report) MaskText() string {
	if r.Space == nil {
		return ""
	}
	return fmt.Sprintf("%#x", r.mask())
}

func (r *Report) countFacts(f *facts) {
	const countsShown = 32
	var words []string
	for v, n := range r.Counts[:min(len(r.Counts), countsShown)] {
		words = append(words, fmt.Sprintf("%d:%d", v, n))
	}
	if len(r.Counts) > countsShown {
		words = append(words[:countsShown/4], "...")
	}
	f.add("Value counts", "%s", strings.Join(words, " "))
	if r.Run != nil {
		f.add("Value counts", "(report --counts gives them all, at each power of two)")
	}
}

func (r *Run) sampleFacts(f *facts) {
	sample := "against the run's records, with no values, since none came cheaply"
	if r.ProofSample > 0 {
		sample = "in a sample of " + quantity.Plural(r.ProofSample, "pair") + " of values"
	}
	f.add("Checked", "this report checks the stored proof only %s; only nimseq verify checks it whole", sample)
}

func (r *Run) timeFacts(f *facts) {
	text := quantity.Seconds(r.Seconds)
	if n := len(r.Stretches); n > 1 {
		text += fmt.Sprintf(" in %s stretches", quantity.Count(n))
	}
	if r.Rate > 0 {
		text += fmt.Sprintf(", lately at %s heaps/s", quantity.Short(r.Rate))
	}
	f.add("Time", "%s", text)
}

func (r *Run) storeFacts(f *facts) {
	f.add("Directory", "%s", r.Dir)
	f.add("Stored", "%s of a budget of %s: %s and %s", quantity.Size(r.StoredBytes), quantity.Size(r.Disk),
		quantity.Plural(r.StoredHeaps, "value"), quantity.Plural(r.RestartPoints, "restart point"))
}

var outcomes = map[checkpoint.Outcome]string{
	checkpoint.Searching: "the search for one is not finished",
	checkpoint.Witnessed: "a deeper one was found, so the heap is common",
	checkpoint.RareHeap:  "there is none at all, so the heap is rare",
}

func (r *Run) troubleFacts(f *facts) {
	const suspectsShown = 3
	earlier := max(len(r.Suspects)-suspectsShown, 0)
	if earlier > 0 {
		f.add("Suspect heaps", "(%s earlier ones are in --json)", quantity.Count(earlier))
	}
	for _, s := range r.Suspects[earlier:] {
		f.add("Suspect heaps", "heap %s had no witness in memory for value %d; %s", count(s.Heap), s.Value, outcomes[s.Outcome])
	}
	for _, fault := range r.Faults {
		outcome := "the run went back to heap " + count(fault.RolledBackTo)
		if fault.IsUnsettled() {
			outcome = "all later heaps are in doubt until nimseq run has settled that"
		}
		f.add("Hardware faults", "%s: heap %s failed a recheck, and %s", fault.Time.UTC().Format("2006-01-02 15:04 MST"), count(fault.Heap), outcome)
	}
	for _, damage := range r.Damage {
		f.add("Damage", "%v; nimseq repair mends it", damage)
	}
}
