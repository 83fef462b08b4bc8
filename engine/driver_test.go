package engine

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
	"nimseq/engine/internal/space"
	"nimseq/engine/period"
)

// watchedSolver tells of the end of each Advance.
type watchedSolver struct {
	archive.Solver
	stopped func()
}

func (s watchedSolver) Advance(ctx context.Context, to uint64, sink func(solver.Batch) error) error {
	defer s.stopped()
	return s.Solver.Advance(ctx, to, sink)
}

func TestSolverStopsOnlyWhenSomethingIsDue(t *testing.T) {
	cfg := configFor(t, "0.106", 1<<23)
	cfg.pace, cfg.Memory = byHeaps(1<<16), budget.MinMemory
	var stops []uint64
	cfg.wrap = func(s archive.Solver, _ solver.Options) archive.Solver {
		return watchedSolver{s, func() { stops = append(stops, s.Heaps()) }}
	}
	mustRun(t, cfg)
	late := slices.DeleteFunc(stops, func(heaps uint64) bool { return heaps < 1<<21 })
	if !slices.Equal(late, []uint64{1 << 21, 1 << 22, 1 << 23}) {
		t.Errorf("the solver stopped at %v", late)
	}
}

func TestScheduleGoesByTheTimeAtWork(t *testing.T) {
	var now time.Duration
	s := newSchedule(usualPace, func() time.Duration { return now }, &checkpoint.Snapshot{}, checkpoint.State{})
	const edge = 101 << 16
	for _, c := range []struct {
		seconds     int
		heaps       uint64
		point, save bool
	}{
		{0, 1 << 15, false, false}, {0, 1 << 16, true, false}, {1, edge, false, false}, {2, edge + 64, false, false},
		{2, edge + 1<<16, true, false}, {29, edge + 2<<16, true, true}, {58, edge + 2<<16 + 1, false, false}, {59, edge + 2<<16 + 2, false, true},
	} {
		now = time.Duration(c.seconds) * time.Second
		point, save := s.due(c.heaps)
		if point != c.point || save != c.save {
			t.Errorf("%+v: a point is due: %t, a save: %t", c, point, save)
		}
		if point || save {
			s.stored(checkpoint.State{Space: checkpoint.Space{Heaps: c.heaps}}, point, save)
		}
	}
}

// With no values stored, the examination of 0.16's period needs a second solver beside the first.
func TestNestedSolversShareOneBudget(t *testing.T) {
	cfg := configFor(t, "0.16", 0)
	cfg.pace, cfg.Memory, cfg.Threads, cfg.limits.Window = storingNothing, 48<<20, 1, 1<<16
	var outer archive.Solver
	whole, nested := cfg.Resolve(0).ForJob().Memory, 0
	cfg.wrap = func(s archive.Solver, opt solver.Options) archive.Solver {
		if outer == nil {
			outer = s
		} else if nested++; opt.Budget.Memory+outer.Memory() > whole || opt.Budget.Workers != 1 {
			t.Errorf("a nested solver has %+v, beside %d bytes of %d", opt.Budget, outer.Memory(), whole)
		}
		return s
	}
	limit := debug.SetMemoryLimit(-1)
	cfg.Progress = func(Progress) {
		if debug.SetMemoryLimit(-1) != limit {
			t.Error("the library has set the process's memory limit")
		}
	}
	if r := mustRun(t, cfg); r.Proved == nil || nested == 0 {
		t.Errorf("%d nested solvers found %+v", nested, r.Proved)
	}
}

func TestARunInAShareSpeaksOfTheWhole(t *testing.T) {
	for whole, jobs := range map[uint64]int{budget.MinMemory: 1, 58 << 20: 2} {
		cfg := configFor(t, "S(1,650000)", 700_000)
		cfg.Tuning, _ = Tuning{Memory: whole}.Divide(jobs)
		_, err := cfg.run(t.Context())
		short, ok := errors.AsType[*budget.ShortError](err)
		if !ok || short.Have != whole {
			t.Fatalf("with %d bytes the error is %v", whole, err)
		}
		cfg.Tuning, _ = Tuning{Memory: short.Need}.Divide(jobs)
		if r := mustRun(t, cfg); r.Memory != short.Need {
			t.Errorf("a budget of %d is stored as %d", short.Need, r.Memory)
		}
	}
}

