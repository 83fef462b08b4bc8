package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
)

// rig is a run on a platform of the test's choice. What is left out is as usual.
type rig struct {
	Config
	fsys   checkpoint.FS
	pace   pace
	limits solver.Limits
	// wrap stands between the engine and each of its solvers.
	wrap func(archive.Solver, solver.Options) archive.Solver
}

func (r rig) run(ctx context.Context) (*Report, error) {
	p := r.platform()
	p.fsys, p.pace, p.makeSolver = cmp.Or(r.fsys, p.fsys), cmp.Or(r.pace, p.pace), r.makeSolver
	return p.run(ctx, r.Config)
}

func (r rig) makeSolver(rule game.Octal, st checkpoint.State, opt solver.Options) (archive.Solver, error) {
	opt.Limits = r.limits
	s, err := archive.MakeSolver(rule, st, opt)
	if err == nil && r.wrap != nil {
		s = r.wrap(s, opt)
	}
	return s, err
}

// archive reads a run with the rig's solvers.
func (r rig) archive(snap *checkpoint.Snapshot) *archive.Archive {
	old := archive.Open(snap, r.Resolve(0), nil)
	old.MakeSolver = r.makeSolver
	return old
}

// configFor is a run in a new directory.
func configFor(t testing.TB, code string, heaps uint64) rig {
	t.Helper()
	g, err := game.Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	return rig{Config: Config{Game: &g, Dir: filepath.Join(t.TempDir(), "run"), Heaps: heaps}}
}

// byHeaps is a pace that the clock has no say in: it has a restart point at each power of two from `first` on.
func byHeaps(first uint64) pace {
	return pace{save: time.Hour, point: time.Hour, firstPoint: first, earlyHeaps: usualPace.earlyHeaps}
}

func mustRun(t testing.TB, cfg rig) *Report {
	t.Helper()
	r, err := cfg.run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mustOpen(t testing.TB, dir string) *checkpoint.Snapshot {
	t.Helper()
	snap, err := checkpoint.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return snap
}

func mustBeSound(t testing.TB, snap *checkpoint.Snapshot) {
	t.Helper()
	if damage, err := snap.Check(t.Context()); err != nil || len(damage) > 0 {
		t.Fatalf("the store is not sound: %v %v", damage, err)
	}
}

func mustBlame(t testing.TB, err error, want Cause, words string) {
	t.Helper()
	if cause, _ := Blame(err); cause != want || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v with cause %d, want %q with cause %d", err, cause, words, want)
	}
}

func storedValues(ctx context.Context, snap *checkpoint.Snapshot, from, to uint64, onDamage func(*checkpoint.Damage)) ([]uint16, error) {
	var got []uint16
	err := archive.Open(snap, Tuning{}.Resolve(snap.Memory), onDamage).Each(ctx, from, to, func(at uint64, values []uint16) error {
		if at != from+uint64(len(got)) {
			return errors.New("values are out of order")
		}
		got = append(got, values...)
		return nil
	})
	return got, err
}

func streamedValues(t testing.TB, g game.Game, heaps uint64) []uint16 {
	t.Helper()
	var got []uint16
	err := archive.OfGame(g, Tuning{}.Resolve(0)).Each(t.Context(), 0, heaps, func(_ uint64, values []uint16) error {
		got = append(got, values...)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func definedValues(g game.Game, heaps int) []uint16 {
	var values []uint16
	for _, v := range g.Values(heaps) {
		values = append(values, uint16(v))
	}
	return values
}

func digestOfValues(values []uint16) checkpoint.Digest {
	d := checkpoint.NewDigester(0, checkpoint.Digest{})
	d.Write(values)
	return d.Sum()
}

// filesOf reads a whole directory.
func filesOf(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func copyOfDir(t testing.TB, dir string) string {
	t.Helper()
	to := filepath.Join(t.TempDir(), "copy")
	if err := os.CopyFS(to, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return to
}
