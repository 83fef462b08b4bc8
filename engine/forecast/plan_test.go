package forecast

import (
	"math"
	"strings"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/game"
)

func parse(t *testing.T, code string) game.Game {
	t.Helper()
	g, err := game.Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// timed is a trial to 2^18 heaps on a machine that takes `seconds` to reach each heap.
func timed(g game.Game, seconds func(heaps float64) float64) trial {
	t := trial{Report: &engine.Report{Game: g, Space: checkpoint.Space{Heaps: 1 << 18}}}
	for heaps := 0.0; heaps <= 1<<18; heaps += 256 {
		t.samples = append(t.samples, sample{heaps, seconds(heaps)})
	}
	t.took = seconds(1 << 18)
	return t
}

func TestTheGrowthWithoutASparseSpaceIsMeasured(t *testing.T) {
	for _, power := range []float64{0.7, 0.85, 1} {
		seconds := func(heaps float64) float64 { return 5 * math.Pow(heaps/(1<<18), 1+power) }
		tried := timed(parse(t, "0.06"), seconds)
		got := tried.took + integral(tried.costs(shape{heaps: 1 << 18, rare: 1 << 17}), 1<<18, 1<<24)
		if ratio := got / seconds(1<<24); ratio < 0.9 || ratio > 1.1 {
			t.Errorf("a cost that grows as n^%v is foretold %.2f times over", power, ratio)
		}
	}
}

func TestTheChangeToThePhasePathIsNotTakenForGrowth(t *testing.T) {
	// Every split is tried up to heap 2^16, and from there on a heap costs a quarter of that and grows more slowly.
	cost := func(heap float64) float64 {
		if heap < 1<<16 {
			return heap / (1 << 16) * 1e-5
		}
		return math.Pow(heap/(1<<16), 0.65) * 1e-5 / 4
	}
	tried := timed(parse(t, "0.06"), func(heaps float64) float64 { return integral(cost, 0, heaps) })
	got := integral(tried.costs(shape{heaps: 1 << 18, rare: 1 << 17}), 1<<18, 1<<24)
	if ratio := got / integral(cost, 1<<18, 1<<24); ratio < 0.9 || ratio > 1.1 {
		t.Errorf("the time is foretold %.2f times over", ratio)
	}
}

func TestASlowOpeningAndAPauseDoNotCount(t *testing.T) {
	tried := timed(parse(t, "grundy"), func(heaps float64) float64 {
		if heaps > 200_000 {
			return 2.5 + heaps*1e-6
		}
		return min(heaps*1e-4, 2) + heaps*1e-6
	})
	tried.Sparse, tried.Rare = true, []checkpoint.Heap{{Heap: 5}, {Heap: 900}}
	if got := integral(tried.costs(shapeOf(tried.Report)), 0, 1e9); math.Abs(got-1000) > 1 {
		t.Errorf("10^9 heaps at a microsecond take %v seconds", got)
	}
}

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

func TestAKnownLateRareHeapIsForetold(t *testing.T) {
	for memory, want := range map[uint64]int{200 << 20: 1, 2 << 30: 0} {
		if got := NewLookout(t.TempDir(), Goal{Known: Known{LastRareHeap: 48_399_022}}, memory).See(engine.Progress{Game: parse(t, "grundy"), Sparse: true}); len(got) != want {
			t.Errorf("with %d bytes: %q", memory, got)
		}
	}
}

func TestThePlannedMemoryAndDiskWillDo(t *testing.T) {
	for code, heaps := range map[string]uint64{"grundy": 1 << 19, "0.06": 1 << 13, "0.77": 1 << 40, "S(1,1000000)": 5000} {
		g := parse(t, code)
		f, err := Plan(t.Context(), Goal{Game: g, Heaps: heaps}, 0, engine.Tuning{})
		if err != nil || f.Obstacle != "" || f.Seconds <= 0 || f.UsefulThreads < 1 || (f.Period != nil) != (code == "0.77") {
			t.Fatalf("%s: %+v, %v", code, f, err)
		}
		if _, err := engine.Run(t.Context(), engine.Config{Game: &g, Dir: t.TempDir(), Heaps: heaps, Disk: f.Disk, Tuning: engine.Tuning{Memory: f.Memory}}); err != nil {
			t.Errorf("%s within %+v: %v", code, f, err)
		}
	}
}
