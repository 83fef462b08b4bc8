package phase

import (
	"context"
	"errors"
	"math"
	"slices"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
)

// sequence extends the values of a game, under one layout at a time: file, walk, and then next for each heap.
type sequence struct {
	rule game.Octal
	// unequal says that some split must have unequal parts.
	unequal bool
	// values has room for all the heaps that are to come, and so has the index.
	values []uint16
	index  index
	block  block
	// walked says that the block follows the index, and that its rounds are over.
	walked bool
	// leads[i] is what catchUp has found for heap leadsFrom+i.
	leadsFrom int
	leads     []lead
}

// errOutgrown says that no band is free for the labels that stand for no value, or that the lists are too many to
// number in 32 bits.
var errOutgrown = errors.New("the game has outgrown the phase path")

func newSequence(rule game.Octal, kernels kernel.Set, workers budget.Share, end int) *sequence {
	s := &sequence{rule: rule, values: make([]uint16, 0, end)}
	s.block.index, s.block.splits, s.block.kernels, s.block.workers = &s.index, rule.Splits(), kernels, workers
	s.unequal = slices.ContainsFunc(s.block.splits, func(m game.Move) bool { return m.Unequal })
	return s
}

// inHand reports whether the next heap lies in a walked block.
func (s *sequence) inHand() bool { return s.walked && len(s.values) < s.block.end() }

// file brings the index up to the block of the next heap, which is not the first. It starts anew if the layout
// is another, or the values have outgrown the bands, and then asks reserve for all the bytes that it will hold.
func (s *sequence) file(ctx context.Context, l layout, reserve func(bytes uint64) error) error {
	x, pool := &s.index, crew.NewPool(ctx, s.block.workers)
	s.walked = false
	for fits := x.layout == l; !fits || len(s.values) >= s.block.end(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !fits {
			if err := s.adopt(l, reserve); err != nil {
				return err
			}
		}
		// A few blocks for each worker at a time, so that the end of ctx is soon heeded.
		blocks := min((len(s.values)-s.block.first())/l.span(), 8*pool.Workers())
		values := s.values[x.filed*l.span():][:max(blocks, 1)*l.span()]
		if fits = x.admits(values); fits {
			x.file(pool, values)
		}
	}
	return reserve(s.memory(l, x.bands))
}

// adopt empties the index, and gives it a layout that suits all the values so far.
func (s *sequence) adopt(l layout, reserve func(bytes uint64) error) error {
	x := &s.index
	bands := max(valueBound(s.values), valueBound(l.basis[:])) / bandLabels
	if l.sizes(cap(s.values), bands).lists > math.MaxInt32 {
		return errOutgrown
	}
	if err := reserve(s.memory(l, bands)); err != nil {
		return err
	}
	x.reset(l, cap(s.values), bands)
	s.block.reset()
	var taken [allLabels / bandLabels]bool
	for _, v := range s.values {
		taken[x.labels.label[v]/bandLabels] = true
	}
	for band := len(taken) - 1; band >= 0; band-- {
		if !taken[band] {
			x.absent = uint16(band * bandLabels)
			return nil
		}
	}
	return errOutgrown
}

// walk takes the first round of the block that follows the index.
func (s *sequence) walk(ctx context.Context) error {
	err := s.block.begin(ctx, s.values)
	s.walked, s.leads = err == nil, s.leads[:0]
	return err
}
