package page

import (
	"cmp"
	_ "embed"
	"io"
	"math"
	"net/url"
	"slices"

	"nimseq/cmd/nimseq/internal/tabular"
)

// Index is a page with charts and tables of many games.
type Index struct {
	Title, Footer string
	// Table has a row for each of the Games. Its first note sums them up.
	Table tabular.Shown
	Games []Game
	// KeepOrder leaves the rows as they are, where the user has sorted them.
	KeepOrder bool
}

// Game is what a run has found of one game.
type Game struct {
	Name string
	// Path leads to the game's own page, if it has one. It is relative, with forward slashes.
	Path string
	// Sequence is the same for games that the charts are to show only once.
	Sequence string
	Period   *Period
	// Bound is q, where every eventual period has preperiod + period > q, or 0.
	Bound uint64
	// PublishedHeaps is how far others are known to have searched, or 0.
	PublishedHeaps uint64
	// RareHeaps is nil without a sparse space.
	RareHeaps *int
}

func (g Game) isSolved() bool { return g.Period != nil }
func (g Game) isOpen() bool   { return g.Period == nil && g.Bound > 0 }

func longestPeriodFirst(a, b Game) int {
	return cmp.Or(cmp.Compare(b.Period.Length, a.Period.Length), cmp.Compare(b.Period.Preperiod, a.Period.Preperiod))
}

func fewestRareHeapsFirst(a, b Game) int {
	rare := func(g Game) int { return *cmp.Or(g.RareHeaps, new(math.MaxInt)) }
	return cmp.Or(cmp.Compare(rare(a), rare(b)), cmp.Compare(b.Bound, a.Bound))
}

// rowsUnfolded is how many rows of a section show until the reader asks for the rest.
const rowsUnfolded = 25

// section is the table of one kind of game.
type section struct {
	Title, Order string
	Games        int
	First, Rest  sectionTable
}

type sectionTable struct {
	Titles []tableCell
	Rows   [][]tableCell
}

type tableCell struct {
	Text, Link string
	IsFigure   bool
}

//go:embed index.html
var indexLayout string

// Write writes the page.
func (x *Index) Write(w io.Writer) error {
	return layoutOf(indexLayout).Execute(w, struct {
		*Index
		Charts   []chart
		Sections []section
	}{x, charts(x.figures(onScreen)), []section{
		x.section("Solved", Game.isSolved, "The longest period first.", longestPeriodFirst),
		x.section("Open", Game.isOpen, "The fewest rare heaps first, since such games settle soonest.", fewestRareHeapsFirst),
		x.section("No result yet", func(g Game) bool { return !g.isSolved() && !g.isOpen() }, "", nil),
	}})
}

func (x *Index) section(title string, holds func(Game) bool, order string, compare func(a, b Game) int) section {
	var rows []int
	for r, g := range x.Games {
		if holds(g) {
			rows = append(rows, r)
		}
	}
	s := section{Title: title, Games: len(rows)}
	if compare != nil && !x.KeepOrder {
		slices.SortStableFunc(rows, func(a, b int) int { return compare(x.Games[a], x.Games[b]) })
		s.Order = order
	}
	unfolded := min(len(rows), rowsUnfolded)
	s.First, s.Rest = x.table(rows[:unfolded]), x.table(rows[unfolded:])
	return s
}

// table gives some rows, without the columns in which they are all empty.
func (x *Index) table(rows []int) sectionTable {
	t := sectionTable{Rows: make([][]tableCell, len(rows))}
	for c, title := range x.Table.Titles {
		if !slices.ContainsFunc(rows, func(r int) bool { return x.Table.Rows[r][c] != tabular.EmptyCell }) {
			continue
		}
		t.Titles = append(t.Titles, tableCell{Text: title, IsFigure: x.Table.Figures[c]})
		for i, r := range rows {
			cell := tableCell{Text: x.Table.Rows[r][c], IsFigure: x.Table.Figures[c]}
			if c == 0 {
				cell.Link = (&url.URL{Path: x.Games[r].Path}).String()
			}
			t.Rows[i] = append(t.Rows[i], cell)
		}
	}
	return t
}
