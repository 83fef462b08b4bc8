package checkpoint

import (
	"os"
	"path/filepath"
	"testing"
)

func TestARunThatNeverStartedIsNotDamaged(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		heaps   uint64
		missing []string
		damage  int
	}{
		{0, []string{identityFile, "save-b"}, 0},
		{0, []string{"save-b"}, 0},
		{0, []string{identityFile}, 0},
		// The first save was durable, and is the one that the first work goes into.
		{0, []string{"save-a"}, 1},
		{10, []string{"save-a"}, 1},
		{10, []string{identityFile, "save-b"}, 2},
	} {
		r := newStore(t, 0)
		if c.heaps > 0 {
			r.grow(c.heaps)
		}
		r.Close()
		for _, name := range c.missing {
			r.must(os.Remove(filepath.Join(r.dir, name)))
		}
		if damage := must(Open(r.dir)).Damage; len(damage) != c.damage {
			t.Errorf("%+v: a reader finds %v", c, damage)
		}
		store := must(Acquire(Dir(r.dir), Claim{Dir: r.dir}))
		store.Close()
		if len(store.Mended) != c.damage {
			t.Errorf("%+v: a writer mends %v", c, store.Mended)
		}
		for _, name := range c.missing {
			if _, err := os.Stat(filepath.Join(r.dir, name)); err != nil {
				t.Errorf("%+v: after a writer, %v", c, err)
			}
		}
	}
}
