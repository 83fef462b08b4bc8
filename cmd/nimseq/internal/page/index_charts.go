package page

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Figures returns each chart across the games as SVG and as PDF, like those of a Page.
func (x *Index) Figures() ([]File, error) { return files(x.figures(inPrint)) }

func (x *Index) figures(s *style) []*figure {
	solved, open := x.distinct(Game.isSolved, longestPeriodFirst), x.distinct(Game.isOpen, fewestRareHeapsFirst)
	return present(s.leadingGames(solved, open), s.periods(solved))
}

// distinct lists in order the games of one kind, with one game for each sequence.
func (x *Index) distinct(holds func(Game) bool, compare func(a, b Game) int) (games []Game) {
	seen := map[string]bool{}
	for _, g := range x.Games {
		if holds(g) && !seen[g.Sequence] {
			seen[g.Sequence] = true
			games = append(games, g)
		}
	}
	slices.SortStableFunc(games, compare)
	return games
}

// leadingGames has a line for each of the first solved games, and below them for each of the first open ones.
func (s *style) leadingGames(solved, open []Game) *figure {
	const lines = 24
	solved = solved[:min(len(solved), max(lines/2, lines-len(open)))]
	games := slices.Concat(solved, open[:min(len(open), lines-len(solved))])
	if len(games) == 0 {
		return nil
	}
	f := s.newFigure("games", "The leading games",
		"The longest periods, and below them the open games with the fewest rare heaps. Games with the same sequence are shown once.", "heaps", "")
	var periods, preperiods, bounds, published plotter.XYs
	var names plot.ConstantTicks
	var furthest uint64
	for i, g := range games {
		line := float64(len(games) - i)
		at := func(heaps uint64) plotter.XY {
			furthest = max(furthest, heaps)
			return plotter.XY{X: float64(max(heaps, 1)), Y: line}
		}
		names = append(names, plot.Tick{Value: line, Label: shortened(g.Name)})
		if g.isSolved() {
			periods, preperiods = append(periods, at(g.Period.Length)), append(preperiods, at(g.Period.Preperiod))
			continue
		}
		bounds = append(bounds, at(g.Bound))
		if g.PublishedHeaps > 0 {
			published = append(published, at(g.PublishedHeaps))
		}
	}
	glyph := func(like draw.GlyphStyle, shape draw.GlyphDrawer) draw.GlyphStyle {
		return draw.GlyphStyle{Color: like.Color, Radius: s.ring.Radius, Shape: shape}
	}
	f.show("period", s.dots(periods, glyph(s.usual, draw.CircleGlyph{}), 0))
	f.show("preperiod", s.dots(preperiods, s.ring, 0))
	f.show("open: preperiod + period is larger", s.dots(bounds, glyph(s.marked, draw.PyramidGlyph{}), 0))
	f.show("published search", s.dots(published, glyph(s.ring, draw.CrossGlyph{}), 0))
	f.Y.Tick.Marker, f.Y.Min, f.Y.Max = names, 0.5, float64(len(games))+0.5
	f.height = s.fontSize * (8 + 1.3*vg.Length(len(games)))
	s.logarithmic(&f.X, furthest)
	return f
}

// shortened keeps a long name from crowding out its chart.
func shortened(name string) string {
	const most = 16
	if letters := []rune(name); len(letters) > most {
		return string(letters[:most-3]) + "..."
	}
	return name
}

func (s *style) periods(solved []Game) *figure {
	if len(solved) < 2 {
		return nil
	}
	f := s.newFigure("periods", "Periods against preperiods", "A dot for each solved game. A preperiod of 0 is drawn at 1.", "preperiod", "period")
	var games plotter.XYs
	var latest uint64
	for _, g := range solved {
		games = append(games, plotter.XY{X: float64(max(g.Period.Preperiod, 1)), Y: float64(g.Period.Length)})
		latest = max(latest, g.Period.Preperiod)
	}
	f.Add(s.dots(games, s.usual, len(games)))
	s.logarithmic(&f.X, latest)
	s.logarithmic(&f.Y, solved[0].Period.Length)
	return f
}
