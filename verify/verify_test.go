package verify

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine"
)

func TestSoundRunsPassAndAreLeftAlone(t *testing.T) {
	for code, heaps := range map[string]uint64{
		"0.106": testHeaps, "grundy": 9000, "0.06": 5000, "0.77": 1000, "0.77!": 2000, "0.6[1]": 3000, "S(2,4,7)": 100, "0.167": 1,
	} {
		run := newRun(t, code, heaps)
		report := must(engine.ReadReport(run))
		for _, dir := range []string{run, bundleOf(t, run)} {
			before := filesOf(t, dir)
			for _, m := range methods {
				r := passes(t, dir, all.by(m))
				if c := r.Coverage; c.Joined != r.Heaps || len(c.NotReplayed) > 0 || (c.PlainHeaps > 0) != (m == Plain) {
					t.Errorf("%s by %s: coverage %+v of %d heaps", code, m, c, r.Heaps)
				}
				if report.Proved != nil && (!r.Period.Complete || r.Period.Period != report.Proved.Period) {
					t.Errorf("%s by %s: period %+v, want %+v", code, m, r.Period, report.Proved)
				}
				if report.Proved == nil && *r.Bound != (Bound{report.Bound, true}) {
					t.Errorf("%s by %s: bound %+v, want %d", code, m, r.Bound, report.Bound)
				}
			}
			if !maps.Equal(before, filesOf(t, dir)) {
				t.Errorf("%s: verify changed the run", code)
			}
		}
	}
}

func TestChoiceOfHeaps(t *testing.T) {
	dir := newRun(t, "0.106", testHeaps)
	for _, c := range []struct {
		opt    Options
		want   Range
		joints int
	}{
		{Options{}, Range{0, testHeaps}, 4},
		{Options{Segment: new(uint64(0))}, Range{0, 1}, 0},
		{Options{Segment: new(uint64(18))}, Range{1 << 17, 3 << 16}, 0},
		{Options{Heap: new(uint64(3 << 16))}, Range{1 << 17, 1 << 18}, 1},
		{Options{Shard: 1, Shards: 1, Through: 70000}, Range{0, 1 << 17}, 2},
	} {
		r := passes(t, dir, c.opt)
		if !slices.Equal(r.Coverage.Replayed, []Range{c.want}) || r.Coverage.Joints != c.joints || r.Bound.Complete != (c.want.size() == testHeaps) {
			t.Errorf("%+v: coverage %+v and bound %+v, want %v with %d joints", c.opt, r.Coverage, r.Bound, c.want, c.joints)
		}
	}
	for _, opt := range []Options{
		{Segment: new(uint64(21))}, {Heap: new(uint64(testHeaps))}, {Through: testHeaps + 1}, {Shard: 3, Shards: 2},
		{Receipts: filepath.Join(dir, "new", "receipts")},
	} {
		if _, err := Run(t.Context(), dir, opt); err == nil {
			t.Errorf("%+v: accepted", opt)
		}
	}
}

func TestDefaultReplayIsBrief(t *testing.T) {
	c := contentsOf(t, newRun(t, "0.106", testHeaps))
	for seconds, want := range map[float64]Range{50: {1 << 17, testHeaps}, 1000: {1 << 18, testHeaps}} {
		c.ledger.Stretches = []checkpoint.Stretch{{To: testHeaps, Seconds: seconds, Threads: 1}}
		estimate := 0.0
		r := passes(t, c.write(t), Options{Begin: func(_ uint64, s float64) { estimate = s }})
		if !slices.Equal(r.Coverage.Replayed, []Range{want}) || estimate <= 0 || estimate > 60 {
			t.Errorf("a run of %g s: replayed %v with an estimate of %g s, want %v", seconds, r.Coverage.Replayed, estimate, want)
		}
	}
}

