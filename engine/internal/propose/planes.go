package propose

import (
	"cmp"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

const (
	planeBlock = 2048
	// hitStride leaves room for a wide gather that overshoots a short block.
	hitStride = planeBlock + kernel.Lanes
)

// planes keeps each heap's class one-hot, eight classes to a byte plane. A tap then moves whole
// planes: its class's high bits choose the plane, and its low bits permute each byte.
//
// Taps are sorted by lag into three kinds. Far ones are gathered a block ahead, on any thread. Middle
// ones are gathered in tiers, as widely as their lags allow. Near ones decide few values, so they are
// only compared with the candidates (near.go). The few heaps whose classes are beyond the planes are
// found by a scalar loop, and scatter their options forward (outliers.go).
type planes struct {
	Setting
	count          int // of planes
	block          int
	classes, stack *tape.Ring
	hits           [2][]byte // options found so far, for the blocks in hand
	far            []tier    // one for each part
	middle         []tier
	near           nearTaps
	outliers       outliers
	expansion      *kernel.Expansion
}

// tier is a program for kernel.Gather.
type tier struct {
	width   int
	program []int32
}

// livePlanes returns the number of planes that costs least, or 0 if too many heaps lie beyond any.
func livePlanes(s Setting) int {
	// In loads for each tap: a plane costs 1/64 a heap, and an outlier about 3.
	cost := func(count int) float64 { return float64(count)/64 + 3*s.Beyond(8*count) }
	// No near tap may turn the byte None into a class in the planes.
	most := min(kernel.None, s.Ceiling) / 8
	for _, t := range s.Lags(0, longestNear) {
		if t.Class < 256 {
			most = min(most, max((kernel.None^t.Class)/8, 16))
		}
	}
	best := 1
	for count := 2; count <= most; count++ {
		if cost(count) < cost(best) {
			best = count
		}
	}
	if s.Beyond(8*best) > 0.05 && s.Method != Planes {
		return 0
	}
	return best
}

func planPlanes(s Setting, count int) Plan {
	// Taps that take no class in the planes to another matter only for outliers.
	live := *s.Space
	live.Taps = slices.DeleteFunc(slices.Clone(s.Taps), func(t space.Tap) bool {
		for plane := range count {
			if plane^t.Class/8 < count {
				return false
			}
		}
		return true
	})
	stack := tape.Shape{Rows: count, Reach: live.Reach(), Ahead: 2 * planeBlock}
	classes := tape.Shape{Rows: 1, Reach: longestNear, Ahead: s.Ahead}
	return Plan{Memory: stack.Memory() + classes.Memory() + uint64(s.Reach()/8), Start: func(w *Workspace) Proposer {
		p := &planes{Setting: s, count: count, block: s.blockSize(planeBlock), classes: &w.classes, stack: &w.rows}
		p.classes.Reshape(classes)
		p.stack.Reshape(stack)
		p.load()
		p.compile(&live)
		return p
	}}
}

func (p *planes) load() {
	p.expansion = p.Setting.expansion(0xff)
	for i := range p.hits {
		p.hits[i] = make([]byte, p.count*hitStride)
	}
	p.classes.Load(p.Tape, p.Mask, p.From, kernel.None, func(at, class int) {
		if class < 8*p.count {
			p.classes.Bytes[at] = byte(class)
		}
	})
	p.stack.Load(p.Tape, p.Mask, p.From, 0, func(at, class int) {
		if class < 8*p.count {
			p.stack.Bytes[class/8*p.stack.Stride+at] = 1 << (class % 8)
		}
	})
	p.loadOutliers()
}

func (p *planes) compile(live *space.Space) {
	widths := []int{64}
	for width := 256; width <= 1024 && p.block%width == 0; width *= 4 {
		widths = append(widths, width)
	}
	// A wider near range pays while it holds few of the taps, and so decides few values.
	for len(widths) > 1 && 4*len(live.Lags(0, widths[1])) <= len(live.Taps) {
		widths = widths[1:]
	}
	p.near = newNearTaps(live, widths[0])
	for i, width := range widths {
		end := 2 * p.block
		if i+1 < len(widths) {
			end = widths[i+1]
		}
		if program := p.program(live.Lags(width, end), 0, 1); len(program) > 0 {
			p.middle = append(p.middle, tier{width, program})
		}
	}
	// Two blocks are in hand at a time, so two threads need no parts.
	p.far = make([]tier, min(p.count, (p.Threads+1)/2))
	for part := range p.far {
		p.far[part] = tier{widths[len(widths)-1], p.program(live.From(2*p.block), part, len(p.far))}
	}
}

// program gathers these taps into every parts-th plane. It reads one tile of one plane at a time,
// so that the loads hit the first-level cache.
func (p *planes) program(taps []space.Tap, part, parts int) (program []int32) {
	type key struct{ tile, source, target, low int }
	type group struct {
		key
		sources []int32
	}
	var groups []group
	index := map[key]int{}
	for target := part; target < p.count; target += parts {
		for _, t := range taps {
			source := target ^ t.Class/8
			if source >= p.count {
				continue
			}
			k := key{t.Lag / Tune("tile", 32768), source, target, t.Class % 8}
			if Tune("merge", 0) == 1 {
				k.source = 0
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

func (p *planes) Schedule() Schedule {
	return Schedule{Block: p.block, Parts: []int{len(p.far)}, Lead: len(p.hits)}
}

func (p *planes) Prepare(b Block, _, part int) {
	hit, far := p.hits[b.Index%len(p.hits)], p.far[part]
	for plane := part; plane < p.count; plane += len(p.far) {
		clear(hit[plane*hitStride:][:p.block])
	}
	for i := 0; i < int(b.To-b.From) && len(far.program) > 0; i += far.width {
		p.Kernels.Gather(hit[i:], p.stack.Bytes, p.stack.At(b.From)+i, far.program, far.width)
	}
}

func (p *planes) Propose(b Block) uint64 {
	hit := p.hits[b.Index%len(p.hits)]
	p.outliers.open(b, hit)
	stackAt, classAt := p.stack.At(b.From), p.classes.At(b.From)
	for i := 0; i < int(b.To-b.From); i += kernel.Lanes {
		for _, t := range p.middle {
			if i&(t.width-1) == 0 {
				p.Kernels.Gather(hit[i:], p.stack.Bytes, stackAt+i, t.program, t.width)
			}
		}
		if done := p.settle(b.From+uint64(i), classAt+i, hit[i:]); done < kernel.Lanes {
			return b.From + uint64(i+done)
		}
		p.Kernels.Publish(p.stack.Bytes[stackAt+i:], p.stack.Stride, p.count, p.classes.Bytes[classAt+i:])
	}
	p.classes.Mirror(b.From, b.To)
	p.stack.Mirror(b.From, b.To)
	return b.To
}

func (p *planes) Finish(from, to uint64) ([]byte, int) {
	return p.classes.Row(0, from, to), 8 * p.count
}
