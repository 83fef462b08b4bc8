package solver

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/budget"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// With a window of one edge, every rare heap beyond it is far, and its taps read through cursors.
// With a small budget they are far too, and the window holds their trail.
func TestFarTapsStoppedAnywhereEqualThePlainMethod(t *testing.T) {
	t.Parallel()
	games := []struct {
		code, kind string
		heaps      uint64
	}{
		{"0.37301", "by position, rare heaps that keep coming", 1_200_000},
		{"0.376", "two splitting digits", 250_000},
		{"grundy", "unequal parts, outliers", 170_000},
	}
	for i, g := range games {
		t.Run(g.code+" "+g.kind, func(t *testing.T) {
			t.Parallel()
			if testing.Short() && i > 0 {
				t.Skip("slow")
			}
			var straight record
			reference := start(t, g.code, State{}, setup{})
			straight.advance(t, reference, g.heaps)
			want := reference.Space()
			same(t, "straight", straight.values, plainly(ruleOf(reference), space.MaskOf(want), int(g.heaps)))

			var r record
			var st State
			random := rand.New(rand.NewPCG(3, uint64(i)))
			streamed := false
			for stop := 0; st.Heaps < g.heaps; stop++ {
				opt := setup{Options: Options{
					Kernels: budget.Kernels()[random.IntN(len(budget.Kernels()))], Skew: random.Uint64N(2000),
					Budget: workers(1 + random.IntN(3)), History: &r, HistoryKeepsUp: random.IntN(2) == 0,
				}}
				if stop%2 == 0 {
					opt.Limits.Window = tape.Edge
				} else {
					opt.Budget = budget.Share{Memory: 20 << 20, Workers: 1}
				}
				s := start(t, g.code, st, opt)
				r.advance(t, s, min(g.heaps, st.Heaps+1+random.Uint64N(g.heaps/5)))
				same(t, fmt.Sprintf("stop %d with %+v", stop, opt), r.values, straight.values)
				st = s.State()
				streamed = streamed || s.Trail().Streamed
			}
			if !slices.Equal(st.Rare, want.Rare) {
				t.Errorf("the rare heaps are %v, and a straight run's %v", st.Rare, want.Rare)
			}
			if !streamed {
				t.Errorf("no far tap read through a cursor: the last rare heap is %d", lastRare(reference))
			}
		})
	}
}
