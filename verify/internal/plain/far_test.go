package plain

import (
	"context"
	"slices"
	"testing"
)

// Four rare heaps of 0.37301 lie between 300,000 and 760,000, and no more up to 1,200,000. Its witnesses are shallow.
func TestFarValuesAreAskedForOnceAndOwnOutputNever(t *testing.T) {
	t.Parallel()
	const from, to, kept = 760_000, 1_200_000, 1 << 15
	rule, _ := definition(t, "0.37301", 0)
	whole, err := New(rule, State{}, Config{Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	if err := whole.Advance(t.Context(), to, func(uint64, []uint16) error { return nil }); err != nil {
		t.Fatal(err)
	}
	want := whole.held.window
	for _, memory := range []uint64{0, 1 << 19} {
		asked := make([]int, to)
		config := Config{Threads: 1, Keep: kept, Memory: memory, FixedSpace: true}
		config.Source = func(_ context.Context, from uint64, values []uint16) error {
			for i := range copy(values, want[from:]) {
				asked[int(from)+i]++
			}
			return nil
		}
		s, err := New(rule, stateAt(t, rule, want, whole.space, from, kept, kept), config)
		if err != nil {
			t.Fatal(err)
		}
		err = s.Advance(t.Context(), to, func(from uint64, values []uint16) error {
			if !slices.Equal(values, want[from:][:len(values)]) {
				t.Fatalf("memory %d: wrong values from heap %d", memory, from)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if most := slices.Max(asked); most != 1 {
			t.Errorf("memory %d: heap %d is asked for %d times", memory, slices.Index(asked, most), most)
		}
		if own := slices.Index(asked[from-kept:], 1); own >= 0 {
			t.Errorf("memory %d: heap %d is asked for, although the solver has held it", memory, from-kept+own)
		}
		if onDisk := s.far.trail.scratch.slots; (onDisk > 0) != (memory > 0) || onDisk > 2*from/kept {
			t.Errorf("memory %d: the trail takes %d slots on the disk", memory, onDisk)
		}
	}
}

// Heap 1,513 of 0.16 is the first of value 16. No option is so large, so a mask that makes it rare costs no search and no tap.
func TestTheFirstValueWithABitSettlesThatBit(t *testing.T) {
	t.Parallel()
	const first, kept = 1513, 600
	rule, want := definition(t, "0.16", first+1)
	state := stateAt(t, rule, want, Space{Mask: 0xffee}, first, kept, kept)
	state.Ceiling = 16
	s, err := New(rule, state, Config{Threads: 1, Keep: kept})
	if err != nil {
		t.Fatal(err)
	}
	s.held.extend(first + 1)
	value, _, err := s.leastMissing(t.Context(), first, allValues)
	if err != nil || value != 16 {
		t.Fatalf("the value is %d, with error %v", value, err)
	}
	if err := s.addRare(first, value); err != nil {
		t.Fatal(err)
	}
	if s.space.Mask != 0xfffe {
		t.Errorf("the mask is %#x", s.space.Mask)
	}
	if len(s.taps) != len(state.Rare) {
		t.Error("the heap has become a tap")
	}
}
