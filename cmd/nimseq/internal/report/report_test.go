package report

import (
	"slices"
	"strings"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

func parse(t *testing.T, text string) game.Game {
	t.Helper()
	g, err := game.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// wantWords looks for phrases in the text of a report, however its lines are broken.
func wantWords(t *testing.T, r *Report, phrases ...string) {
	t.Helper()
	text := r.Text()
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("no %q in\n%s", phrase, text)
		}
	}
}

func TestABoundIsPassedOnlyBeyondIt(t *testing.T) {
	for heaps, want := range map[uint64]string{
		1 << 33:   "2^34 heaps: passing it would take 2h 16m more",
		1 << 34:   "2^34 heaps: passing it would take 0.00s more",
		1<<34 + 1: "2^34 heaps: passed by this run (Achim Flammenkamp's table, 2026-10)",
	} {
		e := &engine.Report{Game: parse(t, "0.007")}
		e.Heaps, e.Rate, e.Sparse = heaps, 1<<20, true
		wantWords(t, FromEngine(e), want)
	}
}

func TestTroubleAndCandidatesAreShown(t *testing.T) {
	e := &engine.Report{Game: parse(t, "0.454"), Dir: "here", Live: true}
	e.Heaps, e.Bound = 9000, 1200
	e.Candidate = &period.Certificate{Preperiod: 1000, Period: 6000, Heaps: 14003}
	e.Faults = []checkpoint.Fault{{Heap: 4001, RolledBackTo: 2048}}
	e.Suspects = []checkpoint.Suspect{{Heap: 8000, Value: 5, Outcome: checkpoint.RareHeap}}
	e.Damage = []*checkpoint.Damage{{File: "a-file", Problem: "is empty"}}
	wantWords(t, FromEngine(e),
		"preperiod + period > 1,200.", "period 6,000 has held since heap 1,000; it is not proved, and needs 14,003 heaps",
		"heap 4,001 failed a recheck, and the run went back to heap 2,048", "heap 8,000 had no witness in memory for value 5",
		"a-file is empty", "a run is going on; this is its last save")
	e.Heaps = 14003
	wantWords(t, FromEngine(e), "it is not proved, but has the heaps for that")
}

func TestObservedPeriodWithSaltus(t *testing.T) {
	lasker := parse(t, "lasker")
	r := fromValues(&lasker, "", 0, lasker.Values(100))
	r.observe(1, 4, 4)
	wantWords(t, r, "Period 4 with saltus 4 from heap 1: observed, not proved, in heaps 0 to 99.", "Repeating block 1 2 4 3")
	if heaps, incomplete := r.exceptionsIn(r.Opening); !slices.Equal(heaps, []uint64{0}) || incomplete {
		t.Errorf("exceptions %v, incomplete %v; want heap 0 alone", heaps, incomplete)
	}
}

func TestShareReplayedRoundsDown(t *testing.T) {
	c := &Claim{Report: &Report{Heaps: 1 << 40}}
	for heaps, want := range map[uint64]string{0: "0%", 1: "under 0.01%", 1 << 39: "50%", 1<<40 - 1: "99.99%", 1 << 40: "100%"} {
		if got := c.share(heaps); got != want {
			t.Errorf("share(%d) = %s, want %s", heaps, got, want)
		}
	}
}

func TestAStoredProofIsSaidToBeCheckedOnlyInASample(t *testing.T) {
	e := &engine.Report{Game: parse(t, "kayles"), Dir: "here"}
	e.Heaps, e.Proved = 168, &period.Certificate{Preperiod: 71, Period: 12}
	wantWords(t, FromEngine(e), "with no values, since none came cheaply; only nimseq verify checks it whole")
	e.ProofSample = 85
	wantWords(t, FromEngine(e), "only in a sample of 85 pairs of values; only nimseq verify checks it whole")
}
