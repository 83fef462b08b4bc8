package period

import (
	"bytes"
	"context"
	"errors"
	"math/bits"
	"os"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
)

// subtraction gives the values of a subtraction game, far sooner than the general definition.
func subtraction(heaps int, set ...int) []uint16 {
	values := make([]uint16, heaps)
	for n := range values {
		options := uint(0)
		for _, k := range set {
			if k <= n {
				options |= 1 << values[n-k]
			}
		}
		values[n] = uint16(bits.TrailingZeros(^options))
	}
	return values
}

// tiled strings together two tiles in the order of Thue and Morse, so that windows of any length recur.
func tiled(heaps int, even, odd []uint16) []uint16 {
	var values []uint16
	for k := uint(0); len(values) < heaps; k++ {
		values = append(values, [][]uint16{even, odd}[bits.OnesCount(k)%2]...)
	}
	return values[:heaps]
}

// anchoredTile has an anchor in it, of level 0 only.
func anchoredTile(seed uint64) []uint16 {
	for ; ; seed++ {
		tile, found := noise(seed, anchorWidth+400, 4), false
		newFinder(kernel.Available()[0], 0, anchorLow, anchorHigh).add(tile, func(a anchor) { found = a.level() == 0 })
		if found {
			return tile
		}
	}
}

func TestRepetitivePeriodsAreFoundInTime(t *testing.T) {
	const heaps, noisy = 1 << 22, 400_000
	zeros := make([]uint16, 9000)
	// No rule made these values, so without the noise their first repeats would pass for a proof.
	afterNoise := func(values []uint16, p int) []uint16 {
		copy(values, noise(1, noisy, 16))
		return repeatFrom(values, noisy, p)
	}
	for _, c := range []struct {
		name         string
		r            rehearsal
		preperiod, p uint64
	}{
		{"a set", rehearsal{code: "S(150,401,551)", values: subtraction(heaps, 150, 401, 551)}, 0, 135_450},
		{"a set that reaches past a window", rehearsal{code: "S(70,4201,4271)", values: subtraction(heaps, 70, 4201, 4271)}, 0, 588_210},
		{"a set with a long period", rehearsal{code: "S(450,1201,1651)", values: subtraction(heaps, 450, 1201, 1651)}, 0, 1_216_350},
		{"no window of its own, and no anchor", rehearsal{code: "0.77",
			values: afterNoise(tiled(heaps, append(zeros, 1), append(slices.Clone(zeros), 2)), 1_300_003)}, noisy, 1_300_003},
		{"two anchors again and again", rehearsal{code: "0.77",
			values: afterNoise(tiled(heaps, anchoredTile(1), anchoredTile(1000)), 700_001)}, noisy, 700_001},
		{"a short period that keeps failing", rehearsal{code: "0.77",
			values: afterNoise(tiled(heaps, append(make([]uint16, 70_000), 1), append(make([]uint16, 90_000), 1)), 800_011)}, noisy, 800_011},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := c.r.run(t, false)
			got := w.Proved()
			if got == nil || firstMismatch(c.r.values, got.Preperiod, got.Period) >= 0 {
				t.Fatalf("proved %+v", got)
			}
			t.Logf("period %d from %d: provable at %d heaps, proved at %d", got.Period, got.Preperiod, got.Heaps, w.Heaps())
			if got.Preperiod != c.preperiod || got.Period != c.p || w.Heaps() > got.Heaps*5/2+1<<17 {
				t.Errorf("%+v came at %d heaps", got, w.Heaps())
			}
			if resumed := c.r.run(t, true); !bytes.Equal(resumed.Bytes(), w.Bytes()) {
				t.Errorf("a resumed watch differs: at %d heaps it has %+v", resumed.Heaps(), resumed.Proved())
			}
		})
	}
}

