package play

import (
	"cmp"
	"context"
	"maps"
	"math/big"
	"slices"

	"nimseq/cmd/nimseq/internal/sequence"
)

// glance is the depth to which a heap is searched when a few moves are enough.
const glance = 1 << 18

// Position is a sum of heaps, solved.
type Position struct {
	Game  string     `json:"game"`
	Heaps []*big.Int `json:"position"`
	// Values holds the value of each heap, and Value their nim-sum.
	Values []uint32 `json:"heap_values"`
	Value  uint32   `json:"value"`
	// Winner is "first" if the player to move wins, else "second".
	Winner string `json:"winner"`
	// Moves names each winning move once, however many heaps of one size there are.
	Moves []Move `json:"winning_moves"`
	// Complete says that there are no others.
	Complete     bool          `json:"complete"`
	Explanations []Explanation `json:"explanations,omitempty"`
}

// Solve finds the value of a position and up to `most` winning moves, at least one if there is any.
// Unless thorough, it may stop short where going on would take long.
func Solve(ctx context.Context, s *sequence.Sequence, heaps []*big.Int, most int, thorough bool) (*Position, error) {
	p := &Position{Game: s.Game.String(), Heaps: heaps, Winner: "second", Moves: []Move{}, Complete: true}
	for _, heap := range heaps {
		values, err := s.Read(ctx, heap, 1)
		if err != nil {
			return nil, err
		}
		p.Values, p.Value = append(p.Values, values[0]), p.Value^values[0]
	}
	if p.Value == 0 {
		return p, nil
	}
	p.Winner = "first"
	for _, i := range p.distinct() {
		want := p.Values[i] ^ p.Value
		depth := searchDepth(s)
		if !thorough {
			depth = min(depth, glance)
		}
		room := most - len(p.Moves)
		found, complete, err := search(ctx, s, heaps[i], want, depth, room+1)
		// The mex promises an option of every lower value, so this search ends.
		if err == nil && !complete && len(found)+len(p.Moves) == 0 && want < p.Values[i] {
			found, _, err = search(ctx, s, heaps[i], want, unlimited, 1)
		}
		if err != nil {
			return nil, err
		}
		for _, o := range found[:min(room, len(found))] {
			p.Moves = append(p.Moves, o.from(heaps[i]))
		}
		if p.Complete = p.Complete && complete; len(found) > room {
			break
		}
	}
	return p, nil
}

// distinct returns the index of the first heap of each size.
func (p *Position) distinct() []int {
	var firsts []int
	seen := map[string]bool{}
	for i, heap := range p.Heaps {
		if size := heap.String(); !seen[size] {
			seen[size], firsts = true, append(firsts, i)
		}
	}
	return firsts
}

// search returns up to `most` options of one value, and whether it saw that there are no more.
func search(ctx context.Context, s *sequence.Sequence, heap *big.Int, want uint32, depth uint64, most int) ([]option, bool, error) {
	var found []option
	complete, err := scan(ctx, s, heap, depth, func(o option) bool {
		if o.value == want {
			found = append(found, o)
		}
		return len(found) < most
	})
	switch {
	case err != nil || len(found) == most:
		return found, false, err
	case complete || depth < searchDepth(s):
		return found, complete, nil
	case len(found) > 0 && found[len(found)-1].smaller[0] >= max(s.Preperiod, 1):
		// Both parts are periodic, so this split recurs with every period.
		return search(ctx, s, heap, want, unlimited, most)
	}
	return found, true, nil
}

// Explanation shows why a heap has its value.
type Explanation struct {
	Heap *big.Int `json:"heap"`
	// Options holds them all if Complete, and otherwise one for each value that was seen, by value.
	Options  []Move `json:"options"`
	Complete bool   `json:"complete"`
	// Values holds the values of the options in order: all of them if AllValues, and otherwise
	// at least those below Mex.
	Values    []uint32 `json:"option_values"`
	AllValues bool     `json:"all_values"`
	Mex       uint32   `json:"mex"`
}

// Explain adds an explanation for each heap, with all its options if it has at most `most`.
func (p *Position) Explain(ctx context.Context, s *sequence.Sequence, most int) error {
	for _, i := range p.distinct() {
		e := Explanation{Heap: p.Heaps[i], Options: []Move{}, Mex: p.Values[i]}
		var all []option
		first, missing, cut := map[uint32]option{}, e.Mex, false
		complete, err := scan(ctx, s, e.Heap, searchDepth(s), func(o option) bool {
			if len(all) <= most {
				all = append(all, o)
			}
			if _, ok := first[o.value]; !ok {
				if first[o.value] = o; o.value < e.Mex {
					missing--
				}
			}
			cut = missing == 0 && o.smaller[0] > glance
			return !cut
		})
		if err != nil {
			return err
		}
		e.Complete, e.AllValues = complete && !cut && len(all) <= most, !cut
		e.Values = slices.AppendSeq([]uint32{}, maps.Keys(first))
		slices.Sort(e.Values)
		if !e.Complete {
			all = slices.SortedFunc(maps.Values(first), func(a, b option) int { return cmp.Compare(a.value, b.value) })
		}
		for _, o := range all {
			e.Options = append(e.Options, o.from(e.Heap))
		}
		p.Explanations = append(p.Explanations, e)
	}
	return nil
}
