package report

import (
	"strings"
	"testing"

	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/campaign"
	"nimseq/engine/period"
)

func TestTimeToPassAllowsForQuadraticGames(t *testing.T) {
	// From 2^26 to 2^27 the heaps are half as large again, on average, as the one that set the rate.
	g := parse(t, "0.06")
	steady, slowing := lookUp(g, 1<<26, 1<<20, true).Bounds[0], lookUp(g, 1<<26, 1<<20, false).Bounds[0]
	if int(*steady.SecondsToPass) != 64 || int(*slowing.SecondsToPass) != 96 {
		t.Errorf("got %g s and %g s, want 64 and 96", *steady.SecondsToPass, *slowing.SecondsToPass)
	}
}

func searched(t *testing.T, name string, heaps uint64) *engine.Report {
	t.Helper()
	e := &engine.Report{Game: parse(t, name)}
	e.Heaps = heaps
	return e
}

func TestACousinHasTheBoundInItsOwnHeaps(t *testing.T) {
	wantWords(t, FromEngine(searched(t, "0.04", 1<<34+1)),
		"0.11337, whose G(n) is this game's G(n + 3)", "2^34+1 heaps: not passed (Achim Flammenkamp's table, 2026-10, listed as 0.007)")
	wantWords(t, FromEngine(searched(t, "0.04", 1<<34+2)), "2^34+1 heaps: passed by this run")
	wantWords(t, FromEngine(searched(t, "0.37", 100)), "139,999,999,999,999 heaps: not passed")
}

func TestPassingAnOlderBoundIsNoRecord(t *testing.T) {
	r := FromEngine(searched(t, "0.143", 1<<30))
	wantWords(t, r, "Published bound we know of no current one, so no record is claimed", "Older bound 2^29 heaps", "passing it is no record")
	if len(r.Bounds) > 0 {
		t.Errorf("it has the bounds %v", r.Bounds)
	}
}

func TestAPeriodThatDiffersFromThePublishedOneShowsBoth(t *testing.T) {
	const published = "period 145 from heap 6,872,982,644 (Achim Flammenkamp's table, 2026-10)"
	e := searched(t, "4.404", 7e9)
	wantWords(t, FromEngine(e), published, "a longer run of nimseq found the same period, starting 17,855 heaps earlier")
	e.Proved = &period.Certificate{Preperiod: 6_872_964_789, Period: 145}
	wantWords(t, FromEngine(e), "from heap 6,872,964,789, proved", published, "this search finds the same period, starting 17,855 heaps earlier")
}

func TestACertificatesBoundIsNotCalledTheDepthSearched(t *testing.T) {
	e := searched(t, "0.106", 1<<20)
	e.Proved = &period.Certificate{Preperiod: 2000, Period: 8, Kind: period.SparseSpace, Heaps: 1 << 20, Space: &period.Space{Depth: 65_536}}
	wantWords(t, FromEngine(e), "the certificate's bound, a part of at most 65,536")
}

func TestGamesWithoutARunKeepTheirRows(t *testing.T) {
	waiting, stuck := parse(t, "0.04"), parse(t, "0.125")
	o, err := ReadOverview(t.Context(), []campaign.Member{{Game: &waiting}, {Game: &stuck, SetAside: "<b>too large</b>"}}, budget.Request{}.Resolve(0), nil)
	if err != nil || o.Err() != nil {
		t.Fatal(err, o.Err())
	}
	var html strings.Builder
	if err := o.Index("", nil).Write(&html); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"not started", "set aside: &lt;b&gt;too large", "2 games, 0 solved, 1 open, 1 set aside."} {
		if !strings.Contains(html.String(), want) || strings.Contains(html.String(), "<a ") {
			t.Errorf("want %q and no link in\n%s", want, &html)
		}
	}
}
