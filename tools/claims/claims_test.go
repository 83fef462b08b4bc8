package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nimseq/engine"
	"nimseq/engine/atlas"
	"nimseq/engine/game"
)

const docs = "../../docs"

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(docs, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestThePageClaimsWhatTheAtlasAndTheReceiptsShow(t *testing.T) {
	t.Parallel()
	renewed, err := renewedPage(docs)
	if err != nil {
		t.Fatal(err)
	}
	if page := read(t, pageName); page != renewed {
		lines := strings.Split(page, "\n")
		lacking := slices.DeleteFunc(strings.Split(renewed, "\n"), func(line string) bool { return slices.Contains(lines, line) })
		t.Errorf("%s is out of date; go run ./tools/claims gives it these rows:\n%s", pageName, strings.Join(lacking, "\n"))
	}
}

func TestTheReadmeHasOnlyFiguresOfThePage(t *testing.T) {
	t.Parallel()
	_, results, found := strings.Cut(read(t, "../README.md"), "## Results\n")
	if !found {
		t.Fatal("the README has no section of results")
	}
	results, _, _ = strings.Cut(results, "\n## ")
	figure := regexp.MustCompile(`\d[\d,.^]*\d%?`)
	onPage := figure.FindAllString(read(t, pageName), -1)
	for _, claimed := range figure.FindAllString(results, -1) {
		if !slices.Contains(onPage, claimed) {
			t.Errorf("the README has %s, and %s does not", claimed, pageName)
		}
	}
}

func TestEachBundleIsTheAtlassRow(t *testing.T) {
	t.Parallel()
	bundles := map[string]bool{}
	for _, r := range atlas.Computed() {
		g, err := game.Parse(r.Game)
		if err != nil {
			t.Fatal(err)
		}
		path := atlas.Lookup(g).Bundle
		if path == "" {
			continue
		}
		bundles[filepath.Base(path)] = true
		saved, err := engine.ReadReport(filepath.Join(docs, "..", path))
		if err != nil {
			t.Fatal(err)
		}
		if (saved.Proved != nil) != (r.Period > 0) {
			t.Errorf("%s and the atlas differ on whether it is solved", path)
		}
		if r.Period == 0 && saved.Totals.Digest != r.Digest {
			t.Errorf("%s has %d heaps and the atlas %d, with another digest", path, saved.Heaps, r.Heaps)
		}
	}
	files, err := os.ReadDir(filepath.Join(docs, "bundles"))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if f.IsDir() && !bundles[f.Name()] {
			t.Errorf("the atlas does not name the bundle %s", f.Name())
		}
	}
}

func TestRepetitionsAndTrivialGamesAreNotClaimed(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]bool{"0.1564": true, "0.1075": true, "0.1146": false, "0.0055": false, "0.106": false, "0.3033": false, "0.0045": false} {
		g, err := game.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := atlas.Lookup(g).Computed.Novel(); got != want {
			t.Errorf("%s is novel: %v, want %v", name, got, want)
		}
	}
}

func TestANamedGameHasItsCousinsSearch(t *testing.T) {
	t.Parallel()
	cousins, err := named("0.206", "0.3037")
	if err != nil {
		t.Fatal(err)
	}
	if a, b := cousins[0], cousins[1]; b.Game != "0.3037" || b.Heaps != a.Heaps-1 {
		t.Errorf("%s has %d heaps and %s has %d, which should be one fewer", a.Game, a.Heaps, b.Game, b.Heaps)
	}
	if _, err := named("0.1234567"); err == nil {
		t.Error("a game that nobody has searched has a result")
	}
}
