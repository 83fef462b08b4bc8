package verify

import (
	"cmp"
	"slices"

	"nimseq/checkpoint"
)

// Method is a way of computing values.
type Method string

// The methods.
const (
	// Engine is the fast path, with other block edges than a run uses.
	Engine Method = "engine"
	// Plain is the scalar sparse-space algorithm, which shares no code with the engine.
	Plain Method = "plain"
)

// Range is heaps From to To-1.
type Range struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

func (r Range) size() uint64 { return r.To - r.From }

// within is the part of r that lies in other. It may be empty.
func (r Range) within(other Range) Range {
	from := max(r.From, other.From)
	return Range{from, max(from, min(r.To, other.To))}
}

// Fault is a file that is damaged or says something false.
type Fault struct {
	// File is a path within the run directory, with forward slashes, or that of a certificate file.
	File string `json:"file"`
	// Range is the heaps concerned, unless it is empty.
	Range
	// Problem reads on from the file's name, and Next is what to do about it.
	Problem string `json:"problem"`
	Next    string `json:"next"`
}

// Coverage says which heaps were computed again and agreed with the run.
type Coverage struct {
	Replayed    []Range `json:"replayed"`
	NotReplayed []Range `json:"not_replayed"`
	// Heaps is the size of Replayed, and PlainHeaps the part of it that the plain method computed.
	Heaps      uint64 `json:"heaps"`
	PlainHeaps uint64 `json:"plain_heaps"`
	// Joints is the number of restart points and saves that a replay arrived at.
	Joints int `json:"joints"`
	// Joined is the number of heaps from heap 0 on that rest on no unchecked restart point.
	Joined uint64 `json:"joined"`
}

// Receipts is what a directory of receipts adds up to, with those just written.
type Receipts struct {
	Coverage
	// Count is the number of receipts that count for this run, and Machines the number of hosts that they name.
	Count    int `json:"count"`
	Machines int `json:"machines"`
	// Ignored names the files that are unreadable, are for other records, or were held against other values,
	// anchors or states than the run has now.
	Ignored []string `json:"ignored"`
	// ValuesLeft and AnchorsLeft are the heaps that are replayed, but whose stored values or whose anchors no receipt covers.
	// AnchorsLeft is empty for a solved run, where nothing rests on them.
	ValuesLeft  []Range `json:"values_left"`
	AnchorsLeft []Range `json:"anchors_left"`
	// Complete says that the receipts join from heap 0 to the end, and bear out all that the period or the bound rests on.
	Complete bool `json:"complete"`
}

// Result says what was checked, and what was found.
type Result struct {
	// Game is empty if nothing could be read.
	Game string `json:"game"`
	// Heaps are those of the run, or those computed for a certificate file.
	Heaps  uint64            `json:"heaps"`
	Digest checkpoint.Digest `json:"digest,omitzero"`
	// Segments is the length of the chain of records. Files counts the files of values and the restart points.
	Segments int    `json:"segments"`
	Files    int    `json:"files"`
	Method   Method `json:"method"`
	// Coverage is that of this call alone. Receipts is nil without Options.Receipts.
	Coverage Coverage  `json:"coverage"`
	Receipts *Receipts `json:"receipts"`
	// Period is nil without a certificate that holds, and Bound is nil with a certificate.
	Period *Period `json:"period"`
	Bound  *Bound  `json:"bound"`
	Faults []Fault `json:"faults"`
}

func newResult(opt Options) Result {
	return Result{Method: opt.method(), Coverage: cover(nil, 0), Faults: []Fault{}}
}

func total(ranges []Range) uint64 {
	heaps := uint64(0)
	for _, r := range ranges {
		heaps += r.size()
	}
	return heaps
}

// union returns the heaps of ranges as few ranges as may be, in order.
func union(ranges []Range) []Range {
	merged := []Range{}
	for _, r := range slices.SortedFunc(slices.Values(ranges), func(a, b Range) int { return cmp.Compare(a.From, b.From) }) {
		if last := len(merged) - 1; last >= 0 && r.From <= merged[last].To {
			merged[last].To = max(merged[last].To, r.To)
		} else if r.size() > 0 {
			merged = append(merged, r)
		}
	}
	return merged
}

// gaps returns the parts of whole that are in none of ranges.
func gaps(ranges []Range, whole Range) []Range {
	left := []Range{}
	for _, r := range append(union(ranges), Range{whole.To, whole.To}) {
		if gap := (Range{whole.From, max(whole.From, r.From)}).within(whole); gap.size() > 0 {
			left = append(left, gap)
		}
		whole.From = max(whole.From, r.To)
	}
	return left
}

// cover adds up the receipts for a run of some number of heaps.
func cover(receipts []receipt, heaps uint64) Coverage {
	var all, plain []Range
	var c Coverage
	arrived, reached := map[uint64]bool{}, map[checkpoint.Digest]bool{{}: true}
	for _, r := range slices.SortedFunc(slices.Values(receipts), func(a, b receipt) int { return cmp.Compare(a.From, b.From) }) {
		if all = append(all, r.Range); r.Method == Plain {
			plain = append(plain, r.Range)
		}
		if r.End != (checkpoint.Digest{}) {
			arrived[r.To] = true
		}
		if reached[r.Start] {
			reached[r.End], c.Joined = true, max(c.Joined, r.To)
		}
	}
	c.Replayed, c.NotReplayed = union(all), gaps(all, Range{0, heaps})
	c.Heaps, c.PlainHeaps, c.Joints = total(c.Replayed), total(union(plain)), len(arrived)
	return c
}

// coverOf adds up some of the receipts.
func (a *audit) coverOf(receipts []receipt, wanted func(receipt) bool) Coverage {
	return cover(slices.DeleteFunc(slices.Clone(receipts), func(r receipt) bool { return !wanted(r) }), a.snap.Heaps)
}

func valuesCovered(r receipt) bool  { return r.coversValues }
func anchorsCovered(r receipt) bool { return r.coversAnchors }

func (a *audit) sumUpReceipts(all []receipt) {
	sum := a.result.Receipts
	hosts, names := map[string]bool{}, map[string]bool{}
	for _, r := range all {
		hosts[r.Host], names[r.name()] = true, true
	}
	delete(hosts, "")
	sum.Coverage, sum.Count, sum.Machines = cover(all, a.snap.Heaps), len(names), len(hosts)
	left := func(covered func(receipt) bool) []Range {
		return gaps(slices.Concat(a.coverOf(all, covered).Replayed, sum.NotReplayed), Range{0, a.snap.Heaps})
	}
	supports := a.bearsOut
	if sum.ValuesLeft, sum.AnchorsLeft = left(valuesCovered), []Range{}; len(a.snap.Certificate) == 0 {
		supports, sum.AnchorsLeft = anchorsCovered, left(anchorsCovered)
	}
	sum.Complete = len(all) > 0 && a.coverOf(all, supports).Joined == a.snap.Heaps && len(a.result.Faults) == 0
}

// sumUp completes the result from the receipts of this call and those of earlier ones.
func (a *audit) sumUp(fresh, earlier []receipt) {
	all := slices.Concat(earlier, fresh)
	if a.result.Coverage = cover(fresh, a.snap.Heaps); a.result.Receipts != nil {
		a.sumUpReceipts(all)
	}
	a.sumUpPeriod(all)
	a.sumUpBound(all)
	slices.SortStableFunc(a.result.Faults, func(x, y Fault) int { return cmp.Compare(x.From, y.From) })
}
