// Package report puts what is known of a game into words, JSON, tables and a page.
package report

import (
	"fmt"
	"slices"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/page"
	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

// Report is the result of run, report and period. Its JSON is promised to scripts.
type Report struct {
	// Game is null for a bare list of values.
	Game *string `json:"game"`
	// Name is what people call the game, or the file that held the list.
	Name         string   `json:"name,omitempty"`
	Heaps        uint64   `json:"heaps"`
	MaxValue     uint32   `json:"max_value"`
	MaxFirstHeap uint64   `json:"max_first_heap"`
	Counts       []uint64 `json:"counts"`
	// RareHeaps leaves out heap 0. It, LastRareHeap and Space are null without a sparse space.
	RareHeaps    *int    `json:"rare_heaps"`
	LastRareHeap *uint64 `json:"last_rare_heap"`
	Space        *Space  `json:"sparse_space"`
	// LateRare are the rare heaps from the first on that came long after the others.
	LateRare []page.Point `json:"late_rare_heaps,omitempty"`
	// Digest is null if a value does not fit the 16 bits that it is defined on.
	Digest *checkpoint.Digest `json:"digest"`
	// Period is proved or observed; a Candidate is still waiting for the heaps that would prove it.
	Period    *Period    `json:"period"`
	Candidate *Candidate `json:"candidate"`
	// ExcludedThrough is q: every eventual period without a saltus has preperiod + period > q.
	ExcludedThrough *uint64 `json:"excluded_through"`
	// SaltusPossible says that the game might have a period with a saltus, which q does not rule out. No octal game can.
	SaltusPossible bool `json:"saltus_possible,omitempty"`
	// ExcludedPeriods, for Grundy's game, are the periods that its zero heaps rule out.
	ExcludedPeriods []uint64     `json:"excluded_periods,omitempty"`
	Records         []page.Point `json:"record_values"`
	// Zeros are the first checkpoint.ZerosListed heaps of value 0.
	Zeros []uint64 `json:"zeros"`
	// Powers sum up the heaps below each power of two.
	Powers []engine.Totals `json:"powers_of_two,omitempty"`
	Published
	// Run is absent without a run directory.
	Run *Run `json:"run,omitempty"`

	// Opening, later and repeat are values for the page to show.
	Opening page.Span `json:"-"`
	later   page.Span
	repeat  []uint32
	rare    []page.Point
	proof   *period.Certificate
}

// Space describes a sparse space.
type Space struct {
	Mask       uint16 `json:"mask"`
	ByPosition bool   `json:"by_position"`
	// Depth is how deep witnesses were searched for, from heap DepthFrom on. A smaller one may do.
	Depth     uint64 `json:"witness_depth"`
	DepthFrom uint64 `json:"witness_depth_from"`
}

// Period says that G(n + Period) = G(n) + Saltus from heap Preperiod on.
type Period struct {
	Preperiod uint64 `json:"preperiod"`
	Period    uint64 `json:"period"`
	Saltus    uint64 `json:"saltus"`
	Proved    bool   `json:"proved"`
	// Certificate is null unless Proved.
	Certificate *period.Kind `json:"certificate"`
	// Window holds the heaps n at which G(n + Period) was compared with G(n).
	Window *Range `json:"window,omitempty"`
	// Block is the repeating block, if it is short.
	Block []uint32 `json:"block,omitempty"`
	// Exceptions are absent where finding them would take values that are no longer held.
	Exceptions *period.Exceptions `json:"exceptions,omitempty"`
}

// Range is heaps From to To-1.
type Range struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
}

// Candidate is a period that has held so far.
type Candidate struct {
	Period uint64 `json:"period"`
	// From is a heap from which on it has been seen to hold, and Needs the heaps that would settle it.
	From  uint64 `json:"from"`
	Needs uint64 `json:"needs_heaps"`
}

// Run is what only a run directory has.
type Run struct {
	Dir     string  `json:"dir"`
	Live    bool    `json:"live"`
	Seconds float64 `json:"seconds"`
	engine.Logbook
	Chain         checkpoint.Digest    `json:"chain"`
	Segments      int                  `json:"segments"`
	StoredHeaps   uint64               `json:"stored_heaps"`
	StoredBytes   uint64               `json:"stored_bytes"`
	RestartPoints int                  `json:"restart_points"`
	Damage        []*checkpoint.Damage `json:"damage"`
	// ProofSample is how many pairs of values, one period apart, a stored proof was held against.
	ProofSample uint64 `json:"proof_sample"`
}

