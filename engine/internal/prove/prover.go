package prove

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// A unit of work is one entry of a list on one group. Trying one run of parts on one heap takes about as long.
const (
	// groupWork is for listing the heaps that a group has left.
	groupWork = 16
	// scanWork is for a scan, besides its splits.
	scanWork = 40
	// Without vectors a try costs more, and an entry less, since each word of a group stops on its own.
	wordwiseTryWork = 12
)

// batch is about the most heaps that are winnowed together. A list learns after each batch.
const batch = 1024

// Prover is one thread's lists and scratch. The zero Prover is ready, and one may serve any number
// of Starts of an Index while the mask stays the same.
type Prover struct {
	lists []list
	// generation is that of the witness offsets from which the lists were copied.
	generation  int
	open, above [tape.Edge / 8]byte
	left        [kernel.GroupBytes]byte
	heaps       [batch + kernel.ListRoom]int32
	odd         []int32
	failures    [mostLessons]uint64
	barren      space.Rare
}

// Barren is the last heap and value for which Prove tried every split in vain, or else zero.
func (p *Prover) Barren() space.Rare { return p.barren }

// Prove settles a chunk, once all the heaps before it are in the index too. It returns the chunk's end,
// or the first heap that has a rare value below its candidate with no witness in memory.
func (p *Prover) Prove(x *Index, c Chunk) uint64 {
	if p.generation != x.generation {
		p.lists, p.generation = nil, x.generation
	}
	p.lists = append(p.lists, make([]list, max(0, x.Ceiling-len(p.lists)))...)
	p.barren = space.Rare{}
	size := int(c.To-c.From) / 8
	open, above := p.open[:tape.RoundUp(size, kernel.GroupBytes)], p.above[:size]
	clear(open)
	clear(above)

	// Classes that differ only below the pivot form a band. A band's rare values lie below the heaps
	// of higher bands, and below those of its own that have the pivot set.
	band, firstUnproved, reached := int(x.Pivot()), c.To, false
	for top := x.Ceiling; top > 0; top -= band {
		base := above
		for class := top - band; class < top; class++ {
			if c.Counts[class] != [2]uint64{} {
				x.Kernels.Widen(open, base, above, x.sets.Row(class, c.From, c.To), x.pivotLanes(class))
				base, reached = open, true
			}
		}
		if !reached {
			continue
		}
		if &base[0] == &above[0] {
			copy(open, above)
		}
		for target := top - band; target < top; target++ {
			// Where every heap may be taken whole, 0 needs no split.
			if target > 0 || x.Rule.OnesFrom == 0 {
				firstUnproved = p.settle(x, c, target, firstUnproved, open)
			}
		}
	}
	return firstUnproved
}

// pivotLanes has a bit for each heap, from an even one on, at which this class's value has the pivot set.
func (x *Index) pivotLanes(class int) (lanes uint64) {
	for parity := range uint64(2) {
		if x.Value(class, parity)&x.Pivot() != 0 {
			lanes |= 0x5555555555555555 << parity
		}
	}
	return lanes
}

// settle finds a witness of one class for each open heap below firstUnproved, and returns the first without.
func (p *Prover) settle(x *Index, c Chunk, target int, firstUnproved uint64, open []byte) uint64 {
	l := &p.lists[target]
	open = open[:tape.RoundUp(int(firstUnproved-c.From+7)/8, kernel.GroupBytes)]
	for from := 0; from < len(open); {
		l.catchUp(x.offsets[target])
		heaps, to, work := p.outlasting(x, l, c, open, from)
		failures := sample(p.failures[:0], heaps, c.From)
		heaps, tries := p.winnow(x, l, heaps, c, target)
		work += tries * x.tryWork
		for _, heap := range heaps {
			n := c.From + uint64(heap)
			if n >= firstUnproved {
				return firstUnproved
			}
			v := x.Value(target, n) ^ x.Pivot()
			if x.Tape.Unsplit(x.Rule, n, v) {
				continue
			}
			part, splits, outcome := x.scan(n, v)
			if outcome == tape.Absent {
				p.barren = space.Rare{Heap: n, Value: v}
			}
			if outcome != tape.Found {
				return n
			}
			x.deepen(part)
			work += scanWork + splits/kernel.WinnowParts*x.tryWork
		}
		l.learn(x, target, failures, work, (to-from)/kernel.GroupBytes)
		from = to
	}
	return firstUnproved
}

// outlasting tries a list on the open heaps from one byte on, up to the end or until it has left a batch of them.
// It returns those, in order and counted from the chunk's start, and the byte that it has reached.
func (p *Prover) outlasting(x *Index, l *list, c Chunk, open []byte, group int) (heaps []int32, reached, work int) {
	at, count := x.sets.At(c.From), 0
	for group < len(open) && count < batch {
		if group += x.Kernels.Witness(&p.left, open[group:], x.sets.Bytes, at+group, l.entries); group < len(open) {
			count += x.Kernels.ListHeaps((*[kernel.ListRoom]int32)(p.heaps[count:]), &p.left, int32(8*group))
			group, work = group+kernel.GroupBytes, work+groupWork
		}
	}
	return p.heaps[:count], group, work
}
