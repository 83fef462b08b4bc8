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
// Past 248 classes the class bytes come in pages (pages.go), and each kernel takes one page at a time.
//
// Taps are sorted by lag into three kinds. Long ones are gathered some blocks ahead, on any thread. Middle
// ones are gathered in tiers, as widely as their lags allow. Near ones decide few values, so they are
// only compared with the candidates (near.go), unless they are many (rows.go).
// The few heaps whose classes are beyond the planes are
// found by a scalar loop, and scatter their options forward (outliers.go).
type planes struct {
	Setting
	count      int // of planes
	planePages int // the pages that have planes
	end        int // the least class at which the proposer stops
	stacked    int // rows in the stack: none if no tap reads them
	fold       int // planes to a row
	block      int
	classes    classBytes
	classifier tape.Classifier
	stack      *tape.Ring
	hits       [][]byte // options found so far, for the blocks in hand
	// The narrow and wide tiers are gathered in order, and the others ahead, one in each stage.
	narrow, wide tier
	ahead        []tier
	stages       []Stage
	far          [][]tape.FarTap // in groups that share their options
	near         nearTaps
	rows         *rowTaps // nil unless it stands in for near
	outliers     outliers
	expansion    *kernel.Expansion
}

// Planes is the Method for up to 1,024 classes.
func Planes(s Setting) (Plan, bool) {
	count := livePlanes(s)
	if count == 0 {
		return Plan{}, false
	}
	p := &planes{Setting: s, count: count, fold: s.planesPerRow(), far: s.sharing(), classes: classBytes{Pages: s.pagesFor(count)}}
	if p.classes.Count > mostPages {
		return Plan{}, false
	}
	block, leads := s.pacing()
	p.block, p.planePages, p.end = block, p.classes.Of(8*count-1)+1, min(s.Ceiling, p.classes.Held())
	live := *s.Space
	live.Taps = slices.DeleteFunc(slices.Clone(s.Taps), func(t space.Tap) bool { return !p.live(t) })
	stack := tape.Shape{Ahead: 2 * planeBlock, Form: p.classes.Size()}
	classes := tape.Shape{Rows: p.classes.Count, Reach: max(longestNear, s.Depth, min(s.Reach(), s.Ahead)), Ahead: s.Ahead}
	for _, t := range live.Taps {
		if p.permutes(t) {
			classes.Reach = max(classes.Reach, t.Lag)
		} else {
			p.stacked, stack.Rows, stack.Reach = count/p.fold, count/p.fold, t.Lag
		}
	}
	memory := stack.Memory() + classes.Memory() + uint64(s.Reach()/8+leads[0]*count*hitStride)
	return Plan{Memory: memory, Optional: p.classes.Count > 1, Start: func(w *Workspace) Proposer {
		p.classes.Ring, p.stack, p.classifier = &w.classes, &w.rows, w.classifierFor(s)
		p.classes.Reshape(classes)
		p.stack.Reshape(stack)
		p.load(w)
		p.compile(&live, leads)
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

// planesIn is the number of planes in a page, and pageOf is where they start.
func (p *planes) planesIn(page int) int {
	return min(p.count-page*p.classes.Size()/8, p.classes.Size()/8)
}

func (p *planes) pageOf(hit []byte, page int) []byte { return hit[page*p.classes.Size()/8*hitStride:] }

func (p *planes) load(w *Workspace) {
	p.expansion = p.Setting.expansion(0xff)
	p.classes.Load(p.Tape, p.From, p.Ahead, func(from, to uint64) {
		for page := range p.classes.Count {
			p.classifier.Heaps(p.classes.Row(page, from, to), p.Tape, from, p.From, p.classes.Band(page))
		}
	})
	var classes [kernel.Lanes]byte
	p.stack.Load(p.Tape, p.From, p.Ahead, func(from, to uint64) {
		for n, at := from, p.stack.At(from); n < to; n, at = n+kernel.Lanes, at+kernel.Lanes {
			for page := range p.planePages {
				p.classifier.Heaps(classes[:], p.Tape, n, p.From, p.classes.Band(page))
				p.publish(at, page, classes[:])
			}
		}
	})
	p.loadOutliers(&w.outliers)
}

// publish writes one page of 64 heaps into the stack.
func (p *planes) publish(at, page int, classes []byte) {
	rows := p.stack.Bytes[page*p.classes.Size()/8/p.fold*p.stack.Stride+at:]
	if p.fold > 1 {
		p.Kernels.PublishNibbles(rows, p.stack.Stride, p.planesIn(page)/2, classes)
	} else {
		p.Kernels.Publish(rows, p.stack.Stride, p.planesIn(page), classes)
	}
}

func (p *planes) Schedule() Schedule { return Schedule{Block: p.block, Stages: p.stages} }

func (p *planes) Prepare(b Block, stage, part int) {
	hit, heaps := p.hits[b.Index%len(p.hits)], int(b.To-b.From)
	tier, parts := &p.ahead[stage], p.stages[stage].Parts
	share := tape.RoundUp((p.block+parts-1)/parts, tier.width)
	from, to := part*share, min((part+1)*share, p.block)
	if stage == 0 && from < to {
		for plane := range p.count {
			clear(hit[plane*hitStride:][from:to])
		}
	}
	if stage == 0 && from < min(to, heaps) && len(p.far) > 0 {
		p.strikeFar(hit[from:], b.From+uint64(from), b.From+uint64(min(to, heaps)))
	}
	p.apply(tier, p.places(b.From), hit, from, min(to, heaps))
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
			for page := 0; page < p.planePages && p.stacked > 0; page++ {
				p.publish(at.stack+i, page, p.classes.lanes(page, at.classes+i))
			}
		}
	}
	p.classes.Mirror(b.From, b.To)
	p.stack.Mirror(b.From, b.To)
	return b.To
}

func (p *planes) Finish(from, to uint64) (tape.Pages, int) {
	values := p.Tape.Span(from, to)
	if p.classes.Count == 1 {
		p.Kernels.Expand(values, p.classes.Row(0, from, to), p.expansion)
		return p.classes.Pages, 8 * p.count
	}
	at := p.classes.At(from)
	for i := range values {
		values[i] = p.Value(p.classes.class(at+i), uint64(i))
	}
	return p.classes.Pages, p.end
}
