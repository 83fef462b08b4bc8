package engine

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

func TestReportAgreesWithTheDefinition(t *testing.T) {
	for _, heaps := range []int{1, 2, 3, 1000, 4096} {
		cfg := configFor(t, "grundy", uint64(heaps))
		r, want := mustRun(t, cfg), definedValues(*cfg.Game, heaps)
		counts := make([]uint64, slices.Max(want)+1)
		var records []checkpoint.Heap
		var zeros []uint64
		for n, v := range want {
			counts[v]++
			if n == 0 || v > records[len(records)-1].Value {
				records = append(records, checkpoint.Heap{Heap: uint64(n), Value: v})
			}
			if v == 0 {
				zeros = append(zeros, uint64(n))
			}
		}
		if !reflect.DeepEqual(r.Totals, Totals{uint64(heaps), digestOfValues(want), counts}) ||
			!slices.Equal(r.Records, records) || !slices.Equal(r.Zeros, zeros) {
			t.Errorf("%d heaps: wrong report %+v", heaps, r)
		}
		for i, p := range r.Powers {
			if p.Heaps != 1<<i || p.Digest != digestOfValues(want[:1<<i]) {
				t.Errorf("%d heaps: wrong totals at 2^%d", heaps, i)
			}
		}
		if got, err := storedValues(t.Context(), mustOpen(t, cfg.Dir), 0, uint64(heaps), nil); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d heaps: wrong values, %v", heaps, err)
		}
		digest, _, err := archive.Open(mustOpen(t, cfg.Dir), Tuning{}.Resolve(0), nil).Below(t.Context(), uint64(heaps)*2/3)
		if err != nil || digest != digestOfValues(want[:heaps*2/3]) {
			t.Errorf("%d heaps: wrong digest of two thirds, %v", heaps, err)
		}
	}
}

func TestStoppingChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for code, heaps := range map[string]uint64{"0.106": 600_000, "grundy": 140_000, "0.007": 9000, "0.06": 5000} {
		want := mustRun(t, configFor(t, code, heaps))
		cfg := configFor(t, code, 0)
		var got *Report
		for stretches := 1; cfg.Heaps < heaps; stretches++ {
			cfg.Heaps = min(heaps, cfg.Heaps+1+random.Uint64N(heaps>>random.UintN(6)/2))
			cfg.Threads, cfg.Kernels = 1+random.IntN(4), budget.Kernels()[random.IntN(len(budget.Kernels()))]
			if got = mustRun(t, cfg); got.Heaps != cfg.Heaps || len(got.Stretches) != stretches {
				t.Fatalf("%s: %d heaps in %d stretches, want %d in %d", code, got.Heaps, len(got.Stretches), cfg.Heaps, stretches)
			}
			cfg.Game = nil
		}
		if got.Totals.Digest != want.Totals.Digest || got.Chain != want.Chain || got.Sparse != want.Sparse ||
			got.Sparse && !slices.Equal(got.Rare, want.Rare) {
			t.Errorf("%s: the stopped run differs from the straight one", code)
		}
		mustBeSound(t, mustOpen(t, cfg.Dir))
	}
}

func TestSignalAndTimeLimitSaveTheWork(t *testing.T) {
	cfg := configFor(t, "0.106", 0)
	ctx, cancel := context.WithCancel(t.Context())
	cfg.Progress = func(p Progress) {
		if p.Heaps > 0 {
			cancel()
		}
	}
	first, err := cfg.run(ctx)
	if !errors.Is(err, context.Canceled) || first.Heaps == 0 || mustOpen(t, cfg.Dir).Heaps != first.Heaps {
		t.Fatalf("after a signal: %v, %+v", err, first)
	}
	cfg.For = 50 * time.Millisecond
	if second := mustRun(t, cfg); len(second.Stretches) != 2 || second.Seconds() <= first.Seconds() {
		t.Errorf("after a time limit: %+v", second.Stretches)
	}
}

func TestReplayArrivesAtEachNextState(t *testing.T) {
	cfg := configFor(t, "0.106", 300_000)
	mustRun(t, cfg)
	snap := mustOpen(t, cfg.Dir)
	starts := snap.Starts()
	if want := []uint64{0, 1 << 16, 1 << 17, 1 << 18, 300_000}; !slices.Equal(starts, want) {
		t.Fatalf("starts are %v, want %v", starts, want)
	}
	tally := checkpoint.NewTally(nil)
	for i, to := range starts[1:] {
		start, err1 := snap.State(starts[i])
		end, err2 := snap.State(to)
		replay, err3 := archive.Open(snap, Tuning{}.Resolve(0), nil).Replay(start)
		if err := errors.Join(err1, err2, err3); err != nil {
			t.Fatal(err)
		}
		if err := replay.Advance(t.Context(), to, func(b archive.Batch) error { tally.Add(b.Values, b.Counts); return nil }); err != nil {
			t.Fatal(err)
		}
		got := replay.State()
		shared := min(len(got.Window), len(end.Window))
		if !slices.Equal(got.Rare, end.Rare) || !slices.Equal(got.Window[len(got.Window)-shared:], end.Window[len(end.Window)-shared:]) {
			t.Errorf("the replay to %d arrives elsewhere", to)
		}
	}
	if !reflect.DeepEqual(tally.Segments(), snap.Segments) {
		t.Error("the replay gives other records")
	}
}

