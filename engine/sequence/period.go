package sequence

import (
	"cmp"
	"context"
	"errors"

	"nimseq/engine"
	"nimseq/engine/internal/periodic"
	"nimseq/engine/period"
)

// Pattern says that G(n + Period) = G(n) + Saltus from n = Preperiod on.
type Pattern struct {
	Preperiod, Period, Saltus uint64
}

func (p Pattern) pattern() periodic.Pattern { return periodic.Pattern(p) }

// Proof is a pattern that holds for ever. Its preperiod and period are the least.
type Proof struct {
	Pattern
	// Theorem names the theorem of docs/proofs.md that proves it.
	Theorem period.Kind
	// Certificate is the text of a certificate file, which package verify checks.
	Certificate []byte
}

// Finding is the outcome of a search for a period.
type Finding struct {
	// Heaps is the number of heaps that were examined.
	Heaps uint64
	// Proof is the period, if one is proved. Observed and Bound are set only without it.
	Proof *Proof
	// Observed, unless nil, holds up to the last heap examined. Nothing is known beyond that.
	Observed *Pattern
	// Bound is q: every eventual period without a saltus has preperiod + period > q. It says nothing
	// of periods with a saltus, which only a game that is not octal can have.
	Bound uint64
	// Report has the solver's statistics for an octal game, and is nil for any other.
	Report *engine.Report
}

const (
	// The defaults of SearchHeaps.
	octalSearch, otherSearch = 1 << 20, 1 << 14
	// observedHeaps is the most values of an octal game that are computed again to observe a candidate in.
	observedHeaps = 1 << 20
)

// FindPeriod computes the game until its period is proved, or until the SearchHeaps or SearchTime of
// its [Options] run out, which is no error. For a run it computes nothing, and gives what the run has found.
func (s *Sequence) FindPeriod(ctx context.Context) (*Finding, error) {
	if s.run != nil {
		return findingOf(s.report), nil
	}
	if s.opt.SearchHeaps > s.limit {
		return nil, &ReachError{Heap: whole(s.opt.SearchHeaps - 1), Game: s.game, Limit: s.limit}
	}
	f, err := s.search(ctx, s.searchHeaps())
	if err != nil || f.Proof != nil || f.Report == nil || f.Report.Candidate == nil || f.Heaps > observedHeaps {
		return f, err
	}
	if err := s.hold(ctx, f.Heaps); err != nil {
		return nil, err
	}
	if p, ok := Observe(s.held[:min(f.Heaps, uint64(len(s.held)))]); ok && p.Saltus == 0 && uint64(len(s.held)) >= f.Heaps {
		f.Observed = &p
	}
	return f, nil
}

func (s *Sequence) searchHeaps() uint64 {
	preset := uint64(octalSearch)
	if !s.isOctal() {
		preset = min(Limit(s.game)/4, otherSearch)
	}
	return min(cmp.Or(s.opt.SearchHeaps, preset), s.limit)
}

// errSearchTime tells the end of SearchTime from a deadline of the caller's.
var errSearchTime = errors.New("the time for the search is over")

// search looks for a period in so many heaps, and keeps the proof if it finds one.
func (s *Sequence) search(ctx context.Context, heaps uint64) (*Finding, error) {
	if s.opt.SearchTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.opt.SearchTime, errSearchTime)
		defer cancel()
	}
	search := s.searchByDefinition
	if s.isOctal() {
		search = s.searchBySolver
	}
	f, err := search(ctx, heaps)
	timeIsUp := errors.Is(context.Cause(ctx), errSearchTime) && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errSearchTime))
	if err != nil && (f == nil || !timeIsUp) {
		return nil, err
	}
	s.proof, s.searched = cmp.Or(f.Proof, s.proof), max(s.searched, f.Heaps)
	return f, nil
}

// searchBySolver, like searchByDefinition, returns what it has found so far with an error.
func (s *Sequence) searchBySolver(ctx context.Context, heaps uint64) (*Finding, error) {
	report, err := engine.Find(ctx, s.game, engine.FindConfig{Heaps: heaps, Tuning: s.opt.Tuning, Progress: s.opt.Progress})
	if report == nil {
		return nil, err
	}
	return findingOf(report), err
}

func (s *Sequence) searchByDefinition(ctx context.Context, heaps uint64) (*Finding, error) {
	values, err := s.reader().All(ctx, 0, heaps)
	if len(values) > len(s.held) {
		s.held = values
	}
	f := &Finding{Heaps: uint64(len(values))}
	if p, ok := Observe(values); ok {
		f.Observed = &p
	}
	if len(values) > 0 {
		f.Bound = periodic.Bound(periodic.Matches(values))
	}
	return f, err
}

func findingOf(r *engine.Report) *Finding {
	f := &Finding{Heaps: r.Heaps, Proof: proofOf(r), Report: r}
	if f.Proof == nil {
		f.Bound = r.Bound
	}
	return f
}

func proofOf(r *engine.Report) *Proof {
	c := r.Proved
	if c == nil {
		return nil
	}
	return &Proof{Pattern{Preperiod: c.Preperiod, Period: c.Period}, c.Kind, c.Bytes()}
}

// Observe looks for a pattern in bare values, numbered from 0. The pattern must cover the last half
// of them or more, two whole periods and eight values; of several, the one with the least
// preperiod + period is given. It proves nothing about later values.
func Observe(values []uint32) (Pattern, bool) {
	p, ok := periodic.Observe(values)
	return Pattern(p), ok
}
