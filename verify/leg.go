package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/period"
	"nimseq/verify/internal/plain"
)

// errAstray ends a replay that has left the records for good: what follows would only repeat the fault.
var errAstray = errors.New("the replay has left the records")

// leg holds one replay against everything that the run says of its heaps.
type leg struct {
	*audit
	Range
	share budget.Share
	// start is the state at From, which is let go before the replay to make room, and trusted its sum.
	start   checkpoint.State
	trusted stateSum
	// goals are the states stored for heap To: a restart point, the save, both or neither.
	goals []goal
	// claims are values that some file gives and that the replay has yet to contradict.
	claims []claim
	// loaded is the heap up to which the files of values have been read into claims. Of those
	// heaps they held the ones in stored, whose values are in storedDigest.
	loaded       uint64
	stored       []Range
	storedDigest *checkpoint.Digester
	// falseFile is the last file of values found wrong. It gets one fault, however many of its values are.
	falseFile checkpoint.File
	// readsFar says that the replay takes values from the files, and falseValues that one of those files was wrong.
	readsFar, falseValues bool

	segment int
	tally   *checkpoint.Tally
	anchors *period.Audit
	// strayed says that the last segment's digest was wrong, and failed that anything was.
	strayed, failed bool
}

type claim struct {
	span
	file checkpoint.File
}

// replay checks one leg, and returns its receipt unless it has a fault.
func (a *audit) replay(ctx context.Context, r Range, share budget.Share) (*receipt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l := &leg{audit: a, Range: r, share: share, storedDigest: checkpoint.NewDigester(0, checkpoint.Digest{})}
	solver, err := l.begin(ctx)
	if solver == nil {
		return nil, err
	}
	if err := l.beginAnchors(ctx); err != nil {
		return nil, err
	}
	if err := l.eachState(l.To, func(f checkpoint.File, st checkpoint.State) error { return l.addGoal(ctx, f, st) }); err != nil {
		return nil, err
	}
	if l.proof != nil {
		for _, window := range l.proof.spans {
			l.claims = append(l.claims, claim{window, checkpoint.File{Name: checkpoint.CertificateFile}})
		}
	}
	l.start.Prefix, l.start.Window = nil, nil

	err = solver.Advance(ctx, l.To, l.take)
	if errors.Is(err, plain.ErrValueLimit) {
		l.wrong(l.fileAt(l.From), "leads to a value that no run can hold")
	} else if err != nil && !errors.Is(err, errAstray) && !a.passOver(err) {
		return nil, err
	}
	if err != nil {
		return nil, nil
	}
	reached := solver.Space()
	for _, goal := range l.goals {
		if err := l.checkJoint(ctx, goal, reached); err != nil {
			return nil, err
		}
	}
	if l.checkAnchors(); l.failed {
		return nil, nil
	}
	witnessed, err := l.checkWitnesses(ctx, reached)
	if err != nil {
		return nil, err
	}
	return l.receipt(witnessed), nil
}

func (l *leg) wrong(f checkpoint.File, format string, args ...any) {
	l.failed = true
	l.wrongFile(f, format, args...)
}

// fileAt returns the file of the state that a replay from a heap starts with.
func (a *audit) fileAt(heap uint64) checkpoint.File {
	if i := slices.IndexFunc(a.snap.Points, func(p checkpoint.File) bool { return p.To == heap }); i >= 0 {
		return a.snap.Points[i]
	}
	return checkpoint.File{Name: a.snap.SaveFile}
}

// begin starts a replayer at From or, if that restart point has gone or is unsound, at the nearest before it.
// It gives none where that would be a long way round a fault, or where the replay would read false values.
func (l *leg) begin(ctx context.Context) (replayer, error) {
	planned := l.From
	for starts := l.snap.Starts(); ; l.From = atOrBefore(starts, l.From-1) {
		start, err := l.snap.State(l.From)
		if l.passOver(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := plain.StateOf(start).Check(l.rule); err != nil {
			l.wrongFile(l.fileAt(l.From), "contradicts itself or the first values: %v", err)
			continue
		}
		if l.Shards == 0 && l.faulty() && l.estimate(Range{l.From, planned}, l.method()) > briefSeconds {
			return nil, nil
		}
		trail, err := l.checkFarValues(ctx, start)
		if err != nil || trail == contradicted {
			return nil, err
		}
		if trail == uncovered {
			continue
		}
		solver, err := l.newReplayer(start, l.share)
		if l.From > 0 && l.passOver(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		l.start, l.trusted, l.loaded, l.segment = start, sumOf(start), l.From, l.segmentOf(l.From)
		l.tally = checkpoint.NewTally(l.snap.Segments[:l.segment])
		return solver, nil
	}
}

func (a *audit) faulty() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.result.Faults) > 0
}

