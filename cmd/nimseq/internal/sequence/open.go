package sequence

import (
	"context"
	"fmt"
	"math/big"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine"
	"nimseq/engine/game"
)

const (
	// MaxHeaps is the limit on the heaps of an octal game without a run directory.
	MaxHeaps = 1 << 36
	// maxHeld is the most values that are kept in memory for the sake of random access.
	maxHeld = 1 << 26
	// A period can save all the work, so one is looked for first, in a small share of the heaps.
	leastProbe, mostProbe, probeShare = 1 << 11, 1 << 20, 32
)

// Options say how a sequence gets its values.
type Options struct {
	engine.Tuning
	// Progress, if set, hears how many heaps have been computed.
	Progress func(heaps uint64)
	// OnDamage, if set, hears of a damaged file, whose values are then computed again.
	OnDamage func(*checkpoint.Damage)
	// Limit, unless 0, lowers MaxHeaps, and Search is then the heaps in which to look for a
	// period when more are wanted.
	Limit, Search uint64
	// Hold keeps the values of a game in memory, for a caller that reads back and forth.
	Hold bool
}

func (o Options) report(heaps uint64) {
	if o.Progress != nil {
		o.Progress(heaps)
	}
}

// Limit returns the most heaps that are computed of a game without a run directory, and the reason.
func Limit(g game.Game) (heaps uint64, reason string) {
	if _, ok := g.Octal(); ok {
		return MaxHeaps, fmt.Sprintf("without a run directory the limit is %s heaps; use nimseq run", quantity.Power(MaxHeaps))
	}
	limit, growth := g.Limit()
	return uint64(limit), fmt.Sprintf("%s is computed from the definition, in %s time, so its limit is %s heaps",
		g, growth, quantity.Heaps(uint64(limit)))
}

// OfGame returns a game's sequence with every heap below end within reach, or says at once why not.
// A few heaps more may cost nothing and be within reach too.
func OfGame(ctx context.Context, g game.Game, end *big.Int, opt Options) (*Sequence, error) {
	s := &Sequence{Game: g, computes: true}
	s.Heaps, s.beyond = Limit(g)
	if _, ok := g.Octal(); !ok {
		if err := s.Reaches(end); err != nil {
			return nil, err
		}
		s.each = defined(g, opt)
		return s, s.hold(ctx, end.Uint64(), opt.Hold)
	}
	s.each = solved(g, opt)
	advice := "nimseq run goes further"
	if opt.Limit > 0 {
		s.Heaps, advice = min(s.Heaps, opt.Limit), "raise --heaps, or give the directory of a run"
	}
	probe := max(opt.Search, mostProbe)
	if s.Reaches(end) == nil {
		probe = min(max(end.Uint64()/probeShare, leastProbe), mostProbe)
	} else if opt.Search > 0 {
		probe = opt.Search
	}
	if s.Reaches(end) != nil || end.Uint64() > 2*leastProbe {
		found, err := Find(ctx, g, probe, opt)
		if err != nil {
			return nil, err
		}
		s.takePeriod(found)
	}
	s.beyond = fmt.Sprintf("%s has no proved period in its first %s heaps, and the limit here is %s heaps; %s",
		g, quantity.Power(probe), quantity.Power(s.Heaps), advice)
	if s.Period > 0 {
		s.Heaps = s.Preperiod + s.Period
		return s, s.hold(ctx, s.Heaps, true)
	}
	if err := s.Reaches(end); err != nil {
		return nil, err
	}
	return s, s.hold(ctx, end.Uint64(), opt.Hold)
}

// Find looks for the period of an octal game in so many heaps.
func Find(ctx context.Context, g game.Game, heaps uint64, opt Options) (*engine.Report, error) {
	return engine.Find(ctx, g, engine.FindConfig{Heaps: heaps, Tuning: opt.Tuning, Progress: opt.Progress})
}

// OfFound returns the sequence that a search has been through.
func OfFound(found *engine.Report, opt Options) *Sequence {
	s := &Sequence{Game: found.Game, Heaps: found.Heaps, computes: true, each: solved(found.Game, opt), beyond: "the search ended before it"}
	s.takePeriod(found)
	return s
}

func (s *Sequence) takePeriod(r *engine.Report) {
	if r.Proved != nil {
		s.Preperiod, s.Period = r.Proved.Preperiod, r.Proved.Period
	}
}

// hold computes the first heaps once and for all, if that is wanted and they fit.
func (s *Sequence) hold(ctx context.Context, heaps uint64, wanted bool) error {
	if !wanted || heaps > maxHeld {
		return nil
	}
	values, err := s.Read(ctx, new(big.Int), heaps)
	s.Heaps, s.each, s.computes = heaps, Held(s.Game, values).each, false
	return err
}

// solved computes with the engine, from heap 0.
func solved(g game.Game, opt Options) reader {
	return func(ctx context.Context, from, to uint64, sink Sink) error {
		deliver := widen(sink)
		return engine.GameValues(ctx, g, 0, to, opt.Tuning, func(at uint64, values []uint16) error {
			opt.report(at + uint64(len(values)))
			if skip := from - min(from, at); skip < uint64(len(values)) {
				return deliver(at+skip, values[skip:])
			}
			return nil
		})
	}
}

// defined computes by the definition, which is slow enough to deliver in small batches.
func defined(g game.Game, opt Options) reader {
	limit, _ := g.Limit()
	step := uint64(limit) >> 10
	return func(ctx context.Context, from, to uint64, sink Sink) error {
		var values []uint32
		n := uint64(0)
		for v := range g.Sequence() {
			if n >= to {
				break
			}
			if n++; n > from {
				values = append(values, v)
			}
			if n%step != 0 && n < to {
				continue
			}
			opt.report(n)
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := sink(values); err != nil {
				return err
			}
			values = values[:0]
		}
		return nil
	}
}

// OfRun returns the sequence in a run directory or a bundle.
func OfRun(dir string, opt Options) (*Sequence, error) {
	snap, err := checkpoint.Open(dir)
	if err != nil {
		return nil, err
	}
	report, err := engine.NewReport(snap)
	if err != nil {
		return nil, err
	}
	s := &Sequence{Game: report.Game, Run: snap, Heaps: snap.Heaps}
	s.takePeriod(report)
	s.beyond = fmt.Sprintf("%s has %s and no proved period; go further with nimseq run --dir %[1]s",
		dir, quantity.Plural(snap.Heaps, "heap"))
	s.each = func(ctx context.Context, from, to uint64, sink Sink) error {
		deliver := widen(sink)
		return engine.Values(ctx, snap, from, to, opt.Tuning, opt.OnDamage, func(at uint64, values []uint16) error {
			opt.report(at + uint64(len(values)))
			return deliver(at, values)
		})
	}
	s.counts = func(ctx context.Context, heaps uint64) ([]uint64, error) {
		_, counts, err := engine.Below(ctx, snap, heaps, opt.Tuning)
		return counts, err
	}
	return s, nil
}

func widen(sink Sink) engine.Sink {
	var wide []uint32
	return func(_ uint64, values []uint16) error {
		if len(values) > len(wide) {
			wide = make([]uint32, len(values))
		}
		out := wide[:len(values)]
		for i, v := range values {
			out[i] = uint32(v)
		}
		return sink(out)
	}
}
