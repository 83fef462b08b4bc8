package propose

import (
	"cmp"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// tileLags is the span of one plane that fits the first-level cache.
const tileLags = 24 << 10

// tier is the taps of one range of lags, none shorter than its width.
type tier struct {
	width    int
	program  []int32      // for kernel.Gather
	permuted []kernel.Tap // for kernel.Permute
}

// permutes reports whether a tap reads class bytes. It must not turn the byte None into a class.
func (p *planes) permutes(t space.Tap) bool {
	return p.Kernels.Strengths().QuickPermute && kernel.None^t.Class >= 8*p.count
}

// compile sorts the taps into near ones, middle tiers and the far tier.
func (p *planes) compile(live *space.Space) {
	widths := []int{kernel.Lanes}
	for width := 256; width <= longestNear && p.block%width == 0; width *= 4 {
		widths = append(widths, width)
	}
	// A wider near range pays while it holds few of the taps, and so decides few values.
	p.crowded = p.newCrowdedTaps(live)
	for p.crowded == nil && len(widths) > 1 && 4*len(live.Lags(0, widths[1])) <= len(live.Taps) {
		widths = widths[1:]
	}
	p.near = newNearTaps(live, widths[0])
	for i, width := range widths {
		end := 2 * p.block
		if i+1 < len(widths) {
			end = widths[i+1]
		}
		p.middle = append(p.middle, p.tier(live.Lags(width, end), width))
	}
	// Two blocks are in hand at a time, so two threads need no parts. More take narrower gathers.
	p.parts = (p.Workers + 1) / 2
	width := widths[len(widths)-1]
	for width > kernel.Lanes && p.parts*width > p.block {
		width /= 4
	}
	p.parts = min(p.parts, p.block/width)
	p.far = p.tier(live.From(2*p.block), width)
}

func (p *planes) tier(taps []space.Tap, width int) tier {
	gathered := slices.DeleteFunc(slices.Clone(taps), p.permutes)
	permuted := slices.DeleteFunc(slices.Clone(taps), func(t space.Tap) bool { return !p.permutes(t) })
	return tier{width, p.program(gathered), paired(permuted)}
}

// apply gives a tier's options to the 64 heaps from the i-th of a block, and at times to more.
func (p *planes) apply(t *tier, b Block, hit []byte, i int) {
	if len(t.program) > 0 && i&(t.width-1) == 0 {
		p.Kernels.Gather(hit[i:], p.stack.Bytes, p.stack.At(b.From)+i, t.program, t.width)
	}
	if len(t.permuted) > 0 {
		p.Kernels.Permute(hit[i:], hitStride, p.count, p.classes.Bytes, p.classes.At(b.From)+i, t.permuted)
	}
}

// program gathers these taps into the planes. It reads one tile of one plane at a time,
// so that the loads hit the first-level cache.
func (p *planes) program(taps []space.Tap) (program []int32) {
	type key struct{ tile, source, target, low int }
	type group struct {
		key
		sources []int32
	}
	var groups []group
	index := map[key]int{}
	for target := range p.count {
		for _, t := range taps {
			source := target ^ t.Class/8
			if source >= p.count {
				continue
			}
			k := key{t.Lag / tileLags, source, target, t.Class % 8}
			if !p.Kernels.Strengths().QuickGather {
				// Scalar loads are too slow to wait for the cache, and do better in a few long groups.
				k.tile, k.source = 0, 0
			}
			if _, ok := index[k]; !ok {
				index[k], groups = len(groups), append(groups, group{key: k})
			}
			g := &groups[index[k]]
			g.sources = append(g.sources, int32(source*p.stack.Stride-t.Lag))
		}
	}
	// Groups of one length in a row keep the inner loop predictable.
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(a.source-b.source, a.tile-b.tile, len(a.sources)-len(b.sources))
	})
	for _, g := range groups {
		program = kernel.AppendGroup(program, g.target*hitStride, g.low, g.sources)
	}
	return program
}
