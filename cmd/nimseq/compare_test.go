package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// output returns what a call prints, which must succeed.
func output(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if status := execute(t.Context(), args, &stdout, &stderr); status != exitDone {
		t.Fatalf("%v: status %d\n%s%s", args, status, &stdout, &stderr)
	}
	return stdout.String()
}

func TestEveryTableReadsBack(t *testing.T) {
	dir, file := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "table")
	output(t, "run", "0.167", "--heaps", "20000", "--dir", dir)
	for _, c := range []struct{ call, game, want string }{
		{"values DIR --heaps 300", "0.167", "300 values, heaps 0 to 299"},
		{"values DIR --heaps 1", "0.167", "1 value, heap 0"},
		{"values DIR --heaps 2 --format list", "0.167", "2 values, heaps 0 to 1"},
		{"values DIR --heaps 300 --format list", "0.167", "300 values, heaps 0 to 299"},
		{"values DIR --heaps 300 --format u16", "0.167", "300 values, heaps 0 to 299"},
		{"values grundy --heaps 300 --format u16", "grundy", "300 values, heaps 0 to 299"},
		{"values DIR --from 1 --heaps 300 --format u16", "0.167", "299 values, heaps 1 to 299"},
		{"values DIR --from 10000 --heaps 10300", "0.167", "300 values, heaps 10,000 to 10,299"},
		{"values DIR --from 200 --heaps 300 --format csv", "0.167", "100 values, heaps 200 to 299"},
		{"values DIR --from 200 --heaps 300 --json", "0.167", "100 values, heaps 200 to 299"},
		{"values kayles --from 1e30 --heaps 1e30+20", "kayles", "20 values, heaps 1,000,000,000,000,000,000,000,000,000,000 to"},
		{"values kayles --from 1e30 --heaps 1e30+20 --json", "kayles", "20 values, heaps 1,000,000,000,000,000,000,000,000,000,000 to"},
		{"values kayles --from 2^63-5 --heaps 2^63+5 --format csv", "kayles", "10 values, heaps 9,223,372,036,854,775,803 to"},
		{"report DIR --counts", "0.167", "over heaps 0 to 19,999"},
		{"report DIR --json", "0.167", "over heaps 0 to 19,999"},
		{"period 0.167 --heaps 500 --json", "0.167", "over heaps 0 to 499"},
		{"report DIR --bfile record-values", "0.167", "a list of record-values"},
		{"report DIR --bfile record-heaps", "0.167", "a list of record-heaps"},
		{"report DIR --bfile rare-heaps", "0.167", "a list of rare-heaps"},
		{"report DIR --bfile zeros", "0.167", "a list of zeros"},
		{"report DIR --bfile zeros --json", "0.167", "a list of zeros"},
	} {
		t.Run(c.call, func(t *testing.T) {
			args := strings.Fields(c.call)
			if args[1] == "DIR" {
				args[1] = dir
			}
			if err := os.WriteFile(file, []byte(output(t, args...)), 0o600); err != nil {
				t.Fatal(err)
			}
			wantMatch(t, args[1], file, c.want)
			wantMatch(t, c.game, file, c.want)
			// A value or two fit many games.
			short := strings.HasPrefix(c.want, "1 value") || strings.HasPrefix(c.want, "2 values")
			if !short && execute(t.Context(), []string{"compare", "0.4", file}, io.Discard, io.Discard) == exitDone {
				t.Error("it matches another game too")
			}
		})
	}
}

func TestBareListsOfEverySequenceMatch(t *testing.T) {
	t.Parallel()
	dir, file := filepath.Join(t.TempDir(), "run"), filepath.Join(t.TempDir(), "list")
	output(t, "run", "grundy", "--heaps", "20000", "--dir", dir)
	for _, name := range []string{"record-values", "record-heaps", "rare-heaps", "zeros"} {
		bfile := output(t, "report", dir, "--bfile", name)
		for _, separator := range []string{"$1\n", "$1, "} {
			list := regexp.MustCompile(`\d+ (\d+)\n`).ReplaceAllString(bfile, separator)
			if err := os.WriteFile(file, []byte(list), 0o600); err != nil {
				t.Fatal(err)
			}
			wantMatch(t, dir, file, "Read as a list of "+name)
			output(t, "compare", dir, file, "--as", name)
		}
	}
}

func TestBareCountsOfAnySizeMatch(t *testing.T) {
	file := filepath.Join(t.TempDir(), "counts.txt")
	for _, game := range []string{"grundy", "0.007", "0.167", "kayles"} {
		values := strings.Split(strings.TrimSpace(output(t, "values", game, "--heaps", "2^13+1", "--format", "list")), ",")
		for n := 2; n < len(values); n *= 2 {
			counts := map[string]int{}
			for _, v := range values[1 : n+1] {
				counts[v]++
			}
			table := fmt.Sprintf("0 %d\n", counts["0"])
			for _, v := range slices.Sorted(maps.Keys(counts)) {
				table += fmt.Sprintf("%s %d\n", v, counts[v])
			}
			if err := os.WriteFile(file, []byte(table), 0o600); err != nil {
				t.Fatal(err)
			}
			wantMatch(t, game, file, "matches")
		}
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

// A run that is too short shows at once how each table is read, however long it would take to check.
func TestPublishedCountsAreTakenForCounts(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(publishedDir, "counts", "*.txt"))
	if len(files) == 0 {
		t.Skip("the published tables are not beside this checkout")
	}
	runs := t.TempDir()
	for _, file := range files {
		game, power, _ := strings.Cut(strings.TrimSuffix(filepath.Base(file), ".txt"), "-heaps-1-to-2p")
		dir := filepath.Join(runs, game)
		output(t, "run", game, "--heaps", "5000", "--dir", dir)
		var stderr strings.Builder
		if execute(t.Context(), []string{"compare", dir, file}, io.Discard, &stderr); !strings.Contains(stderr.String(), "(2^"+power+") heaps") {
			t.Errorf("%s: %s", file, &stderr)
		}
	}
}
