package sequence

import (
	"cmp"
	"slices"

	"nimseq/engine/game"
)

const (
	// sameValues is the least agreement that groups two games, and nearValues the least that is
	// worth a word when they then differ.
	sameValues, nearValues = 16, 200
)

// Opening is the values of a game from heap 0 on.
type Opening struct {
	Game   game.Game
	Values []uint32
}

// Likeness says that G(n + Shift) of Game equals G(n) of Other for n = 0 to Through.
// That is observed, not proved.
type Likeness struct {
	Game    string `json:"game"`
	Other   string `json:"other"`
	Shift   int    `json:"shift"`
	Through int    `json:"through"`
}

// Group finds the games that agree up to a shift, in 16 values or more and as far as both openings go.
// Each group is led by the game with the fewest zeros in front, or the first of those, and `same`
// likens the others to it, group by group. The pairs in `near` agree in 200 values or more, and
// differ at the heap after Through.
func Group(openings []Opening) (same, near []Likeness) {
	var rows []aligned
	for place, o := range openings {
		zeros := max(0, slices.IndexFunc(o.Values, func(v uint32) bool { return v != 0 }))
		if len(o.Values)-zeros >= sameValues {
			rows = append(rows, aligned{o.Game.String(), place, zeros, o.Values[zeros:]})
		}
	}
	// In sorted order, sequences with a long common start are neighbours.
	slices.SortFunc(rows, func(a, b aligned) int { return slices.Compare(a.tail, b.tail) })
	var leaders []aligned
	members := make([][]Likeness, len(openings))
	for len(rows) > 0 {
		n := 1
		for ; n < len(rows); n++ {
			if _, whole := rows[n].agreement(rows[n-1]); !whole {
				break
			}
		}
		group := slices.SortedFunc(slices.Values(rows[:n]), earlier)
		leader := group[0]
		for _, r := range group[1:] {
			members[leader.place] = append(members[leader.place], r.like(leader))
		}
		leaders, rows = append(leaders, leader), rows[n:]
	}
	for i := 1; i < len(leaders); i++ {
		pair := slices.SortedFunc(slices.Values(leaders[i-1:i+1]), earlier)
		if n, whole := pair[0].agreement(pair[1]); n >= nearValues && !whole {
			near = append(near, pair[1].like(pair[0]))
		}
	}
	return slices.Concat(members...), near
}

// aligned is a game's values from the first that is not 0. One game is another delayed when its
// values are the other's with more zeros in front, so this is where they must agree.
type aligned struct {
	game         string
	place, zeros int
	tail         []uint32
}

func (a aligned) agreement(b aligned) (n int, whole bool) {
	most := min(len(a.tail), len(b.tail))
	for n < most && a.tail[n] == b.tail[n] {
		n++
	}
	return n, n == most
}

func (a aligned) like(other aligned) Likeness {
	n, _ := a.agreement(other)
	return Likeness{a.game, other.game, a.zeros - other.zeros, other.zeros + n - 1}
}

func earlier(a, b aligned) int { return cmp.Or(a.zeros-b.zeros, a.place-b.place) }
