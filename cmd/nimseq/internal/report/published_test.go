package report

import "testing"

func TestTimeToPassAllowsForQuadraticGames(t *testing.T) {
	// From 2^26 to 2^27 the heaps are half as large again, on average, as the one that set the rate.
	steady, slowing := bounds("0.06", 1<<26, 1<<20, true)[0], bounds("0.06", 1<<26, 1<<20, false)[0]
	if int(*steady.SecondsToPass) != 64 || int(*slowing.SecondsToPass) != 96 {
		t.Errorf("got %g s and %g s, want 64 and 96", *steady.SecondsToPass, *slowing.SecondsToPass)
	}
}
