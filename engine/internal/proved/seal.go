package proved

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"nimseq/checkpoint"
	"nimseq/engine/internal/tape"
)

// A value may lie in the prefix or the window for a week, and a bit that flips there spoils every later value. So the
// values are hashed as they come, and held against their hashes when they leave the window and before a save.

// FaultError says that a heap's value in memory is wrong, or that of one soon after it.
type FaultError struct {
	checkpoint.Heap
	Reason string
}

func (e *FaultError) Error() string { return fmt.Sprintf("at heap %d %s", e.Heap.Heap, e.Reason) }

// seal is the hash of heaps from to to-1, which straddle no multiple of tape.Edge.
type seal struct {
	from, to uint64
	sum      checkpoint.LeafHash
}

// seals cover consecutive heaps.
type seals struct {
	list []seal
	// last has taken the values of the last seal, which may grow.
	last xxh3.Hasher
}

// add takes the next values.
func (s *seals) add(from uint64, values []uint16) {
	for len(values) > 0 {
		count := min(uint64(len(values)), tape.Edge-from%tape.Edge)
		if len(s.list) == 0 || from%tape.Edge == 0 {
			s.list = append(s.list, seal{from: from})
			s.last.Reset()
		}
		_, _ = s.last.Write(checkpoint.LittleEndian(values[:count])) // a hash takes all that it is given
		last := &s.list[len(s.list)-1]
		last.to, last.sum = from+count, s.last.Sum128().Bytes()
		from, values = from+count, values[count:]
	}
}

// addBatch uses the batch's own hash where that makes a whole seal.
func (s *seals) addBatch(b Batch) {
	if len(b.Values) < tape.Edge || b.Hash == (checkpoint.LeafHash{}) {
		s.add(b.From, b.Values)
		return
	}
	s.list = append(s.list, seal{b.From, b.From + tape.Edge, b.Hash})
}

func checkSeals(list []seal, span func(from, to uint64) []uint16) error {
	for _, one := range list {
		values := span(one.from, one.to)
		if checkpoint.HashLeaf(values) != one.sum {
			return &FaultError{checkpoint.Heap{Heap: one.from, Value: values[0]}, "the values in memory have changed since they were proved"}
		}
	}
	return nil
}

// Check holds all the values in memory against their hashes, and fails with a *FaultError if any has changed.
func (s *State) Check() error {
	t := &s.view.Tape
	if err := checkSeals(s.prefixSeals.list, func(from, to uint64) []uint16 { return t.Prefix[from:to] }); err != nil {
		return err
	}
	return checkSeals(s.windowSeals.list, t.Span)
}

// checkLeaving checks the values that drafts may overwrite once the heaps below `to` are proved, and returns the seals of the rest.
// The window keeps an edge less than it has room for, so no path reads those values any more.
func (s *State) checkLeaving(to uint64) ([]seal, error) {
	v, list := &s.view, s.windowSeals.list
	staying := slices.IndexFunc(list, func(one seal) bool { return one.from+v.Tape.Size() >= to+v.Ahead })
	if staying < 0 {
		staying = len(list)
	}
	return list[staying:], checkSeals(list[:staying], v.Tape.Span)
}

// refill lets `change` move the window's values or add older ones, and seals them anew.
func (s *State) refill(change func() error) error {
	t := &s.view.Tape
	if err := checkSeals(s.windowSeals.list, t.Span); err != nil {
		return err
	}
	err := change()
	s.windowSeals.list = nil
	for n := t.Start(s.view.Heaps); n < s.view.Heaps; {
		values := t.Span(n, s.view.Heaps)
		s.windowSeals.add(n, values)
		n += uint64(len(values))
	}
	return err
}

// lengthenPrefix takes a longer prefix that starts with the present one.
func (s *State) lengthenPrefix(longer []uint16) {
	have := len(s.view.Tape.Prefix)
	s.view.Tape.Prefix = longer
	s.prefixSeals.add(uint64(have), longer[have:])
}
