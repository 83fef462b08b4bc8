package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/sequence"
)

// nearly is the share of its entries that a right table with a few slips still has right.
const nearly = 0.9

// errRuledOut ends a reading that is one of several, and is seen at a glance not to match.
var errRuledOut = errors.New("ruled out")

// trial holds the readings of one file against one sequence.
type trial struct {
	s   *sequence.Sequence
	opt sequence.Options
	// heaps, unless 0, limits the heaps compared, or is the number of heaps counted.
	heaps uint64
	// choice says that the file has several readings.
	choice bool
}

// Extent returns about how many heaps a file will take, for a display of progress.
func Extent(f *table.File, heaps uint64) *big.Int {
	if heaps > 0 {
		return whole(heaps)
	}
	for _, reading := range f.Readings {
		t := reading.Tables[len(reading.Tables)-1]
		// A table of counts is short for its total, and a b-file is not.
		if n, err := total(t); t.Kind == table.Counts && err == nil && (len(f.Readings) == 1 || n>>10 > uint64(len(t.Rows))) {
			return whole(n)
		}
	}
	t := f.Readings[0].Tables[0]
	return heapOf(t, t.Rows[len(t.Rows)-1].Key+1)
}

// File tries each reading of a file, and returns the result of the first that matches. If none
// does, it returns that of the closest which is not in doubt.
func File(ctx context.Context, s *sequence.Sequence, f *table.File, heaps uint64, opt sequence.Options) (*Result, error) {
	t := trial{s: s, opt: opt, heaps: heaps, choice: len(f.Readings) > 1}
	var closest *Result
	var chosen table.Reading
	var untried error
	var failed []string
	for _, reading := range f.Readings {
		// Counts can take hours, which a b-file with a slip should not cost.
		if kind := reading.Kind(); (kind == table.Counts || kind == table.Terms) && closest != nil && isPlain(closest, chosen) {
			continue
		}
		r, err := t.reading(ctx, reading)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil && r.Match:
			return accounted(r, f, reading), nil
		case reading.Doubt != nil:
			continue
		case err != nil && !errors.Is(err, errRuledOut):
			if untried == nil && t.choice {
				err = fmt.Errorf("read as %s, %w", reading.Label(), err)
			}
			untried = cmp.Or(untried, err)
			continue
		case err == nil && (closest == nil || r.likeness > closest.likeness):
			closest, chosen = r, reading
		}
		if reading.Kind() != table.Terms {
			failed = append(failed, reading.Label())
		}
	}
	switch {
	case f.Refusal != nil:
		return nil, f.Refusal
	case untried != nil && (closest == nil || closest.likeness <= 0.5):
		return nil, untried
	case closest == nil:
		// All were ruled out at a glance, so the likeliest is gone through for its first difference.
		first := *f
		first.Readings = f.Readings[:1]
		return File(ctx, s, &first, heaps, opt)
	}
	r := accounted(closest, f, chosen)
	if failed = slices.DeleteFunc(failed, func(name string) bool { return name == chosen.Label() }); len(failed) > 0 {
		r.note("Nor does it match as %s.", strings.Join(failed[:min(len(failed), 4)], ", or as "))
	}
	return r, nil
}

// isPlain reports whether a reading that does not match is too close to be the wrong one.
func isPlain(r *Result, reading table.Reading) bool {
	const manyRows = 32
	return r.Kind != "counts" && (r.Offset != nil || r.likeness >= nearly && len(reading.Tables[0].Rows) >= manyRows)
}

func accounted(r *Result, f *table.File, reading table.Reading) *Result {
	r.Reading = reading.Name
	r.Notes = append(r.Notes, f.Account(reading, true)...)
	return r
}

// reading holds each table of a reading against the sequence. It matches if they all do.
func (t trial) reading(ctx context.Context, reading table.Reading) (*Result, error) {
	tables, beyond, err := t.withinReach(ctx, reading.Tables)
	if err != nil {
		return nil, err
	}
	var result *Result
	var matching []string
	for _, one := range tables {
		r, err := t.table(ctx, reading.Name, one)
		if err != nil {
			return nil, err
		}
		if r.Match {
			matching = append(matching, fmt.Sprint(one.Column))
		} else if r.Difference != nil {
			r.Difference.Column = one.Column
		}
		if result == nil || result.Match {
			result = r
		}
	}
	switch columns := strings.Join(matching, ", "); {
	case len(tables) == 1 || len(matching) == 0:
	case result.Match:
		result.note("Each of columns %s matches.", columns)
	default:
		result.note("Of its %d columns, these match: %s. --column compares one alone.", len(tables), columns)
	}
	for _, one := range beyond {
		result.Unchecked += uint64(len(one.Rows))
	}
	if len(beyond) > 0 {
		result.note("Not checked: %s, which count %s heaps or more.", quantity.Plural(len(beyond), "column"), quantity.Heaps(beyond[0].Heaps))
	}
	return result, nil
}

// withinReach parts columns of counts, which state their heaps, at --heaps or at the end of a run.
func (t trial) withinReach(ctx context.Context, tables []table.Table) (within, beyond []table.Table, err error) {
	if tables[0].Heaps == 0 {
		return tables, nil, nil
	}
	n := slices.IndexFunc(tables, func(one table.Table) bool {
		return t.heaps > 0 && one.Heaps > t.heaps || t.s.Run() != nil && t.s.Proof() == nil && one.Heaps > t.s.Heaps()
	})
	if n < 0 {
		n = len(tables)
	}
	if n == 0 && t.heaps > 0 && tables[0].Heaps > t.heaps {
		return nil, nil, fmt.Errorf("the table counts %s heaps or more; raise --heaps", quantity.Heaps(tables[0].Heaps))
	}
	if err := t.s.Reach(ctx, whole(tables[max(n, 1)-1].Heaps)); err != nil {
		return nil, nil, fmt.Errorf("%w; --heaps compares a part of the file", err)
	}
	return tables[:n], tables[n:], nil
}

func (t trial) table(ctx context.Context, name string, one table.Table) (*Result, error) {
	switch one.Kind {
	case table.Terms:
		return t.terms(ctx, name, one)
	case table.Counts:
		return t.counts(ctx, one)
	}
	one, err := one.Below(t.heaps)
	if err != nil {
		return nil, err
	}
	return holdValues(ctx, t.s, one)
}

func (t trial) counts(ctx context.Context, one table.Table) (*Result, error) {
	n, err := total(one)
	if stated := cmp.Or(one.Heaps, t.heaps); stated > 0 {
		n, err = stated, nil
	}
	switch {
	case err != nil:
		return nil, t.unfit(err)
	case t.choice:
		if may, err := mayBeCounts(ctx, t.s, one, n); err != nil || !may {
			return nil, cmp.Or(err, errRuledOut)
		}
	}
	return holdCounts(ctx, t.s, one, n)
}
