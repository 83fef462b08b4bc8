package phase

import (
	"errors"

	"nimseq/engine/budget"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/tape"
)

// Memory is about the number of bytes that the path holds on its way to a heap.
func Memory(heaps uint64) uint64 { return 13*heaps + 4<<20 }

// memory bounds the bytes that the sequence holds under a layout. Its arrays never shrink.
func (s *sequence) memory(l layout, bands int) uint64 {
	x, size := &s.index, l.sizes(cap(s.values), bands)
	arrays := 2*cap(s.values) + 4*room(x.parts, size.parts) + 5*room(x.keys, size.lists) + 2*room(x.windows, size.windows)
	// A source stands in its window and in the route. A window seldom shows half of the bands,
	// or more than it has heaps.
	sources := max(16*min(size.lists/2, cap(s.values)), 20*len(s.block.route))
	// A row has a few dozen bands with holes, a heap its bounds, and a worker its marks and batches.
	block := l.q*min(bands, 64)*(4*lanes+4) + 24*l.span() +
		s.block.workers.Workers*(5*l.span()+l.arcs*kernel.BatchParts*17)
	return uint64(arrays + sources + block + 1<<20)
}

// room is the capacity that resize leaves a list with. A little to spare lets the next layout use it too.
func room[T any](list []T, size int) int {
	if size <= cap(list) {
		return cap(list)
	}
	return size + size/32
}

// resize gives a list a length. Its content is undefined.
func resize[T kernel.Part | int32 | int8 | uint16](list *[]T, size int) {
	if capacity := room(*list, size); capacity > cap(*list) {
		*list = nil // so that the collector may reuse it
		*list = make([]T, capacity)
		tape.FavourHugePages(*list)
	}
	*list = (*list)[:size]
}

// reserve asks the budget for all that the path is to hold. A refusal names a budget that lasts through the doubling.
func (p *Path) reserve(bytes uint64) error {
	err := p.access.Reserve(bytes)
	if _, short := errors.AsType[*budget.ShortError](err); short {
		v := p.access.View()
		rare := float64(len(v.Rare)) * float64(p.trial.end) / float64(v.Heaps)
		bytes = max(bytes, Memory(p.trial.end))
		return p.access.Budget.Short(proved.Need(p.trial.end, uint64(rare)) + bytes + bytes/4)
	}
	return err
}
