package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/period"
	"nimseq/verify/internal/plain"
)

// errAstray ends a replay that has left the records for good: what follows would only repeat the fault.
var errAstray = errors.New("the replay has left the records")

// stretch holds one replay against everything that the run says of its heaps.
type stretch struct {
	*audit
	Range
	start checkpoint.State
	// goals are the states stored for heap To: a restart point, the save, both or neither.
	goals []stored
	// claims are values that some file gives and that the replay has yet to contradict.
	claims []claim
	// loaded is the heap up to which the files of values have been read into claims.
	loaded  uint64
	segment int
	tally   *checkpoint.Tally
	anchors *period.Audit
	// strayed says that the last segment's digest was wrong, and failed that anything was.
	strayed, failed bool
}

type stored struct {
	checkpoint.State
	file checkpoint.File
}

type claim struct {
	span
	file checkpoint.File
}

// replay checks one stretch, and returns its receipt unless it has a fault.
func (a *audit) replay(ctx context.Context, r Range, threads int) (*receipt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s := &stretch{audit: a, Range: r}
	solver, err := s.begin(threads)
	if solver == nil {
		return nil, err
	}
	if err := s.loadGoals(ctx); err != nil {
		return nil, err
	}
	if err := s.beginAnchors(ctx); err != nil {
		return nil, err
	}
	err = solver.Advance(ctx, s.To, s.take)
	if errors.Is(err, plain.ErrValueLimit) {
		s.wrong(s.fileAt(s.From), "leads to a value that no run can hold")
	} else if err != nil && !errors.Is(err, errAstray) && !a.passOver(err) {
		return nil, err
	}
	if err != nil {
		return nil, nil
	}
	reached := solver.reached()
	for _, goal := range s.goals {
		if err := s.checkJoint(ctx, goal, reached); err != nil {
			return nil, err
		}
	}
	if s.checkAnchors(); s.failed {
		return nil, nil
	}
	witnessed, err := s.checkWitnesses(ctx, reached, threads)
	if err != nil {
		return nil, err
	}
	return s.receipt(witnessed), nil
}

func (s *stretch) wrong(f checkpoint.File, format string, args ...any) {
	s.failed = true
	s.wrongFile(f, format, args...)
}

// fileAt returns the file of the state that a replay from a heap starts with.
func (a *audit) fileAt(heap uint64) checkpoint.File {
	if i := slices.IndexFunc(a.snap.Points, func(p checkpoint.File) bool { return p.To == heap }); i >= 0 {
		return a.snap.Points[i]
	}
	return checkpoint.File{Name: a.snap.SaveFile}
}

// begin starts a replayer at From or, if that restart point has gone or is unsound, at the nearest before it.
// It gives none where that would be a long way round a fault.
func (s *stretch) begin(threads int) (replayer, error) {
	planned := s.From
	for starts := s.snap.Starts(); ; s.From = atOrBefore(starts, s.From-1) {
		start, err := s.snap.State(s.From)
		if s.passOver(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := plain.StateOf(start).Check(s.rule); err != nil {
			s.wrongFile(s.fileAt(s.From), "contradicts itself or the first values: %v", err)
			continue
		}
		if s.Shards == 0 && s.faulty() && s.estimate(Range{s.From, planned}, s.method()) > briefSeconds {
			return nil, nil
		}
		solver, err := newReplayer(s.snap, s.rule, start, s.method(), threads)
		if s.From > 0 && s.passOver(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		s.start, s.loaded, s.segment = start, s.From, s.segmentOf(s.From)
		s.tally = checkpoint.NewTally(s.snap.Segments[:s.segment])
		return solver, nil
	}
}

func (a *audit) faulty() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.result.Faults) > 0
}

