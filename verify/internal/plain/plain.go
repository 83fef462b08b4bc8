// Package plain computes Sprague-Grundy values by the scalar sparse-space algorithm. It exists to check the
// engine, so it shares no code with it: a fault in the fast path must not be able to hide in both.
//
// A mask sorts the values at each heap into common and rare, such that a split gives a common value exactly when
// one of its two parts is a rare heap. The splits with a rare part and the moves that do not split therefore give
// every common option, and the least common value that they miss is the candidate (propose.go). The candidate is
// the heap's value if each rare value below it is an option; otherwise the least one that is not is the value, and
// the heap is rare (prove.go). This holds for any mask: a bad one only costs time. Both steps reuse the splits
// that a heap has in common with the heaps just before it (options.go).
//
// A late rare heap reads values from long before the newest. Those come in order, through cursors (far.go), from
// the run's files or from what was put by of the values that no file has (trail.go).
//
// Each round proposes a batch of heaps in order while the other cores prove the batch before it. A new rare heap
// voids all that was proposed after it. Where rare heaps are too many, every split is looked at (dense.go).
package plain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

const (
	defaultKeep = 1 << 22
	maxBatch    = 1 << 17
	// batchMarks bounds the proposer's work in one round, and so the wait for a cancelled context.
	batchMarks = 1 << 25
	// aloneBelow is the size of batch under which a goroutine costs more than it saves.
	aloneBelow = 32
)

// ErrValueLimit reports a heap whose value does not fit 16 bits.
var ErrValueLimit = errors.New("a value exceeds 65,535")

// State is what a Solver goes on from. The zero State starts at heap 0.
type State struct {
	// Heaps is the number of heaps done.
	Heaps uint64
	// Prefix holds the first values, and Window those that end at Heaps. They may overlap.
	Prefix, Window []uint16
	Space          Space
	// Rare lists, in order, every heap from 1 to Heaps-1 that is rare in Space, unless Space is the zero Space.
	Rare []checkpoint.Heap
	// Ceiling, unless 0, is above every value so far.
	Ceiling int
}

// Source fills values with G(from), G(from+1) and so on. It is only asked for heaps that are already proved.
type Source func(ctx context.Context, from uint64, values []uint16) error

// Config tunes a Solver. None of it changes a value.
type Config struct {
	// Threads is the number of cores to use; 0 means all.
	Threads int
	// Keep is how many values to hold at each end, where the State's own are fewer; 0 means 4 Mi, or what Memory allows.
	Keep int
	// Memory, unless 0, is the bytes that the Solver and a History may spend on values that they could do without.
	Memory uint64
	// Source gives the values that are not held. Without one, needing such a value is an error.
	Source Source
	// Stored, if set, reports whether Source has heaps from to to-1 without computing them.
	Stored func(from, to uint64) bool
	// FixedSpace keeps the State's Space, where the Solver would otherwise look for a better one.
	FixedSpace bool
}

// Solver computes one game's values in order. It is not safe for concurrent use.
type Solver struct {
	rule    game.Octal
	splits  []game.Move
	sharing []game.Move // the first splits, which share their totals
	config  Config
	held    held
	far     farReader
	proved  uint64
	deepest uint64
	batch   uint64

	// ceiling is a power of two above the values of the heaps below ceilingAt, and so above their options.
	ceiling   int
	ceilingAt uint64

	space    Space
	sorted   *sorted
	taps     []tap // the rare heaps, in order
	parts    partList
	chosenAt uint64 // the heaps done when space was chosen
	rareThen int    // and the rare heaps among them

	tables  []*table
	options []*options // one for each thread
}

// New returns a Solver that goes on from state, which it does not change.
func New(rule game.Octal, state State, config Config) (*Solver, error) {
	if config.Threads <= 0 {
		config.Threads = runtime.GOMAXPROCS(0)
	}
	if config.Keep <= 0 {
		// A place takes up to 10 bytes, in the prefix and in a window that grows. They get a sixth of the memory.
		config.Keep = int(min(defaultKeep, max(cmp.Or(config.Memory, math.MaxUint64)/64, maxBatch)))
	}
	if config.Source == nil {
		config.Source = noSource
	}
	if config.Stored == nil {
		config.Stored = func(uint64, uint64) bool { return false }
	}
	s := &Solver{rule: rule, splits: rule.Splits(), sharing: sharing(rule.Splits()), config: config, proved: state.Heaps, batch: 1}
	if err := state.Check(rule); err != nil {
		return nil, err
	}
	s.held = hold(state, config.Keep, config.Source)
	s.far = newFarReader(config)
	s.ceiling, s.ceilingAt = allValues, state.Heaps
	if state.Ceiling > 0 || state.Heaps == 0 {
		s.ceiling = powerAbove(max(state.Ceiling-1, 0))
	}
	s.setSpace(state.Space, state.Rare)
	return s, nil
}

