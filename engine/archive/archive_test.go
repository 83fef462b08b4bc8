package archive_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func shareOf(mebibytes uint64) budget.Share {
	return budget.Request{Memory: mebibytes << 20}.Resolve(0)
}

// runOf returns a new run of a game, and its values as one solver gives them.
func runOf(t *testing.T, code string, heaps uint64) (*checkpoint.Snapshot, []uint16) {
	g, err := game.Parse(code)
	check(t, err)
	dir := t.TempDir()
	_, err = engine.Run(t.Context(), engine.Config{Game: &g, Dir: dir, Heaps: heaps})
	check(t, err)
	snap, err := checkpoint.Open(dir)
	check(t, err)
	values := make([]uint16, heaps)
	check(t, archive.OfGame(g, shareOf(256)).Cursor(0).Read(t.Context(), values))
	return snap, values
}

// countStarts lists the heaps from which an archive starts its solvers.
func countStarts(old *archive.Archive) *[]uint64 {
	var starts []uint64
	old.MakeSolver = func(rule game.Octal, st checkpoint.State, opt solver.Options) (archive.Solver, error) {
		starts = append(starts, st.Heaps)
		return archive.MakeSolver(rule, st, opt)
	}
	return &starts
}

func TestValuesComeFromFilesMemoryOrOneReplay(t *testing.T) {
	t.Parallel()
	const heaps = 1 << 21
	snap, want := runOf(t, "0.167", heaps)
	// Heaps 2^18 to 2^20 are dropped, and a stretch among them is in memory.
	snap.Values = slices.DeleteFunc(snap.Values, func(f checkpoint.File) bool { return f.From >= 1<<18 && f.To <= 1<<20 })
	snap.Points = nil
	open := func() *archive.Archive {
		old := archive.Open(snap, shareOf(40), nil)
		old.Gathered = func() (uint64, []uint16) { return 500_000, want[500_000:600_001] }
		return old
	}

	old := open()
	starts, c, got := countStarts(old), old.Cursor(0), make([]uint16, heaps)
	for part := range slices.Chunk(got, 77_777) {
		check(t, c.Read(t.Context(), part))
	}
	if !slices.Equal(got, want) {
		t.Error("a cursor gives wrong values")
	}
	if len(*starts) != 1 {
		t.Errorf("a cursor has started replays from %v, want one", *starts)
	}

	old = open()
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		from := random.Uint64N(heaps)
		part := got[:random.Uint64N(min(heaps-from, 1<<random.IntN(20)))+1]
		check(t, old.Read(t.Context(), from, part, heaps))
		if !slices.Equal(part, want[from:][:len(part)]) {
			t.Fatalf("%d values from heap %d are wrong", len(part), from)
		}
	}
}

func TestAWalkBackwardsStartsFromCachedStates(t *testing.T) {
	t.Parallel()
	const heaps, step = 1 << 24, 1 << 20
	g, err := game.Parse("0.167")
	check(t, err)
	old := archive.OfGame(g, shareOf(128))
	starts, computed := countStarts(old), uint64(0)
	for to := uint64(heaps); to > 0; to -= step {
		check(t, old.Cursor(to-step).Read(t.Context(), make([]uint16, step)))
		computed += to - (*starts)[len(*starts)-1]
	}
	// From heap 0 each time it would be eight and a half times the heaps.
	if computed > 4*heaps {
		t.Errorf("%d heaps were computed to read %d", computed, heaps)
	}
}

func TestAStateIsNotLoadedPastTheBudget(t *testing.T) {
	t.Parallel()
	snap, _ := runOf(t, "S(1,1000000)", 1_100_000)
	share := shareOf(32).ForJob().Sub(budget.Values)
	st, err := archive.Load(snap, snap.Heaps, share)
	short, isShort := errors.AsType[*budget.ShortError](err)
	if !isShort || st.Window != nil {
		t.Fatalf("%d values are loaded into %d bytes, with %v", len(st.Window), share.Memory, err)
	}
	st, err = archive.Load(snap, snap.Heaps, shareOf(short.Mebibytes()).ForJob().Sub(budget.Values))
	check(t, err)
	if st.Heaps != snap.Heaps {
		t.Errorf("the state is at heap %d", st.Heaps)
	}
}
