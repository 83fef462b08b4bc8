package twice

import (
	"testing"

	"nimseq/engine"
	"nimseq/engine/game"
)

func TestAgainReturnsWhatTwoComputationsAgreeOn(t *testing.T) {
	for _, code := range []string{"0.156", "0.6"} {
		g, err := game.Parse(code)
		if err != nil {
			t.Fatal(err)
		}
		searches := 0
		search := func() (*engine.Report, error) {
			searches++
			return engine.Find(t.Context(), g, engine.FindConfig{Heaps: 1 << 14})
		}
		spoiled := func() (*engine.Report, error) {
			r := must(search())
			r.Totals.Digest[searches] ^= 1
			if r.Proved != nil {
				r.Proved.Preperiod += uint64(searches)
			}
			return r, nil
		}

		right := must(search())
		if must(Again(right, search)); searches != 2 {
			t.Errorf("%s: %d searches, where the second agreed", code, searches)
		}
		wrong := must(spoiled())
		got := must(Again(wrong, search))
		if agree(got, wrong) || !agree(got, right) {
			t.Errorf("%s: a wrong first search was not outvoted", code)
		}
		if _, err := Again(wrong, spoiled); err == nil {
			t.Errorf("%s: three different results gave no error", code)
		}
	}
}
