// Package survey looks for the periods of many games at once, and groups those that agree.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"math/bits"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"nimseq/cmd/nimseq/internal/report"
	"nimseq/cmd/nimseq/internal/search"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
)

const (
	// MaxDigits is the longest code of a family.
	MaxDigits = 4
	// DefaultHeaps is how far each game is taken, unless its cost sets a lower default.
	DefaultHeaps = 10_000
	// Games are compared on the values that fit in memory: so many for each, and so many in all.
	comparedEach, comparedInAll = 1 << 16, 1 << 26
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

// Codes returns every octal code of up to so many digits that has a move, in numerical order.
func Codes(digits int, leadingFour bool) ([]game.Game, error) {
	var games []game.Game
	for _, lead := range []int{0, 4} {
		for code := range 1 << (3 * digits) {
			if lead == 0 && code == 0 || lead == 4 && !leadingFour {
				continue
			}
			g, err := game.Parse(fmt.Sprintf("%d.%0*o", lead, digits, code))
			if err != nil {
				return nil, err
			}
			games = append(games, g)
		}
	}
	return games, nil
}

// Run surveys games to so many heaps, or to their default if that is 0. It tells progress how many are done.
func Run(ctx context.Context, games []game.Game, heaps uint64, threads int, progress func(done uint64)) (*Survey, error) {
	for _, g := range games {
		if limit := sequence.Limit(g); heaps > limit {
			return nil, &sequence.ReachError{Heap: new(big.Int).SetUint64(heaps - 1), Game: g, Limit: limit}
		}
	}
	s := &Survey{Rows: make([]*Row, len(games)), Groups: []Group{}, NearMisses: []sequence.Likeness{}}
	threads = cmp.Or(threads, runtime.GOMAXPROCS(0))
	var opt sequence.Options
	opt.Threads = max(1, threads/len(games))
	compared := uint64(min(comparedEach, comparedInAll/len(games)))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	var done atomic.Uint64
	for i, g := range games {
		group.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if s.Rows[i], err = examine(ctx, g, cmp.Or(heaps, min(DefaultHeaps, sequence.Limit(g)/4)), compared, opt); err != nil {
				return fmt.Errorf("%s: %w", g, err)
			}
			progress(done.Add(1))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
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

func examine(ctx context.Context, g game.Game, heaps, compared uint64, opt sequence.Options) (*Row, error) {
	opt.SearchHeaps = heaps
	values := sequence.New(g, opt)
	found, err := search.Game(ctx, values)
	if err != nil {
		return nil, err
	}
	r := &Row{Report: found, Splits: g.Splits()}
	if r.values, err = values.Read(ctx, new(big.Int), min(heaps, compared)); err != nil {
		return nil, err
	}
	// Thousands of rows have no room for these; the period command gives them.
	r.Opening.Values, r.Powers = nil, nil
	if size, ok := g.Bits(); ok {
		r.RuleBits = &size
	}
	switch {
	case r.Period != nil:
		length := r.Period.Preperiod + r.Period.Period
		r.AnswerBits = new(length * widthBelow(found, length))
	case r.ExcludedThrough != nil:
		r.AnswerBitsAbove = new(*r.ExcludedThrough * widthBelow(found, r.Heaps))
	}
	return r, nil
}

// widthBelow is the number of bits in the largest value below a heap.
func widthBelow(r *report.Report, heap uint64) uint64 {
	largest := uint32(1)
	for _, record := range r.Records {
		if record.Heap < heap {
			largest = max(largest, record.Value)
		}
	}
	return uint64(bits.Len32(largest))
}
