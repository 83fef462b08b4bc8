package sequence

import (
	"cmp"
	"context"
	"errors"

	"nimseq/engine"
	"nimseq/engine/internal/arithmetic"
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
	// The defaults of SearchHeaps. A heap out of reach is refused only after this search, so it must be brief.
	linearSearch, setSearch, splittingSearch = 1 << 20, 1 << 14, 1 << 13
	// searchBytes is the memory for each heap of such a search: the method's, the values, their differences and the matches.
	searchBytes = 28
	// firstTry is the number of heaps at which a proof is first tried for a game that is not octal.
	firstTry uint64 = 1 << 8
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
	preset := uint64(linearSearch)
	switch {
	case s.isOctal():
	case s.game.Splits():
		preset = min(Limit(s.game)/4, splittingSearch)
	case !arithmetic.Covers(s.game):
		preset = setSearch
	}
	heaps := min(cmp.Or(s.opt.SearchHeaps, preset), s.limit)
	// A search that need not reach a given heap makes do with the memory that there is.
	for !s.isOctal() && (s.opt.SearchHeaps == 0 || s.opt.SearchTime > 0) && s.opt.affords(heaps*searchBytes) != nil {
		heaps /= 2
	}
	return heaps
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
	report, err := engine.Find(ctx, s.game, engine.FindConfig{Heaps: heaps, Tuning: s.opt.besideHeld().Request(), Progress: s.opt.Progress})
	if report == nil {
		return nil, err
	}
	return findingOf(report), err
}

// errProved ends the computing of values that are no longer needed.
var errProved = errors.New("the period is proved")

// searchByDefinition tries for a proof at each doubling of the heaps, and at the last.
func (s *Sequence) searchByDefinition(ctx context.Context, heaps uint64) (*Finding, error) {
	if err := s.opt.affords(heaps * searchBytes); err != nil {
		return nil, err
	}
	var values []uint32
	var proved *period.Certificate
	tryAt := min(firstTry, heaps)
	err := s.reader()(ctx, 0, heaps, func(next []uint32) (err error) {
		for values = append(values, next...); tryAt <= uint64(len(values)); tryAt = max(min(2*tryAt, heaps), tryAt+1) {
			if proved, err = arithmetic.Prove(ctx, s.game, values[:tryAt]); err != nil || proved != nil {
				return cmp.Or(err, errProved)
			}
		}
		return nil
	})
	if len(values) > len(s.held) {
		s.held = values
	}
	if proved != nil {
		return &Finding{Heaps: tryAt, Proof: proofFrom(proved)}, nil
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
	if r.Proved != nil {
		return &Finding{Heaps: r.Heaps, Proof: proofFrom(r.Proved), Report: r}
	}
	return &Finding{Heaps: r.Heaps, Bound: r.Bound, Report: r}
}

func proofFrom(c *period.Certificate) *Proof {
	return &Proof{Pattern{c.Preperiod, c.Period, c.Saltus}, c.Kind, c.Bytes()}
}

// Observe looks for a pattern in bare values, numbered from 0. The pattern must cover the last half
// of them or more, two whole periods and eight values; of several, the one with the least
// preperiod + period is given. It proves nothing about later values.
func Observe(values []uint32) (Pattern, bool) {
	p, ok := periodic.Observe(values)
	return Pattern(p), ok
}
