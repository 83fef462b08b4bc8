package twice

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/game"
	"nimseq/engine/period"
	"nimseq/verify"
)

func must[T comparable](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func configFor(t *testing.T, code string, heaps uint64) Config {
	t.Helper()
	g, err := game.Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	return Config{Config: engine.Config{Game: &g, Dir: filepath.Join(t.TempDir(), "run"), Heaps: heaps}}
}

func receiptsOf(dir string) *verify.Receipts {
	return must(verify.ReadReceipts(must(checkpoint.Open(dir))))
}

// spoil makes a run as a faulty machine would: the values just before a heap go wrong, and it goes on from them.
func spoil(t *testing.T, cfg Config, heap uint64) {
	t.Helper()
	before := cfg.Config
	before.Heaps = heap
	must(engine.Run(t.Context(), before))
	store := must(checkpoint.Acquire(checkpoint.Dir(cfg.Dir), checkpoint.Claim{Dir: cfg.Dir}))
	snap := store.Snapshot()
	st, err := snap.State(heap)
	if err != nil {
		t.Fatal(err)
	}
	// Two common values of one parity change places, so that the state still hangs together.
	last, other := len(st.Window)-1, len(st.Window)-3
	for st.Window[other] == st.Window[last] {
		other -= 2
	}
	st.Window[last], st.Window[other] = st.Window[other], st.Window[last]
	if err := store.Commit(st, snap.Tally(), snap.Ledger); err != nil {
		t.Fatal(err)
	}
	store.Close()
	must(engine.Run(t.Context(), cfg.Config))
}

func TestAProofIsAnnouncedOnlyOnceItsHeapsHaveReceipts(t *testing.T) {
	t.Parallel()
	cfg, proofs := configFor(t, "0.16", 0), 0
	cfg.Wait = true
	cfg.OnEvent = func(e engine.Event) {
		if e.Kind != engine.PeriodProved {
			return
		}
		proofs++
		if !receiptsOf(cfg.Dir).Complete {
			t.Errorf("the proof is announced with %+v", receiptsOf(cfg.Dir))
		}
	}
	must(Run(t.Context(), cfg))
	if proofs != 1 {
		t.Errorf("%d proofs were announced", proofs)
	}
}

func TestAResumeReplaysOnlyWhatHasNoReceipt(t *testing.T) {
	t.Parallel()
	cfg := configFor(t, "0.106", 0)
	cfg.Wait = true
	for _, cfg.Heaps = range []uint64{1 << 18, 600_001, 700_000} {
		must(Run(t.Context(), cfg))
		got := receiptsOf(cfg.Dir)
		if !got.Complete || len(got.Ignored) > 0 {
			t.Errorf("at heap %d the receipts come to %+v", cfg.Heaps, got)
		}
	}
	text, err := os.ReadFile(filepath.Join(cfg.Dir, checkpoint.OwnReceipts))
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(text), `"from":0,"to":262144,"method"`); count != 1 {
		t.Errorf("the first heaps have %d receipts", count)
	}
}

func TestARunGoesBackPastManySavesToWhereTwoAgree(t *testing.T) {
	t.Parallel()
	const wrong, heaps = 600_000, 3_000_000
	want := must(engine.Run(t.Context(), configFor(t, "0.106", heaps).Config))
	cfg := configFor(t, "0.106", 1<<19)
	cfg.Wait = true
	must(Run(t.Context(), cfg))
	cfg.Heaps = 1_000_000
	spoil(t, cfg, wrong)
	for _, cfg.Heaps = range []uint64{1_500_000, 2_200_000} {
		must(engine.Run(t.Context(), cfg.Config))
	}

	cfg.Heaps = heaps
	got := must(Run(t.Context(), cfg))
	if got.Totals.Digest != want.Totals.Digest {
		t.Error("the digest is wrong")
	}
	if got.Bound != want.Bound {
		t.Errorf("the bound is %d, want %d", got.Bound, want.Bound)
	}
	if len(got.Faults) != 1 || got.Faults[0].RolledBackTo != 1<<19 {
		t.Errorf("the faults on record are %+v", got.Faults)
	}
	if sum := receiptsOf(cfg.Dir); !sum.Complete {
		t.Errorf("the receipts come to %+v", sum)
	}
	if result := must(verify.Run(t.Context(), cfg.Dir, verify.Options{Shard: 1, Shards: 1})); len(result.Faults) > 0 {
		t.Errorf("verify finds %+v", result.Faults)
	}
}

