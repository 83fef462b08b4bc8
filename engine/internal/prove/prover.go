package prove

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// Work is counted in tries of one run of parts on one heap, which take about as long as one entry of a list on one group.
const (
	// groupWork is for listing the heaps that a group has left.
	groupWork = 16
	// scanWork is for a scan, besides its splits.
	scanWork = 40
)

// Prover is one thread's lists and scratch. The zero Prover is ready, and one may serve any number
// of Starts of an Index while the mask stays the same.
type Prover struct {
	lists []list
	// generation is that of the witness offsets from which the lists were copied.
	generation  int
	open, above [tape.Edge / 8]byte
	left        [kernel.GroupBytes]byte
	heaps       []int32
}

// Prove settles a chunk, once all the heaps before it are in the index too. It returns the chunk's end,
// or the first heap that has a rare value below its candidate with no witness in memory.
func (p *Prover) Prove(x *Index, c Chunk) uint64 {
	if p.generation != x.generation {
		p.lists, p.generation = nil, x.generation
	}
	p.lists = append(p.lists, make([]list, max(0, x.Ceiling-len(p.lists)))...)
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
	l.catchUp(x.offsets[target])
	open = open[:tape.RoundUp(int(firstUnproved-c.From+7)/8, kernel.GroupBytes)]
	heaps, work := p.outlasting(x, l, c.From, open)
	if len(heaps) == 0 {
		return firstUnproved
	}
	var room [mostLessons]uint64
	failures := sample(room[:0], heaps, c.From)
	heaps, tries := x.winnow(heaps, c, target)
	work += tries
	for _, heap := range heaps {
		n := c.From + uint64(heap)
		if n >= firstUnproved {
			break
		}
		v := x.Value(target, n) ^ x.Pivot()
		if x.Tape.Unsplit(x.Rule, n, v) {
			continue
		}
		part, found := x.scan(n, v)
		if !found {
			return n
		}
		x.deepen(part)
		work += scanWork + int(part)/kernel.WinnowParts
	}
	l.learn(x, target, failures, work, len(open)/kernel.GroupBytes)
	return firstUnproved
}

// outlasting tries a list on the open heaps. It returns those that are left, in order and counted from heap `from`.
func (p *Prover) outlasting(x *Index, l *list, from uint64, open []byte) (heaps []int32, work int) {
	at, count := x.sets.At(from), 0
	for group := 0; group < len(open); group += kernel.GroupBytes {
		if group += x.Kernels.Witness(&p.left, open[group:], x.sets.Bytes, at+group, l.entries); group < len(open) {
			if len(p.heaps) < count+kernel.ListRoom {
				p.heaps = append(p.heaps, make([]int32, kernel.ListRoom)...)
			}
			count += x.Kernels.ListHeaps((*[kernel.ListRoom]int32)(p.heaps[count:]), &p.left, int32(8*group))
			work += groupWork
		}
	}
	return p.heaps[:count], work
}
