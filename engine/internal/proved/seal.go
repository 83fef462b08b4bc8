package proved

import (
	"fmt"
	"hash/crc32"
	"slices"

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
	sum      uint32
}

// seals cover consecutive heaps.
type seals []seal

// with adds the next values.
func (s seals) with(from uint64, values []uint16) seals {
	for len(values) > 0 {
		count := min(uint64(len(values)), tape.Edge-from%tape.Edge)
		if len(s) == 0 || from%tape.Edge == 0 {
			s = append(s, seal{from: from})
		}
		last := &s[len(s)-1]
		last.to, last.sum = from+count, crc32.Update(last.sum, crc32.IEEETable, bytesOf(values[:count]))
		from, values = from+count, values[count:]
	}
	return s
}

func (s seals) check(span func(from, to uint64) []uint16) error {
	for _, one := range s {
		values := span(one.from, one.to)
		if crc32.ChecksumIEEE(bytesOf(values)) != one.sum {
			return &FaultError{checkpoint.Heap{Heap: one.from, Value: values[0]}, "the values in memory have changed since they were proved"}
		}
	}
	return nil
}

// Check holds all the values in memory against their hashes, and fails with a *FaultError if any has changed.
func (s *State) Check() error {
	t := &s.view.Tape
	if err := s.prefixSeals.check(func(from, to uint64) []uint16 { return t.Prefix[from:to] }); err != nil {
		return err
	}
	return s.windowSeals.check(t.Span)
}

// checkLeaving checks the values that drafts may overwrite once the heaps below `to` are proved, and returns the seals of the rest.
// The window keeps an edge less than it has room for, so no path reads those values any more.
func (s *State) checkLeaving(to uint64) (seals, error) {
	v := &s.view
	staying := slices.IndexFunc(s.windowSeals, func(one seal) bool { return one.from+v.Tape.Size() >= to+v.Ahead })
	if staying < 0 {
		staying = len(s.windowSeals)
	}
	return s.windowSeals[staying:], s.windowSeals[:staying].check(v.Tape.Span)
}

// refill lets `change` move the window's values or add older ones, and seals them anew.
func (s *State) refill(change func() error) error {
	t := &s.view.Tape
	if err := s.windowSeals.check(t.Span); err != nil {
		return err
	}
	err := change()
	s.windowSeals = nil
	for n := t.Start(s.view.Heaps); n < s.view.Heaps; {
		values := t.Span(n, s.view.Heaps)
		s.windowSeals = s.windowSeals.with(n, values)
		n += uint64(len(values))
	}
	return err
}

// lengthenPrefix takes a longer prefix that starts with the present one.
func (s *State) lengthenPrefix(longer []uint16) {
	have := len(s.view.Tape.Prefix)
	s.view.Tape.Prefix, s.prefixSeals = longer, s.prefixSeals.with(uint64(have), longer[have:])
}
