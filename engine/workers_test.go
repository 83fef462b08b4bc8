package engine

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"nimseq/checkpoint"
)

func TestTheDigestIsTheSameForAnyNumberOfWorkers(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(32))
	for code, heaps := range map[string]uint64{"0.007": 100_000, "0.06": 20_000, "grundy": 300_000, "0.6": 200_000} {
		var want checkpoint.Digest
		for _, workers := range []int{1, 5, 32} {
			cfg := configFor(t, code, heaps)
			cfg.Threads = workers
			got := mustRun(t, cfg).Totals.Digest
			if workers == 1 {
				want = got
			}
			if got != want {
				t.Errorf("%s: %d workers give the digest %v, and one gives %v", code, workers, got, want)
			}
		}
	}
}

func TestAfterSaveIsHandedSavesThatAreOnTheDisk(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	cfg := configFor(t, "0.106", 64)
	cfg.SaveEvery = time.Nanosecond
	var handed []uint64
	cfg.AfterSave = func(snap *checkpoint.Snapshot) (uint64, error) {
		stored, err := checkpoint.Open(cfg.Dir)
		if err == nil && stored.Heaps != snap.Heaps {
			t.Errorf("a save of %d heaps was handed on while the disk had %d", snap.Heaps, stored.Heaps)
		}
		handed = append(handed, snap.Heaps)
		return 0, err
	}
	mustRun(t, cfg)
	if len(handed) < 3 || !slices.IsSorted(handed) || handed[len(handed)-1] != cfg.Heaps {
		t.Errorf("the saves handed on were at %v", handed)
	}

	refusal := errors.New("no further")
	cfg.Heaps = 1 << 20
	cfg.AfterSave = func(snap *checkpoint.Snapshot) (uint64, error) {
		handed = []uint64{snap.Heaps}
		return 0, refusal
	}
	report, err := cfg.run(t.Context())
	if !errors.Is(err, refusal) {
		t.Fatalf("the run ended with %v", err)
	}
	if report.Heaps != handed[0] {
		t.Errorf("the run saved %d heaps after the save of %d was refused", report.Heaps, handed[0])
	}
}
