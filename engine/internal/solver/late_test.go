package solver

import (
	"slices"
	"testing"

	"nimseq/engine/internal/space"
)

// The rare heaps of 0.37301 are among its few with values of 32 or more. Three come just before heap 3,120,000.
func TestTallHeapsStandInForLongScans(t *testing.T) {
	t.Parallel()
	const heaps = 3_120_000
	var r record
	s := start(t, "0.37301", State{}, setup{Options: Options{History: &r}})
	r.advance(t, s, heaps)
	view := s.state.Access().View()
	same(t, "0.37301", r.values, plainly(ruleOf(s), view.Mask, heaps))

	tall := view.Tape.Tall
	var want []space.Rare
	for n, v := range r.values {
		if tall.Covers(v) {
			want = append(want, space.Rare{Heap: uint64(n), Value: v})
		}
	}
	if len(want) == 0 || !slices.Equal(tall.Heaps, want) {
		t.Errorf("the heaps of value %d or more are listed as %v, and are %v", tall.Least, tall.Heaps, want)
	}
	if tall.Known != heaps {
		t.Errorf("the list is known up to heap %d", tall.Known)
	}
	if last := view.Rare[len(view.Rare)-1]; view.Tape.Barren.Heap != last.Heap {
		t.Errorf("the prover's last search in vain is noted as %v, and the last rare heap is %v", view.Tape.Barren, last)
	}
}

func TestASearchOfVoidDraftsCountsForNothing(t *testing.T) {
	t.Parallel()
	var r record
	s := start(t, "0.6", State{}, setup{})
	r.advance(t, s, 100)
	access := s.state.Access()
	access.NoteBarren(space.Rare{Heap: 101})
	if barren := access.View().Tape.Barren; barren.Heap != 0 {
		t.Errorf("%v is noted, though heap 100 is not proved", barren)
	}
}
