package forecast

import (
	"math/bits"
	"reflect"
	"testing"
	"time"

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

// ticking is a clock that goes on by a step each time it is read.
func ticking(step time.Duration) func() time.Duration {
	var now time.Duration
	return func() time.Duration {
		now += step
		return now
	}
}

func TestTheSizeOfATrialAndItsVerdictDoNotDependOnTheClock(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"0.167", "0.14"} {
		var first Forecast
		for i, step := range []time.Duration{time.Microsecond, 50 * time.Microsecond} {
			f, err := Plan(t.Context(), Goal{Game: parse(t, code), Heaps: 1 << 22}, Options{Trial: 20 * time.Millisecond, clock: ticking(step)})
			if err != nil {
				t.Fatal(err)
			}
			if f.TrialHeaps < judgedHeaps || bits.OnesCount64(f.TrialHeaps) != 1 {
				t.Errorf("the trial of %s ends at heap %d", code, f.TrialHeaps)
			}
			verdict := Forecast{TrialHeaps: f.TrialHeaps, Memory: f.Memory, Outlook: f.Outlook, Obstacle: f.Obstacle, Warnings: f.Warnings}
			if i == 0 {
				first = verdict
			} else if !reflect.DeepEqual(verdict, first) {
				t.Errorf("%s by a slow clock is\n%+v, and by a fast one\n%+v", code, verdict, first)
			}
		}
	}
}

func TestThePlannedMemoryAndDiskWillDo(t *testing.T) {
	t.Parallel()
	for code, heaps := range map[string]uint64{"grundy": 1 << 19, "0.06": 1 << 13, "0.77": 1 << 40, "S(1,1000000)": 5000} {
		g := parse(t, code)
		f, err := Plan(t.Context(), Goal{Game: g, Heaps: heaps}, Options{clock: ticking(time.Millisecond)})
		switch {
		case err != nil:
			t.Fatalf("%s: %v", code, err)
		case f.Outlook != InReach || f.Seconds.Least <= 0 || f.UsefulThreads < 1:
			t.Errorf("%s has no time, or is not in reach: %+v", code, f)
		case (f.Period != nil) != (code == "0.77"):
			t.Errorf("%s has the period %+v", code, f.Period)
		}
		if _, err := engine.Run(t.Context(), engine.Config{Game: &g, Dir: t.TempDir(), Heaps: heaps, Disk: f.Disk, Tuning: engine.Tuning{Memory: f.Memory}}); err != nil {
			t.Errorf("%s within %+v: %v", code, f, err)
		}
	}
}

func TestARunIsTriedFromItsSaveAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	const heaps = 3_000_000
	g, dir := parse(t, "0.167"), t.TempDir()
	if _, err := engine.Run(t.Context(), engine.Config{Game: &g, Dir: dir, Heaps: heaps}); err != nil {
		t.Fatal(err)
	}
	saved := checkpoint.SavedAt(dir)
	snap, err := checkpoint.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	o := Options{Trial: 20 * time.Millisecond, clock: ticking(time.Millisecond)}
	o.Threads = 1
	f, err := PlanRun(t.Context(), snap, Goal{Game: g, Heaps: 2 * heaps}, o)
	switch {
	case err != nil:
		t.Fatal(err)
	case f.From != heaps || f.TrialHeaps != heaps:
		t.Errorf("it goes on from heap %d, and was tried at %d", f.From, f.TrialHeaps)
	case len(f.Warnings) > 0:
		t.Errorf("it warns %q", f.Warnings)
	case !checkpoint.SavedAt(dir).Equal(saved):
		t.Error("the run was saved again")
	}
	wantWithin(t, f.Replay, 2*f.Seconds.Middle(), 4)
}
