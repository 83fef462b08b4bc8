package solver

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/pipeline"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/space"
)

// posing is any set of kernels with the strength of AVX-512, or else of Zen, so that every machine tests the
// proposer's use of both.
type posing struct {
	kernel.Set
	permutes bool
	// uses counts the calls of the kernel that it is strong in.
	uses, rows atomic.Int64
}

func (k *posing) Strengths() kernel.Strengths {
	s := k.Set.Strengths()
	s.QuickPermute, s.QuickNibbles = k.permutes, !k.permutes
	return s
}

func (k *posing) Permute(hit []byte, stride, planes int, classes []byte, at int, taps []kernel.Tap) {
	k.uses.Add(1)
	k.Set.Permute(hit, stride, planes, classes, at, taps)
}

func (k *posing) GatherNibbles(hit []byte, stride int, rows []byte, at int, program []int32, width int) {
	k.uses.Add(1)
	k.Set.GatherNibbles(hit, stride, rows, at, program, width)
}

func (k *posing) Rows(classes, hit []byte, stride, planes int, t *kernel.RowTable, before, after *kernel.Free) uint64 {
	k.rows.Add(1)
	return k.Set.Rows(classes, hit, stride, planes, t, before, after)
}

// usePlanes has a solver propose by planes wherever that is right. The plan sees only the first of `narrowing`
// equal parts of the classes, so it takes too few planes and leaves many outliers.
func usePlanes(s *Solver, kernels kernel.Set, block, narrowing int) {
	planes := func(setting propose.Setting) (propose.Plan, bool) {
		narrow := *setting.Space
		narrow.Share = narrow.Share[:len(narrow.Share)/narrowing]
		setting.Space = &narrow
		return propose.Planes(setting)
	}
	access := s.state.Access()
	access.Kernels = kernels
	s.paths[1] = eager{pipeline.New(access, pipeline.Tuning{Methods: []propose.Method{planes}, LongestBlock: block, Tolerance: math.Inf(1)}, 0)}
}

func TestPlanesMadeByPermutationGiveTheSameValues(t *testing.T) { checkPlanes(t, true) }

func TestPlanesMadeFromNibblesGiveTheSameValues(t *testing.T) { checkPlanes(t, false) }

func checkPlanes(t *testing.T, permutes bool) {
	t.Parallel()
	var rows int64
	check := func(code string, want []uint16, from State) {
		for i, narrowing := range []int{1, 2, 4} {
			r := record{values: slices.Clone(want[:from.Heaps])}
			s := start(t, code, stateAfter(want[:from.Heaps], space.MaskOf(from.Space)), setup{Options: Options{History: &r, Budget: workers(1 + i)}})
			k := &posing{Set: s.kernels, permutes: permutes}
			usePlanes(s, k, 2048>>(2*i), narrowing)
			r.advance(t, s, uint64(len(want)))
			same(t, fmt.Sprintf("%s narrowed %d times", code, narrowing), r.values, want)
			if k.uses.Load() == 0 {
				t.Errorf("%s narrowed %d times: no tap took that way", code, narrowing)
			}
			rows += k.rows.Load()
		}
	}
	for _, c := range []struct {
		code        string
		heaps, more uint64
	}{{"4.045", 20_000, 8000}, {"0.174", 20_000, 8000}, {"4.404", 20_000, 8000}, {"0.167", 20_000, 8000}, {"grundy", 50_000, 5000}, {"0.6", 30_000, 5000}} {
		var r record
		s := start(t, c.code, State{}, setup{})
		s.paths = s.paths[:1]
		r.advance(t, s, c.heaps)
		from := s.State()
		r.advance(t, s, c.heaps+c.more)
		check(c.code, r.values, from)
	}
	// Classes up to 255 and beyond leave some taps that must not permute, since they would make a class of None.
	for i, limit := range []int{512, 1024} {
		o := opening{"0.6", space.Mask{Bits: 0xfffe}, 16_320, limit, 1200, 3000}
		values := o.values(rand.New(rand.NewPCG(5, uint64(i))))
		_, rule := rules(t, o.code)
		check(o.code, extend(rule, slices.Clone(values), 64), stateAfter(values, o.mask))
	}
	if rows == 0 {
		t.Error("no game took its short taps by rows")
	}
}

// One solver keeps its flow through all these stops, but for those that leave it mid-chunk.
func TestAFlowGoesOnAfterAnyStop(t *testing.T) {
	refusal := errors.New("refused")
	for i, code := range []string{"0.106", "0.167", "4.045", "0.376"} {
		const heaps = 70_000
		var want, r record
		want.advance(t, start(t, code, State{}, setup{}), heaps)
		random := rand.New(rand.NewPCG(6, uint64(i)))
		s := start(t, code, State{}, setup{block: 256, Options: Options{History: &r, Budget: workers(3)}})
		for s.Heaps() < heaps {
			ctx, cancel := context.WithCancel(t.Context())
			to := (s.Heaps()/kernel.Lanes + 1 + random.Uint64N(1<<random.IntN(9))) * kernel.Lanes
			if random.IntN(16) == 0 {
				to += random.Uint64N(kernel.Lanes)
			}
			err := s.Advance(ctx, min(to, heaps), func(b Batch) error {
				switch random.IntN(6) {
				case 0:
					return refusal
				case 1:
					cancel()
				}
				return r.take(b)
			})
			cancel()
			if s.Heaps() != uint64(len(r.values)) || s.Heaps() > to || err != nil && !errors.Is(err, refusal) && !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: at %d heaps of %d, with %d delivered: %v", code, s.Heaps(), to, len(r.values), err)
			}
		}
		same(t, code, r.values, want.values)
		st := s.State()
		st.DepthFrom = max(st.DepthFrom, heaps-2000)
		checkDepth(t, ruleOf(s), st, r.values)
	}
}
