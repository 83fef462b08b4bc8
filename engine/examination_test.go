package engine

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

// cancelling is a solver that ends a context once it has reached a heap.
type cancelling struct {
	archive.Solver
	at     uint64
	cancel func()
}

func (s cancelling) Advance(ctx context.Context, to uint64, sink func(solver.Batch) error) error {
	err := s.Solver.Advance(ctx, to, sink)
	if s.Heaps() >= s.at {
		s.cancel()
	}
	return err
}

// counting is a solver that adds up the heaps that it computes.
type counting struct {
	archive.Solver
	heaps *uint64
}

func (s counting) Advance(ctx context.Context, to uint64, sink func(solver.Batch) error) error {
	defer func(from uint64) { *s.heaps += s.Heaps() - from }(s.Heaps())
	return s.Solver.Advance(ctx, to, sink)
}

func TestAnExaminationSeldomGoesBackToARestartPoint(t *testing.T) {
	cfg := configFor(t, "0.3546", 0)
	cfg.pace, cfg.Memory = byHeaps(1<<16), 256<<20
	var computed uint64
	cfg.wrap = func(s archive.Solver, _ solver.Options) archive.Solver { return counting{s, &computed} }
	r := mustRun(t, cfg)
	if c := r.Proved; c == nil || c.Period != 6_792_014 || c.Preperiod != 16_987_457 {
		t.Fatalf("got %+v", c)
	}
	if computed > 4*r.Heaps {
		t.Errorf("computed %d heaps for a run of %d", computed, r.Heaps)
	}
}

func TestTheShortestResumeGainsOnAnExamination(t *testing.T) {
	// This game has no anchors, so its watch is due at every edge.
	cfg := configFor(t, "S(1500,4001,5501)", 0)
	cfg.Memory = budget.MinMemory
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cfg.wrap = func(s archive.Solver, _ solver.Options) archive.Solver { return cancelling{s, briefHeaps + 1, cancel} }
	if _, err := cfg.run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	interrupted := mustOpen(t, cfg.Dir).Watch
	if !bytes.Contains(interrupted, []byte(`"progress"`)) {
		t.Fatalf("the save holds no examination: %.300s", interrupted)
	}
	cfg.wrap, cfg.For = nil, time.Nanosecond
	mustRun(t, cfg)
	if bytes.Equal(mustOpen(t, cfg.Dir).Watch, interrupted) {
		t.Error("the resume gained nothing")
	}
}
