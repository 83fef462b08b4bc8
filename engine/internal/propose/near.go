package propose

import (
	"bytes"
	"math/bits"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// longestNear bounds the lags of near taps.
const longestNear = 1024

// nearTaps holds the taps that planes compares with candidates, in the forms that the kernels want.
type nearTaps struct {
	// Inner taps read the 64 heaps in hand, and outer ones only finished heaps. Each page has its own list.
	inner, outer [mostPages][]kernel.Tap
	// Patterns lay the taps' classes out by lag, with as many layers as one lag has taps. backward
	// runs from the longest lag down to 1; forward runs from lag -64 up to 63.
	backward, forward []pattern
}

// pattern is what kernel.Match takes. All its taps have their classes in one page.
type pattern struct {
	page          int
	classes, gaps []byte
}

func newPattern(page, size int) pattern {
	return pattern{page, make([]byte, size), bytes.Repeat([]byte{1}, size)}
}

// lay puts a tap's class at a place in the first of its page's patterns that has a gap there, or in a new one.
func lay(patterns []pattern, size, place, page int, class byte) []pattern {
	i := slices.IndexFunc(patterns, func(p pattern) bool { return p.page == page && p.gaps[place] != 0 })
	if i < 0 {
		i, patterns = len(patterns), append(patterns, newPattern(page, size))
	}
	patterns[i].classes[place], patterns[i].gaps[place] = class, 0
	return patterns
}

func newNearTaps(c classBytes, live *space.Space, reach int) (n nearTaps) {
	for page := range c.Count {
		n.inner[page], n.outer[page] = c.taps(live.Lags(0, kernel.Lanes), page), c.taps(live.Lags(kernel.Lanes, reach), page)
	}
	for _, t := range live.Lags(0, reach) {
		n.backward = lay(n.backward, reach, reach-t.Lag, c.Of(t.Class), c.Byte(t.Class))
		if t.Lag < kernel.Lanes {
			n.forward = lay(n.forward, 2*kernel.Lanes, kernel.Lanes+t.Lag, c.Of(t.Class), c.Byte(t.Class))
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
	for doubted := p.guess(at, hit); doubted != 0; {
		lane := bits.TrailingZeros64(doubted)
		class := p.redo(at, lane, 0, hit)
		if class == 8*p.count {
			var reached uint64
			if class, reached = p.beyond(n+uint64(lane), at+lane); class >= p.end {
				return lane
			}
			doubted |= reached
		}
		p.classes.put(at+lane, class)
		doubted = (doubted | p.givenBy(at, lane, class)) & (^uint64(1) << lane)
	}
	return kernel.Lanes
}

// guess writes a class for each of 64 heaps, and returns the lanes in doubt.
func (p *planes) guess(at int, hit []byte) (doubted uint64) {
	const worthAnotherRound = 4
	var inPage [mostPages]uint64
	for {
		full := p.leastUnhit(&inPage, at, hit)
		clashing := p.clashing(&inPage, at, &p.near.outer)
		for page := range p.planePages {
			classes, hit := p.classes.lanes(page, at), p.pageOf(hit, page)
			for rest := clashing & inPage[page]; rest != 0; rest &= rest - 1 {
				lane := bits.TrailingZeros64(rest)
				strike(hit, lane, int(classes[lane]))
			}
		}
		if bits.OnesCount64(clashing) < worthAnotherRound {
			return full | clashing | p.clashing(&inPage, at, &p.near.inner)
		}
	}
}

// leastUnhit gives each of 64 heaps its least class that is not hit, and notes which lanes went to each page.
// It returns those with none.
func (p *planes) leastUnhit(inPage *[mostPages]uint64, at int, hit []byte) (full uint64) {
	full = ^uint64(0)
	for page := p.planePages; page < p.classes.Count; page++ {
		blankLanes(p.classes.lanes(page, at), full)
	}
	for page := range p.planePages {
		classes := p.classes.lanes(page, at)
		none := p.Kernels.Mex(classes, p.pageOf(hit, page), hitStride, p.planesIn(page))
		blankLanes(classes, ^full)
		inPage[page], full = full&^none, full&none
	}
	return full
}

// clashing returns the lanes whose class one of these taps gives.
func (p *planes) clashing(inPage *[mostPages]uint64, at int, taps *[mostPages][]kernel.Tap) (lanes uint64) {
	for page := range p.planePages {
		if inPage[page] != 0 {
			lanes |= p.Kernels.Clash(p.classes.Bytes, page*p.classes.Stride+at, taps[page]) & inPage[page]
		}
	}
	return lanes
}

// givenBy returns the lanes whose class a tap makes of this lane's, and perhaps some others.
func (p *planes) givenBy(at, lane, class int) (lanes uint64) {
	c := p.classes
	for i := range p.near.forward {
		f := &p.near.forward[i]
		if page := c.Of(class) ^ f.page; page < c.Count {
			lanes |= p.Kernels.Match(f.classes[kernel.Lanes-lane:][:kernel.Lanes], f.gaps[kernel.Lanes-lane:], c.lanes(page, at), c.Byte(class))
		}
	}
	return lanes
}

// strike notes that a heap has an option of this class.
func strike(hit []byte, heap, class int) { hit[class>>3*hitStride+heap] |= 1 << (class & 7) }

// redo returns the least class of one lane, from a plane on, that is neither hit nor given by a near tap;
// or else the first class beyond the planes.
func (p *planes) redo(at, lane, firstPlane int, hit []byte) int {
	for plane := firstPlane; plane < p.count; plane++ {
		for free := ^hit[plane*hitStride+lane]; free != 0; free &= free - 1 {
			class := 8*plane + bits.TrailingZeros8(free)
			if !p.nearTapGives(at+lane, class) {
				return class
			}
		}
	}
	return 8 * p.count
}

func (p *planes) nearTapGives(at, class int) bool {
	c := p.classes
	for i := range p.near.backward {
		b := &p.near.backward[i]
		page := c.Of(class) ^ b.page
		if page < c.Count && p.Kernels.Match(b.classes, b.gaps, c.Bytes[page*c.Stride+at-len(b.classes):], c.Byte(class)) != 0 {
			return true
		}
	}
	return false
}
