package proved

import (
	"slices"
	"testing"

	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// holding makes a state that has these values as its prefix, and has counted them.
func holding(prefix []uint16) *State {
	s := new(State)
	s.view.Heaps, s.view.Tape.Prefix = uint64(len(prefix)), prefix
	s.view.Counts = [2][]uint64{make([]uint64, 32), make([]uint64, 32)}
	for n, v := range prefix {
		s.view.Counts[n&1][v]++
	}
	return s
}

func TestTheTallListStopsAtTheGapAfterThePrefix(t *testing.T) {
	t.Parallel()
	prefix := make([]uint16, tape.Edge)
	prefix[5] = 16
	s := holding(prefix)
	// A second tall heap lies in the gap, and the window has long since gone past it.
	s.view.Heaps = 8 * tape.Edge
	s.view.Counts[0][16]++
	held := &s.view.Tape
	held.Resize(2 * tape.Edge)
	held.Keep, held.Tall.Least = tape.Edge, 16

	s.listTall()
	if want := []space.Rare{{Heap: 5, Value: 16}}; held.Tall.Known != tape.Edge || !slices.Equal(held.Tall.Heaps, want) {
		t.Errorf("the list is %+v, and should be %v up to heap %d", held.Tall, want, tape.Edge)
	}
}

func TestATallListThatGrowsTooLongAsksForAHigherValue(t *testing.T) {
	t.Parallel()
	prefix := slices.Repeat([]uint16{8}, 4*tape.Edge)
	prefix[5], prefix[3*tape.Edge] = 16, 17
	s := holding(prefix)
	tall := &s.view.Tape.Tall
	tall.Least = 8

	s.listTall()
	want := []space.Rare{{Heap: 5, Value: 16}, {Heap: 3 * tape.Edge, Value: 17}}
	if tall.Least != 16 || tall.Known != s.view.Heaps || !slices.Equal(tall.Heaps, want) {
		t.Errorf("%d heaps of value %d or more are listed up to heap %d, and should be %v", len(tall.Heaps), tall.Least, tall.Known, want)
	}
}
