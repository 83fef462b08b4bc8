package engine

import (
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/internal/crashfs"
)

func TestRepairDestroysNothing(t *testing.T) {
	cfg := configFor(t, "0.156", 20_000)
	cfg.pace = byHeaps(256)
	solved := mustRun(t, cfg)
	bundle := cfg.Dir + "-bundle"
	if _, err := mustOpen(t, cfg.Dir).Export(t.Context(), bundle, 1<<20); err != nil {
		t.Fatal(err)
	}
	// The bundle has one save, and the run's older save knows nothing of the period.
	for _, dir := range []string{cfg.Dir, bundle} {
		before, save := filesOf(t, dir), mustOpen(t, dir).SaveFile
		harm(t, dir, save, harms["flipped"](before[save], ""))
		done, err := RepairRun(t.Context(), Config{Dir: dir})
		if err != nil || done.Heaps >= solved.Heaps || done.SetAside == nil || !slices.Contains(done.SetAside.Files, checkpoint.CertificateFile) {
			t.Fatalf("%+v, %v", done, err)
		}
		mustBeSound(t, mustOpen(t, dir))
		after := filesOf(t, dir)
		if again, err := Run(t.Context(), Config{Dir: dir}); err != nil || again.Totals.Digest != solved.Totals.Digest {
			t.Fatalf("the run does not go on to the same end: %v", err)
		}
		for name, data := range before {
			if name != save && after[name] != data && after[path.Join(done.SetAside.Dir, name)] != data {
				t.Errorf("%s is lost", name)
			}
		}
		if dir != bundle {
			continue
		}
		aside := filepath.Join(dir, done.SetAside.Dir)
		if err := os.WriteFile(filepath.Join(aside, save), []byte(before[save]), 0o600); err != nil || !maps.Equal(filesOf(t, aside), before) {
			t.Errorf("a copy of the save does not make the bundle whole again: %v", err)
		}
	}
}

func TestPowerCutWhileSettingAside(t *testing.T) {
	fsys, random := crashfs.New(), rand.New(rand.NewPCG(5, 6))
	if _, err := runStages(t, crashStages(t)[:1], fsys); err != nil {
		t.Fatal(err)
	}
	snap, err := checkpoint.OpenFS(fsys, "run")
	if err != nil || fsys.Remove("save-a") != nil || fsys.Remove("save-b") != nil || fsys.SyncDir(".") != nil {
		t.Fatal(err)
	}
	fsys.Before = func(op, _ string) error {
		// A rename reaches the disk whole or not at all.
		lucky := random.IntN(2) == 0
		left := fsys.AfterPowerCut(func(string) bool { return lucky })
		for _, f := range slices.Concat(snap.Values, snap.Points) {
			_, inRun := left.Open(f.Name)
			if _, aside := left.Open("set-aside-1/" + f.Name); inRun != nil && aside != nil {
				t.Fatalf("a power cut before %s loses %s", op, f.Name)
			}
		}
		return nil
	}
	if store, err := checkpoint.Acquire(fsys, checkpoint.Claim{Dir: "run", StartOver: true}); err != nil || store.SetAside == nil {
		t.Fatal(err)
	}
}