func TestRefusalsTouchNothing(t *testing.T) {
	cfg := configFor(t, "0.6", 100)
	mustRun(t, cfg)
	refused := func(cfg Config, cause Cause, words string) {
		t.Helper()
		before := filesOf(t, filepath.Dir(cfg.Dir))
		_, err := Run(t.Context(), cfg)
		mustBlame(t, err, cause, words)
		if !reflect.DeepEqual(before, filesOf(t, filepath.Dir(cfg.Dir))) {
			t.Errorf("%q: the directory was changed", words)
		}
	}
	other := configFor(t, "0.007", 100)
	refused(Config{Game: other.Game, Dir: cfg.Dir}, CauseCall, "holds a run of 0.6, not of 0.007")
	refused(Config{Game: other.Game, Dir: filepath.Dir(cfg.Dir)}, CauseCall, "is not a run")
	refused(Config{Game: other.Game, Dir: filepath.Join(cfg.Dir, "save-a")}, CauseCall, "is not a directory")
	refused(Config{Dir: other.Dir}, CauseCall, "holds no run")
	refused(configFor(t, "nim", 100).Config, CauseCall, "is none of them")
	refused(Config{Game: other.Game, Dir: other.Dir, Disk: 1000}, CauseMachine, "disk budget")
	refused(Config{Game: other.Game, Dir: other.Dir, Tuning: Tuning{Memory: 1000}}, CauseMachine, "needs 32 MiB")
	refused(Config{Game: other.Game, Dir: other.Dir, Tuning: Tuning{Kernels: "abacus"}}, CauseCall, "portable")
	if _, err := os.Stat(other.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a refused run has made its directory: %v", err)
	}

	newer := strings.Replace(filesOf(t, cfg.Dir)["nimseq.json"], `"format":1`, `"format":3`, 1)
	if err := os.WriteFile(filepath.Join(cfg.Dir, "nimseq.json"), []byte(newer), 0o600); err != nil {
		t.Fatal(err)
	}
	refused(cfg.Config, CauseCall, "use a newer nimseq")
}

func TestSecondRunIsRefused(t *testing.T) {
	cfg := configFor(t, "0.6", 100)
	second := cfg
	var refusal error
	cfg.Progress = func(Progress) {
		if refusal != nil {
			return
		}
		_, refusal = second.run(t.Context())
		if r, err := ReadReport(cfg.Dir); err != nil || !r.Live {
			t.Errorf("the report of a live run: %+v, %v", r, err)
		}
	}
	mustRun(t, cfg)
	mustBlame(t, refusal, CauseMachine, "another nimseq")
	if _, left := filesOf(t, cfg.Dir)["lock"]; left || checkpoint.Live(cfg.Dir) {
		t.Error("the lock is left behind")
	}
	mustRun(t, second)
}

func TestValueLimitIsACleanStop(t *testing.T) {
	cfg := configFor(t, "grundy", 5000)
	cfg.limits.Value = 10
	r, err := cfg.run(t.Context())
	mustBlame(t, err, CauseCall, "beyond the largest")
	want := definedValues(*cfg.Game, 5000)
	if first := slices.Index(want, 11); r.Totals.Digest != digestOfValues(want[:first]) {
		t.Errorf("%d heaps are saved, want %d", r.Heaps, first)
	}
}

// faultySolver spoils the newest value of its next states.
type faultySolver struct {
	archive.Solver
	left *int
}

func (s faultySolver) State() checkpoint.State {
	st := s.Solver.State()
	if *s.left--; *s.left >= 0 {
		st.Window[len(st.Window)-1] ^= 1 << *s.left
		st.Prefix = st.Prefix[:min(uint64(len(st.Prefix)), st.Heaps-1)]
	}
	return st
}

func TestFaultRollsBack(t *testing.T) {
	want := mustRun(t, configFor(t, "0.106", 200_000))
	for faults := 1; faults <= FaultLimit; faults++ {
		cfg := configFor(t, "0.106", 70_000)
		mustRun(t, cfg)
		left, notices := faults, 0
		cfg.Heaps, cfg.Notice = 200_000, func(string) { notices++ }
		cfg.wrap = func(s archive.Solver, _ solver.Options) archive.Solver { return faultySolver{s, &left} }
		r, err := cfg.run(t.Context())
		if len(r.Faults) != faults || r.Faults[0].RolledBackTo != 70_000 || notices == 0 {
			t.Fatalf("%d faults are recorded as %+v, with %v", faults, r.Faults, err)
		}
		if faults == FaultLimit {
			mustBlame(t, err, CauseMachine, "so the run stops at heap 70000")
			r = mustRun(t, cfg)
		}
		if r.Totals.Digest != want.Totals.Digest {
			t.Errorf("after %d faults the digest is wrong", faults)
		}
	}
}
