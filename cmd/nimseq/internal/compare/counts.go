package compare

import (
	"context"
	"errors"
	"fmt"
	"math/bits"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/sequence"
)

// total returns the number of heaps that a table of counts covers.
func total(t table.Table) (uint64, error) {
	sum := uint64(0)
	for _, row := range t.Rows {
		if sum += row.Number; bits.Len64(sum|row.Number) > 63 {
			return 0, errors.New("the counts add up to 2^63 or more; is it a table of counts?")
		}
	}
	if sum == 0 {
		return 0, errors.New("the counts add up to no heap; is it a table of counts?")
	}
	return sum, nil
}

// mayBeCounts reports whether a table has room for nearly all of the first heaps. One that has not
// is no table of this game's counts, even with a slip, and that is known without counting to its total.
func mayBeCounts(ctx context.Context, s *sequence.Sequence, t table.Table, n uint64) (bool, error) {
	// A game that is computed from the definition has a low limit, and gets fewer heaps.
	first := min(1<<12, sequence.Limit(s.Game())/32, s.Heaps())
	if n <= first {
		return true, nil
	}
	counts, err := s.Counts(ctx, first)
	room := uint64(0)
	for _, row := range table.RowsBelow(t.Rows, uint64(len(counts))) {
		room += min(row.Number, counts[row.Key])
	}
	// A table of heaps 1 to n has no room for heap 0.
	return float64(room+1) >= nearly*float64(first), err
}

// holdCounts holds a table of counts against those of heaps 0 to n-1, and of heaps 1 to n.
func holdCounts(ctx context.Context, s *sequence.Sequence, t table.Table, n uint64) (*Result, error) {
	if err := s.Reach(ctx, whole(n)); err != nil {
		return nil, fmt.Errorf("the table counts %s heaps, and %w", quantity.Heaps(n), err)
	}
	counts, err := s.Counts(ctx, n)
	if err != nil {
		return nil, err
	}
	r := newResult(s, "counts", 0, n-1)
	differences := differingCounts(counts, t.Rows)
	if len(differences) > 0 {
		next, err := s.Read(ctx, whole(n), 1)
		if _, beyond := errors.AsType[*sequence.ReachError](err); err != nil && !beyond {
			return nil, err
		}
		last := next
		if len(next) == 0 {
			last = surplus(differences)
		}
		// Heap 0 has no option, so its value is 0.
		for _, v := range last {
			counts = append(counts, make([]uint64, max(int(v)+1-len(counts), 0))...)
			counts[v]++
		}
		counts[0]--
		switch fromOne := differingCounts(counts, t.Rows); {
		case len(next) == 0 && len(last) > 0 && len(fromOne) == 0:
			return nil, fmt.Errorf("the table would match as counts of %s if that last heap had value %d, but %w",
				span(whole(1), whole(n)), last[0], s.Reach(ctx, whole(n+1)))
		case len(next) > 0 && len(fromOne) < len(differences):
			differences, r.FirstHeap, r.LastHeap, r.Offset = fromOne, whole(1), whole(n), new(int64(1))
			r.note("The table counts heaps 1 to n, not 0 to n - 1, with n = %s.", quantity.Heaps(n))
		}
	}
	if r.Match = len(differences) == 0; r.Match {
		r.Agreed = uint64(len(t.Rows))
		return r, nil
	}
	r.Difference = &differences[0]
	r.Agreed = uint64(len(table.RowsBelow(t.Rows, *r.Difference.Value)))
	r.note("The counts differ for %s in all.", quantity.Plural(len(differences), "value"))
	r.likeness = 1 - float64(len(differences))/float64(max(len(t.Rows), len(counts)))
	return r, nil
}

// surplus returns the value that the table has once more than we do, if it is one of just two differences.
func surplus(differences []Difference) []uint32 {
	if d := differences[len(differences)-1]; len(differences) == 2 && d.Theirs == d.Ours+1 && *d.Value < 1<<20 {
		return []uint32{uint32(*d.Value)}
	}
	return nil
}

// differingCounts takes a value without a row to have count 0.
func differingCounts(counts []uint64, rows []table.Row) []Difference {
	var differences []Difference
	for v, ours := range counts {
		theirs := table.Row{}
		if len(rows) > 0 && rows[0].Key == uint64(v) {
			theirs, rows = rows[0], rows[1:]
		}
		if theirs.Number != ours {
			differences = append(differences, Difference{Value: new(uint64(v)), Line: theirs.Line, Ours: ours, Theirs: theirs.Number})
		}
	}
	for _, row := range rows {
		if row.Number > 0 {
			differences = append(differences, Difference{Value: &row.Key, Line: row.Line, Theirs: row.Number})
		}
	}
	return differences
}