func TestEveryHarmToEveryFileIsNamed(t *testing.T) {
	harms := map[string]func(own, other string) []byte{
		"flipped":   func(own, _ string) []byte { b := []byte(own); b[len(b)/2] ^= 4; return b },
		"cut short": func(own, _ string) []byte { return []byte(own[:len(own)/2]) },
		"emptied":   func(_, _ string) []byte { return []byte{} },
		"deleted":   func(_, _ string) []byte { return nil },
		"swapped":   func(_, other string) []byte { return []byte(other) },
	}
	open, twin := newRun(t, "0.106", 70000), newRun(t, "0.106", 70000)
	for dir, other := range map[string]string{
		open: twin, bundleOf(t, open): bundleOf(t, twin), newRun(t, "0.77", 1000): newRun(t, "0.137", 1000),
	} {
		others := filesOf(t, other)
		for name, own := range filesOf(t, dir) {
			path := filepath.Join(dir, name)
			// The other run's file of this name, or else of this kind.
			foreign, ok := others[name]
			for n, text := range others {
				if !ok && filepath.Dir(n) == filepath.Dir(name) {
					foreign = text
				}
			}
			for how, harm := range harms {
				noError(t, os.Remove(path))
				if data := harm(own, foreign); data != nil {
					noError(t, os.WriteFile(path, data, 0o600))
				}
				switch r, err := Run(t.Context(), dir, Options{Plain: true}); {
				case err != nil:
					t.Errorf("%s %s: %v", name, how, err)
				case !slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.File == name }):
					t.Errorf("%s %s: faults %+v", name, how, r.Faults)
				case r.Period != nil && r.Period.Complete || r.Bound != nil && r.Bound.Complete:
					t.Errorf("%s %s: called complete", name, how)
				}
				noError(t, os.WriteFile(path, []byte(own), 0o600))
			}
		}
		passes(t, dir, Options{Plain: true})
	}
}

func TestEveryFaultIsListedAndTheRestIsReplayed(t *testing.T) {
	dir := newRun(t, "0.106", testHeaps)
	snap := must(checkpoint.Open(dir))
	lost := []checkpoint.File{snap.Points[1], snap.Values[len(snap.Values)-1]}
	for _, f := range lost {
		noError(t, os.WriteFile(filepath.Join(dir, f.Name), []byte("junk"), 0o600))
	}
	r := must(Run(t.Context(), dir, all))
	for _, f := range lost {
		if got := wantFault(t, r, f.Name, ""); got.From != f.From || got.To != f.To {
			t.Errorf("%s: heaps %d to %d", f.Name, got.From, got.To)
		}
	}
	if r.Coverage.Heaps != testHeaps {
		t.Errorf("replayed %v", r.Coverage.Replayed)
	}
}

// recount makes the states' counts those of the tallied values.
func (c *contents) recount() {
	for _, st := range append([]*checkpoint.State{&c.last}, &c.points[0], &c.points[1], &c.points[2]) {
		st.Counts = [2][]uint64{make([]uint64, 32), make([]uint64, 32)}
		for n, v := range c.tallied[:st.Heaps] {
			st.Counts[n%2][v]++
		}
	}
}

func TestReplayCatchesWhatChecksumsVouchFor(t *testing.T) {
	// Heap 150,000 is in no window below, and flipping this bit keeps a value common.
	const heap, bit = 150_000, 2
	dir := newRun(t, "0.106", testHeaps)
	for name, c := range map[string]struct {
		forge       func(*contents)
		file, words string
	}{
		"a stored value": {func(c *contents) { c.stored[heap] ^= bit }, "values/", "gives heap 150000 the value"},
		"a value throughout": {func(c *contents) {
			c.stored[heap] ^= bit
			c.tallied[heap] ^= bit
			c.recount()
		}, "save-", "segment 18 that differs"},
		"a dropped value": {func(c *contents) {
			c.stored, c.tallied[heap], c.tallied[heap+2] = nil, c.tallied[heap+2]^bit, c.tallied[heap]
			c.recount()
		}, "save-", "digest"},
		"a restart point's window": {func(c *contents) { c.points[2].Window[7] ^= bit }, "restart/0000000000262144", "gives heap"},
		"the save's window":        {func(c *contents) { c.last.Window[7] ^= bit }, "save-", "gives heap"},
		"counts by parity": {func(c *contents) {
			counts := c.points[2].Counts[0]
			i := slices.Index(counts, slices.Max(counts))
			counts[i], counts[i^bit] = counts[i]-1, counts[i^bit]+1
		}, "restart/0000000000262144", "other value counts"},
		"a rare heap left out": {func(c *contents) { c.points[1].Rare = c.points[1].Rare[1:] }, "restart/0000000000131072", "rare heaps"},
		"a rare heap made up": {func(c *contents) {
			c.last.Rare = append(c.last.Rare, checkpoint.Heap{Heap: heap, Value: c.tallied[heap] ^ 1})
		}, "save-", "lists 16 rare heaps"},
		"an anchor": {func(c *contents) { c.ledger.Watch[len(c.ledger.Watch)-1] ^= 1 }, "save-", "anchors differ"},
	} {
		for _, m := range methods {
			t.Run(name+"/"+string(m), func(t *testing.T) {
				forged := contentsOf(t, dir)
				forged.shorten(1<<15, 1<<15)
				c.forge(&forged)
				r := must(Run(t.Context(), forged.write(t), all.by(m)))
				if wantFault(t, r, c.file, c.words); r.Bound != nil && r.Bound.Complete {
					t.Errorf("coverage %+v, bound %+v", r.Coverage, r.Bound)
				}
			})
		}
	}
}

