package engine

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"nimseq/engine/internal/solver"
)

// cancelling is a solver that ends a context once it has reached a heap.
type cancelling struct {
	heapSolver
	at     uint64
	cancel func()
}

func (s cancelling) Advance(ctx context.Context, to uint64, sink func(solver.Batch) error) error {
	err := s.heapSolver.Advance(ctx, to, sink)
	if s.Heaps() >= s.at {
		s.cancel()
	}
	return err
}

func TestTheShortestResumeGainsOnAnExamination(t *testing.T) {
	// This game has no anchors, so its watch is due at every edge.
	cfg := configFor(t, "S(1500,4001,5501)", 0)
	cfg.Memory = MinMemory
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cfg.wrap = func(s heapSolver, _ solver.Options) heapSolver { return cancelling{s, briefHeaps + 1, cancel} }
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
