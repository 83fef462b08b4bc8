package propose

import (
	"cmp"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// wideLanes is the most heaps whose sums fit the registers.
const wideLanes = 256

// tier is the taps of one range of lags, none shorter than its width.
type tier struct {
	width    int
	permuted []kernel.Tap // for kernel.Permute
	// tiles are programs for kernel.Gather. What each reads fits the first-level cache.
	tiles [][]int32
}

// permutes reports whether a tap reads class bytes. It must not turn the byte None into a class.
func (p *planes) permutes(t space.Tap) bool {
	return p.Kernels.Strengths().QuickPermute && kernel.None^t.Class >= 8*p.count
}

// compile sorts the taps into near ones and three tiers.
func (p *planes) compile(live *space.Space) {
	// A wider near range pays while it holds few of the taps, and so decides few values.
	near := kernel.Lanes
	for p.rows = p.newRowTaps(live); p.rows == nil && near < longestNear && 4*len(live.Lags(0, 2*near)) <= len(live.Taps); {
		near *= 2
	}
	p.near = newNearTaps(live, near)

	p.narrow.width, p.wide.width = kernel.Lanes, kernel.Lanes
	if p.block%wideLanes == 0 {
		p.wide.width = wideLanes
	}
	// Two blocks are in hand at a time, so two workers need no parts. More take narrower gathers.
	p.far.width, p.parts = p.wide.width, (p.Workers+1)/2
	if p.parts*p.far.width > p.block {
		p.far.width = kernel.Lanes
	}
	p.parts = min(p.parts, p.block/p.far.width)

	wide, far := max(near, p.wide.width), max(near, 2*p.block)
	p.fill(&p.narrow, live.Lags(near, wide))
	p.fill(&p.wide, live.Lags(wide, far))
	p.fill(&p.far, live.From(far))
}

func (p *planes) fill(t *tier, taps []space.Tap) {
	t.permuted = paired(classTaps(slices.DeleteFunc(slices.Clone(taps), func(t space.Tap) bool { return !p.permutes(t) })))
	for taps = slices.DeleteFunc(slices.Clone(taps), p.permutes); len(taps) > 0; {
		count := p.tileLength(taps, t.width)
		t.tiles, taps = append(t.tiles, p.program(taps[:count])), taps[count:]
	}
}

// tileLength is the number of these taps, from the first on, that go into one program. A program pays for
// each plane and low class that it writes, so it takes enough to be worth that, even beyond the cache.
func (p *planes) tileLength(taps []space.Tap, width int) int {
	const cacheBytes = 24 << 10
	// Nibble rows have half the loads to a tap, and each group costs twice as much.
	least := 128 * p.fold() * p.fold()
	count := 1
	for count < len(taps) && (count < least || p.stacked*(taps[count].Lag-taps[0].Lag+width) <= cacheBytes) {
		count++
	}
	if len(taps)-count < least/2 || !p.Kernels.Strengths().QuickGather {
		return len(taps)
	}
	return count
}

// program gathers these taps into the planes. Those whose classes share their low bits are flipped together.
func (p *planes) program(taps []space.Tap) (program []int32) {
	type group struct {
		target, low int
		offsets     []int32
	}
	groups, classes := make([]group, 8*p.count), 8*p.fold()
	for target := range p.stacked {
		for _, t := range taps {
			if row := target ^ t.Class/classes; row < p.stacked {
				g := &groups[classes*target+t.Class%classes]
				*g = group{target, t.Class % classes, append(g.offsets, int32(row*p.stack.Stride-t.Lag))}
			}
		}
	}
	// Groups of one length in a row keep the inner loop predictable.
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(len(a.offsets), len(b.offsets)) })
	for _, g := range groups {
		if len(g.offsets) > 0 {
			program = kernel.AppendGroup(program, g.target*p.fold()*hitStride, g.low, g.offsets)
		}
	}
	return program
}

// apply gives a tier's options to the heaps from..to-1 of a block, and up to the next multiple of its width.
// The block's first heap lies at these places.
func (p *planes) apply(t *tier, at places, hit []byte, from, to int) {
	for _, program := range t.tiles {
		for i := from; i < to; i += t.width {
			if p.fold() > 1 {
				p.Kernels.GatherNibbles(hit[i:], hitStride, p.stack.Bytes, at.stack+i, program, t.width)
			} else {
				p.Kernels.Gather(hit[i:], p.stack.Bytes, at.stack+i, program, t.width)
			}
		}
	}
	for i := from; i < to && len(t.permuted) > 0; i += kernel.Lanes {
		p.Kernels.Permute(hit[i:], hitStride, p.count, p.classes.Bytes, at.classes+i, t.permuted)
	}
}

// places holds a heap's offsets in the two rings.
type places struct{ stack, classes int }

func (p *planes) places(n uint64) places { return places{p.stack.At(n), p.classes.At(n)} }