// FromEngine is the report of a run, or of a search without a directory.
func FromEngine(e *engine.Report) *Report {
	r := &Report{
		Game: new(e.Game.String()), Name: e.Game.Name(), Heaps: e.Heaps,
		MaxValue: uint32(e.Largest().Value), MaxFirstHeap: e.Largest().Heap,
		Counts: e.Totals.Counts, Digest: new(e.Totals.Digest), Powers: e.Powers,
		Records: points(e.Records), Zeros: orEmpty(e.Zeros), Published: lookUp(e.Game, e.Heaps, e.Rate, e.Sparse),
	}
	if e.Sparse {
		r.rare, r.LateRare = points(e.Rare), points(e.LateRare)
		r.RareHeaps, r.LastRareHeap = new(len(e.Rare)), new(uint64(0))
		if len(e.Rare) > 0 {
			*r.LastRareHeap = e.Rare[len(e.Rare)-1].Heap
		}
		r.Space = &Space{e.Mask, e.ByPosition, e.Depth, e.DepthFrom}
	}
	r.setStatus(e.Status)
	if e.Dir != "" {
		ledger := e.Logbook
		ledger.Stretches, ledger.Faults, ledger.Suspects = orEmpty(e.Stretches), orEmpty(e.Faults), orEmpty(e.Suspects)
		r.Run = &Run{e.Dir, e.Live, e.Seconds(), ledger, e.Chain, e.Segments, e.StoredHeaps, e.StoredBytes, e.RestartPoints, orEmpty(e.Damage), e.ProofSample}
	}
	return r
}

func (r *Report) setStatus(s period.Status) {
	c := s.Proved
	if c == nil {
		r.ExcludedThrough, r.ExcludedPeriods = new(s.Bound), s.ZeroExcluded
		if c = s.Candidate; c != nil {
			r.Candidate = &Candidate{Period: c.Period, From: c.Preperiod, Needs: c.Heaps}
		}
		return
	}
	r.Period = &Period{Preperiod: c.Preperiod, Period: c.Period, Proved: true,
		Certificate: &c.Kind, Window: &Range{c.Start, c.End}, Exceptions: s.Exceptions}
	r.proof = c
	if c.Period <= shortBlock {
		r.Period.Block = Widen(nil, s.Block)
	}
}

// fromValues is the report of the values from heap `from` on. g is nil for a bare list, which name then names.
// Every value must be small enough to index a table of counts.
func fromValues(g *game.Game, name string, from uint64, values []uint32) *Report {
	r := &Report{Name: name, Heaps: from + uint64(len(values)), Opening: page.Span{From: from, Values: values},
		Counts: []uint64{}, Records: []page.Point{}, Zeros: []uint64{}, Published: Published{Bounds: []Bound{}}}
	if g != nil {
		_, isOctal := g.Octal()
		r.Game, r.Name, r.SaltusPossible = new(g.String()), g.Name(), !isOctal
	}
	narrow := make([]uint16, len(values))
	for i, v := range values {
		heap := from + uint64(i)
		if int(v) >= len(r.Counts) {
			r.Counts = append(r.Counts, make([]uint64, int(v)+1-len(r.Counts))...)
			r.MaxValue, r.MaxFirstHeap, r.Records = v, heap, append(r.Records, page.Point{Heap: heap, Value: v})
		}
		if v == 0 && len(r.Zeros) < checkpoint.ZerosListed {
			r.Zeros = append(r.Zeros, heap)
		}
		r.Counts[v]++
		narrow[i] = uint16(v)
	}
	if from == 0 && r.MaxValue < 1<<16 {
		var digester checkpoint.Digester
		digester.Write(narrow)
		r.Digest = new(digester.Sum())
	}
	return r
}

// observe records a period that the values in Opening show, and that no certificate covers.
func (r *Report) observe(preperiod, length, saltus uint64) {
	r.Period = &Period{Preperiod: preperiod, Period: length, Saltus: saltus, Window: &Range{preperiod, r.Heaps - length}}
	if at := preperiod - r.Opening.From; length <= shortBlock && at+length <= uint64(len(r.Opening.Values)) {
		r.Period.Block = slices.Clone(r.Opening.Values[at : at+length])
	}
}

// shortBlock is the longest repeating block that is given.
const shortBlock = 400

// Title names the game.
func (r *Report) Title() string {
	switch {
	case r.Game == nil:
		return r.Name
	case r.Name == "":
		return *r.Game
	}
	return fmt.Sprintf("%s (%s)", r.Name, *r.Game)
}

func points(heaps []checkpoint.Heap) []page.Point {
	list := make([]page.Point, len(heaps))
	for i, h := range heaps {
		list[i] = page.Point{Heap: h.Heap, Value: uint32(h.Value)}
	}
	return list
}

// orEmpty keeps an empty list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
