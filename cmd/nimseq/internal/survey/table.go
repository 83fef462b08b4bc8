package survey

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/cmd/nimseq/internal/tabular"
	"nimseq/engine/sequence"
)

// Table has a line for each game, and below them the groups and the totals.
func (s *Survey) Table() *tabular.Table {
	t := tabular.New(s.Rows, slices.Concat([]column{{Title: "game", Key: "game", Cell: gameCell}}, shownColumns, dataColumns))
	t.Notes = slices.DeleteFunc([]string{s.boundsNote(), s.groupsNote(), s.nearMissesNote(), s.totalsNote()},
		func(note string) bool { return note == "" })
	return t
}

type (
	column = tabular.Column[*Row]
	cell   = tabular.Cell
)

// shownColumns are for readers.
var shownColumns = []column{
	{Title: "preperiod", Cell: ofPeriod(func(p report.Period) cell { return tabular.Count(p.Preperiod) })},
	{Title: "period", Cell: ofPeriod(periodCell)},
	{Title: "proof or bound", Cell: proofCell},
	{Title: "heaps", Cell: func(r *Row) cell { return tabular.Count(r.Heaps) }},
	{Title: "largest", Cell: func(r *Row) cell { return tabular.Count(r.MaxValue) }},
	{Title: "sparse space", Cell: spaceCell},
	{Title: "rule bits", Cell: func(r *Row) cell { return optionalCount(r.RuleBits) }},
	{Title: "answer bits", Cell: answerCell},
}

// dataColumns are for CSV. Scripts rely on their order.
var dataColumns = []column{
	{Key: "heaps", Cell: func(r *Row) cell { return tabular.Count(r.Heaps) }},
	{Key: "splits", Cell: func(r *Row) cell { return tabular.Bool(r.Splits) }},
	{Key: "max_value", Cell: func(r *Row) cell { return tabular.Count(r.MaxValue) }},
	{Key: "max_first_heap", Cell: func(r *Row) cell { return tabular.Count(r.MaxFirstHeap) }},
	{Key: "excluded_through", Cell: func(r *Row) cell { return optionalCount(r.ExcludedThrough) }},
	{Key: "rule_bits", Cell: func(r *Row) cell { return optionalCount(r.RuleBits) }},
	{Key: "answer_bits", Cell: func(r *Row) cell { return optionalCount(r.AnswerBits) }},
	{Key: "answer_bits_above", Cell: func(r *Row) cell { return optionalCount(r.AnswerBitsAbove) }},
	{Key: "proved", Cell: func(r *Row) cell { return tabular.Bool(r.solved()) }},
	{Key: "preperiod", Cell: ofPeriod(func(p report.Period) cell { return tabular.Count(p.Preperiod) })},
	{Key: "period", Cell: ofPeriod(func(p report.Period) cell { return tabular.Count(p.Period) })},
	{Key: "saltus", Cell: ofPeriod(func(p report.Period) cell { return tabular.Count(p.Saltus) })},
	{Key: "certificate", Cell: ofPeriod(func(p report.Period) cell { return tabular.Optional(p.Certificate, tabular.Text) })},
	{Key: "mask", Cell: func(r *Row) cell { return tabular.Text(r.MaskText()) }},
	{Key: "by_position", Cell: func(r *Row) cell {
		return tabular.Optional(r.Space, func(s report.Space) cell { return tabular.Bool(s.ByPosition) })
	}},
	{Key: "rare_heaps", Cell: func(r *Row) cell { return optionalCount(r.RareHeaps) }},
	{Key: "last_rare_heap", Cell: func(r *Row) cell { return optionalCount(r.LastRareHeap) }},
	{Key: "same_as", Cell: ofLikeness(func(l sequence.Likeness) cell { return tabular.Text(l.Other) })},
	{Key: "shift", Cell: ofLikeness(func(l sequence.Likeness) cell { return tabular.Count(l.Shift) })},
	{Key: "through", Cell: ofLikeness(func(l sequence.Likeness) cell { return tabular.Count(l.Through) })},
	{Key: "saltus_possible", Cell: func(r *Row) cell { return tabular.Bool(r.SaltusPossible) }},
}

func optionalCount[T quantity.Integer](n *T) cell { return tabular.Optional(n, tabular.Count[T]) }

