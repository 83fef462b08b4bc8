package pipeline

import (
	"nimseq/checkpoint"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/prove"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
	"nimseq/engine/trace"
)

// task is a piece of work that a worker has taken.
type task struct {
	name   string
	serial bool
	// after names the tasks that it had to wait for.
	after []trace.ID
	// run works without the flow's lock, and returns what to do with the lock held again.
	run func(p *prove.Prover) func(trace.ID)
}

func (t task) begin(group *trace.Group) {
	if t.serial {
		group.Serial(t.name, t.after...)
	} else {
		group.Parallel(t.name, t.after...)
	}
}

func (f *flow) prepare(b *block) task {
	stage, part := b.stage, b.taken
	b.taken++
	return task{name: "prepare", after: f.awaitedBy(b, f.schedule.Stages[stage].Lead), run: func(*prove.Prover) func(trace.ID) {
		f.proposer.Prepare(b.Block, stage, part)
		return func(id trace.ID) {
			b.prepared = named(b.prepared, id)
			b.done++
			if b.done == f.schedule.Stages[stage].Parts {
				b.stage, b.taken, b.done, b.earlier = stage+1, 0, 0, len(b.prepared)
			}
		}
	}}
}

func (f *flow) propose(b *block) task {
	b.taken++
	return task{name: "propose", serial: true, after: f.awaitedBy(b, 1), run: func(*prove.Prover) func(trace.ID) {
		reached := f.proposer.Propose(b.Block)
		return func(id trace.ID) {
			f.past.proposed[b.Index%len(f.past.proposed)], b.chunk.last = id, id
			f.blocks, f.proposed = f.blocks[1:], reached-reached%kernel.Lanes
			if reached < b.To {
				f.cutAt(reached)
			}
		}
	}}
}

// cutAt ends the chunks where proposing stopped.
func (f *flow) cutAt(heap uint64) {
	f.firstUnproved, f.end = min(f.firstUnproved, heap), min(f.end, f.proposed)
	for len(f.chunks) > 0 && f.chunks[len(f.chunks)-1].from >= f.proposed {
		f.chunks = f.chunks[:len(f.chunks)-1]
	}
	if len(f.chunks) == 0 {
		f.finish(nil)
	} else if last := f.chunks[len(f.chunks)-1]; last.to > f.proposed {
		last.to = f.proposed
	}
}

func (f *flow) addToIndex(c *chunk) task {
	c.busy = true
	return task{name: "index", after: named(nil, c.last), run: func(*prove.Prover) func(trace.ID) {
		pages, limit := f.proposer.Finish(c.from, c.to)
		if c.to-c.from == tape.Edge {
			c.hash = checkpoint.HashLeaf(f.view.Tape.Span(c.from, c.to))
		}
		c.indexed = f.index.Add(c.from, c.to, pages, limit)
		return func(id trace.ID) { c.stage, c.busy, c.indexing = toProve, false, id }
	}}
}

func (f *flow) prove(c *chunk) task {
	c.busy = true
	return task{name: "prove", after: f.indexingUpTo(c), run: func(p *prove.Prover) func(trace.ID) {
		reached := p.Prove(f.index, c.indexed)
		return func(id trace.ID) {
			c.stage, c.busy, c.last = toDeliver, false, id
			if reached < min(c.to, f.firstUnproved) {
				f.firstUnproved, f.barren = reached, p.Barren()
			}
		}
	}}
}

func (f *flow) deliver(c *chunk) task {
	c.busy = true
	proof := proved.Proof{To: min(c.to, f.end, f.firstUnproved), Depth: f.index.WitnessDepth()}
	return task{name: "deliver", serial: true, after: named(nil, c.last, f.lastDelivery()), run: func(*prove.Prover) func(trace.ID) {
		if proof.To == c.to {
			proof.Counts, proof.Hash = byValue(f.view.Mask, c.indexed.Counts), c.hash
		}
		err := f.access.Commit(proof)
		return func(id trace.ID) {
			c.busy = false
			if err == nil {
				f.chunks, f.committed = f.chunks[1:], proof.To
				f.noteDelivery(c, id)
			}
			if err != nil || proof.To >= min(f.end, f.firstUnproved) {
				f.finish(err)
			}
		}
	}}
}

// byValue turns counts by class into counts by value, up to the largest.
func byValue(mask space.Mask, classes prove.Counts) (counts [2][]uint64) {
	size := 0
	for class, byParity := range classes {
		for parity, count := range byParity {
			if count > 0 {
				size = max(size, int(mask.Value(class, uint64(parity)))+1)
			}
		}
	}
	for parity := range counts {
		counts[parity] = make([]uint64, size)
		for class, byParity := range classes {
			if byParity[parity] > 0 {
				counts[parity][mask.Value(class, uint64(parity))] = byParity[parity]
			}
		}
	}
	return counts
}