// Check reports whether the parts of the state contradict each other or the rule.
func (state State) Check(rule game.Octal) error {
	if uint64(len(state.Prefix)) > state.Heaps || uint64(len(state.Window)) > state.Heaps {
		return fmt.Errorf("the state holds more values than its %d heaps", state.Heaps)
	}
	base := state.Heaps - uint64(len(state.Window))
	for n := base; n < uint64(len(state.Prefix)); n++ {
		if state.Prefix[n] != state.Window[n-base] {
			return fmt.Errorf("the prefix and the window disagree at heap %d", n)
		}
	}
	tooLarge := func(v uint16) bool { return state.Ceiling > 0 && int(v) >= state.Ceiling }
	if slices.ContainsFunc(state.Prefix, tooLarge) || slices.ContainsFunc(state.Window, tooLarge) {
		return errors.New("it holds a value that its counts lack")
	}
	if state.Space.Mask == 0 || len(rule.Splits()) == 0 {
		return nil
	}
	kinds, err := state.Space.For(rule)
	if err != nil {
		return err
	}
	last := uint64(0)
	for _, r := range state.Rare {
		if r.Heap <= last || r.Heap >= state.Heaps || kinds.Common(r.Heap, r.Value) {
			return fmt.Errorf("heap %d is wrongly listed as rare", r.Heap)
		}
		last = r.Heap
	}
	if err := checkListed(kinds, state.Rare, 0, state.Prefix); err != nil {
		return err
	}
	return checkListed(kinds, state.Rare, base, state.Window)
}

// checkListed checks that rare lists exactly the rare heaps among values, which start at heap from.
func checkListed(kinds Kinds, rare []checkpoint.Heap, from uint64, values []uint16) error {
	to := from + uint64(len(values))
	listed := slices.DeleteFunc(slices.Clone(rare), func(r checkpoint.Heap) bool { return r.Heap < from || r.Heap >= to })
	if !slices.Equal(listed, kinds.AppendRare(nil, from, values)) {
		return fmt.Errorf("the list of rare heaps disagrees with the values of heaps %d to %d", from, to-1)
	}
	return nil
}

// Heaps is the number of heaps proved.
func (s *Solver) Heaps() uint64 { return s.proved }

// Deepest is the least D such that, at each common heap that this Solver proved by witnesses, every rare value
// below the heap's own is the value of a move that does not split or has a part of at most D.
func (s *Solver) Deepest() uint64 { return s.deepest }

// Advance proves the heaps below to, and hands their values to sink in order. The values are only lent.
func (s *Solver) Advance(ctx context.Context, to uint64, sink func(from uint64, values []uint16) error) error {
	// What an earlier call proposed and did not prove is void.
	s.held.truncate(s.proved)
	for s.proved < to {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.reviseSpace(ctx); err != nil {
			return err
		}
		from := s.proved
		var err error
		if s.sorted == nil {
			err = s.denseRound(ctx, to)
		} else {
			err = s.sparseRound(ctx, to)
		}
		if err == nil && s.proved > from {
			s.raiseCeiling(s.proved)
			err = sink(from, s.held.recent(from, s.proved))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sparseRound proves the heaps that the last round proposed, and meanwhile proposes more.
func (s *Solver) sparseRound(ctx context.Context, to uint64) error {
	if err := s.trim(); err != nil {
		return err
	}
	proposed := s.held.end()
	next, err := s.planBatch(ctx, proposed, min(to, proposed+s.batch))
	if err != nil {
		return err
	}
	s.held.extend(next.to)

	s.reviseParts()
	work := newProof(s, s.proved, proposed)
	var helpers sync.WaitGroup
	if proposed-s.proved >= aloneBelow {
		for i := 1; i < s.config.Threads; i++ {
			seen := s.optionsOf(i)
			helpers.Go(func() { work.share(seen) })
		}
	}
	reached := s.propose(next, s.optionsOf(0))
	work.share(s.optionsOf(0))
	helpers.Wait()
	s.held.truncate(reached)

	slices.Sort(work.open)
	for _, n := range work.open {
		if stands, err := s.settle(ctx, n); err != nil || !stands {
			return err
		}
	}
	s.proved = proposed
	if reached == proposed && proposed < to {
		// Every common value is an option, so only a rare one is left to be this heap's.
		s.held.extend(proposed + 1)
		value, _, err := s.leastMissing(ctx, proposed, math.MaxUint16+1)
		if err != nil {
			return err
		}
		return s.addRare(proposed, value)
	}
	s.batch = min(s.batch+s.batch/2+1, maxBatch, batchMarks/uint64(len(next.shared)+len(next.near)+len(next.far)+1)+1)
	return nil
}

// settle decides a heap that the held values left open, and reports whether its candidate stands.
func (s *Solver) settle(ctx context.Context, n uint64) (stands bool, err error) {
	candidate := int(s.held.recent(n, n+1)[0])
	value, depth, err := s.leastMissing(ctx, n, candidate)
	if err != nil {
		return false, err
	}
	if value == candidate {
		s.deepest = max(s.deepest, depth)
		return true, nil
	}
	return false, s.addRare(n, value)
}

// addRare makes n the last proved heap, with a value that was rare, and voids the proposals after it.
func (s *Solver) addRare(n uint64, value int) error {
	if value > math.MaxUint16 {
		return fmt.Errorf("heap %d: %w", n, ErrValueLimit)
	}
	s.held.truncate(n + 1)
	s.held.recent(n, n+1)[0] = uint16(value)
	s.proved = n + 1
	s.batch = max(1, s.batch/16)
	if n > 0 && !s.makeCommon(value) {
		s.taps = append(s.taps, tap{lag: n, value: uint16(value)})
	}
	return nil
}

// table returns the i-th table of options, making it on first use.
func (s *Solver) table(i int) *table {
	for len(s.tables) <= i {
		s.tables = append(s.tables, new(table))
	}
	return s.tables[i]
}