func ofPeriod(draw func(report.Period) cell) func(*Row) cell {
	return func(r *Row) cell { return tabular.Optional(r.Period, draw) }
}

func ofLikeness(draw func(sequence.Likeness) cell) func(*Row) cell {
	return func(r *Row) cell { return tabular.Optional(r.SameAs, draw) }
}

func gameCell(r *Row) cell { return tabular.Text(*r.Game) }

func periodCell(p report.Period) cell {
	if p.Saltus == 0 {
		return tabular.Count(p.Period)
	}
	return tabular.Figure(quantity.Count(p.Period)+", saltus "+quantity.Count(p.Saltus), "")
}

func proofCell(r *Row) cell {
	switch {
	case r.solved():
		return tabular.Text(*r.Period.Certificate)
	case r.Period != nil:
		return tabular.Text("observed, not proved")
	case r.ExcludedThrough == nil:
		return tabular.Text("open")
	}
	return tabular.Text("open, " + r.above(*r.ExcludedThrough))
}

func answerCell(r *Row) cell {
	if r.AnswerBitsAbove != nil {
		return tabular.Figure(r.above(*r.AnswerBitsAbove), "")
	}
	return optionalCount(r.AnswerBits)
}

// noSaltus follows a bound that leaves arithmetic periods open.
const noSaltus = " if no saltus"

func (r *Row) above(bound uint64) string {
	if r.SaltusPossible {
		return "> " + quantity.Count(bound) + noSaltus
	}
	return "> " + quantity.Count(bound)
}

func spaceCell(r *Row) cell {
	if r.Space == nil {
		return cell{}
	}
	text := r.MaskText()
	if r.Space.ByPosition {
		text += " by position"
	}
	return tabular.Text(text + ", " + quantity.Count(*r.RareHeaps) + " rare")
}

func (s *Survey) boundsNote() string {
	some := func(saltusPossible bool) bool {
		return slices.ContainsFunc(s.Rows, func(r *Row) bool { return r.AnswerBitsAbove != nil && r.SaltusPossible == saltusPossible })
	}
	var lines []string
	if some(false) {
		lines = append(lines, `"open, > q": every eventual period has preperiod + period > q.`)
	}
	if some(true) {
		lines = append(lines, `"open, > q`+noSaltus+`": every eventual period without a saltus has preperiod + period > q. One with a saltus is not ruled out.`)
	}
	return strings.Join(lines, "\n")
}

// groupsNote gives a line to each shift of each group; the members are in order of it.
func (s *Survey) groupsNote() string {
	var lines []string
	for _, g := range s.Groups {
		for members := g.Members; len(members) > 0; {
			shift, through := members[0].Shift, members[0].Through
			var games []string
			for ; len(members) > 0 && members[0].Shift == shift && members[0].Through == through; members = members[1:] {
				games = append(games, members[0].Game)
			}
			lines = append(lines, fmt.Sprintf("%s%s, over its heaps 0 to %s: %s", g.Game, shiftedBy(shift), quantity.Count(through), strings.Join(games, ", ")))
		}
	}
	return under("Games that agree up to a shift (observed over the heaps shown, not proved):", lines...)
}

func (s *Survey) nearMissesNote() string {
	var lines []string
	for _, m := range s.NearMisses {
		lines = append(lines, fmt.Sprintf("%s%s first differs from %s at heap %s", m.Game, shiftedBy(m.Shift), m.Other, quantity.Count(m.Through+1)))
	}
	return under("Games that agree for long, and then do not:", lines...)
}

func (s *Survey) totalsNote() string {
	return under(s.Totals.All.String(), "a move may split: "+s.Totals.Splitting.String(), "no move splits:   "+s.Totals.Others.String())
}

// under indents lines below a heading. Without lines it is empty.
func under(heading string, lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return heading + "\n  " + strings.Join(lines, "\n  ")
}

func (t Total) String() string {
	return fmt.Sprintf("%s, %s solved, %s open", quantity.Plural(t.Games, "game"), quantity.Count(t.Solved), quantity.Count(t.Open))
}

func shiftedBy(shift int) string {
	if shift == 0 {
		return ""
	}
	return " shifted by " + strconv.Itoa(shift)
}
