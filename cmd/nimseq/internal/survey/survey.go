// Package survey looks for the periods of many games at once, and groups those that agree.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"math/big"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
)

const (
	// MaxDigits is the longest code of a family.
	MaxDigits = 4
	// defaultHeaps is how far each game is taken, unless its cost sets a lower default.
	defaultHeaps = 10_000
	// Games are compared on at most comparedEach values, of valueBytes each, and those of all take
	// at most an eighth of the memory.
	comparedEach, valueBytes = 1 << 16, 4
	// With less memory than this, for each heap or in all, a search sees fewer periods at once. Each game
	// gets that much if the budget has it, so that a row does not depend on the number of cores.
	ampleForHeap, ample = 128, 320 << 20
)

// Survey is a row for each game, and what they have in common.
type Survey struct {
	Rows   []*Row  `json:"games"`
	Groups []Group `json:"groups"`
	// NearMisses differ at the heap after Through.
	NearMisses []sequence.Likeness `json:"near_misses"`
	Totals     struct {
		All       Total `json:"all"`
		Splitting Total `json:"splitting"`
		Others    Total `json:"not_splitting"`
	} `json:"totals"`
}

// Group is games that agree with one of them up to a shift, as far as they were compared.
type Group struct {
	Game    string              `json:"game"`
	Members []sequence.Likeness `json:"members"`
}

// Total counts games. One is solved if its period is proved.
type Total struct {
	Games  int `json:"games"`
	Solved int `json:"solved"`
	Open   int `json:"open"`
}

func (t *Total) add(r *Row) {
	if t.Games++; r.solved() {
		t.Solved++
	} else {
		t.Open++
	}
}

// Row is the report of one game.
type Row struct {
	*report.Report
	Splits bool `json:"splits"`
	// RuleBits is null for a set that no code spells.
	RuleBits *uint64 `json:"rule_bits"`
	// AnswerBits is the size of the values to the end of the first period, each as wide as the
	// largest. It is null without a period, and AnswerBitsAbove then bounds that of any there may be.
	AnswerBits      *uint64            `json:"answer_bits"`
	AnswerBitsAbove *uint64            `json:"answer_bits_above"`
	SameAs          *sequence.Likeness `json:"same_as"`

	values []uint32
}

func (r *Row) solved() bool { return r.Period != nil && r.Period.Proved }

// Run surveys games to so many heaps, or to their default if that is 0. They share the tuning's
// threads and memory. It tells progress how many are done.
func Run(ctx context.Context, games []game.Game, heaps uint64, t engine.Tuning, progress func(done uint64)) (*Survey, error) {
	for _, g := range games {
		if limit := sequence.Limit(g); heaps > limit {
			return nil, &sequence.ReachError{Heap: new(big.Int).SetUint64(heaps - 1), Game: g, Limit: limit}
		}
	}
	s := &Survey{Rows: make([]*Row, len(games)), Groups: []Group{}, NearMisses: []sequence.Likeness{}}
	// A row holds a whole report, and so counts twice.
	share, err := t.Resolve(0).KeepRows(2 * len(games))
	if err != nil {
		return nil, fmt.Errorf("%s are too many: %w", quantity.Plural(len(games), "game"), err)
	}
	each := cmp.Or(heaps, defaultHeaps)
	compared := min(comparedEach, each, share.Sub(budget.Values).Memory/valueBytes/uint64(len(games)))
	share = share.Sub(budget.All - budget.Values)
	w := work{games: games, rows: s.Rows, heaps: heaps, compared: compared, share: share, progress: progress}
	if err := w.round(ctx, int(min(uint64(len(games)), share.Memory/min(ample, ampleForHeap*each)))); err != nil {
		return nil, err
	}
	// The games that did not fit a share now get the whole budget, one after another.
	if err := w.round(ctx, 1); err != nil {
		return nil, err
	}
	for _, r := range s.Rows {
		if s.Totals.All.add(r); r.Splits {
			s.Totals.Splitting.add(r)
		} else {
			s.Totals.Others.add(r)
		}
	}
	s.group(games)
	return s, nil
}

func (s *Survey) group(games []game.Game) {
	openings, rows := make([]sequence.Opening, len(games)), map[string]*Row{}
	for i, r := range s.Rows {
		openings[i], rows[*r.Game] = sequence.Opening{Game: games[i], Values: r.values}, r
	}
	same, near := sequence.Group(openings)
	s.NearMisses = append(s.NearMisses, near...)
	for i, like := range same {
		if rows[like.Game].SameAs = &like; i == 0 || like.Other != same[i-1].Other {
			s.Groups = append(s.Groups, Group{Game: like.Other})
		}
		last := &s.Groups[len(s.Groups)-1]
		last.Members = append(last.Members, like)
	}
}
