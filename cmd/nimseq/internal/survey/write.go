package survey

import (
	"encoding/csv"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"nimseq/cmd/nimseq/internal/quantity"
)

// WriteText writes a table, then the groups and the totals.
func (s *Survey) WriteText(w io.Writer) error {
	var table, b strings.Builder
	table.WriteString("game\tpreperiod\tperiod\tproof or bound\theaps\tlargest\tsparse space\trule bits\tanswer bits\n")
	bounds := false
	for _, r := range s.Rows {
		table.WriteString(strings.Join(r.cells(), "\t") + "\n")
		bounds = bounds || r.AnswerBitsAbove != nil
	}
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(columns, table.String()); err != nil {
		return err
	}
	if err := columns.Flush(); err != nil {
		return err
	}
	if bounds {
		b.WriteString("\n\"open, > q\": every eventual period has preperiod + period > q.\n")
	}
	if len(s.Groups) > 0 {
		b.WriteString("\nGames that agree up to a shift (observed over the heaps shown, not proved):\n")
	}
	for _, g := range s.Groups {
		g.write(&b)
	}
	if len(s.NearMisses) > 0 {
		b.WriteString("\nGames that agree for long, and then do not:\n")
	}
	for _, m := range s.NearMisses {
		fmt.Fprintf(&b, "  %s%s first differs from %s at heap %s\n", m.Game, shiftedBy(m.Shift), m.Other, quantity.Count(m.Through+1))
	}
	fmt.Fprintf(&b, "\n%s\n  a move may split: %s\n  no move splits:   %s\n", s.Totals.All, s.Totals.Splitting, s.Totals.Others)
	_, err := io.WriteString(w, b.String())
	return err
}

func (t Total) String() string {
	return fmt.Sprintf("%s, %s solved, %s open", quantity.Plural(t.Games, "game"), quantity.Count(t.Solved), quantity.Count(t.Open))
}

func shiftedBy(shift int) string {
	if shift == 0 {
		return ""
	}
	return fmt.Sprintf(" shifted by %d", shift)
}

// write gives a line to each shift; the members are in order of it.
func (g Group) write(b *strings.Builder) {
	for members := g.Members; len(members) > 0; {
		shift, through := members[0].Shift, members[0].Through
		var games []string
		for ; len(members) > 0 && members[0].Shift == shift && members[0].Through == through; members = members[1:] {
			games = append(games, members[0].Game)
		}
		fmt.Fprintf(b, "  %s%s, over its heaps 0 to %s: %s\n", g.Game, shiftedBy(shift), quantity.Count(through), strings.Join(games, ", "))
	}
}

func (r *Row) cells() []string {
	preperiod, period, proof, space, rule, answer := "-", "-", "open", "-", "-", "-"
	switch p := r.Period; {
	case p != nil:
		preperiod, period, answer = quantity.Count(p.Preperiod), quantity.Count(p.Period), quantity.Count(*r.AnswerBits)
		if p.Saltus > 0 {
			period += fmt.Sprintf(", saltus %d", p.Saltus)
		}
		if proof = "observed, not proved"; p.Proved {
			proof = string(*p.Certificate)
		}
	case r.ExcludedThrough != nil:
		proof, answer = "open, > "+quantity.Count(*r.ExcludedThrough), "> "+quantity.Count(*r.AnswerBitsAbove)
	}
	if r.Space != nil {
		if space = r.mask(); r.Space.ByPosition {
			space += " by position"
		}
		space += ", " + quantity.Count(*r.RareHeaps) + " rare"
	}
	if r.RuleBits != nil {
		rule = quantity.Count(*r.RuleBits)
	}
	return []string{*r.Game, preperiod, period, proof, quantity.Count(r.Heaps), quantity.Count(r.MaxValue), space, rule, answer}
}

// mask leaves out the bits that no value has.
func (r *Row) mask() string {
	return fmt.Sprintf("%#x", uint32(r.Space.Mask)&(1<<bits.Len32(r.MaxValue)-1))
}

// WriteCSV writes the rows, with an empty cell for what a game does not have.
func (s *Survey) WriteCSV(w io.Writer) error {
	records := [][]string{{
		"game", "heaps", "splits", "max_value", "max_first_heap", "excluded_through", "rule_bits", "answer_bits", "answer_bits_above",
		"proved", "preperiod", "period", "saltus", "certificate",
		"mask", "by_position", "rare_heaps", "last_rare_heap",
		"same_as", "shift", "through",
	}}
	for _, r := range s.Rows {
		record := []string{
			*r.Game, cell(&r.Heaps), cell(&r.Splits), cell(&r.MaxValue), cell(&r.MaxFirstHeap), cell(r.ExcludedThrough),
			cell(r.RuleBits), cell(r.AnswerBits), cell(r.AnswerBitsAbove), strconv.FormatBool(r.solved()),
		}
		period, space, like := make([]string, 4), make([]string, 4), make([]string, 3)
		if p := r.Period; p != nil {
			period = []string{cell(&p.Preperiod), cell(&p.Period), cell(&p.Saltus), cell(p.Certificate)}
		}
		if r.Space != nil {
			space = []string{r.mask(), cell(&r.Space.ByPosition), cell(r.RareHeaps), cell(r.LastRareHeap)}
		}
		if l := r.SameAs; l != nil {
			like = []string{l.Other, cell(&l.Shift), cell(&l.Through)}
		}
		records = append(records, slices.Concat(record, period, space, like))
	}
	return csv.NewWriter(w).WriteAll(records)
}

func cell[T bool | int | uint32 | uint64 | ~string](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}
