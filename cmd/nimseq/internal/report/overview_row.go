package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/atlas"
	"nimseq/engine/budget"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
	"nimseq/engine/status"
)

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
	ComputedAs *string `json:"computed_as"`
	Dir        string  `json:"dir"`
	Live       bool    `json:"live"`
	Seconds    float64 `json:"seconds"`
	// Rate is the heaps a second of the latest work, and Replayed the method by which a hunt checked the period.
	Rate     float64 `json:"rate"`
	Replayed string  `json:"replayed,omitempty"`
	// Cousins are the other games that have been folded into this row.
	Cousins  []string        `json:"cousins,omitempty"`
	SetAside *string         `json:"set_aside"`
	Problem  *string         `json:"problem"`
	News     []campaign.News `json:"announcements"`

	// err is what Problem says.
	err error
	// own is what the row's own run found; nil if it has no heaps to show.
	own *ownRun
	// screened is what a hunt's screen found, or nil.
	screened *atlas.Result
}

type ownRun struct {
	atlas.Result
	rate    float64
	opening []uint32
	classic classicRow
}

func readRow(ctx context.Context, m campaign.Member, compared uint64, share budget.Share) *Row {
	row := newRow()
	row.Dir, row.News = m.Dir, orEmpty(m.News)
	for _, n := range m.News {
		row.Replayed = cmp.Or(n.Replayed, row.Replayed)
	}
	if m.SetAside != "" {
		row.SetAside = &m.SetAside
	}
	if m.Started {
		if row.err = row.read(ctx, compared, share); row.err != nil {
			row.Problem = new(row.err.Error())
		}
	}
	if row.Game == nil && m.Game != nil {
		row.name(*m.Game)
	}
	if m.Screened != nil {
		row.addScreening(m.Screened)
	}
	return row
}

func newRow() *Row { return &Row{News: []campaign.News{}, Published: Published{Bounds: []Bound{}}} }

// name is for a row that has no run to read.
func (row *Row) name(g game.Game) {
	row.Game, row.Name, row.Published = new(g.String()), g.Name(), lookUp(g, 0, 0, false)
}

// take gives the row the figures of a result that is in its game's heaps.
func (row *Row) take(r atlas.Result) {
	row.Heaps, row.MaxValue, row.Period, row.Candidate = r.Heaps, uint32(r.MaxValue), provedPeriod(r), nil
	row.RareHeaps, row.LastRareHeap, row.ExcludedThrough, row.Digest = nil, nil, nil, nil
	if r.RareHeaps != nil {
		row.RareHeaps = new(int(*r.RareHeaps))
	}
	if r.Period == 0 {
		row.ExcludedThrough = &r.ExcludedThrough
	}
	if r.Game != *row.Game {
		row.ComputedAs = &r.Game
		return
	}
	if r.LastRareHeap > 0 {
		row.LastRareHeap = &r.LastRareHeap
	}
	if r.Digest != (checkpoint.Digest{}) {
		row.Digest = &r.Digest
	}
}

// addScreening shows what a hunt's screen found, unless the game's run has gone further.
func (row *Row) addScreening(s *campaign.Screening) {
	r := atlas.Result{Game: *row.Game, Date: s.Time.UTC().Format(monthLayout), Heaps: s.Heaps, MaxValue: s.MaxValue,
		RareHeaps: s.RareHeaps, LastRareHeap: s.LastRareHeap, ExcludedThrough: s.ExcludedThrough, Digest: s.Digest}
	if c := s.Certificate; c != nil {
		r.Preperiod, r.Period, r.Certificate = c.Preperiod, c.Period, c.Kind
	}
	row.screened = &r
	row.Seconds += s.Seconds
	if row.Period == nil && row.Heaps < s.Heaps && row.err == nil {
		row.take(r)
		row.Rate, row.Replayed = float64(s.Heaps)/max(s.Seconds, 1e-9), s.Replayed
	}
}

const monthLayout = "2006-01"

// read fills in what it can. With one save damaged, that is the report of the other.
func (row *Row) read(ctx context.Context, compared uint64, share budget.Share) error {
	if err := archive.MayOpen(row.Dir, share); err != nil {
		return err
	}
	snap, err := checkpoint.Inspect(ctx, row.Dir)
	if err != nil {
		return err
	}
	e, err := engine.NewReport(snap, share.Request())
	if err != nil {
		return err
	}
	// Nothing in the row may point into either report, or thousands of those would stay in memory.
	r := FromEngine(e)
	row.Game, row.Name, row.Published = r.Game, r.Name, r.Published
	row.Live, row.Seconds = status.Live(row.Dir), e.Seconds()
	row.Rate = e.Rate
	damage := slices.Clone(e.Damage)
	if r.Heaps > 0 {
		row.Heaps, row.MaxValue, row.RareHeaps, row.LastRareHeap, row.Digest = r.Heaps, r.MaxValue, r.RareHeaps, r.LastRareHeap, r.Digest
		row.Period, row.Candidate, row.ExcludedThrough = r.Period, r.Candidate, r.ExcludedThrough
		row.own = &ownRun{Result: resultOf(e), rate: e.Rate, opening: make([]uint32, 0, min(compared, r.Heaps))}
		onDamage := func(d *checkpoint.Damage) { damage = append(damage, d) }
		err = archive.Open(snap, share, onDamage).Each(ctx, 0, min(compared, r.Heaps), func(_ uint64, values []uint16) error {
			row.own.opening = Widen(row.own.opening, values)
			return nil
		})
		row.own.classic = r.classicRow(row.own.continued(valuesShown))
	}
	if len(damage) > 0 {
		return damage[0]
	}
	return err
}

// continued is the opening, carried on to so many values if it holds a whole proved period.
func (r *ownRun) continued(length int) []uint32 {
	values := r.opening
	if r.Period > 0 && r.Preperiod+r.Period <= uint64(len(values)) {
		for values = slices.Grow(values, max(length-len(values), 0)); len(values) < length; {
			values = append(values, values[len(values)-int(r.Period)])
		}
	}
	return values
}

// Widen appends stored values to those of a report.
func Widen(wide []uint32, values []uint16) []uint32 {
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
	r.Date = ended.UTC().Format(monthLayout)
	if e.Sparse {
		r.RareHeaps = new(uint64(len(e.Rare)))
	}
	if e.Sparse && len(e.Rare) > 0 {
		r.LastRareHeap = e.Rare[len(e.Rare)-1].Heap
	}
	if c := e.Proved; c != nil {
		r.Preperiod, r.Period, r.Certificate = c.Preperiod, c.Period, c.Kind
	} else {
		r.ExcludedThrough, r.Digest = e.Bound, e.Totals.Digest
	}
	return r
}
