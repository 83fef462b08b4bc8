package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"nimseq/checkpoint"
	"nimseq/engine/atlas"
	"nimseq/engine/budget"
	"nimseq/engine/campaign"
	"nimseq/engine/sequence"
)

const (
	// Games are compared on their first values: so many of each, and at most so many in all.
	comparedEach, comparedInAll = 1 << 16, 1 << 24
	// shiftSlack is more heaps than any shift, so cousins that were run to one limit keep their own rows.
	shiftSlack = 256
)

// Overview is a row for each of many runs.
type Overview struct {
	Rows []*Row `json:"games"`
}

// ReadOverview reads the last save of each run. A run that cannot be read gets a row that says so.
// Of several runs of one game it keeps the furthest, and passes the others to leftOut.
func ReadOverview(ctx context.Context, members []campaign.Member, share budget.Share, leftOut func(dir string)) (*Overview, error) {
	share, err := share.KeepRows(len(members))
	if err != nil {
		return nil, fmt.Errorf("%d runs are too many: %w", len(members), err)
	}
	rows := make([]*Row, len(members))
	inAll := min(comparedInAll, share.Sub(budget.Values).Memory/4)
	compared := max(min(comparedEach, inAll/uint64(max(len(members), 1))), valuesShown)
	each, readers := share.Sub(budget.All - budget.Values).Divide(len(members))
	var group errgroup.Group
	group.SetLimit(readers)
	for i, m := range members {
		group.Go(func() error {
			if ctx.Err() == nil {
				rows[i] = readRow(ctx, m, compared, each)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	o := &Overview{Rows: oneForEachGame(rows, leftOut)}
	o.liken(int(compared))
	o.shareAmongCousins()
	return o, nil
}

// ahead reports whether a row has found more than another: a period, or else more heaps.
func (row *Row) ahead(other *Row) bool {
	if (row.Period != nil) != (other.Period != nil) {
		return row.Period != nil
	}
	return row.Heaps > other.Heaps
}

// oneForEachGame keeps a row with a problem too, so that no damage goes unsaid.
func oneForEachGame(rows []*Row, leftOut func(dir string)) []*Row {
	kept, place := []*Row{}, map[string]int{}
	for _, row := range rows {
		if row.err != nil || row.Game == nil {
			kept = append(kept, row)
			continue
		}
		at, seen := place[*row.Game]
		if !seen {
			place[*row.Game], kept = len(kept), append(kept, row)
			continue
		}
		if row.ahead(kept[at]) {
			row, kept[at] = kept[at], row
		}
		if row.own != nil {
			leftOut(row.Dir)
		}
	}
	return kept
}

// liken notes the games whose first values agree up to a shift. They share nothing for that.
func (o *Overview) liken(most int) {
	// As in a survey, solved games are compared as far as the open ones go.
	length := 0
	for _, row := range o.Rows {
		if row.own != nil && row.Period == nil {
			length = max(length, len(row.own.opening))
		}
	}
	length = cmp.Or(length, most)
	var openings []sequence.Opening
	rows := map[string]*Row{}
	for _, row := range o.Rows {
		if row.own != nil && rows[*row.Game] == nil {
			openings, rows[*row.Game] = append(openings, sequence.Opening{Game: *row.rule, Values: row.own.continued(length)}), row
			row.own.opening = nil
		}
	}
	same, _ := sequence.Group(openings)
	for _, like := range same {
		rows[like.Game].SameAs = &like
	}
}

// shareAmongCousins gives each game the best result of its reduced form, in its own heaps.
func (o *Overview) shareAmongCousins() {
	best := map[string]*Row{}
	for _, row := range o.Rows {
		if leader := best[row.ReducedForm]; row.own != nil && (leader == nil || row.ahead(leader)) {
			best[row.ReducedForm] = row
		}
	}
	for _, row := range o.Rows {
		leader := best[row.ReducedForm]
		if leader == nil || row.Period != nil || row.err != nil ||
			leader.Period == nil && row.own != nil && leader.Heaps <= row.Heaps+shiftSlack {
			continue
		}
		r, err := leader.own.In(*row.rule)
		if err != nil {
			continue
		}
		row.take(r)
		row.Published = lookUp(*row.rule, r.Heaps, leader.own.rate, r.RareHeaps != nil)
	}
}

// Results are what the runs themselves found, for the atlas.
func (o *Overview) Results() (results []atlas.Result) {
	for _, row := range o.Rows {
		if row.own != nil {
			results = append(results, row.own.Result)
		}
		if row.screened != nil {
			results = append(results, *row.screened)
		}
	}
	return results
}

// Damaged lists the directories of the runs whose problem is damage.
func (o *Overview) Damaged() (dirs []string) {
	for _, row := range o.Rows {
		if _, damaged := errors.AsType[*checkpoint.Damage](row.err); damaged {
			dirs = append(dirs, row.Dir)
		}
	}
	return dirs
}

// Err is the problem of the first run that has one, or nil.
func (o *Overview) Err() error {
	troubled := slices.DeleteFunc(slices.Clone(o.Rows), func(row *Row) bool { return row.err == nil })
	if len(troubled) == 0 {
		return nil
	}
	dir, err := troubled[0].Dir, troubled[0].err
	if !strings.HasPrefix(err.Error(), dir) {
		err = fmt.Errorf("%s: %w", dir, err)
	}
	if len(troubled) > 1 {
		err = fmt.Errorf("%d runs have a problem, which their rows name; the first is %w", len(troubled), err)
	}
	return err
}
