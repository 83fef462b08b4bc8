package play

import (
	"math/big"
	"math/bits"

	"nimseq/engine/game"
)

// lapSharer shares out whole periods, or laps, among the parts of an option, so that their values have a given xor.
//
// A lap adds a period to a part and the saltus to its value. It may also go to the counters removed, if their
// digit repeats. The laps are chosen from their lowest bit up. All that later bits need to know of earlier ones
// is a few small carries, so dead ends are remembered, and the time is linear in the digits of the heap.
type lapSharer struct {
	*Classes
	// The heap is quotient periods and residue counters.
	quotient *big.Int
	residue  int
	// The value sought is lowValue in the bits that no lap changes, and high above them. A lap adds step to those.
	lowValue uint32
	high     *big.Int
	shift    int
	step     uint64
	// surplus is step * quotient - high, cut to a size that no sum of classes reaches. highResidue is high mod step.
	surplus     int
	highResidue uint64
}

func newLapSharer(c *Classes, heap, value *big.Int) lapSharer {
	l := lapSharer{Classes: c, shift: bits.OnesCount32(c.low)}
	residue := new(big.Int)
	l.quotient, _ = new(big.Int).DivMod(heap, whole(uint64(c.period)), residue)
	l.residue, l.step = int(residue.Int64()), uint64(c.saltus)>>l.shift
	l.lowValue, l.high = uint32(new(big.Int).And(value, whole(uint64(c.low))).Uint64()), new(big.Int).Rsh(value, uint(l.shift))
	surplus := new(big.Int).Mul(l.quotient, whole(l.step))
	surplus.Sub(surplus, l.high)
	l.surplus = surplus.Sign() * int(clamp(new(big.Int).Abs(surplus)))
	l.highResidue = new(big.Int).Mod(l.high, whole(max(l.step, 1))).Uint64()
	return l
}

// removedSlot is the bit of a choice that gives a lap to the counters removed. The bits below it are the parts'.
const removedSlot = 3

// carries is what the bits of the laps below `bit` pass on.
type carries struct {
	bit int
	// values holds each part's value so far, from this bit up, and laps the carry of the sum of the laps.
	values [3]uint64
	laps   int
	// tied says that a part is the same heap as the next, so far.
	tied [2]bool
}

// sharing is the search for one move and one choice of classes.
type sharing struct {
	*lapSharer
	move    game.Move
	classes []int
	// total is the number of laps. free has the bits of the slots that can take them, and choices those that do, by bit.
	total   *big.Int
	free    uint8
	choices []uint8
	dead    map[carries]bool
	yield   func(removed *big.Int, leave []*big.Int) bool
	stopped bool
}

// share yields each option of these classes, whose low bits are right already, until yield returns false.
// The counters that they and the move leave over must be whole periods.
func (l *lapSharer) share(m game.Move, repeats bool, classes []int, yield func(removed *big.Int, leave []*big.Int) bool) {
	var first carries
	var free uint8
	used, sum := int(m.Removed), 0
	for i, class := range classes {
		first.values[i] = uint64(l.values[class]) >> l.shift
		if used, sum = used+class, sum+int(first.values[i]); class >= l.start {
			free |= 1 << i
		}
		if i > 0 {
			first.tied[i-1] = class == classes[i-1]
		}
	}
	if repeats {
		free |= 1 << removedSlot
	}
	// An xor is at most the sum, and one part alone gains whole steps.
	more := (l.residue - used) / l.period
	if l.surplus+sum+more*int(l.step) < 0 && l.step > 0 || len(classes) == 1 && l.step > 0 && uint64(sum)%l.step != l.highResidue {
		return
	}
	if total := new(big.Int).Add(l.quotient, big.NewInt(int64(more))); total.Sign() >= 0 {
		s := sharing{lapSharer: l, move: m, classes: classes, total: total, free: free, dead: map[carries]bool{}, yield: yield}
		s.from(first)
	}
}

// from tries every way on from some carries, and reports whether one led to an option.
func (s *sharing) from(c carries) (found bool) {
	if c.bit == s.total.BitLen() {
		top := new(big.Int).Rsh(s.high, uint(c.bit))
		found = c.laps == 0 && top.Cmp(whole(c.values[0]^c.values[1]^c.values[2])) == 0 && (!s.move.Unequal || c.tied == [2]bool{})
		s.stopped = found && !s.yield(s.option())
		return found
	}
	if s.dead[c] {
		return false
	}
	// Later slots are tried first, so that the first options found have small parts beside one large number.
	for _, choice := range [...]uint8{0, 8, 4, 2, 1, 12, 10, 9, 6, 5, 3, 14, 13, 11, 7, 15} {
		if next, ok := s.after(c, choice); ok && !s.stopped {
			s.choices = append(s.choices[:c.bit], choice)
			found = s.from(next) || found
		}
	}
	s.dead[c] = !found
	return found
}

// after returns the carries once this bit of the laps is set in some slots, and whether sum and xor come right in it.
func (s *sharing) after(c carries, choice uint8) (carries, bool) {
	laps := c.laps + bits.OnesCount8(choice)
	if choice&^s.free != 0 || uint(laps%2) != s.total.Bit(c.bit) {
		return c, false
	}
	xor := uint64(s.high.Bit(c.bit))
	for i := range s.classes {
		value := c.values[i] + uint64(choice>>i&1)*s.step
		xor, c.values[i] = xor^value&1, value>>1
	}
	for i, tied := range c.tied {
		// Of two parts of one class, the second is the first to get a lap, so that no option comes twice.
		pair := choice >> i & 3
		if tied && pair == 1 {
			return c, false
		}
		c.tied[i] = tied && pair != 2
	}
	c.bit, c.laps = c.bit+1, laps>>1
	return c, xor == 0
}

// option returns the counters that the present choices remove, and the heaps that they leave.
func (s *sharing) option() (removed *big.Int, leave []*big.Int) {
	size := func(slot int, least uint64) *big.Int {
		laps := new(big.Int)
		for bit, choice := range s.choices {
			laps.SetBit(laps, bit, uint(choice>>slot&1))
		}
		return laps.Add(laps.Mul(laps, whole(uint64(s.period))), whole(least))
	}
	for i, class := range s.classes {
		leave = append(leave, size(i, uint64(class)))
	}
	return size(removedSlot, s.move.Removed), leave
}
