package compare

import (
	"context"
	"errors"
	"math/big"
	"sort"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/sequence"
)

const (
	// MaxShift is the largest offset that is tried when a file does not match.
	MaxShift = 100
	// evidence is the least number of values that makes a match at such an offset worth a word.
	evidence = 8
	// sample is the number of rows on which all offsets are tried.
	sample = 256
	// leap is the gap between rows that a sequence with random access does not read through.
	leap = 1 << 16
)

// errDecided ends a stream of values whose rest cannot matter.
var errDecided = errors.New("decided")

func whole(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

// Values holds a List or a table of Values against s. A list may start at heap 0 or 1, as
// sequences in the OEIS do; any other offset is a mismatch, with a note.
func Values(ctx context.Context, s *sequence.Sequence, t table.Table) (*Result, error) {
	if err := s.Reach(ctx, whole(t.Rows[0].Key+1)); err != nil {
		return nil, err
	}
	r, err := shifted(ctx, s, t.Rows, 0)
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
	shifts, err := likelyShifts(ctx, s, t.Rows)
	if err != nil {
		return nil, err
	}
	if t.Kind == table.List {
		fromOne, err := shifted(ctx, s, t.Rows, 1)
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
	for _, shift := range shifts {
		other, err := shifted(ctx, s, t.Rows, shift)
		switch {
		case err != nil:
			return nil, err
		case !other.Match:
			continue
		case t.Kind == table.List && shift > 0:
			r.note("It would match at offset %d, as %s; --from %[1]d says so.", shift, span(other.FirstHeap, other.LastHeap))
		default:
			r.note("It would match at offset %+d, with its heap n as heap n%+[1]d, over %s.", shift, span(other.FirstHeap, other.LastHeap))
		}
		r.Offset = &shift
		break
	}
	return r, nil
}

// likelyShifts returns the offsets at which the first rows match, the smallest first.
func likelyShifts(ctx context.Context, s *sequence.Sequence, rows []table.Row) ([]int64, error) {
	from := rows[0].Key - min(rows[0].Key, MaxShift)
	rows = below(rows[:min(sample, len(rows))], from+leap)
	to := rows[len(rows)-1].Key + 1 + MaxShift
	if s.Proof() == nil {
		to = min(to, s.Heaps())
	}
	values, err := s.Read(ctx, whole(from), to-from)
	if err != nil {
		return nil, err
	}
	var shifts []int64
	for size := int64(1); size <= MaxShift; size++ {
		for _, shift := range []int64{size, -size} {
			tried, agreed := 0, 0
			for _, row := range rows {
				if i := row.Key - from + uint64(shift); i < uint64(len(values)) {
					if tried++; uint64(values[i]) == row.Number {
						agreed++
					}
				}
			}
			if agreed == tried && agreed >= max(evidence, len(rows)/2) {
				shifts = append(shifts, shift)
			}
		}
	}
	return shifts[:min(len(shifts), 4)], nil
}

func below(rows []table.Row, key uint64) []table.Row {
	return rows[:sort.Search(len(rows), func(i int) bool { return rows[i].Key >= key })]
}

// shifted compares the rows as far as their first difference, with shift added to their heaps.
func shifted(ctx context.Context, s *sequence.Sequence, rows []table.Row, shift int64) (*Result, error) {
	r := &Result{Game: s.Game().String(), Kind: "values", Notes: []string{}}
	heap := func(row table.Row) uint64 { return row.Key + uint64(shift) }
	rows = rows[len(below(rows, uint64(max(-shift, 0)))):]
	if s.Proof() == nil {
		within := below(rows, s.Heaps()-uint64(shift))
		r.Unchecked, rows = uint64(len(rows)-len(within)), within
	}
	if len(rows) == 0 {
		return r, nil
	}
	r.FirstHeap, r.LastHeap = heap(rows[0]), heap(rows[len(rows)-1])
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && (rows[n].Key-rows[n-1].Key < leap || s.Run() == nil && s.Proof() == nil) {
			n++
		}
		stretch, at := rows[:n], heap(rows[0])
		err := s.Each(ctx, whole(at), heap(rows[n-1])+1-at, func(values []uint32) error {
			for ; len(stretch) > 0 && heap(stretch[0])-at < uint64(len(values)); stretch = stretch[1:] {
				row := stretch[0]
				if ours := uint64(values[heap(row)-at]); ours != row.Number {
					r.Difference = &Difference{Heap: new(heap(row)), Line: row.Line, Ours: ours, Theirs: row.Number}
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
