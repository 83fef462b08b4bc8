package engine

import (
	"fmt"

	"nimseq/engine/internal/solver"
)

// noteShortfall says what more memory would gain, when the phase path's lists do not fit.
func (r *run) noteShortfall(s solver.Shortfall) {
	const mebibyte = 1 << 20
	gain := "which makes some games several times as fast"
	if s.Gain > 0 {
		gain = fmt.Sprintf("which has made this game %.1f times as fast", s.Gain)
	}
	r.notify("from heap %d on every split is tried; a memory budget of %d MiB would hold the lists that spare most of them, %s",
		s.Heap, s.Need/mebibyte+1, gain)
}
