package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/trace"
)

// stretch is the heaps of a game between two powers of two.
type stretch struct {
	name     string
	from, to uint64
	kernels  string
	// opening is a run up to `from`, and each measurement goes on from a copy of it in scratch.
	opening, scratch string
}

func openStretch(ctx context.Context, spec, scratch string, opt options) (*stretch, error) {
	code, powers, _ := strings.Cut(spec, ":")
	g, err := game.Parse(code)
	if err != nil {
		return nil, err
	}
	var from, to uint
	_, err = fmt.Sscanf(powers, "%d:%d", &from, &to)
	if err != nil || from >= to || to > 62 {
		return nil, fmt.Errorf("%q is no GAME:FROM:TO, such as 0.007:20:22", spec)
	}
	s := &stretch{
		name: fmt.Sprintf("%s, 2^%d to 2^%d", g, from, to), from: 1 << from, to: 1 << to, kernels: opt.kernels,
		opening: filepath.Join(cmp.Or(opt.keep, scratch), fmt.Sprintf("%s-%d", g, from)), scratch: filepath.Join(scratch, "run"),
	}
	_, err = engine.Run(ctx, engine.Config{Game: &g, Dir: s.opening, Heaps: s.from})
	return s, err
}

// measurement is one run of a stretch. Its trace is empty unless it was recorded.
type measurement struct {
	elapsed, processor time.Duration
	trace              trace.Trace
	digest             string
}

func (s *stretch) record(ctx context.Context, workers int) (measurement, error) {
	ctx, recorder, err := trace.Record(ctx)
	if err != nil {
		return measurement{}, err
	}
	m, err := s.measure(ctx, workers)
	m.trace = recorder.Trace()
	return m, err
}

func (s *stretch) measure(ctx context.Context, workers int) (measurement, error) {
	if err := cmp.Or(os.RemoveAll(s.scratch), os.CopyFS(s.scratch, os.DirFS(s.opening))); err != nil {
		return measurement{}, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
	runtime.GC()
	began, used := time.Now(), trace.ProcessTime()
	report, err := engine.Run(ctx, engine.Config{Dir: s.scratch, Heaps: s.to, Tuning: engine.Tuning{Kernels: s.kernels}})
	if err != nil {
		return measurement{}, err
	}
	if report.Heaps != s.to {
		return measurement{}, fmt.Errorf("%s: a period ends the run at heap %d", s.name, report.Heaps)
	}
	return measurement{elapsed: time.Since(began), processor: trace.ProcessTime() - used, digest: fmt.Sprint(report.Totals.Digest)}, nil
}

// perHeap is in nanoseconds.
func (s *stretch) perHeap(took time.Duration) float64 { return float64(took) / float64(s.to-s.from) }
