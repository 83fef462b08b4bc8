package budget

import (
	"strings"
	"sync/atomic"
	"testing"
)

func TestPartsNeverExceedTheWhole(t *testing.T) {
	for workers := 1; workers < 20; workers++ {
		whole := Budget{Memory: 1001, Workers: workers}
		for jobs := range 25 {
			var sum Budget
			for _, share := range whole.Divide(jobs) {
				if share.Workers == 0 {
					t.Fatalf("%d jobs on %d workers: one has none", jobs, workers)
				}
				sum.Memory, sum.Workers = sum.Memory+share.Memory, sum.Workers+share.Workers
			}
			if sum.Memory > whole.Memory || sum.Workers != workers {
				t.Fatalf("%d jobs make %+v of %+v", jobs, sum, whole)
			}
		}
		if part, rest := whole.Split(uint64(100 * workers)); part.Memory+rest.Memory != whole.Memory {
			t.Fatalf("%+v and %+v are not %+v", part, rest, whole)
		}
	}
}

func TestAPanicOnAWorkerBecomesAnError(t *testing.T) {
	var ran atomic.Int32
	err := Budget{Workers: 3}.Parallel(func(worker int) error {
		if ran.Add(1); worker == 2 {
			panic("out of range")
		}
		return nil
	})
	if ran.Load() != 3 || err == nil || !strings.Contains(err.Error(), "out of range") {
		t.Errorf("%d workers ran, and gave %v", ran.Load(), err)
	}
}
