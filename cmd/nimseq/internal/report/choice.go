package report

import (
	"cmp"
	"math"
	"slices"
)

// The orders of a Choice.
const (
	ByRare   = "rare"
	ByPeriod = "period"
	ByHeaps  = "heaps"
)

// Choice picks and orders the rows of a table, with one row for all the games of a root.
type Choice struct {
	Open, Solved bool
	// MaxRare is nil, and Sort empty, where they do not matter.
	MaxRare *uint64
	Sort    string
}

// rank is what a Choice needs of a row.
type rank struct {
	game, root    string
	repeats       uint64
	period, heaps uint64
	rare          *uint64
	// borrowed says that the figures are those of a cousin's run.
	borrowed bool
}

// chosen is a row that a Choice can pick.
type chosen interface {
	rank() rank
	fold(cousins []string)
}

func choose[Row chosen](rows []Row, c Choice) []Row {
	var roots []string
	byRoot := map[string][]Row{}
	for _, row := range rows {
		root := row.rank().root
		if byRoot[root] == nil {
			roots = append(roots, root)
		}
		byRoot[root] = append(byRoot[root], row)
	}
	kept := []Row{}
	for _, root := range roots {
		group := byRoot[root]
		slices.SortStableFunc(group, func(a, b Row) int { return a.rank().standsFor(b.rank()) })
		if !c.admits(group[0].rank()) {
			continue
		}
		var cousins []string
		for _, row := range group[1:] {
			cousins = append(cousins, row.rank().game)
		}
		group[0].fold(cousins)
		kept = append(kept, group[0])
	}
	slices.SortStableFunc(kept, func(a, b Row) int { return c.compare(a.rank(), b.rank()) })
	return kept
}

// standsFor orders the games of one root: first one with a period, then one that was run, and then the plainest.
func (r rank) standsFor(other rank) int {
	last := func(b bool) int {
		if b {
			return 1
		}
		return 0
	}
	return cmp.Or(last(r.period == 0)-last(other.period == 0), last(r.borrowed)-last(other.borrowed), cmp.Compare(r.repeats, other.repeats), cmp.Compare(len(r.game), len(other.game)))
}

func (c Choice) admits(r rank) bool {
	if c.Open && r.period > 0 || c.Solved && r.period == 0 {
		return false
	}
	return c.MaxRare == nil || r.rareOrMost() <= *c.MaxRare
}

// rareOrMost counts a game with no sparse space as having more rare heaps than any other.
func (r rank) rareOrMost() uint64 {
	return *cmp.Or(r.rare, new(uint64(math.MaxUint64)))
}

func (c Choice) compare(a, b rank) int {
	switch c.Sort {
	case ByRare:
		return cmp.Compare(a.rareOrMost(), b.rareOrMost())
	case ByPeriod:
		return cmp.Compare(b.period, a.period)
	case ByHeaps:
		return cmp.Compare(b.heaps, a.heaps)
	}
	return 0
}

// Choose keeps the rows of a choice, or all of them if that is nil.
func (k *Known) Choose(c *Choice) {
	if c != nil {
		k.Games = choose(k.Games, *c)
	}
}

func (g *knownGame) rank() rank {
	r := rank{game: g.Game, root: g.Root, repeats: g.Repeats}
	if g.Period != nil {
		r.period = g.Period.Period
	}
	if ours := g.Computed; ours != nil {
		r.heaps, r.rare, r.borrowed = ours.Heaps, ours.RareHeaps, ours.ComputedAs != g.Game
	}
	return r
}

func (g *knownGame) fold(cousins []string) { g.Cousins = cousins }

// Choose keeps the rows of a choice, or all of them if that is nil. A row with a problem stays, so that no damage goes unsaid.
func (o *Overview) Choose(c *Choice) {
	if c == nil {
		return
	}
	var sound, troubled []*Row
	for _, row := range o.Rows {
		if row.err != nil || row.Game == nil {
			troubled = append(troubled, row)
		} else {
			sound = append(sound, row)
		}
	}
	o.Rows = append(choose(sound, *c), troubled...)
}

func (row *Row) rank() rank {
	r := rank{game: row.title(), root: row.known.Root.Form.String(), repeats: row.known.Root.Times, heaps: row.Heaps, borrowed: row.ComputedAs != nil}
	if row.Period != nil {
		r.period = row.Period.Period
	}
	if row.RareHeaps != nil {
		r.rare = new(uint64(*row.RareHeaps))
	}
	return r
}

func (row *Row) fold(cousins []string) { row.Cousins = cousins }
