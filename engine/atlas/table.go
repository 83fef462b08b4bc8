package atlas

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"nimseq/engine/game"
	"nimseq/engine/period"
)

// The table is tab-separated, in order of its last column. A cell that does not apply holds `none`.
const (
	header = "standard_form\treduced_form\tgame\tdate\theaps\tmax_value\trare_heaps\tpreperiod\tperiod\tcertificate\texcluded_through\tdigest\t" +
		"last_rare_heap\troot"
	none = "-"
)

// builtIn is written by nimseq report --atlas.
//
//go:embed computed.tsv
var builtIn string

// bundled lists the games whose rows have a bundle in docs/bundles.
//
//go:embed bundled.txt
var bundled string

// builtInRows are read only when they are looked up, so the size of the table costs a command next to nothing.
var builtInRows = sync.OnceValue(func() []string { return strings.Split(strings.TrimSpace(builtIn), "\n")[1:] })

// computed returns the embedded result for a root, in the heaps of the game that was run.
func computed(root string) (Result, bool) {
	at, found := slices.BinarySearchFunc(builtInRows(), root, func(row, root string) int {
		return strings.Compare(strings.TrimSpace(row[strings.LastIndexByte(row, '\t'):]), root)
	})
	if !found {
		return Result{}, false
	}
	return must(readRow(builtInRows()[at])), true
}

// Computed returns the results that this package embeds, one for each root. WriteTable makes the embedded table of them,
// and given more results it keeps those that go further.
func Computed() []Result {
	results := make([]Result, len(builtInRows()))
	for i, row := range builtInRows() {
		results[i] = must(readRow(row))
	}
	return results
}

// WriteTable writes results in the format that this package embeds, with a row for each root among them.
// It writes nothing if two of them contradict each other.
func WriteTable(w io.Writer, results []Result) error {
	byRoot := map[string][]finding{}
	for _, r := range results {
		g, err := game.Parse(r.Game)
		if err != nil {
			return err
		}
		root := g.Root()
		byRoot[root.Form.String()] = append(byRoot[root.Form.String()], finding{r, g, root})
	}
	text := []byte(header + "\n")
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		if err := agree(byRoot[root]); err != nil {
			return err
		}
		text = best(byRoot[root]).appendRow(text)
	}
	_, err := w.Write(text)
	return err
}

func (f finding) appendRow(text []byte) []byte {
	standard, _ := f.game.Standard()
	reduced, _ := f.game.Reduced()
	rare, lastRare := none, none
	if f.RareHeaps != nil {
		rare = strconv.FormatUint(*f.RareHeaps, 10)
	}
	if f.LastRareHeap > 0 {
		lastRare = strconv.FormatUint(f.LastRareHeap, 10)
	}
	text = fmt.Appendf(text, "%s\t%s\t%s\t%s\t%d\t%d\t%s\t", standard, reduced, f.Game, f.Date, f.Heaps, f.MaxValue, rare)
	if f.Period > 0 {
		text = fmt.Appendf(text, "%d\t%d\t%s\t%s\t%[4]s", f.Preperiod, f.Period, f.Certificate, none)
	} else {
		text = fmt.Appendf(text, "%s\t%[1]s\t%[1]s\t%d\t%s", none, f.ExcludedThrough, f.Digest)
	}
	return fmt.Appendf(text, "\t%s\t%s\n", lastRare, f.root.Form)
}

func readRow(row string) (r Result, err error) {
	cells := strings.Split(row, "\t")
	if want := strings.Count(header, "\t") + 1; len(cells) != want {
		return r, fmt.Errorf("a row of the table of results has %d cells, not %d", len(cells), want)
	}
	number := func(cell string) uint64 {
		n, bad := strconv.ParseUint(cell, 10, 64)
		err = errors.Join(err, bad)
		return n
	}
	r.Game, r.Date, r.Heaps, r.MaxValue = cells[2], cells[3], number(cells[4]), number(cells[5])
	if cells[6] != none {
		r.RareHeaps = new(number(cells[6]))
	}
	if cells[12] != none {
		r.LastRareHeap = number(cells[12])
	}
	if cells[9] != none {
		r.Preperiod, r.Period, r.Certificate = number(cells[7]), number(cells[8]), period.Kind(cells[9])
		return r, err
	}
	r.ExcludedThrough = number(cells[10])
	return r, errors.Join(err, r.Digest.UnmarshalText([]byte(cells[11])))
}
