package budget

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestPartsNeverExceedTheWhole(t *testing.T) {
	for _, memory := range []uint64{MinMemory, 40 << 20, 58<<20 - 1, 58 << 20, 1 << 30} {
		for workers := 1; workers < 20; workers++ {
			whole := Request{Memory: memory}.Resolve(0)
			whole.Workers = workers
			for most := range 25 {
				each, jobs := whole.Divide(most)
				if each.Workers == 0 || jobs*each.Workers > workers {
					t.Fatalf("%d jobs have %d workers each, of %d", jobs, each.Workers, workers)
				}
				if each.Memory < leastShare || uint64(jobs)*each.Memory > whole.Memory {
					t.Fatalf("%d jobs have %d bytes each, of %d", jobs, each.Memory, whole.Memory)
				}
				if sum := each.Sub(Solver).Memory + each.Sub(Watch).Memory + each.Sub(Values).Memory; sum > each.Memory {
					t.Fatalf("a run's portions take %d bytes of %d", sum, each.Memory)
				}
			}
		}
	}
}

func TestAShortfallNamesABudgetThatServes(t *testing.T) {
	for seed := range uint64(2000) {
		// The same steps down are taken from either whole.
		descend := func(memory uint64) Share {
			random, s := rand.New(rand.NewPCG(seed, 0)), Request{Memory: memory}.Resolve(0)
			s.Workers = 3
			s, _ = s.Divide(1 + random.IntN(3))
			for range random.IntN(4) {
				s = s.Less(random.Uint64N(40 << 20)).Sub(Portion(1 + random.IntN(32))).Request().Resolve(1)
			}
			return s
		}
		const whole = 100 << 20
		need := descend(whole).Memory + 1 + seed<<16
		short, ok := errors.AsType[*ShortError](descend(whole).Reserve(need))
		if !ok || short.Have != whole {
			t.Fatalf("seed %d: the error is %v", seed, short)
		}
		if err := descend(short.Need).Reserve(need); err != nil {
			t.Fatalf("seed %d: with the %d bytes named: %v", seed, short.Need, err)
		}
	}
}

func TestTheDefaultKeepsToTheLowestLimit(t *testing.T) {
	unknown := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	small, large := memlimit.Limit(1000<<20), memlimit.Limit(64<<30)
	for name, limits := range map[string][]memlimit.Provider{
		"a small container": {small, large}, "a container above the machine": {large, small}, "no container": {unknown, small},
	} {
		if got := safeMemory(limits...); got != 900<<20 {
			t.Errorf("%s: %d bytes", name, got)
		}
	}

	defer func(before func() uint64) { machineMemory = before }(machineMemory)
	machineMemory = func() uint64 { return 60 << 20 }
	for _, c := range [][3]uint64{{0, 0, 60}, {0, 100, 60}, {0, 50, 50}, {100, 50, 100}} {
		if got := (Request{Memory: c[0] << 20}).Resolve(c[1] << 20).Whole(); got != c[2]<<20 {
			t.Errorf("asking for %d MiB with %d stored gives %d, want %d", c[0], c[1], got>>20, c[2])
		}
	}
}

func TestSpareCoresGoToTheGamesThatCanUseThem(t *testing.T) {
	costs := []time.Duration{10, 500, 9000}
	for cores, want := range map[int][]int{3: {1, 1, 1}, 4: {1, 1, 2}, 16: {1, 6, 9}, 200: {2, 17, 30}} {
		if got := DealThreads(costs, cores); !slices.Equal(got, want) {
			t.Errorf("%d cores are dealt as %v, want %v", cores, got, want)
		}
	}
}

func TestAPanicOnAWorkerBecomesAnError(t *testing.T) {
	var ran atomic.Int32
	err := Share{Workers: 3}.Parallel(func(worker int) error {
		ran.Add(1)
		if worker == 2 {
			panic("out of range")
		}
		return nil
	})
	if ran.Load() != 3 {
		t.Errorf("%d workers ran", ran.Load())
	}
	if err == nil || !strings.Contains(err.Error(), "out of range") {
		t.Errorf("the error is %v", err)
	}
}
