// Package search looks for the period of a game, or of a bare list, without a run directory.
package search

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"nimseq/cmd/nimseq/internal/observe"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/cmd/nimseq/internal/sequence"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/game"
)

const (
	// observedHeaps is the most values of an octal game that are computed again to observe a candidate in.
	observedHeaps = 1 << 20
	// maxListed is the largest number in a list: the report counts every value up to the largest.
	maxListed = 1 << 24
)

// DefaultHeaps is how far a game is taken when nobody says.
func DefaultHeaps(g game.Game) uint64 {
	if _, ok := g.Octal(); ok {
		return 1 << 30
	}
	limit, _ := g.Limit()
	return uint64(min(limit/4, 1<<14))
}

// Check refuses more heaps than a game's limit.
func Check(g game.Game, heaps uint64) error {
	if limit, reason := sequence.Limit(g); heaps > limit {
		return fmt.Errorf("%s heaps are too many: %s", quantity.Power(heaps), reason)
	}
	return nil
}

// Game reports on a game's first heaps, and returns its values too. It stops early at a proved
// period, or after the time unless that is 0.
func Game(ctx context.Context, g game.Game, heaps uint64, limit time.Duration, opt sequence.Options) (*report.Report, *sequence.Sequence, error) {
	if err := Check(g, heaps); err != nil {
		return nil, nil, err
	}
	timed := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		timed, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	if _, ok := g.Octal(); !ok {
		return byDefinition(timed, g, heaps, opt)
	}
	found, err := sequence.Find(timed, g, heaps, opt)
	if err != nil && (found == nil || !errors.Is(err, context.DeadlineExceeded)) {
		return nil, nil, err
	}
	r, s := report.FromEngine(found), sequence.OfFound(found, opt)
	if r.Period == nil && r.Candidate != nil && r.Heaps <= observedHeaps {
		if r.Opening.Values, err = s.Read(ctx, new(big.Int), r.Heaps); err != nil {
			return nil, nil, err
		}
		if p, ok := observe.Period(r.Opening.Values); ok && p.Saltus == 0 {
			r.Observe(p.Preperiod, p.Period, 0)
		}
		s = sequence.Held(g, r.Opening.Values)
	}
	return r, s, nil
}

func byDefinition(ctx context.Context, g game.Game, heaps uint64, opt sequence.Options) (*report.Report, *sequence.Sequence, error) {
	s, err := sequence.OfGame(ctx, g, new(big.Int).SetUint64(heaps), opt)
	if err != nil {
		return nil, nil, err
	}
	values, err := s.Read(ctx, new(big.Int), heaps)
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, err
	}
	r := report.FromValues(&g, "", 0, values)
	p, ok := observe.Period(values)
	if ok {
		r.Observe(p.Preperiod, p.Period, p.Saltus)
	}
	if p.Saltus == 0 && len(values) > 0 {
		r.ExcludedThrough = new(observe.Bound(values))
	}
	return r, sequence.Held(g, values), nil
}

// List reports on the values in a file. It knows no rule, so a period is only ever observed.
func List(t table.Table, name string) (*report.Report, error) {
	if t.Kind == table.Counts && !t.Guessed {
		return nil, fmt.Errorf("%s is a table of counts, which has no period; give a b-file or a list of values", name)
	}
	from := t.Rows[0].Key
	values := make([]uint32, len(t.Rows))
	for i, row := range t.Rows {
		switch {
		case row.Key != from+uint64(i):
			return nil, fmt.Errorf("%s, line %d: heap %d is missing; a period needs every value in turn", name, row.Line, from+uint64(i))
		case row.Number > maxListed:
			return nil, fmt.Errorf("%s, line %d: %d is above %s, the limit for a value in a list", name, row.Line, row.Number, quantity.Power(maxListed))
		}
		values[i] = uint32(row.Number)
	}
	r := report.FromValues(nil, name, from, values)
	if p, ok := observe.Period(values); ok {
		r.Observe(from+p.Preperiod, p.Period, p.Saltus)
	}
	return r, nil
}
