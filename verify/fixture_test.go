package verify

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
)

// testHeaps gives a run restart points at 2^16, 2^17 and 2^18, a segment with none, and an open last segment.
const testHeaps = 1<<18 + 5000

var (
	all     = Options{Shard: 1, Shards: 1}
	methods = []Method{Engine, Plain}
)

func (o Options) by(m Method) Options {
	o.Plain = m == Plain
	return o
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRun(t *testing.T, code string, heaps uint64) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	_, err := engine.Run(t.Context(), engine.Config{Game: new(must(game.Parse(code))), Dir: dir, Heaps: heaps})
	noError(t, err)
	return dir
}

func bundleOf(t *testing.T, dir string) string {
	t.Helper()
	bundle := filepath.Join(t.TempDir(), "bundle")
	must(must(checkpoint.Open(dir)).Export(t.Context(), bundle, 5<<20))
	return bundle
}

func filesOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	noError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != "lock" {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return files
}

// contents is all that a run holds, for a test to change and to write out with good checksums.
type contents struct {
	game string
	// stored goes into the files of values, and tallied into the records.
	stored, tallied []uint16
	points          []checkpoint.State
	last            checkpoint.State
	ledger          checkpoint.Ledger
}

func contentsOf(t *testing.T, dir string) contents {
	t.Helper()
	snap := must(checkpoint.Open(dir))
	c := contents{game: snap.Game, last: must(snap.State(snap.Heaps)), ledger: snap.Ledger}
	noError(t, archive.Open(snap, budget.Request{}.Resolve(0), nil).Each(t.Context(), 0, snap.Heaps, func(_ uint64, values []uint16) error {
		c.stored = append(c.stored, values...)
		return nil
	}))
	c.tallied = slices.Clone(c.stored)
	for _, p := range snap.Points {
		c.points = append(c.points, must(snap.ReadPoint(p)))
	}
	return c
}

// shorten cuts the states' prefixes and windows, which leaves the files of values free to go.
func (c *contents) shorten(prefix, window int) {
	cut := func(st *checkpoint.State) {
		st.Prefix, st.Window = slices.Clone(c.tallied[:prefix]), slices.Clone(c.tallied[int(st.Heaps)-window:st.Heaps])
	}
	cut(&c.last)
	for i := range c.points {
		cut(&c.points[i])
	}
}

func (c contents) write(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "written")
	store := must(checkpoint.Acquire(checkpoint.Dir(dir), checkpoint.Claim{Dir: dir, Game: c.game, Disk: 1 << 30}))
	defer store.Close()
	for from := uint64(0); from < uint64(len(c.stored)); from = checkpoint.ValuesEnd(from) {
		noError(t, store.AddValues(from, c.stored[from:min(checkpoint.ValuesEnd(from), uint64(len(c.stored)))]))
	}
	for _, p := range c.points {
		noError(t, store.AddPoint(p))
	}
	tally := checkpoint.NewTally(nil)
	tally.Add(c.tallied, nil)
	noError(t, store.Commit(c.last, tally, c.ledger))
	return dir
}

func passes(t *testing.T, dir string, opt Options) *Result {
	t.Helper()
	r, err := Run(t.Context(), dir, opt)
	if err != nil || len(r.Faults) > 0 {
		t.Fatalf("%+v: %v, %+v", opt, err, r)
	}
	return r
}

// wantFault wants a fault in a file whose name starts with file, with a problem that contains some words.
func wantFault(t *testing.T, r *Result, file, words string) Fault {
	t.Helper()
	for _, f := range r.Faults {
		if strings.HasPrefix(f.File, file) && strings.Contains(f.Problem, words) && f.Next != "" {
			return f
		}
	}
	t.Errorf("want a fault in %s with %q, got %+v", file, words, r.Faults)
	return Fault{}
}
