package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const publishedDir = "../../../shared/published"

func wantMatch(t *testing.T, game, file, note string) {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := execute(t.Context(), []string{"compare", game, file}, &stdout, &stderr); status != exitDone || !strings.Contains(stdout.String(), note) {
		t.Errorf("%s: status %d, want %q in\n%s%s", game, status, note, &stdout, &stderr)
	}
}

func TestPublishedPrefixesMatch(t *testing.T) {
	table, err := os.ReadFile(filepath.Join(publishedDir, "oeis-prefixes.tsv"))
	if err != nil {
		t.Skip("the published tables are not beside this checkout")
	}
	file := filepath.Join(t.TempDir(), "terms.txt")
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Split(row, "\t")
		if err := os.WriteFile(file, []byte(fields[3]), 0o600); err != nil {
			t.Fatal(err)
		}
		wantMatch(t, fields[0], file, "values, heaps "+fields[2]+" to ")
	}
}

// The longer tables take minutes, so they run only if NIMSEQ_LONG is set.
func TestPublishedCountsMatch(t *testing.T) {
	for _, c := range []struct {
		game, power string
		long        bool
	}{{"0.167", "24", false}, {"0.167", "30", true}, {"0.014", "28", true}} {
		t.Run(c.game+" to 2^"+c.power, func(t *testing.T) {
			file := filepath.Join(publishedDir, "counts", c.game+"-heaps-1-to-2p"+c.power+".txt")
			if _, err := os.Stat(file); err != nil {
				t.Skip("the published tables are not beside this checkout")
			}
			if c.long && os.Getenv("NIMSEQ_LONG") == "" {
				t.Skip("set NIMSEQ_LONG=1 to run this")
			}
			wantMatch(t, c.game, file, "counts heaps 1 to n")
		})
	}
}
