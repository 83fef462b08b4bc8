package phase

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/stopwatch"
	"nimseq/engine/internal/tape"
)

const (
	// batchHeaps is the most heaps in a commit, so that the sink hears of a long block as it is finished.
	batchHeaps = 2048
	// rivalSteps of the exact path are timed. The first also loads its tables, and the quickest counts.
	rivalSteps = 3
	// grace is how much longer than the best layout another may take over a block, before it is dropped.
	grace = 1.25
)

// timeRival has the exact path commit a few blocks. It borrows this path's share of the memory.
func (p *Path) timeRival(ctx context.Context, end uint64, clock stopwatch.Clock) error {
	if p.rival == nil {
		if err := p.reserve(Memory(p.trial.end)); err != nil {
			return err
		}
		p.rival, p.rivalPaces = p.newRival(p.access), nil
	}
	before := p.access.View()
	if err := p.rival.Advance(ctx, end); err != nil {
		return err
	}
	heaps := int(p.access.View().Heaps - before.Heaps)
	p.rivalPaces = append(p.rivalPaces, paceOf(clock.Elapsed(), heaps, len(before.Rare))*pace(p.tuning.Handicap))
	if len(p.rivalPaces) == rivalSteps {
		p.trial.rival = slices.Min(p.rivalPaces)
		p.release()
	}
	return nil
}

// step commits some heaps, or tries a layout, or walks a block under the best one.
func (p *Path) step(ctx context.Context, end uint64, clock stopwatch.Clock) error {
	v := p.access.View()
	if err := p.catchUp(&v); err != nil {
		return err
	}
	s, t := p.sequence, &p.trial
	if s.inHand() {
		return p.commit(ctx, &v, end, clock)
	}
	if !t.isDue(v.Heaps) {
		return p.walkBlock(ctx, t.best().layout, math.MaxInt64, clock)
	}

	if !t.learned {
		t.enter(learnLayouts(s.values, mostLayouts))
	}
	var err error
	if len(t.untried) > 0 {
		l := t.untried[0]
		l.basis = learnBasis(s.values, l.q)
		if err = p.walkBlock(ctx, l, min(t.rival, grace*t.leading()).time(l.span(), len(v.Rare)), clock); ctx.Err() != nil {
			return ctx.Err()
		}
		t.untried = t.untried[1:]
	}
	t.charge(clock.Elapsed(), v.Heaps, len(v.Rare))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

// catchUp brings the sequence's values to those that are proved.
func (p *Path) catchUp(v *proved.View) error {
	if p.sequence == nil {
		if err := p.reserve(Memory(p.trial.end)); err != nil {
			return err
		}
		p.sequence = newSequence(p.access.Rule, p.access.Kernels, p.access.Budget, int(p.trial.end))
	}
	s := p.sequence
	// The sink may have refused the last few.
	s.values = s.values[:min(uint64(len(s.values)), v.Heaps)]
	for uint64(len(s.values)) < v.Heaps {
		s.values = append(s.values, v.Tape.Forward(uint64(len(s.values)), v.Heaps)...)
	}
	return nil
}

// walkBlock walks the block of the next heap under a layout, unless that takes longer than `most`, and times it.
func (p *Path) walkBlock(ctx context.Context, l layout, most time.Duration, clock stopwatch.Clock) error {
	s := p.sequence
	if s.index.layout != l {
		p.finishing = 0
	}
	if err := s.file(ctx, l, p.reserve); err != nil {
		return err
	}
	began := clock.Elapsed()
	ctx, cancel := clock.Limit(ctx, most)
	defer cancel()
	if err := s.walk(ctx); errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return context.DeadlineExceeded
	} else if err != nil {
		return err
	}
	rare := len(p.access.View().Rare)
	p.trial.record(timedLayout{
		layout: l,
		pace:   paceOf(clock.Elapsed()-began+p.finishing, l.span(), rare),
		work:   paceOf(time.Duration(s.block.takeWork()), l.span(), rare),
	})
	p.finishing = 0
	return nil
}

// commit finishes some heaps of the walked block, and hands them over.
func (p *Path) commit(ctx context.Context, v *proved.View, end uint64, clock stopwatch.Clock) (err error) {
	s := p.sequence
	end = min(end, tape.RoundUp(v.Heaps+1, batchHeaps), uint64(s.block.end()))
	for uint64(len(s.values)) < end && err == nil {
		var value int
		if value, err = s.next(ctx); err == nil && value > p.access.Limits.Value {
			err = proved.ErrValueLimit
		} else if err == nil {
			s.values = append(s.values, uint16(value))
		}
	}
	p.finishing += clock.Elapsed()

	p.access.Begin()
	to := uint64(len(s.values))
	copy(v.Tape.Span(v.Heaps, to), s.values[v.Heaps:])
	// A witness may be any split.
	if refused := p.access.Commit(proved.Proof{To: to, Depth: to / 2}); refused != nil {
		return refused
	}
	return err
}
