package engine

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/crashfs"
	"nimseq/engine/internal/solver"
)

// 0.37301 has no rare heap between 476 and this one. The next are 670,090, 683,210, 753,160 and then lateEvent.
const firstFar, lateEvent = 302_724, 2_927_082

// farConfig is a run whose window is too short for any trail, and that stores no value unless it must.
func farConfig(t *testing.T, heaps uint64) rig {
	cfg := configFor(t, "0.37301", heaps)
	cfg.limits.Window, cfg.pace = solver.BatchEdge, storingNothing
	return cfg
}

func mustHaveDigestOf(t *testing.T, r *Report, values []uint16) {
	t.Helper()
	if r.Totals.Digest != digestOfValues(values) {
		t.Fatalf("the run has %d heaps, and not the digest of the first %d", r.Heaps, len(values))
	}
}

func mustHaveTrail(t *testing.T, snap *checkpoint.Snapshot) {
	t.Helper()
	st, err := snap.State(snap.Heaps)
	if err != nil {
		t.Fatal(err)
	}
	if st.Trail < firstFar {
		t.Fatalf("the save at heap %d has a trail of %d heaps", st.Heaps, st.Trail)
	}
	if !snap.Usable(checkpoint.File{To: st.Heaps, Trail: st.Trail}) {
		t.Fatalf("the trail of heap %d is not stored", st.Heaps)
	}
	if held := len(st.Prefix) + len(st.Window); held > 2*solver.BatchEdge {
		t.Fatalf("the save holds %d values", held)
	}
}

func TestARunGoesOnPastLateRareHeapsWithItsTrailOnDisk(t *testing.T) {
	t.Parallel()
	cfg := farConfig(t, 0)
	want := streamedValues(t, *cfg.Game, 3_000_000)
	var events []uint64
	cfg.OnEvent = func(e Event) {
		events = append(events, e.Heap)
		if saved := mustOpen(t, cfg.Dir).Heaps; saved <= e.Heap || saved > e.Heap+solver.BatchEdge {
			t.Errorf("heap %d is announced with %d heaps saved", e.Heap, saved)
		}
	}
	var r *Report
	for _, cfg.Heaps = range []uint64{firstFar + 1, 700_000, 1 << 20, 2_500_001, 3_000_000} {
		r = mustRun(t, cfg)
		mustHaveDigestOf(t, r, want[:cfg.Heaps])
		if cfg.Heaps > firstFar+1 {
			mustHaveTrail(t, mustOpen(t, cfg.Dir))
		}
	}
	if !slices.Equal(events, []uint64{lateEvent}) {
		t.Errorf("the rare heaps announced are %v", events)
	}
	if len(r.LateRare) != 1 || r.LateRare[0].Heap != lateEvent {
		t.Errorf("the report's late rare heaps are %v", r.LateRare)
	}
}

func TestThinnedValuesOfARunWithATrailAreComputedAgain(t *testing.T) {
	t.Parallel()
	cfg := farConfig(t, 2_200_000)
	cfg.pace = byHeaps(1 << 19)
	want := streamedValues(t, *cfg.Game, cfg.Heaps)
	mustRun(t, cfg)
	// With only the first files left, a replay has to keep its own trail.
	snap := mustOpen(t, cfg.Dir)
	snap.Values = slices.DeleteFunc(snap.Values, func(f checkpoint.File) bool { return f.From >= 1<<19 })
	if starts := snap.Starts(); starts[len(starts)-2] != 1<<19 {
		t.Fatalf("replays may start at %v", starts)
	}
	old := cfg.archive(snap)
	got := make([]uint16, 200_000)
	if err := old.Cursor(2_000_000).Read(t.Context(), got); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got, want[2_000_000:]) {
		t.Error("the values differ")
	}
}

func TestADiskBudgetTooSmallForTheTrailKeepsTheWorkAndNamesOneThatServes(t *testing.T) {
	t.Parallel()
	cfg := farConfig(t, 1_000_000)
	want := streamedValues(t, *cfg.Game, cfg.Heaps)
	cfg.Disk = 700 << 10
	reached := uint64(firstFar)
	for stops := 0; ; stops++ {
		r, err := cfg.run(t.Context())
		if err == nil && stops > 0 {
			mustHaveDigestOf(t, r, want)
			return
		}
		short, ok := errors.AsType[*budget.ShortError](err)
		if !ok || short.Budget != budget.Disk {
			t.Fatalf("after %d stops: %v", stops, err)
		}
		if r.Heaps <= reached {
			t.Fatalf("with %d bytes the run saved only %d heaps", cfg.Disk, r.Heaps)
		}
		reached, cfg.Disk = r.Heaps, short.Need
	}
}

func TestEveryResumeGainsSomethingPastALateRareHeap(t *testing.T) {
	t.Parallel()
	cfg := farConfig(t, firstFar)
	mustRun(t, cfg)
	cfg.Heaps, cfg.For = firstFar+2, time.Nanosecond
	var notices []string
	cfg.Notice = func(line string) { notices = append(notices, line) }
	for resumes := 0; mustRun(t, cfg).Heaps < cfg.Heaps; resumes++ {
		if resumes == 12 {
			t.Fatalf("the run is stuck; its notices: %q", notices)
		}
	}
	if !strings.Contains(strings.Join(notices, "\n"), "the time is too short") {
		t.Errorf("no resume said why it overstayed: %q", notices)
	}
}

func TestATrailSurvivesACrashAtEveryOperationAndAFullDisk(t *testing.T) {
	t.Parallel()
	cfg, start := farConfig(t, firstFar-1000), crashfs.New()
	cfg.fsys, cfg.Threads = start, 1
	mustRun(t, cfg)
	cfg.Heaps, cfg.pace = 1<<19+1000, byHeaps(1<<19)
	want, random := streamedValues(t, *cfg.Game, cfg.Heaps), rand.New(rand.NewPCG(5, 6))
	resume := func(fsys *crashfs.FS, kept uint64) {
		snap, err := checkpoint.OpenFS(fsys, "run")
		if err != nil {
			t.Fatal(err)
		}
		if snap.Heaps < kept {
			t.Fatalf("the save of %d heaps is lost", kept)
		}
		mustBeSound(t, snap)
		again := cfg
		again.fsys = fsys
		mustHaveDigestOf(t, mustRun(t, again), want)
	}

	var crashes []func()
	fsys := start.AfterKill()
	fsys.Before = func(op, _ string) error {
		if op != "open" {
			kept, left := durableHeaps(fsys), fsys.AfterPowerCut(func(string) bool { return random.IntN(2) == 0 })
			crashes = append(crashes, func() { resume(left, kept) })
		}
		return nil
	}
	cfg.fsys = fsys
	mustRun(t, cfg)
	for _, crash := range crashes {
		crash()
	}

	for at := 3; at < len(crashes); at += 9 {
		full, count := start.AfterKill(), 0
		full.Before = func(op, _ string) error {
			if op == "open" {
				return nil
			}
			count++
			if count < at {
				return nil
			}
			return syscall.ENOSPC
		}
		cfg.fsys = full
		_, err := cfg.run(t.Context())
		mustBlame(t, err, CauseMachine, syscall.ENOSPC.Error())
		resume(full.AfterKill(), durableHeaps(full))
	}
}
