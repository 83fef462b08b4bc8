package atlas

import (
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

func resultsIn(t *testing.T, table string) (results []Result) {
	t.Helper()
	for _, row := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
		r, err := readRow(row)
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, r)
	}
	return results
}

func written(t *testing.T, results ...Result) string {
	t.Helper()
	var text strings.Builder
	if err := WriteTable(&text, results); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestTableKeepsTheBestOfEachForm(t *testing.T) {
	far := Result{Game: "0.04", Date: "2026-12", Heaps: 900, MaxValue: 41, RareHeaps: new(uint64(7)), LastRareHeap: 80, ExcludedThrough: 886, Digest: checkpoint.Digest{1}}
	proved := Result{Game: "0.07", Date: "2026-12", Heaps: 176, MaxValue: 9, Preperiod: 53, Period: 34, Certificate: period.GuySmith}
	table := written(t, Result{Game: "0.137", Heaps: 177}, proved, Result{Game: "0.007", Heaps: 500}, far)
	if got := resultsIn(t, strings.ReplaceAll(table, "\n", "\r\n")); !reflect.DeepEqual(got, []Result{far, proved}) {
		t.Errorf("got %+v from\n%s", got, table)
	}
	row := strings.Split(table, "\n")[1]
	for _, bad := range []string{"", "0.1", strings.Replace(row, "900", "9x0", 1), strings.Replace(row, "\t01", "\t", 1)} {
		if _, err := readRow(bad); err == nil {
			t.Errorf("no error in %q", bad)
		}
	}
}

func TestGamesWithOneRootShareTheBestResult(t *testing.T) {
	far, near := Result{Game: "0.3547", Date: "2026-12", Heaps: 900}, Result{Game: "0.3546", Date: "2026-12", Heaps: 800}
	level, other := Result{Game: "0.3546", Date: "2026-12", Heaps: 900}, Result{Game: "0.3545", Date: "2026-12", Heaps: 10}
	proved := Result{Game: "0.3546", Date: "2026-12", Heaps: 700, Period: 3, Certificate: period.GuySmith}
	single, doubled := Result{Game: "0.76", Date: "2026-12", Heaps: 500}, Result{Game: "0.1366", Date: "2026-12", Heaps: 900}
	for _, c := range []struct{ runs, want []Result }{
		{[]Result{near, far, other}, []Result{other, far}},
		{[]Result{far, level}, []Result{level}},
		{[]Result{far, proved}, []Result{proved}},
		{[]Result{doubled, single}, []Result{single}},
	} {
		if got := resultsIn(t, written(t, c.runs...)); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %+v", c.runs, got)
		}
	}
}

func TestEmbeddedTableIsAsTheWriterMakesIt(t *testing.T) {
	if results := Computed(); len(results) == 0 || written(t, results...) != strings.ReplaceAll(builtIn, "\r", "") {
		t.Errorf("the table is not what WriteTable makes of its %d results", len(results))
	}
}

func TestContradictionsAreRefused(t *testing.T) {
	// 0.07 is 0.137 with one more zero in front.
	proved := Result{Game: "0.07", Heaps: 176, Preperiod: 53, Period: 34}
	for _, c := range []struct {
		a, b  Result
		agree bool
	}{
		{proved, Result{Game: "0.137", Heaps: 175, Preperiod: 52, Period: 34}, true},
		{proved, Result{Game: "0.137", Heaps: 175, Preperiod: 53, Period: 34}, false},
		{proved, Result{Game: "0.07", Heaps: 300, Preperiod: 53, Period: 68}, false},
		{proved, Result{Game: "0.137", Heaps: 100, ExcludedThrough: 85}, true},
		{proved, Result{Game: "0.137", Heaps: 100, ExcludedThrough: 86}, false},
		{Result{Game: "0.77", Preperiod: 71, Period: 12}, Result{Game: "0.1377", Preperiod: 141, Period: 24}, true},
		{Result{Game: "0.77", Preperiod: 71, Period: 12}, Result{Game: "0.1377", Preperiod: 142, Period: 24}, false},
		{Result{Game: "0.6", Heaps: 9, Digest: checkpoint.Digest{1}}, Result{Game: "0.6", Heaps: 10}, true},
		{Result{Game: "0.6", Heaps: 9, Digest: checkpoint.Digest{1}}, Result{Game: "0.6", Heaps: 9}, false},
	} {
		for _, results := range [][]Result{{c.a, c.b}, {c.b, c.a}} {
			var text strings.Builder
			if err := WriteTable(&text, results); errors.Is(err, ErrContradiction) == c.agree || (text.Len() > 0) != c.agree {
				t.Errorf("%+v: got %v and %q", results, err, text.String())
			}
		}
	}
}

func TestSampleOfTheTableIsRecomputed(t *testing.T) {
	const quickProof, proofs, quickSearch, searches = 1 << 14, 60, 1 << 17, 2
	rows := Computed()
	rand.New(rand.NewPCG(14, 1)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	solved := slices.DeleteFunc(slices.Clone(rows), func(r Result) bool { return r.Period == 0 || r.Heaps > quickProof })
	open := slices.DeleteFunc(rows, func(r Result) bool { return r.Period > 0 || r.Heaps > quickSearch+256 })
	if len(solved) < proofs || len(open) < searches {
		t.Fatalf("only %d solved and %d open rows are quick", len(solved), len(open))
	}
	for _, r := range slices.Concat(solved[:proofs], open[:searches]) {
		e, err := engine.Find(t.Context(), must(game.Parse(r.Game)), engine.FindConfig{Heaps: r.Heaps, Tuning: engine.Tuning{Threads: 1}})
		if err != nil {
			t.Fatal(err)
		}
		// The rare heaps are left as they are: they depend on the mask, which a run is free to choose.
		got := Result{Game: r.Game, Date: r.Date, RareHeaps: r.RareHeaps, LastRareHeap: r.LastRareHeap, Heaps: e.Heaps, MaxValue: uint64(e.Largest().Value)}
		if c := e.Proved; c != nil {
			// A campaign may have gone a little past the proof.
			got.Heaps, got.Preperiod, got.Period, got.Certificate = max(r.Heaps, c.Heaps), c.Preperiod, c.Period, c.Kind
		} else {
			got.ExcludedThrough, got.Digest = min(e.Bound, r.ExcludedThrough), e.Totals.Digest
		}
		if got != r {
			t.Errorf("computed %+v,\nand the table has %+v", got, r)
		}
	}
}

func TestTheTableMatchesTheCommittedCertificates(t *testing.T) {
	for _, file := range []string{
		"0.106/certificate.json", "0.1564/certificate.json", "0.1712/certificate.json", "0.3154/certificate.json",
		"0.3156/certificate.json", "0.3546/certificate.json", "0.5246/certificate.json", "4.404/certificate.json", "4.404.json",
	} {
		text, err := os.ReadFile("../../docs/bundles/" + file)
		if err != nil {
			t.Fatal(err)
		}
		c, err := period.ParseCertificate(text)
		if err != nil {
			t.Fatal(err)
		}
		if r := Lookup(must(game.Parse(c.Game))).Computed; r == nil || r.Preperiod != c.Preperiod || r.Period != c.Period || r.Certificate != c.Kind {
			t.Errorf("%s: got %+v", file, r)
		}
	}
}