// loadGoals reads the states at To, and makes claims of their values and of those that the certificate stands on.
func (s *stretch) loadGoals(ctx context.Context) error {
	add := func(f checkpoint.File, st checkpoint.State, err error) error {
		if err == nil {
			s.goals = append(s.goals, stored{st, f})
		} else if !s.passOver(err) {
			return err
		}
		return ctx.Err()
	}
	if point := s.fileAt(s.To); point.To == s.To {
		st, err := s.snap.ReadPoint(point)
		if err := add(point, st, err); err != nil {
			return err
		}
	}
	if s.To == s.snap.Heaps {
		st, err := s.snap.State(s.To)
		if err := add(checkpoint.File{Name: s.snap.SaveFile, From: s.To - uint64(len(st.Window)), To: s.To}, st, err); err != nil {
			return err
		}
	}
	for _, goal := range s.goals {
		// A state's prefix is stored in the files of values, and is checked as they are.
		s.claims = append(s.claims, claim{ownWindow(goal.State), goal.file})
	}
	if s.proof != nil {
		for _, window := range s.proof.spans {
			s.claims = append(s.claims, claim{window, checkpoint.File{Name: checkpoint.CertificateFile}})
		}
	}
	return nil
}

// ownWindow is the part of a state's window that its own file holds.
func ownWindow(st checkpoint.State) span {
	return spansOf(st)[1].part(Range{uint64(len(st.Prefix)), st.Heaps})
}

// take is the replayer's sink.
func (s *stretch) take(b engine.Batch) error {
	got := span{b.From, b.Values}
	if err := s.loadValues(got.heaps().To); err != nil {
		return err
	}
	s.claims = slices.DeleteFunc(s.claims, func(c claim) bool { return !s.holds(c, got) || c.heaps().To <= got.heaps().To })
	if s.anchors != nil {
		s.anchors.Add(b.Values)
	}
	s.advanced(len(b.Values))
	for len(got.values) > 0 {
		want := s.snap.Segments[s.segment]
		part := got.part(Range{want.From, want.To})
		if len(part.values) < len(b.Values) {
			b.Counts = nil
		}
		s.tally.Add(part.values, b.Counts)
		if s.tally.Heaps() == want.To {
			if err := s.closeSegment(want); err != nil {
				return err
			}
		}
		got = got.part(Range{want.To, s.To})
	}
	return nil
}

// loadValues makes claims of the files of values that start below heap to.
func (s *stretch) loadValues(to uint64) error {
	for ; s.loaded < to; s.loaded = checkpoint.ValuesEnd(s.loaded) {
		f, ok := s.snap.ValuesAt(s.loaded)
		if !ok {
			continue
		}
		if values, err := s.snap.ReadValues(f); err == nil {
			s.claims = append(s.claims, claim{span{f.From, values}, f})
		} else if !s.passOver(err) {
			return err
		}
	}
	return nil
}

// holds reports whether a claim agrees with some true values, and records a fault if not.
func (s *stretch) holds(c claim, truth span) bool {
	heap, found := c.differs(truth)
	switch {
	case !found:
		return true
	case c.file.Name == checkpoint.CertificateFile:
		s.failed = true
		s.refute(fmt.Sprintf("stands on the value %d for heap %d, where a replay gives %d", c.at(heap), heap, truth.at(heap)))
	default:
		s.wrong(c.file, "gives heap %d the value %d, where a replay from %s gives %d", heap, c.at(heap), s.origin(), truth.at(heap))
	}
	return false
}

func (s *stretch) origin() string {
	if s.From == 0 {
		return "heap 0"
	}
	return s.fileAt(s.From).Name
}

// closeSegment compares a finished segment with its record.
func (s *stretch) closeSegment(want checkpoint.Segment) error {
	got := s.tally.Segments()[s.segment]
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
	s.segment++
	if len(wrong) == 0 {
		s.strayed = false
		return nil
	}
	s.wrong(checkpoint.File{Name: s.snap.SaveFile, From: want.From, To: want.To},
		"has a record of segment %d that differs from a replay from %s in its %s", s.segment-1, s.origin(), strings.Join(wrong, ", "))
	if s.strayed && got.Digest != want.Digest {
		return errAstray
	}
	// The digest runs on from segment to segment, so the next is judged from the record and not from the replay.
	s.strayed, s.tally = got.Digest != want.Digest, checkpoint.NewTally(s.snap.Segments[:s.segment])
	return nil
}
