package report

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/atlas"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
)

const (
	// Games are compared on their first values: so many of each, and so many in all.
	comparedEach, comparedInAll = 1 << 16, 1 << 24
	// shiftSlack is more heaps than any shift, so cousins that were run to one limit keep their own rows.
	shiftSlack = 256
)

// Overview is a row for each of many runs.
type Overview struct {
	Rows []*Row `json:"games"`
}

// Row is the part of a run's report that thousands of games have room for.
type Row struct {
	// Game is null for a run that cannot be read, and whose directory does not name it.
	Game            *string            `json:"game"`
	Name            string             `json:"name,omitempty"`
	Heaps           uint64             `json:"heaps"`
	MaxValue        uint32             `json:"max_value"`
	RareHeaps       *int               `json:"rare_heaps"`
	LastRareHeap    *uint64            `json:"last_rare_heap"`
	Digest          *checkpoint.Digest `json:"digest"`
	Period          *Period            `json:"period"`
	Candidate       *Candidate         `json:"candidate"`
	ExcludedThrough *uint64            `json:"excluded_through"`
	Published
	SameAs *sequence.Likeness `json:"same_as"`
	// ComputedAs names a cousin whose run went further, and gave this row its figures. RareHeaps are then that game's.
	ComputedAs *string         `json:"computed_as"`
	Dir        string          `json:"dir"`
	Live       bool            `json:"live"`
	Seconds    float64         `json:"seconds"`
	SetAside   *string         `json:"set_aside"`
	Problem    *string         `json:"problem"`
	News       []campaign.News `json:"announcements"`

	rule *game.Game
	// err is what Problem says.
	err error
	// own is what the row's own run found; nil if it has no heaps to show.
	own *ownRun
}

type ownRun struct {
	atlas.Result
	rate    float64
	opening []uint32
	classic classicRow
}

