package engine

import (
	"math/rand/v2"
	"syscall"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/internal/crashfs"
)

// crashStages are the processes of a run that saves, stores restart points, thins them and proves a period.
func crashStages(t *testing.T) []rig {
	cfg := configFor(t, "0.156", 3000)
	cfg.pace, cfg.Threads = byHeaps(256), 2 // With two, the writing goes on beside the search.
	second, third := cfg, cfg
	second.Heaps, second.Disk = 5000, crashDisk
	third.Heaps, third.Disk = 20_000, crashDisk
	return []rig{cfg, second, third}
}

const crashDisk = checkpoint.MinDisk

func runStages(t *testing.T, stages []rig, fsys *crashfs.FS) (r *Report, err error) {
	for _, cfg := range stages {
		cfg.fsys = fsys
		cfg.Notice = func(line string) {
			// Only a run that has no save yet can have been left without one of its first files.
			if r, err := checkpoint.OpenFS(fsys.AfterKill(), "run"); err != nil || r.Heaps > 0 {
				t.Errorf("a crash has done damage: %s", line)
			}
		}
		if r, err = cfg.run(t.Context()); err != nil {
			break
		}
	}
	return r, err
}

// resumes checks that a store is sound, has kept its heaps, and goes on to the digest wanted.
func resumes(t *testing.T, stages []rig, fsys *crashfs.FS, kept uint64, want *Report) {
	t.Helper()
	if kept > 0 {
		snap, err := checkpoint.OpenFS(fsys, "run")
		if err != nil || snap.Heaps < kept {
			t.Fatalf("the save of %d heaps is lost: %v", kept, err)
		}
		mustBeSound(t, snap)
	}
	got, err := runStages(t, stages[len(stages)-1:], fsys)
	if err != nil {
		t.Fatal(err)
	}
	if got.Totals.Digest != want.Totals.Digest || string(got.Proved.Bytes()) != string(want.Proved.Bytes()) {
		t.Fatalf("resumed to %d heaps with another digest or certificate", got.Heaps)
	}
	snap, err := checkpoint.OpenFS(fsys, "run")
	if err != nil {
		t.Fatal(err)
	}
	mustBeSound(t, snap)
}

func durableHeaps(fsys *crashfs.FS) uint64 {
	snap, err := checkpoint.OpenFS(fsys.AfterPowerCut(func(string) bool { return false }), "run")
	if err != nil {
		return 0
	}
	return snap.Heaps
}

func TestCrashAtEveryOperation(t *testing.T) {
	stages, fsys, random := crashStages(t), crashfs.New(), rand.New(rand.NewPCG(3, 4))
	type crash struct {
		left *crashfs.FS
		kept uint64
	}
	var crashes []crash
	kept, thinned := uint64(0), 0
	fsys.Before = func(op, name string) error {
		if op == "open" {
			return nil // It leaves what the next operation finds.
		}
		if op == "remove" && name[0] == 'r' {
			thinned++
		}
		kept = max(kept, durableHeaps(fsys))
		crashes = append(crashes, crash{fsys.AfterKill(), kept},
			crash{fsys.AfterPowerCut(func(string) bool { return false }), kept},
			crash{fsys.AfterPowerCut(func(string) bool { return random.IntN(2) == 0 }), kept})
		return nil
	}
	want, err := runStages(t, stages, fsys)
	if err != nil || thinned == 0 || want.Proved == nil || durableHeaps(fsys) != want.Heaps {
		t.Fatalf("the run must thin (%d), prove a period and end durably: %v", thinned, err)
	}
	t.Logf("%d crashes", len(crashes))
	for _, c := range crashes {
		resumes(t, stages, c.left, c.kept, want)
	}
}

func TestErrorAtEveryOperation(t *testing.T) {
	stages := crashStages(t)
	want, err := runStages(t, stages, crashfs.New())
	if err != nil {
		t.Fatal(err)
	}
	for at := 1; ; at++ {
		fsys, count, kept, failed := crashfs.New(), 0, uint64(0), ""
		fsys.Before = func(op, _ string) error {
			if count++; count != at {
				return nil
			}
			failed, kept = op, durableHeaps(fsys)
			return syscall.ENOSPC
		}
		_, err := runStages(t, stages, fsys)
		if failed == "" {
			t.Logf("%d errors", at-1)
			return
		}
		if err != nil || failed != "open" { // Some reads are only tried again in another way.
			mustBlame(t, err, CauseMachine, syscall.ENOSPC.Error())
		}
		resumes(t, stages, fsys, kept, want)
	}
}
