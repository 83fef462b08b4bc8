package compare

import (
	"context"
	"errors"
	"fmt"
	"math/big"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/sequence"
)

const (
	// maxShift is the largest offset that is tried when a file does not match.
	maxShift = 100
	// evidence is the least number of values that makes a match at such an offset worth a word.
	evidence = 8
	// sample is the number of rows on which all offsets are tried.
	sample = 256
	// leap is the gap between rows that a sequence with random access does not read through.
	leap = 1 << 16
)

// errDecided ends a stream of values whose rest cannot matter.
var errDecided = errors.New("decided")

// heapOf returns the heap that a key of a table stands for.
func heapOf(t table.Table, key uint64) *big.Int {
	if t.Origin == nil {
		return whole(key)
	}
	return new(big.Int).Add(t.Origin, whole(key))
}

// holdValues holds a List or a table of Values against s. A list may start at heap 0 or 1, as
// sequences in the OEIS do; any other offset is a mismatch, with a note.
func holdValues(ctx context.Context, s *sequence.Sequence, t table.Table) (*Result, error) {
	if s.Run() == nil {
		if err := s.Reach(ctx, heapOf(t, t.Rows[len(t.Rows)-1].Key+1)); err != nil {
			return nil, fmt.Errorf("%w; --heaps compares a part of the file", err)
		}
	} else if err := s.Reach(ctx, heapOf(t, t.Rows[0].Key+1)); err != nil {
		return nil, err
	}
	r, err := shifted(ctx, s, t, 0)
	if err == nil && !r.Match {
		r, err = realign(ctx, s, t, r)
	}
	if err != nil {
		return nil, err
	}
	if t.Kind == table.List {
		r.Kind = "list"
	}
	if r.Unchecked > 0 {
		r.note("Not checked: %s beyond the %s at hand.", quantity.Plural(r.Unchecked, "value"), quantity.Plural(s.Heaps(), "heap"))
	}
	return r, nil
}

// realign looks for an offset that explains a mismatch.
func realign(ctx context.Context, s *sequence.Sequence, t table.Table, r *Result) (*Result, error) {
	shifts, likeness, err := likelyShifts(ctx, s, t)
	if err != nil {
		return nil, err
	}
	if t.Kind == table.List {
		fromOne, err := shifted(ctx, s, t, 1)
		if err != nil {
			return nil, err
		}
		if fromOne.Agreed > r.Agreed {
			r = fromOne
			r.note("The list is read with offset 1: it starts at heap 1, not at heap 0.")
		}
		if r.Match {
			r.Offset = new(int64(1))
			return r, nil
		}
	}
	r.likeness = max(likeness, float64(r.Agreed)/float64(len(t.Rows)))
	for _, shift := range shifts {
		other, err := shifted(ctx, s, t, shift)
		switch {
		case err != nil:
			return nil, err
		case !other.Match:
			continue
		case t.Kind == table.List && shift > 0:
			r.note("It would match at offset %d, as %s; --from %[1]d says so.", shift, span(other.FirstHeap, other.LastHeap))
		default:
			r.note("It would match at offset %+d, with its heap n as heap n%+[1]d, over %s.", shift, span(other.FirstHeap, other.LastHeap))
			if first := heapOf(t, t.Rows[0].Key); t.Kind == table.Values && int64(t.Rows[0].Key)+shift >= 0 {
				r.note("As the OEIS gives the first heap, it has offset %d, and offset %d would fit.", first, other.FirstHeap)
			}
		}
		r.Offset, r.likeness = &shift, 1
		break
	}
	return r, nil
}

// likelyShifts returns the offsets at which the first rows match, the smallest first, and the share
// of those rows that agree as they stand.
func likelyShifts(ctx context.Context, s *sequence.Sequence, t table.Table) (shifts []int64, likeness float64, err error) {
	rows := t.Rows
	from := rows[0].Key - min(rows[0].Key, maxShift)
	rows = table.RowsBelow(rows[:min(sample, len(rows))], from+leap)
	to := rows[len(rows)-1].Key + 1 + maxShift
	if s.Proof() == nil {
		to = min(to, s.Heaps())
	}
	values, err := s.Read(ctx, heapOf(t, from), to-from)
	if err != nil {
		return nil, 0, err
	}
	agreement := func(shift int64) (agreed, tried int) {
		for _, row := range rows {
			if i := row.Key - from + uint64(shift); i < uint64(len(values)) {
				if tried++; uint64(values[i]) == row.Number {
					agreed++
				}
			}
		}
		return agreed, tried
	}
	for size := int64(1); size <= maxShift; size++ {
		for _, shift := range []int64{size, -size} {
			if agreed, tried := agreement(shift); agreed == tried && agreed >= max(evidence, len(rows)/2) {
				shifts = append(shifts, shift)
			}
		}
	}
	agreed, tried := agreement(0)
	return shifts[:min(len(shifts), 4)], float64(agreed) / float64(max(tried, 1)), nil
}

// shifted compares the rows as far as their first difference, with shift added to their heaps.
func shifted(ctx context.Context, s *sequence.Sequence, t table.Table, shift int64) (*Result, error) {
	r, rows := newResult(s, "values", 0, 0), t.Rows
	heap := func(row table.Row) uint64 { return row.Key + uint64(shift) }
	rows = rows[len(table.RowsBelow(rows, uint64(max(-shift, 0)))):]
	if s.Proof() == nil {
		within := table.RowsBelow(rows, s.Heaps()-uint64(shift))
		r.Unchecked, rows = uint64(len(rows)-len(within)), within
	}
	if len(rows) == 0 {
		return r, nil
	}
	r.FirstHeap, r.LastHeap = heapOf(t, heap(rows[0])), heapOf(t, heap(rows[len(rows)-1]))
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && (rows[n].Key-rows[n-1].Key < leap || s.Run() == nil && s.Proof() == nil) {
			n++
		}
		group, at := rows[:n], heap(rows[0])
		err := s.Each(ctx, heapOf(t, at), heap(rows[n-1])+1-at, func(values []uint32) error {
			for ; len(group) > 0 && heap(group[0])-at < uint64(len(values)); group = group[1:] {
				row := group[0]
				if ours := uint64(values[heap(row)-at]); ours != row.Number {
					r.Difference = &Difference{Heap: heapOf(t, heap(row)), Line: row.Line, Ours: ours, Theirs: row.Number}
					return errDecided
				}
				r.Agreed++
			}
			at += uint64(len(values))
			return nil
		})
		if r.Difference != nil {
			return r, nil
		} else if err != nil {
			return nil, err
		}
		rows = rows[n:]
	}
	r.Match = true
	return r, nil
}
