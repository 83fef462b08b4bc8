package propose

import (
	"bytes"
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// longestNear bounds the lags of near taps.
const longestNear = 1024

// nearTaps holds the taps that planes compares with candidates, in the forms that the kernels want.
type nearTaps struct {
	// Inner taps read the 64 heaps in hand, and outer ones only finished heaps.
	inner, outer []kernel.Tap
	// Patterns lay the taps' classes out by lag, with as many layers as one lag has taps. backward
	// runs from the longest lag down to 1; forward runs from lag -64 up to 63.
	backward, forward []pattern
}

// pattern is what kernel.Match takes.
type pattern struct{ classes, gaps []byte }

func newPattern(size int) pattern { return pattern{make([]byte, size), bytes.Repeat([]byte{1}, size)} }

func (p pattern) set(i, class int) { p.classes[i], p.gaps[i] = byte(class), 0 }

func newNearTaps(live *space.Space, reach int) nearTaps {
	n := nearTaps{inner: paired(classTaps(live.Lags(0, kernel.Lanes))), outer: paired(classTaps(live.Lags(kernel.Lanes, reach)))}
	layer, previous := 0, 0
	for _, t := range live.Lags(0, reach) {
		if layer++; t.Lag != previous {
			layer, previous = 0, t.Lag
		}
		if layer == len(n.backward) {
			n.backward = append(n.backward, newPattern(reach))
			n.forward = append(n.forward, newPattern(2*kernel.Lanes))
		}
		n.backward[layer].set(reach-t.Lag, t.Class)
		if t.Lag < kernel.Lanes {
			n.forward[layer].set(kernel.Lanes+t.Lag, t.Class)
		}
	}
	return n
}

// settle finishes the 64 heaps from n on, given their options from all but the near taps. It returns
// how many it finished.
//
// It takes each heap's least class not yet hit, and asks which of those a near tap gives. A lane that
// might be wrong is doubted. Doubted lanes are redone one by one, in order; each change casts doubt on
// the later lanes whose class it gives. So a lane that was never doubted has been tried against the
// final class of every tap's source.
func (p *planes) settle(n uint64, at int, hit []byte) int {
	const worthAnotherRound = 4
	k, classes := p.Kernels, p.classes.Bytes[at:at+kernel.Lanes]
	var doubted uint64
	for {
		full := k.Mex(classes, hit, hitStride, p.count)
		clashing := k.Clash(p.classes.Bytes, at, p.near.outer) &^ full
		if bits.OnesCount64(clashing) < worthAnotherRound {
			doubted = full | clashing | k.Clash(p.classes.Bytes, at, p.near.inner)
			break
		}
		for ; clashing != 0; clashing &= clashing - 1 {
			lane := bits.TrailingZeros64(clashing)
			strike(hit, lane, int(classes[lane]))
		}
	}

	l := lanes{first: n, classes: classes, values: p.Tape.Span(n, n+kernel.Lanes)}
	for doubted != 0 {
		lane := bits.TrailingZeros64(doubted)
		class := p.redo(at, lane, 0, hit)
		if class == 8*p.count {
			var reached uint64
			if class, reached = p.beyond(&l, lane); class >= p.Ceiling {
				return lane
			}
			doubted |= reached
		}
		classes[lane] = byte(min(class, kernel.None))
		for _, f := range p.near.forward {
			doubted |= k.Match(f.classes[kernel.Lanes-lane:][:kernel.Lanes], f.gaps[kernel.Lanes-lane:], classes, classes[lane])
		}
		doubted &= ^uint64(1) << lane
	}
	p.writeValues(&l)
	return kernel.Lanes
}

// lanes is the 64 heaps in hand.
type lanes struct {
	first   uint64
	classes []byte
	values  []uint16
	written int // of the values
}

func (p *planes) writeBelow(l *lanes, end int) {
	for ; l.written < end; l.written++ {
		l.values[l.written] = p.Value(int(l.classes[l.written]), l.first+uint64(l.written))
	}
}

// writeValues puts the finished lanes on the tape.
func (p *planes) writeValues(l *lanes) {
	if l.written == 0 {
		p.Kernels.Expand(l.values, l.classes, p.expansion)
	} else {
		p.writeBelow(l, kernel.Lanes)
	}
}

// beyond finishes a lane whose classes within the planes are all hit. It returns the lane's class, and
// the later lanes to which it gave options.
func (p *planes) beyond(l *lanes, lane int) (class int, reached uint64) {
	n := l.first + uint64(lane)
	p.writeBelow(l, lane)
	if class = p.plainMex(n); class >= p.Ceiling {
		return class, 0
	}
	l.values[lane] = p.Value(class, n)
	l.written++
	return class, p.scatter(n, class)
}

// strike notes that a heap has an option of this class.
func strike(hit []byte, heap, class int) { hit[class>>3*hitStride+heap] |= 1 << (class & 7) }

// redo returns the least class of one lane, from a plane on, that is neither hit nor given by a near tap;
// or else the first class beyond the planes.
func (p *planes) redo(at, lane, firstPlane int, hit []byte) int {
	for plane := firstPlane; plane < p.count; plane++ {
	candidates:
		for free := ^hit[plane*hitStride+lane]; free != 0; free &= free - 1 {
			class := byte(8*plane + bits.TrailingZeros8(free))
			for _, b := range p.near.backward {
				if p.Kernels.Match(b.classes, b.gaps, p.classes.Bytes[at+lane-len(b.classes):], class) != 0 {
					continue candidates
				}
			}
			return int(class)
		}
	}
	return 8 * p.count
}
