package twice

import "testing"

func TestAReplayGetsOnlyWhatTheSearchLeaves(t *testing.T) {
	for _, c := range []struct {
		name             string
		threads, machine int
		used             float64
		useful, want     int
	}{
		{"few classes", 16, 16, 1.6, 2, 14},
		{"a search that fills the machine", 16, 16, 15, 11, 0},
		{"a search that fills half", 16, 16, 7, 11, 5},
		{"a busy machine", 16, 16, 3, 29, 0},
		{"more threads than cores", 32, 2, 1.9, 29, 0},
		{"more threads than cores, and few classes", 8, 2, 1.6, 2, 6},
	} {
		if got := spareThreads(c.threads, c.machine, c.used, c.useful); got != c.want {
			t.Errorf("%s: %d threads are spare, want %d", c.name, got, c.want)
		}
	}
}
