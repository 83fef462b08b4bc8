package report

import (
	"context"
	"fmt"
	"math/big"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/period"
	"nimseq/engine/sequence"
)

// maxListed is the largest number in a list: the report counts every value up to the largest.
const maxListed = 1 << 24

// Search looks for the period of a sequence, and reports on the heaps that it took.
func Search(ctx context.Context, s *sequence.Sequence) (*Report, error) {
	found, err := s.FindPeriod(ctx)
	if err != nil {
		return nil, err
	}
	var values []uint32
	if found.Report == nil || found.Observed != nil {
		if values, err = s.Read(ctx, new(big.Int), found.Heaps); err != nil {
			return nil, err
		}
	}
	var r *Report
	if found.Report != nil {
		r = FromEngine(found.Report)
		r.Opening.Values = values
	} else {
		r = fromValues(new(s.Game()), "", 0, values)
		if found.Heaps > 0 && found.Proof == nil && (found.Observed == nil || found.Observed.Saltus == 0) {
			r.ExcludedThrough = &found.Bound
		}
	}
	if p := found.Observed; p != nil {
		r.observe(p.Preperiod, p.Period, p.Saltus)
	}
	if found.Report == nil && found.Proof != nil {
		c, err := period.ParseCertificate(found.Proof.Certificate)
		if err != nil {
			return nil, err
		}
		r.prove(c)
	}
	return r, nil
}

// FromList reports on the values in a file. It knows no rule, so a period is only ever observed.
func FromList(t table.Table, name string) (*Report, error) {
	if t.Origin != nil {
		return nil, fmt.Errorf("%s has heaps from 2^62 on, the limit for a period in a file; give its values as a bare list", name)
	}
	from := t.Rows[0].Key
	values := make([]uint32, len(t.Rows))
	for i, row := range t.Rows {
		switch {
		case row.Key != from+uint64(i):
			return nil, fmt.Errorf("%s, line %d: heap %d is missing; a period needs every value in turn", name, row.Line, from+uint64(i))
		case row.Number > maxListed:
			return nil, fmt.Errorf("%s: heap %d has value %d, above %s, the limit for a value in a list", name, row.Key, row.Number, quantity.Power(maxListed))
		}
		values[i] = uint32(row.Number)
	}
	r := fromValues(nil, name, from, values)
	if p, ok := sequence.Observe(values); ok {
		r.observe(from+p.Preperiod, p.Period, p.Saltus)
	}
	return r, nil
}
