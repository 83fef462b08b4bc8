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

// The table is tab-separated, and a cell that does not apply holds `none`.
const (
	header = "standard_form\treduced_form\tgame\tdate\theaps\tmax_value\trare_heaps\tpreperiod\tperiod\tcertificate\texcluded_through\tdigest"
	none   = "-"
)

// builtIn is written by nimseq report --atlas.
//
//go:embed computed.tsv
var builtIn string

// computed is keyed by reduced form.
var computed = sync.OnceValue(func() map[string][]row {
	rows, err := readTable(builtIn)
	if err != nil {
		panic(err) // The tests read the table.
	}
	return byReducedForm(rows)
})

// Computed returns the results that this package embeds. WriteTable makes the embedded table of them,
// and given more results it keeps those that go further.
func Computed() (results []Result) {
	for _, form := range slices.Sorted(maps.Keys(computed())) {
		for _, r := range computed()[form] {
			results = append(results, r.Result)
			if standard, _ := mustParse(r.Game).Standard(); standard.String() != r.standard {
				// A result of no heaps keeps the row of a form that was never run itself.
				results = append(results, Result{Game: r.standard})
			}
		}
	}
	return results
}

// WriteTable writes results in the format that this package embeds, with a row for each standard form among them.
// It writes nothing if two of them contradict each other.
func WriteTable(w io.Writer, results []Result) error {
	rows := make([]row, len(results))
	for i, r := range results {
		g, err := game.Parse(r.Game)
		if err != nil {
			return err
		}
		standard, _ := g.Standard()
		reduced, _ := g.Reduced()
		rows[i] = row{standard.String(), reduced.String(), r}
	}
	if err := agree(rows); err != nil {
		return err
	}
	text := []byte(header + "\n")
	for _, r := range bestOfEachForm(rows) {
		rare := none
		if r.RareHeaps != nil {
			rare = strconv.FormatUint(*r.RareHeaps, 10)
		}
		text = fmt.Appendf(text, "%s\t%s\t%s\t%s\t%d\t%d\t%s\t", r.standard, r.reduced, r.Game, r.Date, r.Heaps, r.MaxValue, rare)
		if r.Period > 0 {
			text = fmt.Appendf(text, "%d\t%d\t%s\t%s\t%[4]s\n", r.Preperiod, r.Period, r.Certificate, none)
		} else {
			text = fmt.Appendf(text, "%s\t%[1]s\t%[1]s\t%d\t%s\n", none, r.ExcludedThrough, r.Digest)
		}
	}
	_, err := w.Write(text)
	return err
}

func readTable(table string) ([]row, error) {
	lines := strings.FieldsFunc(table, func(c rune) bool { return c == '\n' || c == '\r' })
	if len(lines) == 0 || lines[0] != header {
		return nil, errors.New("the table of results lacks its header")
	}
	rows := make([]row, len(lines)-1)
	for i, line := range lines[1:] {
		if err := rows[i].read(strings.Split(line, "\t")); err != nil {
			return nil, fmt.Errorf("row %d of the table of results: %w", i+1, err)
		}
	}
	return rows, nil
}

func (r *row) read(cells []string) (err error) {
	if want := strings.Count(header, "\t") + 1; len(cells) != want {
		return fmt.Errorf("it has %d cells, not %d", len(cells), want)
	}
	number := func(cell string) uint64 {
		n, bad := strconv.ParseUint(cell, 10, 64)
		err = errors.Join(err, bad)
		return n
	}
	r.standard, r.reduced, r.Game, r.Date, r.Heaps, r.MaxValue = cells[0], cells[1], cells[2], cells[3], number(cells[4]), number(cells[5])
	if cells[6] != none {
		r.RareHeaps = new(number(cells[6]))
	}
	if cells[9] != none {
		r.Preperiod, r.Period, r.Certificate = number(cells[7]), number(cells[8]), period.Kind(cells[9])
		return err
	}
	r.ExcludedThrough = number(cells[10])
	return errors.Join(err, r.Digest.UnmarshalText([]byte(cells[11])))
}