func TestTheMarkedWindowIsPickedOnItsReturn(t *testing.T) {
	values := subtraction(1<<20, 1500, 4001, 5501)
	for from := 0; from < len(values); from += trailingHeaps {
		trailing, picked := values[from:][:trailingHeaps], false
		marked := chooseWindow(0, trailing)
		if marked == nil {
			t.Fatalf("no window from heap %d on", from)
		}
		newFinder(kernel.Available()[0], 0, marked.Hash, marked.Hash).add(trailing, func(a anchor) {
			picked = picked || a == anchor{marked.Heap, marked.Fingerprint}
		})
		if !picked {
			t.Errorf("the window at heap %d is dropped", uint64(from)+marked.Heap)
		}
	}
}

// Each process may read only a small part of what the examination takes, and leaves just the watch's bytes.
func TestShortResumesFinishAnExamination(t *testing.T) {
	const heaps, allowance = 1 << 22, 450_000
	g, errStopped := must(game.Parse("0.77")), errors.New("stopped")
	values := repeatFrom(tiled(heaps, noise(1, 300, 16), noise(2, 300, 16)), 900_000, 2*3*170_003)
	examine := func(w *Watch, left int) error {
		w.opening = 1 << 17
		return w.Examine(t.Context(), func(_ context.Context, from, to uint64, sink func([]uint16) error) error {
			for part := range slices.Chunk(values[from:to], 10_000) {
				if left -= len(part); left < 0 {
					return errStopped
				}
				if err := sink(part); err != nil {
					return err
				}
			}
			return nil
		}, checkpoint.Space{Heaps: heaps})
	}
	straight := NewWatch(g)
	straight.Add(values)
	w := must(LoadWatch(g, straight.Bytes()))
	if err := examine(straight, 100*heaps); err != nil || straight.Proved() == nil || straight.Status(0).Exceptions == nil {
		t.Fatalf("in one go: %+v, %v", straight.Status(0), err)
	}
	stoppedLocating := false
	for resumes := 0; examine(w, allowance) != nil; resumes++ {
		if w = must(LoadWatch(g, w.Bytes())); resumes > 300 {
			t.Fatalf("stuck at %+v", w.notes.Progress)
		}
		s := w.Status(0)
		stoppedLocating = stoppedLocating || s.AwaitsProof && s.Candidate == nil
	}
	if !stoppedLocating || w.Status(0).AwaitsProof {
		t.Error("a period should await its proof before it is a candidate, and not once it is proved")
	}
	if !bytes.Equal(w.Bytes(), straight.Bytes()) {
		t.Errorf("got %+v, want %+v", w.Status(0), straight.Status(0))
	}
}

// The first release wrote this state, with a marked window that its finder would never pick.
func TestAReleasedWatchGoesOnToItsProof(t *testing.T) {
	g := must(game.Parse("S(1500,4001,5501)"))
	w := must(LoadWatch(g, must(os.ReadFile("testdata/released.watch"))))
	w.Within(budget.Share{Memory: 4 << 20})
	values := subtraction(1<<25, 1500, 4001, 5501)
	if got := watchUpTo(t, w, values).Proved; got == nil || got.Preperiod != 0 || got.Period != 13_504_500 {
		t.Errorf("proved %+v at %d heaps", got, w.Heaps())
	}
}

func TestTheWatchUsesTheChosenKernels(t *testing.T) {
	w := NewWatch(must(game.Parse("0.106")))
	best := *w
	best.anchors = newFinder(best.kernels, 0, anchorLow, anchorHigh)
	w.Within(budget.Share{Memory: 1 << 30, Kernels: "portable"})
	values := noise(1, 1<<18, 31)
	w.Add(values)
	best.Add(values)
	if w.kernels.Name() != "portable" || !bytes.Equal(w.Bytes(), best.Bytes()) {
		t.Errorf("with the %s kernels the watch differs", w.kernels.Name())
	}
}

func TestHashIsAPolynomial(t *testing.T) {
	values, want := noise(1, 300, 1<<16), uint64(0)
	for n, v := range values {
		want = reduce(mulMod(want, base) + uint64(v))
		if got := extendHash(extendHash(0, values[:n/3]), values[n/3:n+1]); got != want {
			t.Fatalf("%d values: got %#x, want %#x", n+1, got, want)
		}
	}
}