// With windows far shorter than the witnesses and no values stored, the plain method must compute what it lacks.
func TestPlainGoesBeyondTheWindow(t *testing.T) {
	c := contentsOf(t, newRun(t, "0.106", testHeaps))
	c.shorten(8, 8)
	c.stored = nil
	dir := c.write(t)
	if r := passes(t, dir, Options{Plain: true, Heap: new(uint64(testHeaps - 1))}); r.Coverage.Heaps != 5000 || r.Coverage.Joints != 1 {
		t.Errorf("coverage %+v", r.Coverage)
	}
	if r := passes(t, dir, Options{Plain: true, Shard: 1, Shards: 1, Threads: 9}); r.Coverage.Joined != testHeaps {
		t.Errorf("side by side: coverage %+v", r.Coverage)
	}
}

func TestThinningIsNoDamage(t *testing.T) {
	c := contentsOf(t, newRun(t, "0.106", testHeaps))
	c.shorten(1<<15, 1<<15)
	dir := c.write(t)
	stale := must(checkpoint.Open(dir))
	store := must(checkpoint.Acquire(checkpoint.Dir(dir), checkpoint.Claim{Dir: dir}))
	defer store.Close()
	for c.ledger.Disk = 400_000; len(store.Snapshot().Points) == len(stale.Points); c.ledger.Disk -= 4096 {
		noError(t, store.Amend(c.ledger))
	}
	for _, m := range methods {
		r, err := runSnapshot(t.Context(), stale, all.by(m))
		if err != nil || len(r.Faults) > 0 || r.Coverage.Joined != testHeaps {
			t.Errorf("by %s: %v, %+v", m, err, r)
		}
	}
}

func TestShardsCoverEverything(t *testing.T) {
	const heaps = 1<<20 + 77
	snap := &checkpoint.Snapshot{}
	snap.Heaps = heaps
	for from := uint64(0); from < heaps; from = checkpoint.SegmentEnd(from) {
		snap.Segments = append(snap.Segments, checkpoint.Segment{From: from, To: min(heaps, checkpoint.SegmentEnd(from))})
	}
	dense := []uint64{0, 1 << 16, 2 << 16, 3 << 16, 5 << 16, 6 << 16, 9 << 16, 12 << 16, 13 << 16, 16 << 16, heaps}
	thinned := []uint64{0, 3 << 16, 12 << 16, heaps}
	for _, through := range []uint64{1, 200_000, 12 << 16, heaps} {
		for shards := uint64(1); shards <= 30; shards++ {
			for _, solved := range []bool{false, true} {
				for late := range uint64(2) {
					var receipts []receipt
					size := uint64(0)
					for i := uint64(1); i <= shards; i++ {
						starts := dense
						if snap.Certificate = nil; solved {
							snap.Certificate = []byte("{}")
						} else if i%2 == late {
							starts = thinned
						}
						for _, r := range (&audit{Options: Options{Shard: i, Shards: shards, Through: through}, snap: snap}).plan(starts) {
							receipts, size = append(receipts, receipt{Range: r, Start: mark(r.From), End: mark(r.To)}), size+r.size()
						}
					}
					if c := cover(receipts, heaps); c.Joined < through || solved && size != c.Heaps {
						t.Fatalf("%d shards through %d, solved %v: %+v from %d heaps of work", shards, through, solved, c, size)
					}
				}
			}
		}
	}
}

func mark(heap uint64) checkpoint.Digest {
	return checkpoint.Digest{byte(heap), byte(heap >> 8), byte(heap >> 16)}
}
