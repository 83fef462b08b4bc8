package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nimseq/checkpoint"
)

// harms give a file's new content from its own and that of another run's file; nil deletes it.
var harms = map[string]func(own, other string) []byte{
	"flipped": func(own, _ string) []byte {
		data := []byte(own)
		data[len(data)/2] ^= 1
		return data
	},
	"cut short": func(own, _ string) []byte { return []byte(own[:len(own)-2]) },
	"emptied":   func(_, _ string) []byte { return []byte{} },
	"deleted":   func(_, _ string) []byte { return nil },
	"swapped":   func(_, other string) []byte { return []byte(other) },
}

func harm(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	err := os.Remove(filepath.Join(dir, name))
	if data != nil {
		err = os.WriteFile(filepath.Join(dir, name), data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamageIsNamedAndMended(t *testing.T) {
	for _, c := range []struct {
		code, other string
		heaps       uint64
		bundle      bool
	}{{"0.106", "0.106", 140_000, false}, {"0.77", "0.137", 1000, false}, {"0.106", "0.167", 140_000, true}} {
		build := func(code string) rig {
			cfg := configFor(t, code, c.heaps)
			cfg.pace = byHeaps(1 << 17)
			mustRun(t, cfg)
			if c.bundle {
				if _, err := mustOpen(t, cfg.Dir).Export(t.Context(), cfg.Dir+"b", 1<<20); err != nil {
					t.Fatal(err)
				}
				cfg.Dir += "b"
			}
			return cfg
		}
		cfg, others := build(c.code), filesOf(t, build(c.other).Dir)
		want := streamedValues(t, *cfg.Game, mustOpen(t, cfg.Dir).Heaps)
		for name, own := range filesOf(t, cfg.Dir) {
			for how, change := range harms {
				t.Run(fmt.Sprint(c.code, " ", name, " ", how), func(t *testing.T) {
					hurt := cfg
					hurt.Dir = copyOfDir(t, cfg.Dir)
					harm(t, hurt.Dir, name, change(own, others[name]))
					checkDamage(t, hurt, name, want, len(how)%2 == 0)
				})
			}
		}
	}
}

func checkDamage(t *testing.T, cfg rig, name string, want []uint16, repair bool) {
	snap, err := checkpoint.Open(cfg.Dir)
	if err != nil { // A bundle has only one save.
		mustBlame(t, err, CauseDamage, name)
		_, err = cfg.run(t.Context())
		mustBlame(t, err, CauseDamage, "no save is left")
		repair = true
	} else {
		found, err := snap.Check(t.Context())
		if err != nil || len(found) == 0 || slices.ContainsFunc(found, func(d *checkpoint.Damage) bool { return d.File != name }) {
			t.Fatalf("found %v, %v", found, err)
		}
		got, err := storedValues(t.Context(), snap, 0, snap.Heaps, nil)
		if damage, ok := errors.AsType[*checkpoint.Damage](err); err != nil && (!ok || damage.File != name) || !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("wrong values, or %v", err)
		}
		got, err = storedValues(t.Context(), snap, 0, snap.Heaps, func(*checkpoint.Damage) {})
		if err != nil || !slices.Equal(got, want[:snap.Heaps]) {
			t.Fatalf("wrong values past the damage, or %v", err)
		}
	}
	notices := ""
	cfg.Notice = func(line string) { notices += line }
	if repair {
		if mended, err := RepairRun(t.Context(), cfg.Config); err != nil || len(mended.Mended) == 0 {
			t.Fatalf("mended %v, %v", mended, err)
		}
		mustBeSound(t, mustOpen(t, cfg.Dir))
	}
	if r := mustRun(t, cfg); r.Totals.Digest != digestOfValues(want) || !strings.Contains(notices, name) {
		t.Errorf("the digest is wrong, or the notices do not name the file: %s", notices)
	}
	mustBeSound(t, mustOpen(t, cfg.Dir))
}

func TestDamagedSaveIsSetAside(t *testing.T) {
	cfg := configFor(t, "grundy", 1000)
	mustRun(t, cfg)
	cfg.Heaps = 2000
	mustRun(t, cfg)
	name := mustOpen(t, cfg.Dir).SaveFile
	harm(t, cfg.Dir, name, []byte("torn"))
	if found, err := mustOpen(t, cfg.Dir).Check(t.Context()); err != nil || len(found) != 1 {
		t.Errorf("the older save must have its files still: %v, %v", found, err)
	}
	cfg.Heaps = 3000
	r := mustRun(t, cfg)
	if last := r.Stretches[len(r.Stretches)-1]; last.From != 1000 || filesOf(t, cfg.Dir)["damaged-save"] != "torn" {
		t.Errorf("went on from heap %d", last.From)
	}
	if r.Totals.Digest != digestOfValues(definedValues(*cfg.Game, 3000)) {
		t.Error("the digest is wrong")
	}
}
