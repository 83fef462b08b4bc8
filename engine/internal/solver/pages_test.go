package solver

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"nimseq/engine/budget"
	"nimseq/engine/internal/pipeline"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/space"
)

// usePages has a solver propose by planes wherever that is right, and counts the starts with several pages of them.
func usePages(s *Solver, starts *int) {
	planes := func(setting propose.Setting) (propose.Plan, bool) {
		plan, suits := propose.Planes(setting)
		if begin := plan.Start; plan.Optional {
			plan.Start = func(w *propose.Workspace) propose.Proposer {
				proposer := begin(w)
				// An optional plan may have planes in only one of its pages.
				if reflect.ValueOf(proposer).Elem().FieldByName("planePages").Int() > 1 {
					*starts++
				}
				return proposer
			}
		}
		return plan, suits
	}
	tuning := pipeline.Tuning{Methods: []propose.Method{planes}, LongestBlock: 1024, Tolerance: math.Inf(1)}
	s.paths[1] = eager{pipeline.New(s.state.Access(), tuning, 0)}
}

func TestGamesPastOnePageOfClassesEqualTheExactPath(t *testing.T) {
	t.Parallel()
	const opening, heaps = 20_032, 21_200
	for _, code := range []string{"0.416", "0.744"} {
		var want record
		exact := start(t, code, State{}, setup{})
		exact.paths = exact.paths[:1]
		want.advance(t, exact, opening)
		mask := space.MaskOf(exact.Space())
		want.advance(t, exact, heaps)

		goOn := func(opt Options) (starts int) {
			r := record{values: slices.Clone(want.values[:opening])}
			opt.History = &r
			s := start(t, code, stateAfter(want.values[:opening], mask), setup{Options: opt})
			usePages(s, &starts)
			r.advance(t, s, heaps)
			same(t, fmt.Sprintf("%s with %q kernels and %+v", code, opt.Kernels, opt.Budget), r.values, want.values)
			return starts
		}
		for i, kernels := range budget.Kernels() {
			// Only many workers make the portable kernels' planes worth their cost.
			count := 1 + 4*i
			if kernels == "portable" {
				count = 16
			}
			if goOn(Options{Kernels: kernels, Budget: workers(count)}) == 0 {
				t.Errorf("%s with %q kernels never took several pages", code, kernels)
			}
		}
		// A budget that is too small for the pipeline leaves the game to the exact path, and does not end the run.
		if goOn(Options{Budget: budget.Share{Memory: 9 << 20, Workers: 1}}) > 0 {
			t.Errorf("%s took several pages within 9 MiB", code)
		}
	}
}