// take is the replayer's sink.
func (l *leg) take(b archive.Batch) error {
	got := span{b.From, b.Values}
	if err := l.loadValues(got.heaps().To); err != nil {
		return err
	}
	l.claims = slices.DeleteFunc(l.claims, func(c claim) bool { return !l.holds(c, got) || c.heaps().To <= got.heaps().To })
	if l.readsFar && l.falseValues {
		return errAstray // It would come to read them, and then blame the records.
	}
	if l.anchors != nil {
		l.anchors.Add(b.Values)
	}
	l.advanced(len(b.Values))
	for len(got.values) > 0 {
		want := l.snap.Segments[l.segment]
		part := got.part(Range{want.From, want.To})
		if len(part.values) < len(b.Values) {
			b.Counts = nil
		}
		l.tally.Add(part.values, b.Counts)
		if l.tally.Heaps() == want.To {
			if err := l.closeSegment(want); err != nil {
				return err
			}
		}
		got = got.part(Range{want.To, l.To})
	}
	return nil
}

// loadValues makes claims of the stored values below heap to, and of up to a megabyte more.
func (l *leg) loadValues(to uint64) error {
	const piece = 1 << 19
	for l.loaded < to {
		r := Range{l.loaded, min(checkpoint.ValuesEnd(l.loaded), l.loaded-l.loaded%piece+piece, l.To)}
		l.loaded = r.To
		f, ok := l.snap.ValuesAt(r.From)
		if !ok {
			continue
		}
		values := span{r.From, make([]uint16, min(r.To, f.To)-r.From)}
		if err := l.snap.ReadValuesAt(f, values.from, values.values); err == nil {
			l.claims, l.stored = append(l.claims, claim{values, f}), append(l.stored, values.heaps())
			l.storedDigest.Write(values.values)
		} else if !l.passOver(err) {
			return err
		}
	}
	return nil
}

// holds reports whether a claim agrees with some true values, and records a fault if not.
func (l *leg) holds(c claim, truth span) bool {
	heap, found := c.differs(truth)
	switch {
	case !found:
		return true
	case c.file.Name == checkpoint.CertificateFile:
		l.failed = true
		l.refute(fmt.Sprintf("stands on the value %d for heap %d, where a replay gives %d", c.at(heap), heap, truth.at(heap)))
	case c.file != l.falseFile:
		l.falseFile, l.falseValues = c.file, l.falseValues || slices.Contains(l.snap.Values, c.file)
		l.wrong(c.file, "gives heap %d the value %d, where a replay from %s gives %d", heap, c.at(heap), l.origin(), truth.at(heap))
	}
	return false
}

func (l *leg) origin() string {
	if l.From == 0 {
		return "heap 0"
	}
	return l.fileAt(l.From).Name
}

// closeSegment compares a finished segment with its record.
func (l *leg) closeSegment(want checkpoint.Segment) error {
	got := l.tally.Segments()[l.segment]
	var wrong []string
	for what, same := range map[string]bool{
		"digest": got.Digest == want.Digest, "value counts": slices.Equal(got.Counts, want.Counts),
		"record values": slices.Equal(got.Records, want.Records), "zeros": slices.Equal(got.Zeros, want.Zeros),
	} {
		if !same {
			wrong = append(wrong, what)
		}
	}
	slices.Sort(wrong)
	l.segment++
	if len(wrong) == 0 {
		l.strayed = false
		return nil
	}
	l.wrong(checkpoint.File{Name: l.snap.SaveFile, From: want.From, To: want.To},
		"has a record of segment %d that differs from a replay from %s in its %s", l.segment-1, l.origin(), strings.Join(wrong, ", "))
	if l.strayed && got.Digest != want.Digest {
		return errAstray
	}
	// The digest runs on from segment to segment, so the next is judged from the record and not from the replay.
	l.strayed, l.tally = got.Digest != want.Digest, checkpoint.NewTally(l.snap.Segments[:l.segment])
	return nil
}
