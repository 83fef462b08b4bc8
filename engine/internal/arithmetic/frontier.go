package arithmetic

import (
	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/game"
)

// frontier is the theorem for codes that never split. The far options may settle later than the values
// do, so it moves the start on until they have.
func (c *claim) frontier() int {
	latest := len(c.values) - c.period - c.cycleFrom
	for c.holdsTo(c.start + c.cycleFrom) {
		if c.farOptionsRepeat() {
			return c.start + c.cycleFrom
		}
		if c.start == latest {
			break
		}
		c.start = min(2*c.start, latest)
	}
	return 0
}

// farOptionsRepeat reports whether a period adds the saltus to the far options of every residue, and
// fills in all the values below it.
func (c *claim) farOptionsRepeat() bool {
	for residue := range c.cycle {
		before, after := c.farOptions(residue, c.start), c.farOptions(residue, c.start+c.period)
		want := new(bitset.BitSet).FlipRange(0, uint(c.saltus))
		for v := range before.EachSet() {
			want.Set(v + uint(c.saltus))
		}
		if want.SymmetricDifferenceCardinality(after) > 0 {
			return false
		}
	}
	return true
}

// farOptions returns the values that a large heap of some residue has among the heaps below `below`.
func (c *claim) farOptions(residue, below int) *bitset.BitSet {
	options := new(bitset.BitSet)
	for _, m := range c.moves {
		if !c.repeats(m) {
			continue
		}
		for rest := (residue + c.cycle - int(m.Removed)%c.cycle) % c.cycle; rest < below; rest += c.cycle {
			if rest == 0 && m.Leaves&game.LeaveNone != 0 || rest > 0 && m.Leaves&game.LeaveOne != 0 {
				options.Set(uint(c.values[rest]))
			}
		}
	}
	return options
}
