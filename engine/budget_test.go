package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/crashfs"
)

func TestBudgetsAreStoredAndHold(t *testing.T) {
	const disk, memory = 400 << 10, 100 << 20
	cfg, fsys := configFor(t, "0.106", 100_000), crashfs.New()
	fsys.Before = func(string, string) error {
		if fsys.Size() > disk {
			t.Errorf("%d bytes are on the disk", fsys.Size())
		}
		return nil
	}
	cfg.fsys, cfg.Disk, cfg.Memory = fsys, disk, memory
	mustRun(t, cfg)
	cfg.Heaps, cfg.Disk, cfg.Memory = 1_200_000, 0, 0
	if r := mustRun(t, cfg); r.Disk != disk || r.Memory != memory || r.StoredHeaps > r.Heaps/2 {
		t.Fatalf("budgets of %d and %d, with %d heaps stored", r.Disk, r.Memory, r.StoredHeaps)
	}
	snap, err := checkpoint.OpenFS(fsys, "run")
	if err != nil {
		t.Fatal(err)
	}
	got, err := storedValues(t.Context(), snap, 7, snap.Heaps, nil)
	if err != nil || !slices.Equal(got, streamedValues(t, *cfg.Game, snap.Heaps)[7:]) {
		t.Errorf("the dropped values come back wrong: %v", err)
	}
}

// A budget that is too small stops the run cleanly, and the size that the message names takes it further.
func TestSmallBudgetsStopCleanly(t *testing.T) {
	const heaps = 700_000
	want := mustRun(t, configFor(t, "S(1,650000)", heaps))
	for _, small := range []Config{{Tuning: Tuning{Memory: budget.MinMemory}}, {Disk: checkpoint.MinDisk}} {
		cfg := configFor(t, "S(1,650000)", heaps)
		if cfg.Disk, cfg.Memory = small.Disk, small.Memory; cfg.Disk > 0 {
			cfg = configFor(t, "0.106", heaps)
			cfg.Disk, want = small.Disk, mustRun(t, configFor(t, "0.106", heaps))
		}
		r, err := cfg.run(t.Context())
		short, ok := errors.AsType[*budget.ShortError](err)
		if !ok {
			t.Fatalf("%+v: %v", small, err)
		}
		mustBlame(t, err, CauseMachine, short.Budget+" budget")
		mustBeSound(t, mustOpen(t, cfg.Dir))
		if short.Budget == "disk" {
			cfg.Disk = short.Need
		} else {
			cfg.Memory = short.Need
		}
		if stopped := r.Heaps; stopped >= heaps || mustRun(t, cfg).Totals.Digest != want.Totals.Digest {
			t.Errorf("%v: stopped at %d, and went on to a wrong digest", err, stopped)
		}
	}
}

func TestOnlyBudgetsThatWereChosenAndWorkedAreStored(t *testing.T) {
	t.Parallel()
	cfg := configFor(t, "S(1,650000)", 700_000)
	stored := func(when string, disk, memory uint64) {
		t.Helper()
		snap := mustOpen(t, cfg.Dir)
		if snap.Disk != disk || snap.Memory != memory {
			t.Errorf("%s the run stores %d bytes of disk and %d of memory, want %d and %d", when, snap.Disk, snap.Memory, disk, memory)
		}
	}
	cfg.Memory = budget.MinMemory
	_, err := cfg.run(t.Context())
	mustBlame(t, err, CauseMachine, "memory budget")
	stored("after a refusal", 0, 0)

	cfg.Memory, cfg.DiskShare = 0, 1<<30
	mustRun(t, cfg)
	stored("with no choice", 0, 0)

	cfg.Heaps, cfg.Memory, cfg.Disk, cfg.DiskShare = cfg.Heaps+1, 200<<20, 1<<30, 0
	mustRun(t, cfg)
	cfg.Heaps, cfg.Memory = cfg.Heaps+1, budget.MinMemory
	_, err = cfg.run(t.Context())
	mustBlame(t, err, CauseMachine, "memory budget")
	stored("after a later refusal", 1<<30, 200<<20)

	cfg = configFor(t, "0.106", 700_000)
	cfg.Disk = checkpoint.MinDisk
	_, err = cfg.run(t.Context())
	mustBlame(t, err, CauseMachine, "disk budget")
	stored("after a stop for the disk", 0, 0)
}

