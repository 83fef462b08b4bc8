package checkpoint

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"
)

// testRun stores random values as a run would, with a restart point at every edge.
type testRun struct {
	*Store
	t      testing.TB
	tally  *Tally
	values []uint16
	// peak is the most that the directory has held.
	peak uint64
}

// measuredFS measures the directory whenever it is at its fullest.
type measuredFS struct {
	FS
	peak *uint64
}

func (m measuredFS) Rename(from, to string) error {
	*m.peak = max(*m.peak, sizeOf(m.FS))
	return m.FS.Rename(from, to)
}

func sizeOf(fsys fs.FS) (size uint64) {
	_ = fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, _ error) error {
		info, err := fs.Stat(fsys, name)
		if err == nil {
			size += onDisk(uint64(info.Size()))
		}
		return err
	})
	return size
}

func newStore(t testing.TB, disk uint64) *testRun {
	r := &testRun{t: t, tally: NewTally(nil)}
	dir := filepath.Join(t.TempDir(), "run")
	var err error
	if r.Store, err = Acquire(measuredFS{Dir(dir), &r.peak}, Claim{Dir: dir, Game: "dice", Disk: disk}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func stateOf(values []uint16) State {
	st := State{Space: Space{Heaps: uint64(len(values)), Sparse: true, Depth: 100, Rare: []Heap{{0, values[0]}}}}
	st.Counts = [2][]uint64{make([]uint64, 300), make([]uint64, 300)}
	for n, v := range values {
		st.Counts[n&1][v]++
	}
	st.Prefix, st.Window = values[:min(len(values), 100)], values[max(len(values)-10_000, 0):]
	return st
}

func (r *testRun) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *testRun) grow(heaps uint64) {
	r.t.Helper()
	for n := r.tally.Heaps(); n < heaps; n = r.tally.Heaps() {
		to := min(SegmentEnd(n), heaps)
		r.values = append(r.values, randomValues(n, int(to-n), 4)...)
		r.tally.Add(r.values[n:], nil)
		if to == ValuesEnd(n) || to == heaps {
			from := uint64(0)
			for ValuesEnd(from) < to {
				from = ValuesEnd(from)
			}
			r.must(r.AddValues(from, r.values[from:]))
		}
		if to == SegmentEnd(n) && to >= 256 {
			r.must(r.AddPoint(stateOf(r.values)))
		}
	}
	r.must(r.Commit(stateOf(r.values), r.tally, r.Snapshot().Ledger))
}

// mustHold checks every file of a run against the values.
func (r *testRun) mustHold(dir string) *Snapshot {
	r.t.Helper()
	snap, err := Open(dir)
	r.must(err)
	if damage, err := snap.Check(r.t.Context()); err != nil || len(damage) > 0 {
		r.t.Fatal(damage, err)
	}
	for _, f := range snap.Values {
		values, err := snap.ReadValues(f)
		if r.must(err); !slices.Equal(values, r.values[f.From:f.To]) {
			r.t.Fatalf("%s has wrong values", f.Name)
		}
	}
	for _, heap := range snap.Starts()[1:] {
		st, err := snap.State(heap)
		if r.must(err); len(st.Window) < min(int(heap), windowMargin) || !slices.Equal(st.Prefix, r.values[:100]) ||
			!slices.Equal(st.Window, r.values[heap-uint64(len(st.Window)):heap]) {
			r.t.Fatalf("the state at heap %d is wrong", heap)
		}
	}
	return snap
}

func widestGap(starts []uint64) (gap uint64) {
	for i := range starts[1:] {
		gap = max(gap, starts[i+1]-starts[i])
	}
	return gap
}

func TestBudgetHoldsAtEveryMoment(t *testing.T) {
	const budget = 300 << 10
	r := newStore(t, budget)
	for heaps := uint64(100_000); heaps <= 4_000_000; heaps += 650_000 {
		r.grow(heaps)
		r.mustHold(r.dir)
	}
	starts := r.Snapshot().Starts()
	if r.peak > budget || len(starts) < 10 || len(starts) > 50 || widestGap(starts) > 3*r.tally.Heaps()/uint64(len(starts)) {
		t.Errorf("the directory held up to %d bytes of %d, and keeps the starts %v", r.peak, budget, starts)
	}
}

func TestLoweredBudget(t *testing.T) {
	r := newStore(t, 0)
	r.grow(1_100_000)
	before := r.mustHold(r.dir)

	ledger := before.Clone()
	ledger.Disk = 50 << 10
	full, refused := errors.AsType[*FullError](r.Amend(ledger))
	if after := r.mustHold(r.dir); !refused || after.Disk != before.Disk || after.Size() != before.Size() {
		t.Fatal("a budget that is too small must be refused, and delete nothing")
	}
	ledger.Disk = full.Need
	r.must(r.Amend(ledger))
	if after := r.mustHold(r.dir); after.Disk != full.Need || sizeOf(r.fsys) > full.Need {
		t.Errorf("%d bytes under a budget of %d", sizeOf(r.fsys), after.Disk)
	}

	// A reader from before the thinning sees no damage in it.
	if _, err := before.ReadValues(before.Values[1]); !errors.Is(err, ErrThinned) {
		t.Errorf("reading a dropped file: %v", err)
	}
	if damage, err := before.Check(t.Context()); err != nil || len(damage) > 0 {
		t.Error(damage, err)
	}
}

func TestAReplacedFileDoesNotStandInTheWayOfABudget(t *testing.T) {
	const budget = 300 << 10
	for holder, replace := range map[string]func(r *testRun){
		"the older save": func(r *testRun) {
			r.grow(1_040_000)
			r.grow(1 << 20)
		},
		"no save": func(r *testRun) {
			r.grow(1 << 19)
			values := randomValues(1<<19, 1<<19, 4)
			r.must(r.AddValues(1<<19, values[:500_000]))
			r.must(r.AddValues(1<<19, values))
		},
	} {
		r := newStore(t, 0)
		replace(r)
		ledger := r.Snapshot().Clone()
		ledger.Disk = budget
		if err := r.Amend(ledger); err != nil || sizeOf(r.fsys) > budget {
			t.Errorf("with a file that %s lists, %d bytes under a budget of %d: %v", holder, sizeOf(r.fsys), budget, err)
		}
		r.mustHold(r.dir)
	}
}

func TestReaderOutlivesItsPrefixFile(t *testing.T) {
	r := newStore(t, 0)
	r.grow(1000)
	early := r.mustHold(r.dir)
	r.grow(2000)
	r.grow(3000)
	if st, err := early.State(1000); err != nil || !slices.Equal(st.Prefix, r.values[:100]) {
		t.Errorf("the early state: %v", err)
	}
}

func TestBundleFitsItsLimit(t *testing.T) {
	r := newStore(t, 0)
	r.grow(3_000_000)
	const limit = 80_000
	dir := filepath.Join(t.TempDir(), "bundle")
	if _, err := r.Snapshot().Export(t.Context(), dir, 1000); !errors.As(err, new(*FullError)) {
		t.Errorf("a limit that is too small: %v", err)
	}
	b, err := r.Snapshot().Export(t.Context(), dir, limit)
	r.must(err)
	snap := r.mustHold(dir)
	if b.Size > limit || b.Size < limit*9/10 || b.Files != 4 || b.Points != len(snap.Points) ||
		widestGap(snap.Starts()) > 3*snap.Heaps/uint64(b.Points) || snap.chainHead() != r.saved.chainHead() {
		t.Errorf("%+v with the starts %v", b, snap.Starts())
	}
	if _, err := r.Snapshot().Export(t.Context(), dir, limit); !errors.As(err, new(*Refusal)) {
		t.Errorf("a second export to one place: %v", err)
	}

	// The run goes on in the bundle.
	r.Store, err = Acquire(Dir(dir), Claim{Dir: dir})
	r.must(err)
	defer r.Close()
	r.tally = r.Snapshot().Tally()
	r.grow(3_200_000)
	if snap = r.mustHold(dir); len(r.Mended) > 0 || snap.Digest() != specifiedDigest(r.values) {
		t.Errorf("the bundle went on to a wrong digest, or had damage: %v", r.Mended)
	}
}

func TestGlanceFindsMissingAndShortFiles(t *testing.T) {
	r := newStore(t, 0)
	r.grow(140_000)
	snap := r.mustHold(r.dir)
	missing, short := snap.Values[1], snap.Points[0]
	r.must(r.fsys.Remove(missing.Name))
	r.must(writeFile(r.fsys, short.Name, []byte("short")))
	found, err := snap.Glance(t.Context())
	if r.must(err); len(found) != 2 || *found[0] != *missing.damage(errMissing) || *found[1] != *short.damage(errLength) {
		t.Errorf("found %v", found)
	}
}