// ReadOverview reads the last save of each run. A run that cannot be read gets a row that says so.
// Of several runs of one game it keeps the furthest, and passes the others to leftOut.
func ReadOverview(ctx context.Context, members []campaign.Member, leftOut func(dir string)) (*Overview, error) {
	rows := make([]*Row, len(members))
	compared := uint64(min(comparedEach, comparedInAll/max(len(members), 1)))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, m := range members {
		group.Go(func() error {
			if ctx.Err() == nil {
				rows[i] = readRow(ctx, m, compared)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	o := &Overview{Rows: oneForEachGame(rows, leftOut)}
	o.liken()
	o.shareAmongCousins()
	return o, nil
}

func readRow(ctx context.Context, m campaign.Member, compared uint64) *Row {
	row := &Row{Dir: m.Dir, News: orEmpty(m.News), Published: Published{Bounds: []Bound{}}}
	if m.SetAside != "" {
		row.SetAside = &m.SetAside
	}
	if m.Game != nil {
		row.name(*m.Game)
	}
	if m.Started {
		if row.err = row.read(ctx, compared); row.err != nil {
			row.Problem = new(row.err.Error())
		}
	}
	return row
}

func (row *Row) name(g game.Game) {
	row.rule, row.Game, row.Name, row.Published = &g, new(g.String()), g.Name(), lookUp(g, 0, 0, false)
}

// read fills in what it can. With one save damaged, that is the report of the other.
func (row *Row) read(ctx context.Context, compared uint64) error {
	snap, err := checkpoint.Open(row.Dir)
	if err != nil {
		return err
	}
	e, err := engine.NewReport(snap)
	if err != nil {
		return err
	}
	r := FromEngine(e)
	row.rule, row.Game, row.Name, row.Published = &e.Game, r.Game, r.Name, r.Published
	row.Live, row.Seconds = checkpoint.Live(row.Dir), e.Seconds()
	damage := slices.Clone(e.Damage)
	if r.Heaps > 0 {
		row.Heaps, row.MaxValue, row.RareHeaps, row.LastRareHeap, row.Digest = r.Heaps, r.MaxValue, r.RareHeaps, r.LastRareHeap, r.Digest
		row.Period, row.Candidate, row.ExcludedThrough = r.Period, r.Candidate, r.ExcludedThrough
		row.own = &ownRun{Result: resultOf(e), rate: e.Rate}
		if e.Proved == nil {
			compared = min(compared, r.Heaps)
		}
		onDamage := func(d *checkpoint.Damage) { damage = append(damage, d) }
		err = engine.Values(ctx, snap, 0, compared, engine.Tuning{Threads: 1}, onDamage, func(_ uint64, values []uint16) error {
			row.own.opening = widen(row.own.opening, values)
			return nil
		})
		row.own.classic = r.classicRow(row.own.opening)
	}
	if len(damage) > 0 {
		return damage[0]
	}
	return err
}

func widen(wide []uint32, values []uint16) []uint32 {
	wide = slices.Grow(wide, len(values))
	for _, v := range values {
		wide = append(wide, uint32(v))
	}
	return wide
}

// resultOf is a run as the atlas keeps it.
func resultOf(e *engine.Report) atlas.Result {
	r := atlas.Result{Game: e.Game.String(), Heaps: e.Heaps, MaxValue: uint64(e.Largest().Value)}
	var ended time.Time
	if n := len(e.Stretches); n > 0 {
		ended = endOf(e.Stretches[n-1])
	}
	r.Date = ended.UTC().Format("2006-01")
	if e.Sparse {
		r.RareHeaps = new(uint64(len(e.Rare)))
	}
	if c := e.Proved; c != nil {
		r.Preperiod, r.Period, r.Certificate = c.Preperiod, c.Period, c.Kind
	} else {
		r.ExcludedThrough, r.Digest = e.Bound, e.Totals.Digest
	}
	return r
}

// ahead reports whether a row has found more than another: a period, or else more heaps.
func (row *Row) ahead(other *Row) bool {
	if (row.Period != nil) != (other.Period != nil) {
		return row.Period != nil
	}
	return row.Heaps > other.Heaps
}

// oneForEachGame keeps a row with a problem too, so that no damage goes unsaid.
func oneForEachGame(rows []*Row, leftOut func(dir string)) []*Row {
	kept, place := []*Row{}, map[string]int{}
	for _, row := range rows {
		if row.err != nil || row.Game == nil {
			kept = append(kept, row)
			continue
		}
		at, seen := place[*row.Game]
		if !seen {
			place[*row.Game], kept = len(kept), append(kept, row)
			continue
		}
		if row.ahead(kept[at]) {
			row, kept[at] = kept[at], row
		}
		if row.own != nil {
			leftOut(row.Dir)
		}
	}
	return kept
}

// liken notes the games whose first values agree up to a shift. They share nothing for that.
func (o *Overview) liken() {
	var openings []sequence.Opening
	rows := map[string]*Row{}
	for _, row := range o.Rows {
		if row.own != nil && rows[*row.Game] == nil {
			openings, rows[*row.Game] = append(openings, sequence.Opening{Game: *row.rule, Values: row.own.opening}), row
			row.own.opening = nil
		}
	}
	same, _ := sequence.Group(openings)
	for _, like := range same {
		rows[like.Game].SameAs = &like
	}
}

// shareAmongCousins gives each game the best result of its standard form, in its own heaps.
func (o *Overview) shareAmongCousins() {
	best := map[string]*Row{}
	for _, row := range o.Rows {
		if leader := best[row.StandardForm]; row.own != nil && (leader == nil || row.ahead(leader)) {
			best[row.StandardForm] = row
		}
	}
	for _, row := range o.Rows {
		leader := best[row.StandardForm]
		if leader == nil || row.Period != nil || row.err != nil ||
			leader.Period == nil && row.own != nil && leader.Heaps <= row.Heaps+shiftSlack {
			continue
		}
		r, err := leader.own.In(*row.rule)
		if err != nil {
			continue
		}
		row.ComputedAs, row.Heaps, row.MaxValue, row.RareHeaps = leader.Game, r.Heaps, leader.MaxValue, leader.RareHeaps
		row.Period, row.ExcludedThrough, row.Candidate, row.LastRareHeap, row.Digest = provedPeriod(r), nil, nil, nil, nil
		if row.Period == nil {
			row.ExcludedThrough = &r.ExcludedThrough
		}
		row.Published = lookUp(*row.rule, r.Heaps, leader.own.rate, r.RareHeaps != nil)
	}
}

// Results are what the runs themselves found, for the atlas.
func (o *Overview) Results() (results []atlas.Result) {
	for _, row := range o.Rows {
		if row.own != nil {
			results = append(results, row.own.Result)
		}
	}
	return results
}

// Err is the problem of the first run that has one, or nil.
func (o *Overview) Err() error {
	troubled := slices.DeleteFunc(slices.Clone(o.Rows), func(row *Row) bool { return row.err == nil })
	switch len(troubled) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("%s: %w", troubled[0].Dir, troubled[0].err)
	}
	return fmt.Errorf("%d runs have a problem, which their rows name; the first is %s: %w", len(troubled), troubled[0].Dir, troubled[0].err)
}