func TestThreadsAreRecordedAsUsed(t *testing.T) {
	cfg := configFor(t, "0.6", 100)
	cfg.Threads = 1000
	found, err := Find(t.Context(), *cfg.Game, FindConfig{Heaps: 100, Tuning: cfg.Tuning})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []*Report{found, mustRun(t, cfg)} {
		if got := r.Stretches[0].Threads; got != runtime.GOMAXPROCS(0) {
			t.Errorf("%d threads are recorded", got)
		}
	}
}

func TestEventsComeOnce(t *testing.T) {
	cfg := configFor(t, "0.156", 6000)
	var events []Event
	cfg.OnEvent = func(e Event) {
		if e.Period.Period == 349 {
			events = append(events, e)
		}
	}
	for _, cfg.Heaps = range []uint64{6000, 6500, 10_000, 20_000} {
		mustRun(t, cfg)
	}
	if len(events) != 2 || events[0].Kind != CandidateFound || events[1].Kind != PeriodProved {
		t.Errorf("got %+v", events)
	}

	rare := []checkpoint.Heap{{Heap: 5}, {Heap: 82_860}}
	for heap := range uint64(6) {
		rare = append(rare, checkpoint.Heap{Heap: 3<<20 + heap})
	}
	// Value 1 is common, and the rare heaps have value 0.
	sp := checkpoint.Space{Rare: rare, Counts: [2][]uint64{{4, 100}, {4, 100}}}
	if late := space.Discoveries(*cfg.Game, sp, 3<<20+1); !slices.Equal(late, rare[3:6]) {
		t.Errorf("the late rare heaps are %v", late)
	}
}

// A kill during a long examination must not lose what it has found so far.
func TestExaminationIsSavedAsItGoes(t *testing.T) {
	cfg := configFor(t, "0.106", briefHeaps+1)
	cfg.Memory = budget.MinMemory
	mustRun(t, cfg)
	cfg.SaveEvery = time.Nanosecond
	d, err := cfg.platform().acquire(cfg.Config, false)
	if err != nil {
		t.Fatal(err)
	}
	defer d.close()
	r := &run{directory: d, reporter: newReporter(cfg.Config, d.game, checkpoint.Space{}, 1, time.Now())}
	defer r.reporter.status.Stop()
	if err := r.resume(t.Context()); err != nil {
		t.Fatal(err)
	}
	// A watch with the same heaps and other notes stands for one that has made progress.
	k := r.keeper
	k.watch = period.NewWatch(*cfg.Game)
	k.watch.Add(streamedValues(t, *cfg.Game, cfg.Heaps))
	if bytes.Equal(mustOpen(t, cfg.Dir).Watch, k.watch.Bytes()) {
		t.Fatal("the two watches do not differ")
	}
	err = (&driver{work: k.work, keeper: k}).provedValues(t.Context(), 1<<21, 1<<21+1, func([]uint16) error { return nil })
	if err != nil || !bytes.Equal(mustOpen(t, cfg.Dir).Watch, k.watch.Bytes()) {
		t.Errorf("the watch is not saved: %v", err)
	}
}

func TestTrivialRunIsCheap(t *testing.T) {
	mustRun(t, configFor(t, "kayles", 0))
	cfg := configFor(t, "kayles", 0)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	mustRun(t, cfg)
	runtime.ReadMemStats(&after)
	if size := after.TotalAlloc - before.TotalAlloc; size > 2<<20 {
		t.Errorf("it allocates %d bytes", size)
	}
}

func BenchmarkTrivialRun(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		mustRun(b, configFor(b, "kayles", 0))
	}
}
