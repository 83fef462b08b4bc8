package forecast

import (
	"strings"
	"testing"

	"nimseq/engine"
)

// watch shows a lookout the largest values and the rare heaps at each power of two from 2^12 on.
func watch(t *testing.T, code string, goal uint64, largest []uint16, rareShare float64) string {
	t.Helper()
	l, all := NewLookout(t.TempDir(), Goal{Heaps: goal}, 2<<30), []string{}
	for i, value := range largest {
		heaps := uint64(1) << (12 + i)
		all = append(all, l.See(engine.Progress{Game: parse(t, code), Heaps: heaps, MaxValue: value, RareHeaps: int(rareShare * float64(heaps))})...)
	}
	return strings.Join(all, "\n")
}

func TestALookoutWarnsOnceOfWhatLiesAhead(t *testing.T) {
	// These are the largest values of 0.125.
	largest := []uint16{87, 147, 257, 451, 698, 1085, 1867}
	far := watch(t, "0.125", 1<<27+1, largest, 0.41)
	for _, words := range []string{"no sparse space", "outgrow 65,535", "memory budget of 2.0 GiB"} {
		if strings.Count(far, words) != 1 {
			t.Errorf("want %q once in:\n%s", words, far)
		}
	}
	if near := watch(t, "0.125", 1<<21, largest, 0.41); !strings.Contains(near, "no sparse space") || strings.Contains(near, "\n") {
		t.Errorf("for a near goal:\n%s", near)
	}
	// 0.007 starts much the same, but with half as many rare heaps.
	if none := watch(t, "0.007", 1<<34, largest[:5], 0.21); none != "" {
		t.Errorf("for a game that is getting a sparse space:\n%s", none)
	}
	if none := watch(t, "S(1,1000000)", 1<<34, largest, 0.5); none != "" {
		t.Errorf("for a game that never splits:\n%s", none)
	}
}

func TestALookoutThatMissedTheFirstHeapsRaisesNoFalseAlarm(t *testing.T) {
	// The values of 0.06 reach 65,535 near 2^27, as far as anyone can tell.
	l, all := NewLookout(t.TempDir(), Goal{Heaps: 1 << 24}, 2<<30), ""
	for i, value := range []uint16{513, 775} {
		heaps := 1 << (15 + i)
		all += strings.Join(l.See(engine.Progress{Game: parse(t, "0.06"), Heaps: uint64(heaps), MaxValue: value, RareHeaps: heaps / 3}), "\n")
	}
	if !strings.Contains(all, "no sparse space") || strings.Contains(all, "outgrow") {
		t.Errorf("the warnings are:\n%s", all)
	}
}

func TestALookoutTrustsWhatALongerSearchHasShown(t *testing.T) {
	t.Parallel()
	late := NewLookout(t.TempDir(), Goal{Known: Known{1 << 39, 1286, 48_399_022, 297}}, 128<<20)
	if got := late.See(engine.Progress{Game: parse(t, "grundy"), Heaps: 1 << 20, Sparse: true, RareHeaps: 1273}); len(got) > 0 {
		t.Errorf("a late rare heap ends no run, yet the warnings are %q", got)
	}
	settling := NewLookout(t.TempDir(), Goal{Known: known0244}, 2<<30)
	if got := settling.See(engine.Progress{Game: parse(t, "0.244"), Heaps: 1 << 16, MaxValue: 1604, RareHeaps: 23_104}); len(got) > 0 {
		t.Errorf("0.244 is known to get a sparse space, yet the warnings are %q", got)
	}
}
