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

	if known := checkTall(t, s, r.values); known != heaps {
		t.Errorf("the list is known up to heap %d", known)
	}
	if last := view.Rare[len(view.Rare)-1]; view.Tape.Barren.Heap != last.Heap {
		t.Errorf("the prover's last search in vain is noted as %v, and the last rare heap is %v", view.Tape.Barren, last)
	}
}

// The values of 0.5242 reach 32 at a few heaps in a million, and the witnesses of those lie millions deep.
func TestAResumedRunListsTheTallHeapsOfItsPrefix(t *testing.T) {
	t.Parallel()
	const stop, heaps = 40_000_000, 50_000_000
	var want record
	straight := start(t, "0.5242", State{}, setup{Options: Options{History: &want}})
	want.advance(t, straight, stop)
	r, saved := record{values: slices.Clone(want.values)}, straight.State()
	want.advance(t, straight, heaps)

	resumed := start(t, "0.5242", saved, setup{Options: Options{History: &r}})
	r.advance(t, resumed, heaps)
	same(t, "0.5242", r.values, want.values)
	prefix := resumed.state.Access().View().Tape.Prefix
	if known := checkTall(t, resumed, r.values); known != uint64(len(prefix)) || known >= stop {
		t.Errorf("the list is known up to heap %d, and the prefix has %d", known, len(prefix))
	}
}

// checkTall holds the list of tall heaps against the values, and returns the heap at which it ends.
func checkTall(t *testing.T, s *Solver, values []uint16) uint64 {
	t.Helper()
	tall := s.state.Access().View().Tape.Tall
	var want []space.Rare
	for n, v := range values[:tall.Known] {
		if tall.Covers(v) {
			want = append(want, space.Rare{Heap: uint64(n), Value: v})
		}
	}
	if len(want) == 0 || !slices.Equal(tall.Heaps, want) {
		t.Errorf("the heaps of value %d or more are listed as %v, and are %v", tall.Least, tall.Heaps, want)
	}
	return tall.Known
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
