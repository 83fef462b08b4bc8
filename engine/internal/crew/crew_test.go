package crew

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"nimseq/engine/budget"
)

var (
	kind = &Kind{Name: "task"}
	four = budget.Share{Workers: 4}
)

func TestATaskFollowsThoseThatItWaitsFor(t *testing.T) {
	const count = 500
	random := rand.New(rand.NewPCG(1, 2))
	var done [count]atomic.Bool
	err := Run(t.Context(), four, func(w *Worker) {
		var tasks [count]*Task
		for i := range tasks {
			before := random.IntN(i + 1)
			tasks[i] = w.Add(kind, func(*Worker) error {
				if before < i && !done[before].Load() {
					t.Errorf("task %d ran before task %d", i, before)
				}
				done[i].Store(true)
				return nil
			}, tasks[before])
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	for i := range done {
		if !done[i].Load() {
			t.Errorf("task %d was left out", i)
		}
	}
}

func TestNothingFollowsATaskThatPanics(t *testing.T) {
	err := Run(t.Context(), four, func(w *Worker) {
		first := w.Add(kind, func(*Worker) error { panic("wrong") })
		w.Add(kind, func(*Worker) error { panic("it went on") }, first)
	})
	if !errors.Is(err, budget.ErrPanic) || err.Error() != "internal error: wrong" {
		t.Errorf("got %v", err)
	}
}

func TestAPoolDoesEachPieceOnce(t *testing.T) {
	for _, pool := range []Pool{{}, NewPool(t.Context(), four)} {
		calls := make([]int, 100)
		pool.Each("piece", len(calls), func(_, piece int) { calls[piece]++ })
		if !slices.Equal(calls, slices.Repeat([]int{1}, len(calls))) {
			t.Errorf("%d workers made the calls %v", pool.Workers(), calls)
		}
	}
}

func TestErrandsStopAtAnErrorUntilItIsTaken(t *testing.T) {
	errands, failure := NewErrands(t.Context(), "errand"), errors.New("failure")
	var order []int
	add := func(i int, err error) {
		errands.Add(func() error {
			order = append(order, i)
			return err
		})
	}
	add(1, nil)
	add(2, failure)
	add(3, nil)
	if err := errands.Wait(); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	add(4, nil)
	if err := errands.Wait(); err != nil {
		t.Error(err)
	}
	if !slices.Equal(order, []int{1, 2, 4}) {
		t.Errorf("the errands done were %v", order)
	}
}
