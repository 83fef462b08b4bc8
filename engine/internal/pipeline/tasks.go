package pipeline

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/prove"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// task runs without the flow's lock, and returns what to do with the lock held again.
type task func(p *prove.Prover) (after func())

func (f *flow) prepare(b *block) task {
	part := b.taken
	b.taken++
	return func(*prove.Prover) func() {
		f.proposer.Prepare(b.Block, part)
		return func() { b.done++ }
	}
}

func (f *flow) propose(b *block) task {
	b.taken++
	return func(*prove.Prover) func() {
		reached := f.proposer.Propose(b.Block)
		return func() {
			f.blocks, f.proposed = f.blocks[1:], reached-reached%kernel.Lanes
			if reached < b.To {
				f.cutAt(reached)
			}
		}
	}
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
	return func(*prove.Prover) func() {
		classes, limit := f.proposer.Finish(c.from, c.to)
		c.indexed = f.index.Add(c.from, c.to, classes, limit)
		return func() { c.stage, c.busy = toProve, false }
	}
}

func (f *flow) prove(c *chunk) task {
	c.busy = true
	return func(p *prove.Prover) func() {
		reached := p.Prove(f.index, c.indexed)
		return func() {
			if c.stage, c.busy = toDeliver, false; reached < c.to {
				f.firstUnproved = min(f.firstUnproved, reached)
			}
		}
	}
}

func (f *flow) deliver(c *chunk) task {
	c.busy = true
	proof := proved.Proof{To: min(c.to, f.end, f.firstUnproved), Depth: f.index.WitnessDepth()}
	return func(*prove.Prover) func() {
		if proof.To == c.to {
			proof.Counts = byValue(f.view.Mask, c.indexed.Counts)
		}
		err := f.access.Commit(proof)
		return func() {
			if c.busy = false; err == nil {
				f.chunks, f.committed = f.chunks[1:], proof.To
			}
			if err != nil || proof.To >= min(f.end, f.firstUnproved) {
				f.finish(err)
			}
		}
	}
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
