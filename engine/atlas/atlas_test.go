package atlas

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"nimseq/engine/game"
)

// sourceRows reads one of the files that the figures were taken from, without its header.
func sourceRows(t *testing.T, name string) (rows [][]string) {
	t.Helper()
	text, err := os.ReadFile("../../../shared/published/" + name)
	if err != nil {
		t.Skip("the published figures are not here")
	}
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows[1:]
}

func TestPeriodsMatchTheirSource(t *testing.T) {
	for _, row := range slices.Concat(sourceRows(t, "periods.tsv"), sourceRows(t, "solved-games.tsv")) {
		p := Lookup(must(game.Parse(row[0]))).Period
		if p == nil || !strings.HasPrefix(fmt.Sprintln(p.Preperiod, p.Period, p.Solved), strings.Join(row[1:], " ")) {
			t.Errorf("%q: got %+v", row, p)
		}
	}
}

func TestNoYearIsWithoutASource(t *testing.T) {
	rows := sourceRows(t, "solved-games.tsv")
	for _, p := range periods {
		dated := slices.ContainsFunc(rows, func(row []string) bool { return row[0] == p.ListedAs })
		if !dated && (p.Solved != 0 || p.Date != "") {
			t.Errorf("no source dates %+v", p)
		}
	}
}

func TestOpenGamesMatchTheirSource(t *testing.T) {
	rows, games := sourceRows(t, "open-games.tsv"), OpenGames()
	if len(rows) != len(games) {
		t.Fatalf("%d open games, want %d", len(games), len(rows))
	}
	for i, row := range rows {
		for _, name := range strings.Fields(strings.Join(row, " ")) {
			if e := Lookup(must(game.Parse(name))); games[i].String() != row[0] || e.Open == nil || e.Open.ListedAs != row[0] || e.Period != nil {
				t.Errorf("%s: in the place of %s, with %+v", name, games[i], e)
			}
		}
	}
}

func TestBoundsMatchTheirSource(t *testing.T) {
	for files, held := range map[string][]Bound{"bounds.tsv": bounds, "older-bounds.tsv oeis-bounds.tsv": olderBounds} {
		var rows [][]string
		for file := range strings.FieldsSeq(files) {
			rows = append(rows, sourceRows(t, file)...)
		}
		if len(rows) != len(held) {
			t.Errorf("%d bounds, and %s has %d", len(held), files, len(rows))
		}
		for _, row := range rows {
			// In Go's spelling 2^39 is 0x1p39. Every bound is exact as a float.
			heaps, err := strconv.ParseFloat(strings.Replace(row[1], "2^", "0x1p", 1), 64)
			if err != nil || !slices.ContainsFunc(held, func(b Bound) bool {
				return b.ListedAs == row[0] && b.Heaps == uint64(heaps) && b.Source == row[2] && b.Date == row[3]
			}) {
				t.Errorf("%q is not held (%v)", row, err)
			}
		}
	}
}

func TestRecordIsInTheHeapsOfTheGameAskedFor(t *testing.T) {
	for name, want := range map[string]uint64{
		"0.007": 1 << 34, "0.04": 1<<34 + 1, "0.11337": 1<<34 - 2, "0.6": 140e12, "0.37": 140e12 - 1,
		"grundy": 36_285_802_857_633, "0.143": 0, "0.36": 0, "0.77": 0, "nim": 0,
	} {
		if heaps, ok := Record(must(game.Parse(name))); heaps != want || ok != (want > 0) {
			t.Errorf("%s: got %d, %v; want %d", name, heaps, ok, want)
		}
	}
}

// wantLeastPreperiod holds a period against the definition.
func wantLeastPreperiod(t *testing.T, g game.Game, preperiod, p uint64) {
	t.Helper()
	values := g.Values(int(2*(preperiod+p) + 20))
	if !slices.Equal(values[preperiod+p:], values[preperiod:uint64(len(values))-p]) ||
		preperiod > 0 && values[preperiod-1] == values[preperiod-1+p] {
		t.Errorf("%s does not have period %d from heap %d and no earlier", g, p, preperiod)
	}
}

func TestEveryCousinGetsItsOwnPreperiod(t *testing.T) {
	games, err := game.Family("?.????")
	if err != nil {
		t.Fatal(err)
	}
	cousins := 0
	for _, g := range games {
		e := Lookup(g)
		if p := e.Period; p != nil && p.Preperiod < 1000 {
			wantLeastPreperiod(t, g, p.Preperiod, p.Period)
		}
		if r := e.Computed; r != nil && r.Game != g.String() && r.Period > 0 && r.Preperiod+r.Period < 100 {
			wantLeastPreperiod(t, g, r.Preperiod, r.Period)
			cousins++
		}
	}
	if cousins < 50 {
		t.Errorf("only %d cousins were tried", cousins)
	}
}

