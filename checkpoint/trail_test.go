package checkpoint

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"
)

const testTrail = 100_000

func (r *testRun) trailing() State {
	st := stateOf(r.values)
	st.Trail = testTrail
	return st
}

// follow stores only what a run with a trail must: the trail at each of these heaps, a restart point, and a save.
func (r *testRun) follow(stops ...uint64) {
	r.t.Helper()
	for _, heaps := range stops {
		n := r.tally.Heaps()
		r.values = append(r.values, randomValues(n, int(heaps-n), 4)...)
		r.tally.Add(r.values[n:], nil)
		gaps, err := r.KeepTrail(r.tally.Heaps(), testTrail)
		r.must(err)
		for _, gap := range gaps {
			for from := gap.From; from < gap.To; from = ValuesEnd(from) {
				r.must(r.AddValues(from, r.values[from:min(ValuesEnd(from), gap.To)]))
			}
		}
		r.must(r.AddPoint(r.trailing()))
		r.must(r.Commit(r.trailing(), r.tally, r.Snapshot().Ledger))
	}
}

func (r *testRun) reopened() *Snapshot {
	r.t.Helper()
	snap, err := Open(r.dir)
	r.must(err)
	if len(snap.Damage) > 0 {
		r.t.Fatalf("damage: %v", snap.Damage)
	}
	return snap
}

func TestATrailStartsAtAnEdgeOfBothKinds(t *testing.T) {
	t.Parallel()
	for heaps := uint64(2); heaps < 1<<50; heaps += heaps/7 + 1 {
		first := TrailStart(heaps, heaps/3+1)
		if first > heaps-heaps/3-1 {
			t.Fatalf("the trail of heap %d starts too late, at %d", heaps, first)
		}
		if first > 0 && (ValuesEnd(first-1) != first || SegmentEnd(first-1) != first) {
			t.Fatalf("the trail of heap %d starts at %d, which is no edge", heaps, first)
		}
	}
}

func TestOnlyATrailRaisesTheFormat(t *testing.T) {
	t.Parallel()
	r := newStore(t, 0)
	r.grow(1 << 17)
	if got := r.reopened().format; got != 1 {
		t.Errorf("a run with no trail has format %d", got)
	}
	r.must(r.raise(trailFormat)) // As if a crash came before the next save.
	if got := r.reopened().format; got != 2 {
		t.Errorf("a run with a raised identity has format %d", got)
	}
	r.follow(1 << 18)
	st, err := r.reopened().State(1 << 18)
	r.must(err)
	if st.Trail != testTrail {
		t.Errorf("the trail came back as %d", st.Trail)
	}
}

func TestThinningLeavesEveryRestartPointItsTrail(t *testing.T) {
	t.Parallel()
	const disk = 3 << 19
	r := newStore(t, disk)
	r.follow(1<<17, 3<<16, 1<<18, 6<<16, 1<<19, 11<<16, 1<<20, 19<<16)
	ledger := r.Snapshot().Ledger
	ledger.Disk = r.Snapshot().Size() * 9 / 8 // which leaves no room for the next save
	r.must(r.Amend(ledger))
	snap := r.reopened()
	if len(snap.Points) == 0 || len(snap.Points) == 8 {
		t.Fatalf("%d of 8 restart points are left", len(snap.Points))
	}
	for _, p := range snap.Points {
		if !snap.Usable(p) {
			t.Errorf("the restart point at %d has lost its trail", p.To)
		}
	}
	if gaps := snap.gaps(snap.Heaps, testTrail); len(gaps) > 0 {
		t.Errorf("the save's trail lacks %v", gaps)
	}
	if r.peak > disk {
		t.Errorf("the directory held %d bytes", r.peak)
	}
}

func TestATrailBeyondTheBudgetNamesOneAndCostsNoWork(t *testing.T) {
	t.Parallel()
	r := newStore(t, 200<<10)
	r.grow(1 << 18)
	points := len(r.Snapshot().Points)
	_, err := r.KeepTrail(r.tally.Heaps(), testTrail)
	full, ok := errors.AsType[*FullError](err)
	if !ok {
		t.Fatalf("got %v", err)
	}
	if left := len(r.Snapshot().Points); left != points {
		t.Errorf("the refusal left %d of %d restart points", left, points)
	}
	ledger := r.Snapshot().Ledger
	r.must(r.Commit(r.trailing(), r.tally, ledger))
	ledger.Disk = full.Need
	r.must(r.Amend(ledger))
	r.follow(5 << 16)
}

func TestABundleHasOnlyRestartPointsWithTheirTrails(t *testing.T) {
	t.Parallel()
	r := newStore(t, 0)
	r.follow(1<<18, 1<<19, 1<<20)
	for limit, want := range map[uint64][]uint64{100 << 10: {0, 1 << 20}, 4 << 20: {0, 1 << 18, 1 << 19, 1 << 20}} {
		dir := filepath.Join(t.TempDir(), "bundle")
		made, err := r.reopened().Export(t.Context(), dir, limit)
		r.must(err)
		bundle, err := Open(dir)
		r.must(err)
		damage, err := bundle.Check(t.Context())
		r.must(err)
		if len(damage) > 0 {
			t.Errorf("damage: %v", damage)
		}
		if made.Size > limit {
			t.Errorf("the bundle takes %d bytes of %d", made.Size, limit)
		}
		if got := bundle.Starts(); !slices.Equal(got, want) {
			t.Errorf("within %d bytes the bundle starts at %v, want %v", limit, got, want)
		}
	}
}
