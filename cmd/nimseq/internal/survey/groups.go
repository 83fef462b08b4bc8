package survey

import (
	"cmp"
	"slices"
)

const (
	// sameValues is the least agreement that groups two games, and nearValues the least that is
	// worth a word when they then differ.
	sameValues, nearValues = 16, 200
)

// Group is games that agree with one of them up to a shift, as far as they were compared.
type Group struct {
	Game    string     `json:"game"`
	Members []Likeness `json:"members"`
}

// Likeness says that G(n + Shift) of Game equals G(n) of Other for n = 0 to Through.
// That is observed, not proved.
type Likeness struct {
	Game    string `json:"game"`
	Other   string `json:"other"`
	Shift   int    `json:"shift"`
	Through int    `json:"through"`
}

// aligned is a row's values from the first that is not 0. One game is another delayed when its
// values are the other's with more zeros in front, so this is where they must agree.
type aligned struct {
	*Row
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
	return Likeness{*a.Game, *other.Game, a.zeros - other.zeros, other.zeros + n - 1}
}

func earlier(a, b aligned) int { return cmp.Or(a.zeros-b.zeros, a.place-b.place) }

// group finds the games that agree throughout, and the pairs that part only after a long agreement.
// In sorted order, sequences with a long common start are neighbours.
func (s *Survey) group() {
	var rows []aligned
	for place, r := range s.Rows {
		zeros := max(0, slices.IndexFunc(r.values, func(v uint32) bool { return v != 0 }))
		if len(r.values)-zeros >= sameValues {
			rows = append(rows, aligned{r, place, zeros, r.values[zeros:]})
		}
	}
	slices.SortFunc(rows, func(a, b aligned) int { return slices.Compare(a.tail, b.tail) })
	var leaders []aligned
	members := make([][]Likeness, len(s.Rows))
	for len(rows) > 0 {
		n := 1
		for ; n < len(rows); n++ {
			if _, whole := rows[n].agreement(rows[n-1]); !whole {
				break
			}
		}
		same := slices.SortedFunc(slices.Values(rows[:n]), earlier)
		for _, r := range same[1:] {
			r.SameAs = new(r.like(same[0]))
			members[same[0].place] = append(members[same[0].place], *r.SameAs)
		}
		leaders, rows = append(leaders, same[0]), rows[n:]
	}
	for place, list := range members {
		if len(list) > 0 {
			s.Groups = append(s.Groups, Group{*s.Rows[place].Game, list})
		}
	}
	for i := 1; i < len(leaders); i++ {
		pair := slices.SortedFunc(slices.Values(leaders[i-1:i+1]), earlier)
		if n, whole := pair[0].agreement(pair[1]); n >= nearValues && !whole {
			s.NearMisses = append(s.NearMisses, pair[1].like(pair[0]))
		}
	}
}
