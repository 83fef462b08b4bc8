package game

import "testing"

func TestKnownRepetitions(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		game, repeats string
		times         uint64
	}{
		{"0.1146", "0.56", 2}, {"0.0055", "0.45", 2}, {"0.03", "0.3", 2}, {"0.0077", "0.77", 3},
		{"0.77", "0.77", 1}, {"0.161", "0.161", 1}, {"grundy", "grundy", 1}, {"0.3F", "0.3F", 1}, {"S(1,300)", "S(1,300)", 1},
	} {
		g, err := Parse(c.game)
		if err != nil {
			t.Fatal(err)
		}
		other, err := Parse(c.repeats)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := other.Reduced()
		if root := g.Root(); root.Form.String() != want.String() || root.Times != c.times {
			t.Errorf("%s is %s %d times over, want %s %d times", g, root.Form, root.Times, want, c.times)
		}
	}
}

func TestEveryRepetitionHoldsByDefinition(t *testing.T) {
	t.Parallel()
	const heaps = 150
	games, err := Family("?.?????")
	if err != nil {
		t.Fatal(err)
	}
	repetitions, tried := 0, map[string]bool{}
	for _, g := range games {
		form, _ := g.Standard()
		if tried[form.String()] {
			continue
		}
		tried[form.String()] = true
		root := g.Root()
		if root.Times == 1 {
			continue
		}
		repetitions++
		if again := root.Form.Root(); again.Times != 1 || again.Shift != 0 {
			t.Errorf("%s has the root %s, which has the root %+v", g, root.Form, again)
		}
		repeated := root.Form.Values(heaps)
		for n, value := range g.Values(heaps) {
			if want := repeated[root.Heap(uint64(n))]; value != want {
				t.Fatalf("heap %d of %s has value %d, and %+v gives %d", n, g, value, root, want)
			}
		}
	}
	if repetitions < 60 {
		t.Errorf("only %d codes are repetitions", repetitions)
	}
}
