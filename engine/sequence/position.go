package sequence

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/dustin/go-humanize/english"

	"nimseq/engine/internal/play"
)

// Position is a sum of heaps, solved under normal play.
type Position struct {
	Game  string     `json:"game"`
	Heaps []*big.Int `json:"position"`
	// Values holds the value of each heap, and Value their nim-sum.
	Values []*big.Int `json:"heap_values"`
	Value  *big.Int   `json:"value"`
	// Winner is "first" if the player to move wins, else "second".
	Winner string `json:"winner"`
	// Moves names each winning move once, however many heaps of one size there are.
	Moves []Move `json:"winning_moves"`
	// Complete says that there are no others.
	Complete bool `json:"complete"`
}

// Move is one move in one heap.
type Move struct {
	Heap   *big.Int `json:"heap"`
	Remove *big.Int `json:"remove"`
	// Leave holds the non-empty heaps that remain of it, the smallest first.
	Leave []*big.Int `json:"leave"`
	// Value is the nim-sum of their values.
	Value *big.Int `json:"value"`
}

// String says the move in plain words.
func (m Move) String() string {
	if len(m.Leave) == 0 {
		return "take the whole heap of " + commas(m.Heap)
	}
	parts := make([]string, len(m.Leave))
	for i, part := range m.Leave {
		parts[i] = commas(part)
	}
	left := english.WordSeries(parts, "and")
	if m.Remove.Sign() == 0 {
		return fmt.Sprintf("split the heap of %s into %s", commas(m.Heap), left)
	}
	if len(parts) > 1 {
		left = "heaps of " + left
	}
	return fmt.Sprintf("take %s from the heap of %s, leaving %s", commas(m.Remove), commas(m.Heap), left)
}

// fewMoves is the most that Solve lists.
const fewMoves = 10

// Solve returns the value of a position and up to ten winning moves, at least one if there is any.
// It does not look for more where that would take long.
func (s *Sequence) Solve(ctx context.Context, heaps ...*big.Int) (*Position, error) {
	return s.solve(ctx, heaps, fewMoves, play.Quick)
}

// SolveAll is Solve with every winning move, or the first `most` of them if there are more.
func (s *Sequence) SolveAll(ctx context.Context, most int, heaps ...*big.Int) (*Position, error) {
	return s.solve(ctx, heaps, max(most, 0), play.Thorough)
}

func (s *Sequence) solve(ctx context.Context, heaps []*big.Int, most int, effort play.Effort) (*Position, error) {
	p, err := s.evaluate(ctx, heaps)
	if err != nil || p.Value.Sign() == 0 {
		return p, err
	}
	p.Winner = "first"
	searched := map[string]bool{}
	for i, heap := range heaps {
		size := heap.String()
		if searched[size] {
			continue
		}
		searched[size] = true
		want, room := new(big.Int).Xor(p.Values[i], p.Value), most-len(p.Moves)
		options, err := s.options(ctx, heap)
		if err != nil {
			return nil, err
		}
		// One move more than there is room for shows that the list is not complete.
		found, complete, err := options.WithValue(ctx, heap, want, max(room, room+1), effort)
		// The mex promises an option of every lower value, so this search ends.
		if err == nil && !complete && len(found)+len(p.Moves) == 0 && want.Cmp(p.Values[i]) < 0 {
			found, _, err = options.WithValue(ctx, heap, want, 1, play.Thorough)
		}
		if err != nil {
			return nil, err
		}
		p.Moves, p.Complete = append(p.Moves, moves(found[:min(room, len(found))])...), p.Complete && complete
		if len(found) > room {
			break
		}
	}
	return p, nil
}

// evaluate returns a position with its values, as one that is lost.
func (s *Sequence) evaluate(ctx context.Context, heaps []*big.Int) (*Position, error) {
	largest := new(big.Int)
	for _, heap := range heaps {
		if err := checkHeap(heap); err != nil {
			return nil, err
		}
		if heap.Cmp(largest) > 0 {
			largest = heap
		}
	}
	if err := s.prepare(ctx, largest); err != nil {
		return nil, err
	}
	p := &Position{Game: s.game.String(), Heaps: slices.Clone(heaps), Value: new(big.Int), Winner: "second", Moves: []Move{}, Complete: true}
	for _, heap := range heaps {
		value, err := s.Value(ctx, heap)
		if err != nil {
			return nil, err
		}
		p.Values = append(p.Values, value)
		p.Value.Xor(p.Value, value)
	}
	return p, nil
}

// Explanation shows why a heap has its value.
type Explanation struct {
	Heap *big.Int `json:"heap"`
	// Options holds them all if Complete, and otherwise one for each value that was seen, by value.
	Options  []Move `json:"options"`
	Complete bool   `json:"complete"`
	// Values holds the values of the options in order: all of them if AllValues, and otherwise those that were seen.
	Values    []*big.Int `json:"option_values"`
	AllValues bool       `json:"all_values"`
	Mex       *big.Int   `json:"mex"`
}

// Explain returns the options of a heap with their values: all the options if there are at most `most`.
func (s *Sequence) Explain(ctx context.Context, heap *big.Int, most int) (*Explanation, error) {
	mex, err := s.Value(ctx, heap)
	if err != nil {
		return nil, err
	}
	options, err := s.options(ctx, heap)
	if err != nil {
		return nil, err
	}
	found, err := options.Sample(ctx, heap, mex, most)
	if err != nil {
		return nil, err
	}
	e := &Explanation{Heap: heap, Options: moves(found.Moves), Complete: found.AllMoves, Values: []*big.Int{}, AllValues: found.AllValues, Mex: mex}
	for _, m := range e.Options {
		e.Values = append(e.Values, m.Value)
	}
	slices.SortFunc(e.Values, (*big.Int).Cmp)
	e.Values = slices.CompactFunc(e.Values, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
	return e, nil
}

// options returns the way to find the options of a heap.
func (s *Sequence) options(ctx context.Context, heap *big.Int) (play.Finder, error) {
	scanner := play.Scanner{Game: s.game, Read: s.Read, Room: s.room()}
	if s.proof != nil {
		scanner.Pattern = s.proof.pattern()
	}
	if !s.isOctal() && (s.proof != nil || s.game.Splits()) {
		return play.NewClasses(ctx, scanner, heap)
	}
	return scanner, nil
}

func moves(found []play.Move) []Move {
	list := make([]Move, len(found))
	for i, m := range found {
		list[i] = Move(m)
	}
	return list
}
