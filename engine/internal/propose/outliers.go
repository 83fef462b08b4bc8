package propose

import (
	"slices"
	"sort"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// bucketHeaps is the number of heaps that share a list of waiting outliers.
const bucketHeaps = 1 << 11

// outliers carries the options that heaps beyond the planes give to classes within them. An outlier gives
// those that fall in the block in hand, and then waits in the bucket of the next heap that it reaches.
type outliers struct {
	// effects[c] lists what a heap of class c gives, by lag. It is filled on first use.
	effects [][]effect
	// waiting is a ring of buckets, and spare holds the room of emptied ones.
	waiting, spare [][]outlierHeap
	block          Block
	hit            []byte
	// parts are the taps that read only delivered heaps.
	parts                     []space.Rare
	givenClasses, givenValues *tape.Marks
}

// effect sets a bit in hit. Its place there is relative to the outlier's, and so includes the lag.
type effect struct {
	lag, place int32
	bit        uint8
}

type outlierHeap struct {
	heap uint64
	// given counts the effects that are done.
	class, given int32
}

// outlierList holds the heaps from first to loaded-1 whose class is `least` or more, so that a new start need not find them again.
type outlierList struct {
	heaps         []outlierHeap
	least         int
	first, loaded uint64
}

// update makes the list cover the heaps that the taps reach from s.From.
func (l *outlierList) update(s Setting, least int) {
	first := s.From - min(s.From-1, uint64(s.Reach()))
	if l.least != least || l.first > first || l.loaded < first || l.loaded > s.From {
		*l = outlierList{least: least, first: first, loaded: first}
	}
	// Each new rare heap reaches back to heap 0, so older heaps go only once they are the greater part.
	old := sort.Search(len(l.heaps), func(i int) bool { return l.heaps[i].heap >= first })
	if old > len(l.heaps)/2 {
		l.heaps, l.first = slices.Delete(l.heaps, 0, old), first
	}
	leastValue := s.Value(least, 0) &^ s.Pivot()
	for l.loaded < s.From {
		values := s.Tape.Span(l.loaded, s.From)
		for i, v := range values {
			if heap := l.loaded + uint64(i); v >= leastValue && s.Class(v) >= least && s.Common(v, heap) {
				l.heaps = append(l.heaps, outlierHeap{heap: heap, class: int32(s.Class(v))})
			}
		}
		l.loaded += uint64(len(values))
	}
}

func (p *planes) loadOutliers(list *outlierList) {
	o := &p.outliers
	buckets := 4
	for buckets*bucketHeaps < p.Reach()+3*bucketHeaps {
		buckets *= 2
	}
	o.effects, o.waiting = make([][]effect, p.Ceiling), make([][]outlierHeap, buckets)
	o.block, o.parts = Block{From: p.From, To: p.From}, asParts(p.Space.From(p.Ahead+1))
	o.givenClasses, o.givenValues = new(tape.Marks), new(tape.Marks)

	list.update(p.Setting, 8*p.count)
	for _, h := range list.heaps {
		effects := p.effects(int(h.class))
		h.given = int32(sort.Search(len(effects), func(i int) bool { return uint64(effects[i].lag) >= p.From-h.heap }))
		o.give(h)
	}
}

func (p *planes) effects(class int) []effect {
	effects := &p.outliers.effects[class]
	if *effects == nil {
		*effects = []effect{}
		for _, t := range p.Taps {
			// A tap that reads class bytes sees the outlier there.
			seen := p.live(t) && p.permutes(t) && t.Lag >= kernel.Lanes
			if given := class ^ t.Class; given < 8*p.count && !seen {
				*effects = append(*effects, effect{int32(t.Lag), int32(given/8*hitStride + t.Lag), 1 << (given % 8)})
			}
		}
	}
	return *effects
}

func (o *outliers) bucket(n uint64) *[]outlierHeap {
	return &o.waiting[n/bucketHeaps&uint64(len(o.waiting)-1)]
}

// open takes a block in hand, and strikes the options that were waiting for it.
func (o *outliers) open(b Block, hit []byte) {
	o.block, o.hit = b, hit
	for start := b.From - b.From%bucketHeaps; start < b.To; start += bucketHeaps {
		bucket := o.bucket(start)
		due := *bucket
		if len(due) == 0 {
			continue
		}
		*bucket = nil
		for _, h := range due {
			o.give(h)
		}
		o.spare = append(o.spare, due[:0])
	}
}

// give strikes an outlier's options in the block in hand, and puts it by for the next.
func (o *outliers) give(h outlierHeap) {
	effects, hit := o.effects[h.class], o.hit
	at, end, i := int(h.heap-o.block.From), int32(o.block.To-h.heap), int(h.given)
	for ; i < len(effects) && effects[i].lag < end; i++ {
		hit[at+int(effects[i].place)] |= effects[i].bit
	}
	if h.given = int32(i); i < len(effects) {
		bucket := o.bucket(h.heap + uint64(effects[i].lag))
		if last := len(o.spare) - 1; last >= 0 && *bucket == nil {
			*bucket, o.spare = o.spare[last], o.spare[:last]
		}
		*bucket = append(*bucket, h)
	}
}

// scatter hands on the options of a new outlier, and returns the lanes that it reached among its own 64.
func (p *planes) scatter(n uint64, class int) (lanes uint64) {
	for _, e := range p.effects(class) {
		if e.lag >= kernel.Lanes {
			break
		}
		lanes |= 1 << (n%kernel.Lanes + uint64(e.lag))
	}
	p.outliers.give(outlierHeap{heap: n, class: int32(class)})
	return lanes
}

// beyond finishes heap n, whose classes within the planes are all hit and whose class byte lies at this place.
// It returns the heap's class, and the later lanes of its 64 to which it gave options.
func (p *planes) beyond(n uint64, at int) (class int, reached uint64) {
	o := &p.outliers
	clear(o.givenClasses[:p.end])
	clear(o.givenValues[:p.Value(p.end-1, n)+1])
	// Only the delivered heaps are sure to have their values on the tape.
	p.classes.mark(o.givenClasses, at, p.Lags(0, p.Ahead+1))
	p.Tape.Mark(o.givenValues, n, o.parts)
	p.markFar(o.givenValues, n)
	for class = 8 * p.count; class < p.end; class++ {
		if o.givenClasses[class] != tape.Given && o.givenValues[p.Value(class, n)] != tape.Given {
			return class, p.scatter(n, class)
		}
	}
	return p.end, 0
}