// storingNothing keeps no restart point, and no values but the prefix.
var storingNothing = pace{save: time.Hour, point: time.Hour, firstPoint: 1}

// A search reads up from heap 0 and down from the suspect, through values that were never stored.
func TestArchiveServesASearch(t *testing.T) {
	cfg := configFor(t, "0.106", 2_000_000)
	cfg.pace = storingNothing
	mustRun(t, cfg)
	want := streamedValues(t, *cfg.Game, cfg.Heaps)
	old := archive.Open(mustOpen(t, cfg.Dir), Tuning{Memory: budget.MinMemory}.Resolve(0), nil)
	got := make([]uint16, 100_000)
	for done := uint64(0); done < cfg.Heaps/2; done += 100_000 {
		for _, from := range []uint64{done, cfg.Heaps - done - 100_000} {
			if err := old.Read(t.Context(), from, got, cfg.Heaps); err != nil || !slices.Equal(got, want[from:from+100_000]) {
				t.Fatalf("from heap %d: %v", from, err)
			}
		}
	}
}

// lateRare is a game and a rare heap of it that comes long after the one before.
const (
	lateRareGame = "grundy"
	lateRareHeap = 82_860
)

func TestLateRareHeapIsFoundWithTooSmallAWindow(t *testing.T) {
	want := mustRun(t, configFor(t, lateRareGame, lateRareHeap+2000))
	cfg := configFor(t, lateRareGame, want.Heaps)
	cfg.limits.Window, cfg.pace = 1, storingNothing

	// The first search for that heap is cut off, to show that it was on record beforehand.
	ctx, cancel := context.WithCancel(t.Context())
	var notices []string
	cfg.Notice = func(line string) {
		if notices = append(notices, line); strings.HasPrefix(line, fmt.Sprintf("heap %d may be", lateRareHeap)) {
			if on := mustOpen(t, cfg.Dir).Suspects; on[len(on)-1].Heap != lateRareHeap || on[len(on)-1].Outcome != checkpoint.Searching {
				t.Errorf("the suspect is announced but not on record: %+v", on)
			}
			cancel()
		}
	}
	if r, err := cfg.run(ctx); !errors.Is(err, context.Canceled) || r.Heaps != lateRareHeap || r.StoredHeaps >= r.Heaps/2 {
		t.Fatalf("stopped at heap %d, of which %d are stored, with %v; notices: %q", r.Heaps, r.StoredHeaps, err, notices)
	}
	r := mustRun(t, cfg)
	found := func(s checkpoint.Suspect) bool { return s.Heap == lateRareHeap && s.Outcome == checkpoint.RareHeap }
	told := func(line string) bool {
		return strings.HasPrefix(line, fmt.Sprintf("heap %d has no witness", lateRareHeap))
	}
	if r.Totals.Digest != want.Totals.Digest || !slices.Equal(r.Rare, want.Rare) ||
		!slices.ContainsFunc(r.Suspects, found) || !slices.ContainsFunc(notices, told) {
		t.Errorf("suspects %+v, notices %q", r.Suspects, notices)
	}
}

func TestDeepWitnessesAreFoundInDroppedValues(t *testing.T) {
	want := mustRun(t, configFor(t, "0.106", 1_000_000))
	cfg := configFor(t, "0.106", want.Heaps)
	cfg.limits.Window, cfg.pace = 3000, storingNothing
	r := mustRun(t, cfg)
	witnessed := func(s checkpoint.Suspect) bool { return s.Outcome == checkpoint.Witnessed }
	if r.Totals.Digest != want.Totals.Digest || !slices.ContainsFunc(r.Suspects, witnessed) || r.StoredHeaps > 1<<16 {
		t.Errorf("suspects %+v, with %d heaps stored", r.Suspects, r.StoredHeaps)
	}
}