func TestAFaultOfTheReplayCostsNoHeaps(t *testing.T) {
	t.Parallel()
	cfg := configFor(t, "0.106", 200_000)
	must(engine.Run(t.Context(), cfg.Config))
	r := &run{Config: cfg}
	if err := r.see(must(checkpoint.Open(cfg.Dir))); err != nil {
		t.Fatal(err)
	}
	falseAlarm := &verify.Mismatch{Fault: verify.Fault{Range: verify.Range{From: 1 << 16, To: 1 << 17}}}
	got := must(r.settle(t.Context(), faultOf(mismatchError{falseAlarm}), mismatchError{falseAlarm}))
	if got.Heaps != cfg.Heaps {
		t.Errorf("%d heaps are left", got.Heaps)
	}
	if len(got.Faults) != 1 {
		t.Errorf("the faults on record are %+v", got.Faults)
	}
}

func TestTheWatchOfAnEarlierHeapIsTheSameFromAnySave(t *testing.T) {
	t.Parallel()
	cfg := configFor(t, "0.106", 0)
	r := &run{Config: cfg}
	for r.Heaps = 50_000; r.Heaps <= 1_000_000; r.Heaps += 50_000 {
		must(engine.Run(t.Context(), r.Config.Config))
		r.watches.add(must(checkpoint.Open(cfg.Dir)), 300_000)
	}
	if len(r.watches) > 16 || r.watches[0].heaps != 200_000 {
		t.Fatalf("%d watches are kept, from heap %d on", len(r.watches), r.watches[0].heaps)
	}
	snap := must(checkpoint.Open(cfg.Dir))
	saved, err := r.watchAt(t.Context(), snap, 1<<19)
	if err != nil {
		t.Fatal(err)
	}
	audit := must(period.LoadWatch(*cfg.Game, saved)).Audit(0)
	err = archive.Open(snap, r.share(), nil).Each(t.Context(), 0, 1<<19, func(_ uint64, values []uint16) error {
		audit.Add(values)
		return nil
	})
	if err != nil || audit.Err() != nil {
		t.Errorf("the anchors: %v, %v", err, audit.Err())
	}
}

// The search here is a real one that then idles and shows quick progress, so that its cores are spare on any machine.
func TestIdleCoresReplayBehindTheSearchAndMendIt(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(max(runtime.NumCPU(), 4)))
	const heaps = 1 << 20
	want := must(engine.Run(t.Context(), configFor(t, "0.106", heaps).Config))
	cfg := configFor(t, "0.106", heaps-1)
	spoil(t, cfg, 600_000)
	cfg.Heaps = heaps
	cfg.Search = func(ctx context.Context, c engine.Config) (*engine.Report, error) {
		report, err := engine.Run(ctx, c)
		for shown := uint64(heaps); err == nil && receiptsOf(c.Dir).Heaps < heaps; shown += heaps {
			c.Progress(engine.Progress{Doing: "computing", Heaps: shown})
			time.Sleep(50 * time.Millisecond)
			err = ctx.Err()
		}
		return report, err
	}
	got := must(Run(t.Context(), cfg))
	if got.Totals.Digest != want.Totals.Digest {
		t.Error("the digest is wrong")
	}
	if len(got.Faults) != 1 {
		t.Errorf("the faults on record are %+v", got.Faults)
	}
}

func TestAMismatchOutlastsAStopDuringTheThirdComputation(t *testing.T) {
	t.Parallel()
	const heaps = 1_000_000
	want := must(engine.Run(t.Context(), configFor(t, "0.106", heaps).Config))
	cfg := configFor(t, "0.106", 1<<19)
	must(Run(t.Context(), Config{Config: cfg.Config, Wait: true}))
	cfg.Heaps = heaps
	spoil(t, cfg, 600_000)

	stopped := cfg
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopped.Wait, stopped.Notice = true, func(line string) {
		if strings.Contains(line, "a third computation decides") {
			stop()
		}
	}
	if _, err := Run(ctx, stopped); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	if !Owes(cfg.Dir, false) {
		t.Fatal("the mismatch is not on record")
	}

	cfg.NoSpare = true
	got := must(Run(t.Context(), cfg))
	if got.Totals.Digest != want.Totals.Digest {
		t.Error("a plain resume has kept the wrong values")
	}
	if len(got.Faults) != 1 || got.Faults[0].IsUnsettled() {
		t.Errorf("the faults on record are %+v", got.Faults)
	}
	if _, stored := must(checkpoint.Open(cfg.Dir)).ValuesAt(got.Faults[0].RolledBackTo - 1); !stored {
		t.Error("the values before the fault were dropped")
	}
}

func TestALateRareHeapThatWasNeverReplayedIsAnnouncedOnResuming(t *testing.T) {
	t.Parallel()
	const late = 2_927_082
	cfg := configFor(t, "0.37301", late+1000)
	must(engine.Run(t.Context(), cfg.Config))
	var heaps []uint64
	cfg.Wait, cfg.OnEvent = true, func(e engine.Event) { heaps = append(heaps, e.Heap) }
	for range 2 {
		must(Run(t.Context(), cfg))
	}
	if !slices.Equal(heaps, []uint64{late}) {
		t.Errorf("announced %v", heaps)
	}
}
