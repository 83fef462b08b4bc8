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
	width int
	// Each tile's reads fit the first-level cache. Those of `tiles` are programs for kernel.Gather.
	permuted []permutedTile
	tiles    [][]int32
}

// permutedTile is taps for kernel.Permute, which give the options of one page.
type permutedTile struct {
	page int
	taps []kernel.Tap
}

// permutes reports whether a tap reads class bytes. It must not turn the byte None into a class.
func (p *planes) permutes(t space.Tap) bool {
	return p.Kernels.Strengths().QuickPermute && (p.classes.Count > 1 || kernel.None^t.Class >= 8*p.count)
}

// compile sorts the taps into near ones and tiers.
func (p *planes) compile(live *space.Space, leads []int) {
	// A wider near range pays while it holds few of the taps, and so decides few values.
	near := kernel.Lanes
	for p.rows = p.newRowTaps(live); p.rows == nil && near < min(longestNear, max(2*p.block, wideLanes)) && 4*len(live.Lags(0, 2*near)) <= len(live.Taps); {
		near *= 2
	}
	p.near = newNearTaps(p.classes, live, near)

	p.narrow.width, p.wide.width = kernel.Lanes, kernel.Lanes
	if p.block%wideLanes == 0 {
		p.wide.width = wideLanes
	}
	wide := max(near, p.wide.width)
	p.fill(&p.narrow, live.Lags(near, wide))
	longest := live.Reach() + 1
	for i, lead := range leads {
		shortest := max(wide, lead*p.block)
		// The first stage has the far taps too, and the last must be there to clear the options if no other is.
		taps := live.Lags(shortest, longest)
		if len(taps) > 0 || len(p.stages) == 0 && (len(p.Far) > 0 || i == len(leads)-1) {
			p.addStage(lead, taps, len(live.Taps))
		}
		longest = shortest
	}
	p.fill(&p.wide, live.Lags(wide, longest))
	for range p.stages[0].Lead {
		p.hits = append(p.hits, make([]byte, (p.count+1)*hitStride))
	}
}

// addStage gathers some of all the taps so many blocks ahead.
func (p *planes) addStage(lead int, taps []space.Tap, all int) {
	// About half the workers prepare. A stage needs its share of those, and has `lead` blocks for them.
	// More parts take narrower gathers.
	t := tier{width: p.wide.width}
	parts := max(1, (p.Workers/2*len(taps)/max(all, 1)+lead-1)/lead)
	if parts*t.width > p.block {
		t.width = kernel.Lanes
	}
	p.fill(&t, taps)
	p.ahead, p.stages = append(p.ahead, t), append(p.stages, Stage{Lead: lead, Parts: min(parts, p.block/t.width)})
}

func (p *planes) fill(t *tier, taps []space.Tap) {
	for rest := slices.DeleteFunc(slices.Clone(taps), func(t space.Tap) bool { return !p.permutes(t) }); len(rest) > 0; {
		count := p.permutedLength(rest)
		for page := range p.planePages {
			t.permuted = append(t.permuted, permutedTile{page, p.classes.taps(rest[:count], page)})
		}
		rest = rest[count:]
	}
	for taps = slices.DeleteFunc(slices.Clone(taps), p.permutes); len(taps) > 0; {
		count := p.tileLength(taps, t.width)
		t.tiles, taps = append(t.tiles, p.program(taps[:count])), taps[count:]
	}
}

// permutedLength is the number of these taps, from the first on, that are permuted together. Taps that lie far apart
// go a few at a time through a whole block, since the processor fetches ahead only for a few streams.
func (p *planes) permutedLength(taps []space.Tap) int {
	const cacheBytes, least = 32 << 10, 16
	count := 1
	for bytes := 0; count < len(taps) && (count < least || bytes < cacheBytes); count++ {
		bytes += p.classes.Count * min(taps[count].Lag-taps[count-1].Lag, p.block)
	}
	return count
}

// tileLength is the number of these taps, from the first on, that go into one program. A program pays for
// each plane and low class that it writes, so it takes enough to be worth that, even beyond the cache.
func (p *planes) tileLength(taps []space.Tap, width int) int {
	const cacheBytes = 24 << 10
	// Nibble rows have half the loads to a tap, and each group costs twice as much.
	least := 128 * p.fold * p.fold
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
	groups, classes := make([]group, 8*p.count), 8*p.fold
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
			program = kernel.AppendGroup(program, g.target*p.fold*hitStride, g.low, g.offsets)
		}
	}
	return program
}

// apply gives a tier's options to the heaps from..to-1 of a block, and up to the next multiple of its width.
// The block's first heap lies at these places.
func (p *planes) apply(t *tier, at places, hit []byte, from, to int) {
	for _, program := range t.tiles {
		for i := from; i < to; i += t.width {
			if p.fold > 1 {
				p.Kernels.GatherNibbles(hit[i:], hitStride, p.stack.Bytes, at.stack+i, program, t.width)
			} else {
				p.Kernels.Gather(hit[i:], p.stack.Bytes, at.stack+i, program, t.width)
			}
		}
	}
	for _, tile := range t.permuted {
		for i := from; i < to; i += kernel.Lanes {
			p.permute(hit[i:], tile.page, p.classes.Bytes, tile.page*p.classes.Stride+at.classes+i, tile.taps)
		}
	}
}

// permute gives one page of 64 heaps the options that some taps make of class bytes.
func (p *planes) permute(hit []byte, page int, classes []byte, at int, taps []kernel.Tap) {
	// The kernel takes two planes or more, and hit has one to spare.
	p.Kernels.Permute(p.pageOf(hit, page), hitStride, max(p.planesIn(page), 2), classes, at, taps)
}

// places holds a heap's offsets in the two rings.
type places struct{ stack, classes int }

func (p *planes) places(n uint64) places { return places{p.stack.At(n), p.classes.At(n)} }
