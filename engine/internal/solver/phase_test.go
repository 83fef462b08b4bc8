package solver

import (
	"context"
	"errors"
	"slices"
	"testing"

	"nimseq/engine/budget"
	"nimseq/engine/internal/exact"
	"nimseq/engine/internal/phase"
	"nimseq/engine/internal/proved"
)

// The trial's outcome must not hang on the clock, so the exact path is made to look far slower or far faster.
const phaseWins, phaseLoses = 1e6, 1e-6

// tallied counts the heaps that a path commits.
type tallied struct {
	path
	solver *Solver
	heaps  uint64
}

func (p *tallied) Advance(ctx context.Context, end uint64) error {
	before := p.solver.Heaps()
	defer func() { p.heaps += p.solver.Heaps() - before }()
	return p.path.Advance(ctx, end)
}

// startPhase returns a solver that tries the phase path from heap 1,024 on.
func startPhase(t *testing.T, code string, st State, opt Options, handicap float64) (*Solver, *tallied) {
	t.Helper()
	s := start(t, code, st, setup{Options: opt})
	rival := func(access *proved.Access) phase.Rival { return exact.New(access, exact.Tuning{LongestLag: 64}) }
	p := &tallied{path: phase.New(s.state.Access(), phase.Tuning{LeastHeaps: 1024, Handicap: handicap}, rival, opt.OnShortfall), solver: s}
	s.paths[slices.IndexFunc(s.paths, func(p path) bool { _, is := p.(*phase.Path); return is })] = p
	return s, p
}

func TestThePhasePathTakesTheHeapsOnlyIfItWins(t *testing.T) {
	const heaps = 9000
	for _, code := range []string{"0.06", "0.76", "0.7!6"} {
		want := byDefinition(t, code, heaps)
		for handicap, wins := range map[float64]bool{phaseWins: true, phaseLoses: false} {
			s, p := startPhase(t, code, State{}, Options{}, handicap)
			var r record
			r.advance(t, s, heaps)
			if same(t, code, r.values, want); p.heaps > heaps/2 != wins {
				t.Errorf("%s: with handicap %v the phase path took %d heaps", code, handicap, p.heaps)
			}
		}
	}
}

// 0.6 has a sparse space from about heap 13,000 on, and one heap in 32 is rare until about 50,000.
func TestThePhasePathOutlastsAPoorSparseSpace(t *testing.T) {
	const poor, good = 45_000, 60_000
	var r, plain record
	plain.advance(t, start(t, "0.6", State{}, setup{}), good)
	s, p := startPhase(t, "0.6", State{}, Options{}, phaseWins)
	r.advance(t, s, poor)
	if view := s.state.Access().View(); !view.Sparse() || p.heaps < poor*9/10 {
		t.Errorf("the phase path took %d heaps, and the space is %+v", p.heaps, view.Mask)
	}
	r.advance(t, s, good)
	if same(t, "0.6", r.values, plain.values); p.heaps > (poor+good)/2 {
		t.Errorf("the phase path went on for %d heaps", p.heaps)
	}
}

func TestThePhasePathStopsAndResumesAnywhere(t *testing.T) {
	want := byDefinition(t, "0.76", 9000)
	s, _ := startPhase(t, "0.76", State{}, Options{}, phaseWins)
	var r record
	refusal := errors.New("not now")
	for turn, to := 0, uint64(1500); to < uint64(len(want)); turn, to = turn+1, to+617 {
		r.advance(t, s, to)
		ctx, cancel := context.WithCancel(t.Context())
		err := s.Advance(ctx, uint64(len(want)), func(Batch) error { cancel(); return refusal })
		if cancel(); !errors.Is(err, refusal) || s.Heaps() != to {
			t.Fatalf("a refused batch gave %v, and %d heaps for %d", err, s.Heaps(), to)
		}
		if turn%3 == 2 {
			s, _ = startPhase(t, "0.76", s.State(), Options{}, phaseWins)
		}
	}
	same(t, "0.76", r.values, want)
}

func TestThePhasePathStopsAtTheValueLimit(t *testing.T) {
	want := byDefinition(t, "0.76", 7000)
	largest := slices.Max(want)
	s, p := startPhase(t, "0.76", State{}, Options{Limits: Limits{Value: int(largest) - 1}}, phaseWins)
	var r record
	err := s.Advance(t.Context(), uint64(len(want)), r.take)
	if same(t, "0.76", r.values, want); !errors.Is(err, ErrValueLimit) || len(r.values) != slices.Index(want, largest) || p.heaps < 4000 {
		t.Errorf("stopped at heap %d with %v, after %d heaps on the phase path", len(r.values), err, p.heaps)
	}
}

func TestWithoutMemoryForItsListsTheSiftGoesOn(t *testing.T) {
	const heaps = 4000
	want := byDefinition(t, "0.06", heaps)
	var heard []Shortfall
	run := func(memory uint64) (phaseHeaps uint64) {
		heard = nil
		s, p := startPhase(t, "0.06", State{}, Options{
			Budget: budget.Share{Memory: memory}, OnShortfall: func(s Shortfall) { heard = append(heard, s) },
		}, phaseWins)
		var r record
		r.advance(t, s, heaps)
		same(t, "0.06", r.values, want)
		return p.heaps
	}
	if took := run(4 << 20); took > 0 || len(heard) != 2 {
		t.Fatalf("the phase path took %d heaps, and said %+v in two doublings", took, heard)
	}
	if took := run(heard[1].Need); took < heaps/2 || len(heard) > 0 {
		t.Errorf("with the budget that it named, the phase path took %d heaps and said %+v", took, heard)
	}
}

func TestSmallRunsAndSparseGamesNeverMeetThePhasePath(t *testing.T) {
	for code, heaps := range map[string]uint64{"0.06": 1 << 13, "0.106": 2 * phase.Usual.LeastHeaps} {
		s := start(t, code, State{}, setup{})
		i := slices.IndexFunc(s.paths, func(p path) bool { _, is := p.(*phase.Path); return is })
		p := &tallied{path: s.paths[i], solver: s}
		s.paths[i] = p
		if new(record).advance(t, s, heaps); p.heaps > 0 {
			t.Errorf("%s had %d heaps from it", code, p.heaps)
		}
	}
}
