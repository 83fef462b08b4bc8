package pipeline

import (
	"testing"

	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// A heap in a band that the ceiling cut would be accepted with some of its rare values untried.
func TestTheCeilingHoldsWholeBands(t *testing.T) {
	for pivot := 1; pivot <= 512; pivot *= 2 {
		v := proved.View{Mask: space.Mask{Bits: uint16(-pivot)}, Counts: [2][]uint64{make([]uint64, 576)}}
		if got := ceiling(&v); got%pivot != 0 || got <= v.Mask.Class(575) {
			t.Errorf("pivot %d: ceiling %d", pivot, got)
		}
	}
}
