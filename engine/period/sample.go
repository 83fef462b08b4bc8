package period

import (
	"errors"
	"fmt"
	"slices"
)

// sampleHeaps is the length of each range that is held against the range one period on.
const sampleHeaps = 1 << 16

// Try holds a proved period against the bound and a sample of a run's heaps, and returns how many pairs of values it has
// compared. The error says what refutes it. The sample gives the values of heaps from to to-1, or nil to leave them out.
func (s Status) Try(heaps uint64, sample func(from, to uint64) []uint16) (pairs uint64, err error) {
	c := s.Proved
	// The first range starts just before the preperiod, where the values must differ. The second ends with the run.
	first, end := max(c.Preperiod, 1)-1, heaps-c.Period
	second := max(end-min(end, sampleHeaps), first+sampleHeaps)
	for _, from := range []uint64{first, second} {
		to := max(from, min(from+sampleHeaps, end))
		early, late := sample(from, to), sample(from+c.Period, to+c.Period)
		for i := range min(len(early), len(late)) {
			n := from + uint64(i)
			switch {
			case n >= c.Preperiod && early[i] != late[i]:
				return 0, fmt.Errorf("heaps %d and %d have values %d and %d", n, n+c.Period, early[i], late[i])
			case n < c.Preperiod && early[i] == late[i]:
				return 0, fmt.Errorf("that period holds at heap %d too", n)
			}
			pairs++
		}
	}
	if c.Preperiod+c.Period <= s.Bound {
		return 0, fmt.Errorf("the run has shown that preperiod + period is above %d", s.Bound)
	}
	if len(s.Block) == 0 {
		return pairs, nil
	}
	block := sample(c.Preperiod, c.Preperiod+min(c.Period, sampleHeaps))
	if block != nil && !slices.Equal(block, s.Block) {
		return 0, errors.New("the values that it lists for the period are not the run's")
	}
	return pairs, nil
}
