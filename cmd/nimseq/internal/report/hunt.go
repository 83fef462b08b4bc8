package report

import (
	"cmp"
	"fmt"
	"slices"

	"nimseq/cmd/nimseq/internal/hunt"
	"nimseq/engine/atlas"
)

// The outcomes of a hunt's games, in the order of its rows.
const (
	newPeriod   = "new period"
	stillOpen   = "open"
	setAside    = "set aside"
	notScreened = "not screened"
	leftOut     = "left out"
	knownPeriod = "known period"
)

var huntOutcomes = []string{newPeriod, stillOpen, setAside, notScreened, leftOut, knownPeriod}

// Hunt is the result of the hunt command: a row for each game, however many codes it has.
type Hunt struct {
	Dir   string     `json:"dir"`
	Codes int        `json:"codes"`
	Games []*huntRow `json:"games"`
}

type huntRow struct {
	*Row
	Outcome string `json:"outcome"`
	// Bundle is a path within nimseq's source.
	Bundle string `json:"bundle,omitempty"`

	quarry *hunt.Quarry
}

// NewHunt joins the rows of the games that a hunt took with what the atlas knows of those that it did not.
// Games of other shards have no row.
func NewHunt(dir string, codes int, quarries []*hunt.Quarry, taken *Overview) *Hunt {
	rows := map[string]*Row{}
	for _, row := range taken.Rows {
		rows[row.title()] = row
	}
	h := &Hunt{Dir: dir, Codes: codes, Games: []*huntRow{}}
	for _, q := range quarries {
		row := &huntRow{Row: rows[q.Game.String()], Bundle: q.Known.Bundle, quarry: q}
		switch {
		case q.Solved():
			row.Row, row.Outcome = atlasRow(q), knownPeriod
		case q.LeftOut:
			row.Row, row.Outcome = atlasRow(q), leftOut
		case row.Row == nil:
			continue
		default:
			row.Outcome = row.outcome()
		}
		row.Cousins = q.Cousins
		h.Games = append(h.Games, row)
	}
	slices.SortStableFunc(h.Games, (*huntRow).compare)
	return h
}

func (row *Row) outcome() string {
	switch {
	case row.SetAside != nil || row.Problem != nil:
		return setAside
	case row.Period != nil:
		return newPeriod
	case row.Heaps == 0:
		return notScreened
	}
	return stillOpen
}

// compare puts the longest periods first, and then the likeliest games.
func (row *huntRow) compare(other *huntRow) int {
	a, b := row.rank(), other.rank()
	return cmp.Or(slices.Index(huntOutcomes, row.Outcome)-slices.Index(huntOutcomes, other.Outcome),
		cmp.Compare(b.period, a.period), cmp.Compare(a.rareOrMost(), b.rareOrMost()))
}

func atlasRow(q *hunt.Quarry) *Row {
	row := newRow()
	row.name(q.Game)
	if ours := q.Known.Computed; ours != nil {
		row.take(*ours)
	} else if p := q.Known.Period; p != nil {
		row.Period = &Period{Preperiod: p.Preperiod, Period: p.Period}
	}
	return row
}

// whyLeftOut says who has searched further, and how to go on from there.
func (row *huntRow) whyLeftOut(dir string) string {
	known, heaps := row.quarry.Known, row.quarry.Searched()
	for _, b := range slices.Concat(known.Bounds, known.OlderBounds) {
		if b.Heaps == heaps {
			return fmt.Sprintf("searched to %s heaps (%s)", nearPower(heaps), b.Source)
		}
	}
	text := fmt.Sprintf("nimseq has searched %s heaps", nearPower(heaps))
	if row.Bundle == "" {
		return text + ", and kept no bundle"
	}
	return fmt.Sprintf("%s; to go on, copy its bundle %s from nimseq's source into %s", text, row.Bundle, dir)
}

// novel reports whether the row has a period that is worth a claim.
func (row *huntRow) novel() bool {
	return row.Period != nil && atlas.Result{Game: row.title(), Preperiod: row.Period.Preperiod, Period: row.Period.Period}.Novel()
}
