package verify

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/period"
)

func TestReceiptsAddUpAndResume(t *testing.T) {
	dir, receipts := newRun(t, "0.106", testHeaps), t.TempDir()

	// The first check is stopped in its third leg.
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	opt := Options{Shard: 1, Shards: 1, Receipts: receipts, Plain: true, Threads: 1, Progress: func(heaps uint64) {
		if heaps > 1<<17 {
			stop()
		}
	}}
	if _, err := Run(ctx, dir, opt); !errors.Is(err, context.Canceled) {
		t.Fatalf("error %v", err)
	}
	if sum := must(ReadReceipts(must(checkpoint.Open(dir)), receipts)); sum.Joined != 1<<17 || sum.PlainHeaps != 1<<17 {
		t.Fatalf("after the stop: %+v", sum)
	}

	// Another machine takes the last heaps, from a copy.
	elsewhere, twin := t.TempDir(), t.TempDir()
	noError(t, os.CopyFS(twin, os.DirFS(dir)))
	passes(t, twin, Options{Heap: new(uint64(testHeaps - 1)), Receipts: elsewhere})
	noError(t, os.CopyFS(receipts, os.DirFS(elsewhere)))
	opt = Options{Shard: 1, Shards: 1, Receipts: receipts}
	r := passes(t, dir, opt)
	if !slices.Equal(r.Coverage.Replayed, []Range{{1 << 17, 1 << 18}}) || r.Receipts.Joined != testHeaps || !r.Bound.Complete {
		t.Errorf("resumed: %+v, %+v", r.Coverage, r.Receipts)
	}
	if r := passes(t, dir, opt.by(Plain)); r.Coverage.Heaps != testHeaps-1<<17 || r.Receipts.PlainHeaps != testHeaps {
		t.Errorf("the engine's receipts must not excuse a plain replay: %+v", r.Coverage)
	}

	name := must(os.ReadDir(receipts))[0].Name()
	text := must(os.ReadFile(filepath.Join(receipts, name)))
	text[slices.Index(text, '6')] = '7'
	noError(t, os.WriteFile(filepath.Join(receipts, name), text, 0o600))
	if r := passes(t, dir, opt); !slices.Equal(r.Receipts.Ignored, []string{name}) || r.Coverage.Heaps != 1<<16 {
		t.Errorf("with a changed receipt: %+v, %+v", r.Coverage, r.Receipts)
	}
	if sum := must(ReadReceipts(must(checkpoint.Open(newRun(t, "0.167", 70000))), receipts)); sum.Count != 0 {
		t.Errorf("receipts count for another game: %+v", sum)
	}
}

func TestTheLastShardToEndCountsTheOthers(t *testing.T) {
	dir, receipts := newRun(t, "0.106", testHeaps), t.TempDir()
	r := passes(t, dir, Options{Shard: 1, Shards: 2, Receipts: receipts, Begin: func(uint64, float64) {
		passes(t, dir, Options{Shard: 2, Shards: 2, Receipts: receipts})
	}})
	if r.Receipts.Joined != testHeaps || r.Receipts.Count != len(must(os.ReadDir(receipts))) || r.Coverage.Heaps == testHeaps {
		t.Errorf("%+v, of which its own are %+v", r.Receipts, r.Coverage)
	}
}

func TestReceiptsDoNotVouchForAnotherRestartPoint(t *testing.T) {
	c := contentsOf(t, newRun(t, "0.106", testHeaps))
	c.shorten(1<<15, 1<<15)
	opt := Options{Shard: 1, Shards: 1, Plain: true, Receipts: t.TempDir()}
	passes(t, c.write(t), opt)
	c.points[2].Window[7] ^= 2
	wantFault(t, must(Run(t.Context(), c.write(t), opt)), "restart/0000000000262144", "gives heap")
}

func receiptsFor(dir, receipts string) *Receipts {
	return must(ReadReceipts(must(checkpoint.Open(dir)), receipts))
}

