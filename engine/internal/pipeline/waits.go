package pipeline

import (
	"slices"

	"nimseq/engine/trace"
)

// A trace needs to know what each task had to wait for on any number of cores, and not what happened to come before it
// here. Unless the run is being recorded every ID is 0, and these lists stay empty.

// pastTasks names finished tasks that later ones may have had to wait for.
type pastTasks struct {
	// proposed is a ring, by the index of the block.
	proposed []trace.ID
	// delivered holds the last few deliveries, oldest first.
	delivered []delivery
}

type delivery struct {
	from uint64
	id   trace.ID
}

// named appends the IDs that name a task.
func named(list []trace.ID, ids ...trace.ID) []trace.ID {
	for _, id := range ids {
		if id != 0 {
			list = append(list, id)
		}
	}
	return list
}

// awaitedBy lists what a block's next stage follows: its earlier stages, and the proposal so many blocks before.
func (f *flow) awaitedBy(b *block, lead int) []trace.ID {
	ring := f.past.proposed
	return named(slices.Clip(b.prepared[:b.earlier]), b.chunk.admitted, ring[(b.Index-lead+len(ring))%len(ring)])
}

// indexingUpTo lists the indexing of the chunks in hand, up to this one.
func (f *flow) indexingUpTo(last *chunk) (ids []trace.ID) {
	for _, c := range f.chunks[:slices.Index(f.chunks, last)+1] {
		ids = named(ids, c.indexing)
	}
	return ids
}

func (f *flow) noteDelivery(c *chunk, id trace.ID) {
	if id != 0 {
		dropped := max(0, len(f.past.delivered)-f.mostChunks())
		f.past.delivered = append(f.past.delivered[dropped:], delivery{c.from, id})
	}
}

func (f *flow) lastDelivery() trace.ID {
	if len(f.past.delivered) == 0 {
		return 0
	}
	return f.past.delivered[len(f.past.delivered)-1].id
}

// admission is the last delivery without which there would be no room for a new chunk that ends at `to`.
func (f *flow) admission(to uint64) trace.ID {
	for i, d := range slices.Backward(f.past.delivered) {
		if f.crowds(d.from, len(f.past.delivered)-i+len(f.chunks), to) {
			return d.id
		}
	}
	return 0
}
