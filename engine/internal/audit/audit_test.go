package audit

import (
	"testing"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
)

// The recheck must pass every true value and refute every false one, in games of each kind.
func TestPlainRecheckIsExact(t *testing.T) {
	for _, code := range []string{"grundy", "0.106", "0.007", "0.06", "0.167", "0.6[1]", "4!.143", "0.3033"} {
		g, err := game.Parse(code)
		if err != nil {
			t.Fatal(err)
		}
		rule, _ := g.Octal()
		s, err := solver.New(rule, solver.State{}, solver.Options{Budget: budget.Request{}.Resolve(0)})
		if err == nil {
			err = s.Advance(t.Context(), 3000, func(solver.Batch) error { return nil })
		}
		if err != nil {
			t.Fatal(err)
		}
		st := s.State()
		st.Prefix = nil
		for _, v := range g.Values(int(st.Heaps)) {
			st.Prefix = append(st.Prefix, uint16(v))
		}
		p := plain{State: st, rule: rule, splits: rule.Splits()}
		for n := uint64(0); n < st.Heaps; n += 1 + n/100 {
			for v := range st.Prefix[n] + 9 {
				if p.refutes(n, v) != (v != st.Prefix[n]) {
					t.Fatalf("%s: value %d at heap %d is misjudged", code, v, n)
				}
			}
		}
	}
}