// released returns a run of format 1, and a copy of the receipts that the first release wrote for it.
func released(t *testing.T, name string) (dir, receipts string) {
	receipts = t.TempDir()
	noError(t, os.CopyFS(receipts, os.DirFS(filepath.Join("testdata", "receipts1", name))))
	return filepath.Join("..", "checkpoint", "testdata", "format1", name), receipts
}

func TestReleasedReceiptsCount(t *testing.T) {
	for _, name := range []string{"open", "proved", "bundle"} {
		dir, receipts := released(t, name)
		// The bundle has the values of its first leg alone, so nothing shows that its later anchors are right.
		left := []Range{}
		sum, heaps := receiptsFor(dir, receipts), must(checkpoint.Open(dir)).Heaps
		if name == "bundle" {
			left = []Range{{1 << 16, heaps}}
		}
		if sum.Joined != heaps || sum.PlainHeaps != heaps || len(sum.Ignored) > 0 || !slices.Equal(sum.AnchorsLeft, left) || sum.Complete != (len(left) == 0) {
			t.Errorf("%s: %+v", name, sum)
		}
		if r := passes(t, dir, Options{Heap: new(uint64(0)), Receipts: receipts}); r.Bound != nil && r.Bound.Complete != sum.Complete {
			t.Errorf("%s: the bound is %+v", name, r.Bound)
		}
		if r := passes(t, dir, Options{Shard: 1, Shards: 1, Receipts: receipts}); !slices.Equal(r.Coverage.Replayed, left) || !r.Receipts.Complete {
			t.Errorf("%s: replayed %v, and then %+v", name, r.Coverage.Replayed, r.Receipts)
		}
	}
}

func TestReceiptsExcuseNoEdit(t *testing.T) {
	dir, first := released(t, "open")
	// With short states, no fingerprint covers the values that are edited. Without values, nothing but a receipt covers the anchors.
	short := func(stored int) (contents, string) {
		c, receipts := contentsOf(t, dir), t.TempDir()
		c.shorten(1<<15, 1<<15)
		c.stored = c.stored[:stored]
		passes(t, c.write(t), Options{Shard: 1, Shards: 1, Receipts: receipts})
		return c, receipts
	}
	value := func(c *contents) { c.stored[80_000] ^= 2 }
	anchor := func(c *contents) { c.ledger.Watch[len(c.ledger.Watch)-1] ^= 1 }
	rare := func(c *contents) { c.last.Rare = c.last.Rare[1:] }
	check := func(c contents, receipts string, edit func(*contents), file, words string) {
		t.Helper()
		c.stored, c.ledger.Watch = slices.Clone(c.stored), slices.Clone(c.ledger.Watch)
		edit(&c)
		edited := c.write(t)
		if sum := receiptsFor(edited, receipts); sum.Heaps == c.last.Heaps || sum.Complete || len(sum.Ignored) == 0 {
			t.Errorf("%s: the receipts add up to %+v", words, sum)
		}
		wantFault(t, must(Run(t.Context(), edited, Options{Shard: 1, Shards: 1, Receipts: receipts})), file, words)
	}
	c, second := short(90_000)
	for receipts, c := range map[string]contents{first: contentsOf(t, dir), second: c} {
		check(c, receipts, value, "values/", "gives heap 80000")
		check(c, receipts, anchor, "save-", "anchors differ")
		check(c, receipts, rare, "save-", "rare heaps")
	}
	check(c, second, func(c *contents) { c.points[1].Window[7] ^= 2 }, "restart/", "gives heap")
}

func TestReceiptsDoNotVouchForAFalseOpening(t *testing.T) {
	dir, receipts := released(t, "open")
	c := contentsOf(t, dir)
	c.ledger.Watch = bytes.Replace(c.ledger.Watch, []byte(`"opening_bound":1`), []byte(`"opening_bound":`), 1)
	if _, err := ReadReceipts(must(checkpoint.Open(c.write(t))), receipts); !errors.As(err, new(*checkpoint.Damage)) {
		t.Errorf("error %v", err)
	}
}

