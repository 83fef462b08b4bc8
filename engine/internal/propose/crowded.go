package propose

import (
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// crowdedTaps holds the taps that read the 64 heaps in hand, for a game where they decide so many
// values that comparing would redo most lanes. They are tried outright instead.
type crowdedTaps struct {
	// Heaps are finished `step` at a time, after the taps with at least that lag are permuted.
	step     int
	permuted []kernel.Tap
	scalar   []kernel.Tap
	// oneHot is the set of each class byte, among the first 128 classes.
	oneHot [2][256]uint64
}

// newCrowdedTaps returns nil if the short lags are few, or the classes too many.
func (p *planes) newCrowdedTaps(live *space.Space) *crowdedTaps {
	if p.count > 16 || 12*len(live.Lags(0, kernel.Lanes)) < len(live.Taps) {
		return nil
	}
	c := &crowdedTaps{step: kernel.Lanes}
	if p.Kernels.Strengths().QuickPermute {
		c.step = 16
	}
	c.permuted, c.scalar = paired(live.Lags(c.step, kernel.Lanes)), classTaps(live.Lags(0, c.step))
	for class := range 128 {
		c.oneHot[class/64][class] = 1 << (class % 64)
	}
	return c
}

// settleCrowded is settle for crowded taps.
func (p *planes) settleCrowded(n uint64, at int, hit []byte) int {
	c, bytes := p.crowded, p.classes.Bytes
	l := lanes{first: n, classes: bytes[at : at+kernel.Lanes], values: p.Tape.Span(n, n+kernel.Lanes)}
	// A heap that is not finished must give nothing.
	for lane := range l.classes {
		l.classes[lane] = kernel.None
	}
	for lane := range kernel.Lanes {
		if lane&(c.step-1) == 0 && len(c.permuted) > 0 {
			p.Kernels.Permute(hit, hitStride, p.count, bytes, at, c.permuted)
		}
		class := c.mex((*[15*hitStride + 1]byte)(hit[lane:]), (*[256]byte)(bytes[at+lane-256:]))
		if class >= 8*p.count {
			if class, _ = p.beyond(&l, lane); class >= p.Ceiling {
				return lane
			}
		}
		l.classes[lane] = byte(min(class, kernel.None))
	}
	p.writeValues(&l)
	return kernel.Lanes
}

// mex finishes one heap, given its bytes in 16 planes and the class bytes before it.
func (c *crowdedTaps) mex(hit *[15*hitStride + 1]byte, before *[256]byte) int {
	const s = hitStride
	low := uint64(hit[0]) | uint64(hit[s])<<8 | uint64(hit[2*s])<<16 | uint64(hit[3*s])<<24 |
		uint64(hit[4*s])<<32 | uint64(hit[5*s])<<40 | uint64(hit[6*s])<<48 | uint64(hit[7*s])<<56
	for _, t := range c.scalar {
		low |= c.oneHot[0][before[uint8(t.Offset)]^uint8(t.Xor)]
	}
	if ^low != 0 {
		return bits.TrailingZeros64(^low)
	}
	var high uint64
	for plane := 15; plane >= 8; plane-- {
		high = high<<8 | uint64(hit[plane*s])
	}
	for _, t := range c.scalar {
		high |= c.oneHot[1][before[uint8(t.Offset)]^uint8(t.Xor)]
	}
	return 64 + bits.TrailingZeros64(^high)
}
