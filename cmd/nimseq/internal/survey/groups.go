package survey

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

const (
	// fewest is the least number of values in which games must agree to be grouped.
	fewest = 16
)

// Likeness says that a game's G(n + Shift) equals G(n) of Game for n = 0 to Through.
// It is observed over that range, not proved.
type Likeness struct {
	Game    string `json:"game"`
	Shift   int    `json:"shift"`
	Through int    `json:"through"`
}

// Group is games that agree with one of them up to a shift.
type Group struct {
	Game    string   `json:"game"`
	Members []Member `json:"members"`
}

// Member says that G(n + Shift) of Game equals G(n) of its group's game for n = 0 to Through.
type Member Likeness

// group sets SameAs in the rows and returns the groups of two games or more.
//
// G(0) is 0, so a game can be another one delayed only by the zeros that it starts with, and a
// delay by s makes that run of zeros s longer. Games are therefore aligned at their first non-zero value.
func group(rows []*Row) []Group {
	zeros := func(r *Row) int { return max(0, slices.IndexFunc(r.values, func(v uint32) bool { return v != 0 })) }
	byZeros := slices.Clone(rows)
	slices.SortStableFunc(byZeros, func(a, b *Row) int { return cmp.Compare(zeros(a), zeros(b)) })
	shortest := len(rows[0].values)
	for _, r := range rows {
		shortest = min(shortest, max(len(r.values)-zeros(r), len(r.values)/2))
	}
	leaders, members := map[uint64][]*Row{}, map[*Row][]Member{}
	for _, r := range byZeros {
		tail := r.values[zeros(r):]
		if len(tail) < max(fewest, shortest) {
			continue
		}
		key, _ := binary.Append(nil, binary.LittleEndian, tail[:shortest]) // fails only for types of no fixed size
		hash := xxh3.Hash(key)
		at := slices.IndexFunc(leaders[hash], func(leader *Row) bool {
			other := leader.values[zeros(leader):]
			n := min(len(tail), len(other))
			return slices.Equal(tail[:n], other[:n])
		})
		if at < 0 {
			leaders[hash] = append(leaders[hash], r)
			continue
		}
		leader := leaders[hash][at]
		shift := zeros(r) - zeros(leader)
		r.SameAs = &Likeness{leader.Game, shift, min(len(leader.values), len(r.values)-shift) - 1}
		members[leader] = append(members[leader], Member{r.Game, shift, r.SameAs.Through})
	}
	groups := []Group{}
	for _, r := range rows {
		if len(members[r]) > 0 {
			groups = append(groups, Group{r.Game, members[r]})
		}
	}
	return groups
}