// A receipt from a copy without some restart point says nothing of that point.
func TestReceiptsExcuseNoJointThatTheyPassedBy(t *testing.T) {
	dir, _ := released(t, "open")
	c, opt := contentsOf(t, dir), Options{Shard: 1, Shards: 1, Receipts: t.TempDir()}
	c.shorten(1<<15, 1<<15)
	thinned := c
	thinned.points = nil
	passes(t, thinned.write(t), opt)
	c.points[0].Window[7] ^= 2
	wantFault(t, must(Run(t.Context(), c.write(t), opt)), "restart/0000000000065536", "gives heap")
}

func TestReceiptsOutlastGrowthAndExport(t *testing.T) {
	dir := newRun(t, "0.106", 1<<17)
	opt := Options{Shard: 1, Shards: 1, Receipts: t.TempDir(), Anonymous: true}
	passes(t, dir, opt)
	must(engine.Run(t.Context(), engine.Config{Dir: dir, Heaps: 200_000}))
	if r := passes(t, dir, opt); r.Coverage.Heaps != 200_000-1<<17 || !r.Receipts.Complete || r.Receipts.Machines != 0 {
		t.Errorf("after growth: %+v, %+v", r.Coverage, r.Receipts)
	}

	// A receipt may have been through an editor and a Mac.
	name := must(os.ReadDir(opt.Receipts))[0].Name()
	text := must(os.ReadFile(filepath.Join(opt.Receipts, name)))
	noError(t, os.WriteFile(filepath.Join(opt.Receipts, name), append([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...), 0o600))
	noError(t, os.WriteFile(filepath.Join(opt.Receipts, "._"+name), []byte("fork"), 0o600))
	if sum := receiptsFor(bundleOf(t, dir), opt.Receipts); !sum.Complete || len(sum.Ignored) > 0 {
		t.Errorf("for the bundle: %+v", sum)
	}
}

func TestAnchorsMayBeDroppedOnlyByGrowth(t *testing.T) {
	dir, _ := released(t, "open")
	a := newAudit(must(checkpoint.Open(dir)), Options{})
	a.readRules()
	noError(t, a.checkWatch(t.Context()))
	r := receipt{Range: Range{0, a.snap.Heaps}}
	for _, c := range []struct {
		runHeaps uint64
		want     match
	}{{a.snap.Heaps - 1, contradicted}, {a.snap.Heaps, contradicted}, {a.snap.Heaps + 1, uncovered}} {
		r.Compared = &compared{RunHeaps: c.runHeaps, Anchors: a.watch.SumAnchors(0, r.To)}
		r.Compared.Anchors[0] = period.LevelSum{Since: 5000}
		if got := a.matchAnchors(r); got != c.want {
			t.Errorf("a receipt from %d heaps that had fewer anchors: %v", c.runHeaps, got)
		}
	}
}

// A sparse-space period is proved only once shards have confirmed the witnesses of all its heaps.
func TestShardsProveASparsePeriod(t *testing.T) {
	defer func(usual uint64) { shortPeriod = usual }(shortPeriod)
	shortPeriod = 0
	c := contentsOf(t, newRun(t, "0.77", 1000))
	sparse := certify("0.77", period.SparseSpace, 71, 12, kaylesSpace(70))
	c.ledger.Certificate, c.ledger.Watch = sparse.Bytes(), nil
	dir, receipts := c.write(t), t.TempDir()
	for _, shard := range []uint64{1, 2} {
		r := passes(t, dir, Options{Shard: shard, Shards: 2, Receipts: receipts})
		if done := shard == 2; r.Period.Complete != done || (len(r.Period.Unwitnessed) == 0) != done || receiptsFor(dir, receipts).Complete != done {
			t.Errorf("after shard %d: %+v", shard, r.Period)
		}
	}
	other := certify("0.77", period.GuySmith, 71, 12, nil)
	c.ledger.Certificate = other.Bytes()
	if sum := receiptsFor(c.write(t), receipts); sum.Complete {
		t.Errorf("the receipts bear out another certificate: %+v", sum)
	}
}