func TestZerosInFrontMayFitThePeriod(t *testing.T) {
	// 0.3 is 0 1 0 1 ..., and 0.13 is 0 1 1 0 0 1 1 0 ...
	for _, c := range []struct {
		run    Result
		cousin string
	}{
		{Result{Game: "0.3", Period: 2}, "0.2"},
		{Result{Game: "0.13", Period: 4}, "0.03"},
		{Result{Game: "0.13", Period: 4}, "0.02"},
		{Result{Game: "0.03", Period: 4}, "0.13"},
		{Result{Game: "0.2", Preperiod: 1, Period: 2}, "0.3"},
	} {
		r, err := c.run.In(must(game.Parse(c.cousin)))
		if err != nil {
			t.Fatal(err)
		}
		wantLeastPreperiod(t, must(game.Parse(c.cousin)), r.Preperiod, r.Period)
	}
}

func TestARepetitionHasTheFiguresOfItsRoot(t *testing.T) {
	e := Lookup(must(game.Parse("0.1146")))
	if e.Period == nil || e.Period.ListedAs != "0.56" {
		t.Fatalf("0.1146 has the published period %+v", e.Period)
	}
	if got, want := [2]uint64{e.Period.Preperiod, e.Period.Period}, [2]uint64{653_279, 288}; got != want {
		t.Errorf("0.1146 has the preperiod and period %v, want %v", got, want)
	}
	doubled, err := Result{Game: "0.76", Heaps: 1001, ExcludedThrough: 990}.In(must(game.Parse("0.1366")))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := [2]uint64{doubled.Heaps, doubled.ExcludedThrough}, [2]uint64{2001, 1974}; got != want {
		t.Errorf("0.1366 has the heaps and bound %v, want %v", got, want)
	}
}

func TestWhatThePublishedTablesCover(t *testing.T) {
	for name, want := range map[string]string{
		"0.00007": "0.00007", "0.00000000000000000000000007": "0.00000000000000000000000007", "0.000000000000000000000000007": "",
		"0.1146": "0.56", "0.0055": "0.45", "0.04": "0.007", "0.1564": "",
	} {
		if got := Tabulated(must(game.Parse(name))); got != want {
			t.Errorf("%s is tabulated as %q, want %q", name, got, want)
		}
	}
}

func TestTheAtlasHasOurFurthestRuns(t *testing.T) {
	for name, heaps := range map[string]uint64{"grundy": 1 << 35, "0.007": 1 << 28, "0.167": 1 << 36, "0.014": 1 << 28} {
		if r := Lookup(must(game.Parse(name))).Computed; r == nil || r.Heaps < heaps {
			t.Errorf("%s has %+v, short of %d heaps", name, r, heaps)
		}
	}
	if got, want := Lookup(must(game.Parse("0.04"))).Shape, (Shape{1<<30 + 1, 22_475, 5_029_984, 1689}); got != want {
		t.Errorf("0.04 has the shape %+v, want %+v", got, want)
	}
}

func TestNoTwoPublishedPeriodsAreOfOneGame(t *testing.T) {
	for _, p := range periods {
		if e := Lookup(must(game.Parse(p.ListedAs))); *e.Period != p || e.Open != nil {
			t.Errorf("%s is also listed as %+v, or as open by %+v", p.ListedAs, e.Period, e.Open)
		}
	}
}

func TestOnlyCousinsShareAResult(t *testing.T) {
	run := Result{Game: "0.007", Heaps: 1000, ExcludedThrough: 990}
	for name, want := range map[string][2]uint64{"0.04": {1001, 990}, "0.11337": {998, 988}} {
		if r, err := run.In(must(game.Parse(name))); err != nil || [2]uint64{r.Heaps, r.ExcludedThrough} != want {
			t.Errorf("%s: got %+v, %v; want the heaps and bound %v", name, r, err, want)
		}
	}
	if _, err := (Result{Game: "0.161"}).In(must(game.Parse("0.36"))); err == nil {
		t.Error("0.161 gave its result to 0.36")
	}
}

func TestNothingThatComputesImportsTheAtlas(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}} {{.Imports}}",
		"nimseq/engine/...", "nimseq/verify/...", "nimseq/checkpoint/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if name, imports, _ := strings.Cut(line, " "); strings.Contains(imports, "nimseq/engine/atlas") {
			t.Errorf("%s imports the atlas", name)
		}
	}
}
