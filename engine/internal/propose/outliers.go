package propose

import (
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// bucketHeaps is the number of heaps that share a list of waiting options.
const bucketHeaps = 1 << 11

// outliers carries the options that heaps beyond the planes give to classes within them.
type outliers struct {
	// effects[c] lists what a heap of class c gives, by lag. It is filled on first use.
	effects [][]effect
	// waiting is a ring of buckets, of the options for heaps after the block in hand.
	waiting [][]option
	block   Block
	hit     []byte
	// parts and given serve plainMex.
	parts []space.Rare
	given *tape.Marks
}

type effect struct {
	lag   uint32
	class uint8
}

type option struct {
	heap  uint16 // within the bucket
	class uint8
}

func (p *planes) loadOutliers() {
	o := &p.outliers
	buckets := 4
	for buckets*bucketHeaps < p.Reach()+3*bucketHeaps {
		buckets *= 2
	}
	o.effects, o.waiting = make([][]effect, p.Ceiling), make([][]option, buckets)
	o.block, o.given = Block{From: p.From, To: p.From}, new(tape.Marks)
	o.parts = asParts(p.Taps)

	least := p.Value(8*p.count, 0) &^ p.Pivot()
	for n := p.From - min(p.From-1, uint64(p.Reach())); n < p.From; {
		values := p.Tape.Span(n, p.From)
		for i, v := range values {
			if v >= least && p.Class(v) >= 8*p.count && p.Common(v, n+uint64(i)) {
				o.scatter(p, n+uint64(i), p.Class(v))
			}
		}
		n += uint64(len(values))
	}
}

func (o *outliers) bucket(n uint64) *[]option {
	return &o.waiting[n/bucketHeaps&uint64(len(o.waiting)-1)]
}

// open takes a block in hand, and strikes the options that were waiting for it.
func (o *outliers) open(b Block, hit []byte) {
	o.block, o.hit = b, hit
	for start := b.From - b.From%bucketHeaps; start < b.To; start += bucketHeaps {
		bucket := o.bucket(start)
		for _, w := range *bucket {
			if n := start + uint64(w.heap); n >= b.From && n < b.To {
				strike(hit, int(n-b.From), int(w.class))
			}
		}
		if start+bucketHeaps <= b.To {
			// Most options come through short lags, so the room is more use a little way ahead.
			soon := o.bucket(start + uint64(min(len(o.waiting)/2, 64))*bucketHeaps)
			*soon, *bucket = append((*bucket)[:0], *soon...), nil
		}
	}
}

// scatter hands on the options of outlier n, and returns the lanes that it reached among its own 64.
func (o *outliers) scatter(p *planes, n uint64, class int) (lanes uint64) {
	if o.effects[class] == nil {
		o.effects[class] = []effect{}
		for _, t := range p.Taps {
			// A tap that reads class bytes sees the outlier there.
			seen := class < kernel.None && p.live(t) && p.permutes(t)
			if given := class ^ t.Class; given < 8*p.count && !seen {
				o.effects[class] = append(o.effects[class], effect{uint32(t.Lag), uint8(given)})
			}
		}
	}
	effects := o.effects[class]
	if n < o.block.From {
		past, _ := slices.BinarySearchFunc(effects, int(o.block.From-n), func(e effect, lag int) int { return int(e.lag) - lag })
		effects = effects[past:]
	}
	for _, e := range effects {
		to := n + uint64(e.lag)
		if to < o.block.To {
			strike(o.hit, int(to-o.block.From), int(e.class))
			lanes |= 1 << (n%kernel.Lanes + uint64(e.lag))
		} else {
			bucket := o.bucket(to)
			*bucket = append(*bucket, option{uint16(to % bucketHeaps), e.class})
		}
	}
	return lanes
}

// plainMex tries every tap on heap n, whose classes within the planes are all hit.
func (p *planes) plainMex(n uint64) int {
	given := p.outliers.given
	clear(given[:p.Value(p.Ceiling-1, n)+1])
	p.Tape.Mark(given, n, p.outliers.parts)
	class := 8 * p.count
	for class < p.Ceiling && given[p.Value(class, n)] == tape.Given {
		class++
	}
	return class
}
