package propose

import (
	"math"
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
// Where byte shuffles are quicker than loads, the stack holds nibble rows, each of which stands for two planes.
// Where byte permutations are fast, it is cheaper still to make the planes anew from the class bytes.
//
// Taps are sorted by lag into three kinds. Far ones are gathered a block ahead, on any thread. Middle
// ones are gathered in tiers, as widely as their lags allow. Near ones decide few values, so they are
// only compared with the candidates (near.go), unless they are many (rows.go).
// The few heaps whose classes are beyond the planes are
// found by a scalar loop, and scatter their options forward (outliers.go).
type planes struct {
	Setting
	count          int // of planes
	stacked        int // rows in the stack: none if no tap reads them
	publish        tape.Publisher
	block          int
	classes, stack *tape.Ring
	hits           [2][]byte // options found so far, for the blocks in hand
	// The narrow and wide tiers are gathered in order, and the far one ahead, in parts.
	narrow, wide, far tier
	parts             int
	near              nearTaps
	rows              *rowTaps // nil unless it stands in for near
	outliers          outliers
	expansion         *kernel.Expansion
}

// livePlanes returns the number of planes that costs least, or 0 if too many heaps lie beyond any.
func livePlanes(s Setting) int {
	// Costs are for each heap and tap, in about nanoseconds. Outliers take their time in the sequential step,
	// which keeps more workers waiting.
	outlierCost := float64(min(max(s.Workers, 2), 8))
	planeCost := 0.5 / float64(s.Kernels.Strengths().VectorBytes)
	if s.Kernels.Strengths().QuickPermute {
		planeCost /= 2
	} else if s.fold() > 1 {
		planeCost *= 0.7
	}
	cost := func(count int) float64 { return planeCost*float64(count) + outlierCost*s.Beyond(8*count) }
	// No near tap may turn the byte None into a class in the planes.
	most := min(kernel.None, s.Ceiling) / 8
	for _, t := range s.Lags(0, longestNear) {
		if t.Class < 256 {
			most = min(most, max((kernel.None^t.Class)/8, 16))
		}
	}
	best := 2
	for count := best; count <= most; count += s.fold() {
		if cost(count) < cost(best) {
			best = count
		}
	}
	// A heap on the exact path costs about as much as 500 taps on an outlier, or a twentieth of all.
	if taps := float64(len(s.Taps)); s.Beyond(8*best)*taps > s.Tolerance*max(500, taps/20) {
		return 0
	}
	return best
}

// fold is the number of planes that a row of the stack stands for.
func (s Setting) fold() int {
	if s.Kernels.Strengths().QuickNibbles {
		return 2
	}
	return 1
}

// planeBlock is the best length of a block. Taps shorter than two blocks are tried in the sequential step,
// so many workers are better off with short blocks, though those make poorer use of the cache.
func (s Setting) planeBlock() int {
	const manyWorkers, manyTaps = 4, 600
	if s.Workers >= manyWorkers && len(s.Taps) >= manyTaps {
		return longestNear / 2
	}
	return planeBlock
}

// Planes is the Method for up to 248 classes.
func Planes(s Setting) (Plan, bool) {
	count := livePlanes(s)
	if count == 0 {
		return Plan{}, false
	}
	p := &planes{Setting: s, count: count, publish: s.Kernels.Publish, block: min(s.planeBlock(), s.LongestBlock)}
	if p.fold() > 1 {
		p.publish = s.Kernels.PublishNibbles
	}
	live := *s.Space
	live.Taps = slices.DeleteFunc(slices.Clone(s.Taps), func(t space.Tap) bool { return !p.live(t) })
	stack := tape.Shape{Ahead: 2 * planeBlock}
	classes := tape.Shape{Rows: 1, Reach: max(longestNear, s.Depth), Ahead: s.Ahead}
	for _, t := range live.Taps {
		if p.permutes(t) {
			classes.Reach = max(classes.Reach, t.Lag)
		} else {
			p.stacked, stack.Rows, stack.Reach = count/p.fold(), count/p.fold(), t.Lag
		}
	}
	memory := stack.Memory() + classes.Memory() + uint64(s.Reach()/8)
	return Plan{Memory: memory, Start: func(w *Workspace) Proposer {
		p.classes, p.stack = &w.classes, &w.rows
		p.classes.Reshape(classes)
		p.stack.Reshape(stack)
		p.load()
		p.compile(&live)
		return p
	}}, memory <= math.MaxInt32 // The kernels' offsets have 32 bits.
}

// live reports whether a tap takes some class in the planes to another. The rest matter only for outliers.
func (p *planes) live(t space.Tap) bool {
	for plane := range p.count {
		if plane^t.Class/8 < p.count {
			return true
		}
	}
	return false
}

func (p *planes) load() {
	p.expansion = p.Setting.expansion(0xff)
	for i := range p.hits {
		p.hits[i] = make([]byte, p.count*hitStride)
	}
	p.classes.Load(p.Tape, p.Mask, p.From, kernel.None, func(at, class int) {
		p.classes.Bytes[at] = byte(min(class, kernel.None))
	})
	p.stack.LoadPlanes(p.Tape, p.Mask, p.From, p.publish)
	p.loadOutliers()
}

func (p *planes) Schedule() Schedule {
	return Schedule{Block: p.block, Parts: p.parts, Lead: len(p.hits)}
}

func (p *planes) Prepare(b Block, part int) {
	hit, heaps := p.hits[b.Index%len(p.hits)], int(b.To-b.From)
	share := tape.RoundUp((p.block+p.parts-1)/p.parts, p.far.width)
	from, to := part*share, min((part+1)*share, p.block)
	for plane := 0; plane < p.count && from < to; plane++ {
		clear(hit[plane*hitStride:][from:to])
	}
	p.apply(&p.far, p.places(b.From), hit, from, min(to, heaps))
	p.strikeFar(b.From, hit, from, min(to, heaps))
}

func (p *planes) Propose(b Block) uint64 {
	hit := p.hits[b.Index%len(p.hits)]
	p.outliers.open(b, hit)
	settle := p.settle
	if p.rows != nil {
		settle = p.settleRows
	}
	at, heaps := p.places(b.From), int(b.To-b.From)
	for from := 0; from < heaps; from += p.wide.width {
		to := min(from+p.wide.width, heaps)
		p.apply(&p.wide, at, hit, from, to)
		for i := from; i < to; i += kernel.Lanes {
			p.apply(&p.narrow, at, hit, i, i+kernel.Lanes)
			if done := settle(b.From+uint64(i), at.classes+i, hit[i:]); done < kernel.Lanes {
				return b.From + uint64(i+done)
			}
			if p.stacked > 0 {
				p.publish(p.stack.Bytes[at.stack+i:], p.stack.Stride, p.stacked, p.classes.Bytes[at.classes+i:])
			}
		}
	}
	p.classes.Mirror(b.From, b.To)
	p.stack.Mirror(b.From, b.To)
	return b.To
}

func (p *planes) Finish(from, to uint64) ([]byte, int) {
	return p.classes.Row(0, from, to), 8 * p.count
}
