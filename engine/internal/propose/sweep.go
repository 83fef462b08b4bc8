package propose

import (
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// Classes come in banks of 64. A ring has a row of bytes for each bank, which holds a heap's class within
// the bank or else None. A tap then feeds one bank of options from one row, through kernel.Permute.
// Only those rows are read, so the work stays in the cache, where a bitset for each class would not.
const (
	// bankSize is the number of classes in a bank, and in a word of a result.
	bankSize = 64
	// sweepHeaps is the most heaps that one call of run takes.
	sweepHeaps = 256

	bankPlanes = bankSize / 8
	// sweepTile is the span of lags whose rows fit the first-level cache.
	sweepTile = 2048
)

// loadBanks fills the ring with the heaps before n.
func loadBanks(r *tape.Ring, t *tape.Tape, mask space.Mask, n uint64) {
	r.Load(t, mask, n, kernel.None, func(at, class int) { r.Bytes[class/bankSize*r.Stride+at] = byte(class % bankSize) })
}

// writeBanks adds the heaps from..to-1, which are common.
func writeBanks(r *tape.Ring, t *tape.Tape, mask space.Mask, from, to uint64) {
	for bank := range r.Rows() {
		row := r.Row(bank, from, to)
		for i, v := range t.Stretch(from, to) {
			class := mask.Class(v)
			if row[i] = kernel.None; class/bankSize == bank {
				row[i] = byte(class % bankSize)
			}
		}
	}
	r.Mirror(from, to)
}

// sweep tries thousands of taps on hundreds of classes.
type sweep struct {
	ring  *tape.Ring
	banks int
	steps []sweepStep
}

type sweepStep struct {
	tile, bank int
	taps       []kernel.Tap
}

// newSweep prepares taps, which are in order of lag, for the first few banks.
func newSweep(r *tape.Ring, banks int, taps []space.Tap) *sweep {
	s := &sweep{ring: r, banks: banks}
	for bank := range banks {
		for _, t := range taps {
			row := bank ^ t.Class/bankSize
			if row >= r.Rows() {
				continue
			}
			if last := len(s.steps) - 1; last < 0 || s.steps[last].bank != bank ||
				s.steps[last].tile < t.Lag/sweepTile && len(s.steps[last].taps) >= 64 && len(s.steps[last].taps)%2 == 0 {
				s.steps = append(s.steps, sweepStep{tile: t.Lag / sweepTile, bank: bank})
			}
			last := &s.steps[len(s.steps)-1]
			last.taps = append(last.taps, kernel.ClassTap(t.Lag-row*r.Stride, uint8(t.Class%bankSize)))
		}
	}
	for i, step := range s.steps {
		if len(step.taps)%2 == 1 {
			s.steps[i].taps = append(s.steps[i].taps, step.taps[0])
		}
	}
	slices.SortStableFunc(s.steps, func(a, b sweepStep) int { return a.tile - b.tile })
	return s
}

// run sets hit[i*words+bank] to the classes of that bank that the taps give to heap from+i, and the
// other words of each heap to 0. The heaps are a multiple of 64.
func (s *sweep) run(k kernel.Set, from, to uint64, hit []uint64, words int) {
	heaps, at := int(to-from), s.ring.At(from)
	group := s.banks * bankPlanes * kernel.Lanes
	bytes := make([]byte, heaps/kernel.Lanes*group)
	for _, step := range s.steps {
		for i := range heaps / kernel.Lanes {
			k.Permute(bytes[i*group+step.bank*bankPlanes*kernel.Lanes:], kernel.Lanes, bankPlanes, s.ring.Bytes, at+i*kernel.Lanes, step.taps)
		}
	}
	clear(hit[:heaps*words])
	for plane := range s.banks * bankPlanes {
		for i := range heaps {
			own := bytes[i/kernel.Lanes*group+plane*kernel.Lanes+i%kernel.Lanes]
			hit[i*words+plane/bankPlanes] |= uint64(own) << (plane % bankPlanes * 8)
		}
	}
}
