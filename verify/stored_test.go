package verify

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"nimseq/checkpoint"
)

// trailing returns a run of 0.37301 whose states are too short for its rare heaps from 300,000 on, and so have trails.
func trailing(t *testing.T, heaps uint64) contents {
	c := contentsOf(t, newRun(t, "0.37301", heaps))
	c.shorten(1<<15, 1<<15)
	addTrail := func(st *checkpoint.State) {
		if last := st.Rare[len(st.Rare)-1].Heap; last > 1<<15 {
			st.Trail = last + 5
		}
	}
	addTrail(&c.last)
	for i := range c.points {
		addTrail(&c.points[i])
	}
	if c.last.Trail == 0 {
		t.Fatalf("no rare heap is late: %v", c.last.Rare)
	}
	return c
}

func TestTrails(t *testing.T) {
	t.Parallel()
	const heaps, lastPoint = 1<<20 + 20_000, 1 << 20
	whole := trailing(t, heaps)
	newest := Options{Heap: new(uint64(heaps - 1)), Threads: 1}
	for _, method := range methods {
		t.Run(string(method)+" reads far values from files", func(t *testing.T) {
			r := passes(t, whole.write(t), newest.by(method))
			if !slices.Equal(r.Coverage.Replayed, []Range{{lastPoint, heaps}}) {
				t.Errorf("replayed %v", r.Coverage.Replayed)
			}
		})
		t.Run(string(method)+" reads its own output, in little memory", func(t *testing.T) {
			c, opt := whole, Options{Shard: 1, Shards: 1, Threads: 1, Memory: 40 << 20}
			c.stored = c.stored[:1<<19]
			r := passes(t, c.write(t), opt.by(method))
			if !r.Bound.Complete {
				t.Errorf("the check is not complete: %+v", r.Coverage)
			}
		})
		t.Run(string(method)+" trusts no false trail", func(t *testing.T) {
			c, opt := whole, newest.by(method)
			c.stored, opt.Receipts = slices.Clone(c.stored), t.TempDir()
			c.stored[900_000] ^= 2
			r := must(Run(t.Context(), c.write(t), opt))
			wantFault(t, r, "values/0000000000524288", "does not give the digest")
			if written := must(os.ReadDir(opt.Receipts)); len(written) > 0 {
				t.Errorf("it left the receipt %s", written[0].Name())
			}
		})
	}
	t.Run("a lost trail is named, and gone round", func(t *testing.T) {
		dir, lost := whole.write(t), "values/0000000000524288-0000000001048576"
		noError(t, os.Remove(filepath.Join(dir, lost)))
		r := must(Run(t.Context(), dir, newest))
		wantFault(t, r, lost, "is missing")
		if !slices.Equal(r.Coverage.Replayed, []Range{{1 << 19, heaps}}) {
			t.Errorf("replayed %v", r.Coverage.Replayed)
		}
	})
	t.Run("a late rare heap must have its value", func(t *testing.T) {
		c := whole
		c.points = slices.Clone(c.points)
		point := &c.points[len(c.points)-1]
		point.Rare = slices.Clone(point.Rare)
		point.Rare[len(point.Rare)-1].Value ^= 1 << 3
		wantFault(t, must(Run(t.Context(), c.write(t), Options{Heap: new(uint64(lastPoint - 1))})), "restart/", "gives heap")
	})
}
