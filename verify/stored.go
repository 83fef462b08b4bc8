package verify

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"nimseq/checkpoint"
)

// A leg takes its first state on trust, and its receipt names that state. The far values that its late rare heaps read
// are in no state, so they are held against the records first. The receipt's link of the chain then names them too.

// eachStored hands sink the values among some heaps that lie in sound files, and returns which those are.
func (a *audit) eachStored(ctx context.Context, heaps Range, sink func(span)) ([]Range, error) {
	var stored []Range
	for _, f := range a.snap.Values {
		r := heaps.within(Range{f.From, f.To})
		if r.size() == 0 {
			continue
		}
		err := a.snap.StreamValues(f, r.From, r.To, func(from uint64, values []uint16) error {
			sink(span{from, values})
			stored = append(stored, span{from, values}.heaps())
			return ctx.Err()
		})
		if err != nil && !a.passOver(err) {
			return nil, err
		}
	}
	return union(stored), nil
}

// storedValues says which of some heaps are in sound files. Each segment that is there whole is confirmed or wrong.
type storedValues struct{ stored, confirmed, wrong []Range }

// holdAgainstRecords checks stored values by the digests of their segments.
func (a *audit) holdAgainstRecords(ctx context.Context, heaps Range) (found storedValues, err error) {
	var digester *checkpoint.Digester
	next := uint64(0)
	add := func(segment int, part span) {
		record := a.snap.Segments[segment]
		if part.from == record.From {
			before := checkpoint.Save{Segments: a.snap.Segments[:segment]}
			digester, next = checkpoint.NewDigester(record.From, before.Digest()), part.from
		}
		if digester == nil || part.from != next {
			return
		}
		digester.Write(part.values)
		next = part.heaps().To
		switch {
		case next < record.To:
		case digester.Sum() == record.Digest:
			found.confirmed = append(found.confirmed, Range{record.From, record.To})
		default:
			found.wrong = append(found.wrong, Range{record.From, record.To})
		}
	}
	found.stored, err = a.eachStored(ctx, heaps, func(s span) {
		for i := a.segmentOf(s.from); len(s.values) > 0; i++ {
			end := a.snap.Segments[i].To
			add(i, s.part(Range{s.from, end}))
			s = s.part(Range{end, heaps.To})
		}
	})
	return found, err
}

// trailChecks remembers what is known of the far values, since the trails of legs overlap.
type trailChecks struct {
	sync.Mutex
	tried, confirmed, wrong []Range
}

// farValues is the heaps before the leg that its replay may read from files.
func (l *leg) farValues(start checkpoint.State) (heaps Range, reads bool) {
	// A heap is known to be rare only after a look at every heap before it.
	held := uint64(len(start.Prefix) + len(start.Window))
	isNew := func(r checkpoint.Heap) bool { return r.Heap >= max(l.From, held) && r.Heap < l.To }
	if start.Sparse && l.snap.Sparse && slices.ContainsFunc(l.snap.Rare, isNew) {
		return Range{0, l.From}, true
	}
	trail := start.Trail
	if start.Sparse && len(start.Rare) > 0 && held < l.From {
		lag := start.Rare[len(start.Rare)-1].Heap + l.rule.Reach()
		if lag > uint64(len(start.Window)) {
			trail = max(trail, lag)
		}
	}
	return Range{checkpoint.TrailStart(l.From, trail), l.From}, trail > 0
}

// checkFarValues says how the stored values that a replay from a state may read stand to the records.
// They are uncovered if part of the state's trail is missing.
func (l *leg) checkFarValues(ctx context.Context, start checkpoint.State) (match, error) {
	var heaps Range
	heaps, l.readsFar = l.farValues(start)
	if heaps.size() == 0 {
		return covered, nil
	}
	known := &l.trails
	known.Lock()
	defer known.Unlock()
	for _, r := range gaps(known.tried, heaps) {
		found, err := l.holdAgainstRecords(ctx, r)
		if err != nil {
			return uncovered, err
		}
		for _, segment := range found.wrong {
			l.wrongSegment(segment)
		}
		known.tried = union(append(known.tried, r))
		known.confirmed = union(append(known.confirmed, found.confirmed...))
		known.wrong = append(known.wrong, found.wrong...)
	}
	switch {
	case total(gaps(known.wrong, heaps)) < heaps.size():
		return contradicted, nil
	case len(gaps(known.confirmed, Range{checkpoint.TrailStart(l.From, start.Trail), l.From})) > 0:
		return uncovered, nil
	}
	return covered, nil
}

// wrongSegment records stored values that their record does not vouch for. Only a replay shows which is at fault.
func (a *audit) wrongSegment(segment Range) {
	f, _ := a.snap.ValuesAt(segment.From)
	problem := "does not give the digest in the record of these heaps, so no replay that reads them is made"
	if f.To < segment.To {
		problem = "and the files after it do not give the digest in the record of these heaps, so no replay that reads them is made"
	}
	a.fault(f.Name, segment, problem, fmt.Sprintf("replay them with --heap %d, which shows whether a file or the record is wrong", segment.From))
}
