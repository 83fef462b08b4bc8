package solver

import (
	"cmp"
	"context"
	"math"
	"sync"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/prove"
	"nimseq/engine/internal/tape"
)

// flow shares the pipeline's tasks among equal workers. Heaps are proposed in blocks, and then indexed,
// proved and delivered in chunks of whole blocks. A free worker takes the most urgent task that is
// ready, so the work balances itself, and it sleeps if there is none.
type flow struct {
	solver   *Solver
	proposer propose.Proposer
	schedule propose.Schedule
	sink     func(Batch) error
	// ahead and lastRare are the solver's, which only a delivery may read meanwhile.
	ahead, lastRare uint64
	// longest bounds a chunk, so that in a slow game the last one does not leave the other workers idle.
	longest uint64

	mu    sync.Mutex
	ready *sync.Cond
	// blocks and chunks hold the work in hand, oldest first.
	blocks []*block
	chunks []*chunk
	// planned is the end of the last block, and proposed that of the last one done.
	planned, proposed, end uint64
	started                int
	// doubt is the first heap that could not be proposed or proved.
	doubt    uint64
	finished bool
	err      error
}

type block struct {
	propose.Block
	// Of its parts, `taken` are begun and `done` are done. Proposing counts as one more.
	taken, done int
}

type chunk struct {
	from, to uint64
	stage    chunkStage
	busy     bool
	counts   prove.Counts
}

type chunkStage int

const (
	toIndex chunkStage = iota
	toProve
	toDeliver
)

// task runs without the lock, and returns what to do with the lock held again.
type task func(p *prove.Prover) (after func())

func newFlow(s *Solver, proposer propose.Proposer, end uint64, sink func(Batch) error) *flow {
	f := &flow{solver: s, proposer: proposer, schedule: proposer.Schedule(), end: end, sink: sink}
	f.planned, f.proposed, f.doubt = s.st.Heaps, s.st.Heaps, math.MaxUint64
	f.ahead, f.lastRare = s.ahead(), s.lastRare()
	f.longest = 1 << 27 / uint64(len(s.st.Rare)*len(s.splits)+1)
	f.ready = sync.NewCond(&f.mu)
	return f
}

func (f *flow) run(ctx context.Context) error {
	var workers sync.WaitGroup
	for i := range f.solver.fast.provers {
		workers.Go(func() { f.work(ctx, &f.solver.fast.provers[i]) })
	}
	workers.Wait()
	return f.err
}

func (f *flow) work(ctx context.Context, p *prove.Prover) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.finished {
		next := f.next()
		if next == nil {
			f.ready.Wait()
			continue
		}
		f.ready.Signal()
		f.mu.Unlock()
		var after func()
		err := guarded(func() { after = next(p) })()
		f.mu.Lock()
		if err == nil {
			after()
		}
		if err != nil || ctx.Err() != nil {
			f.finish(err)
		}
	}
}

// finish ends the flow. Tasks under way are completed, and a delivery among them counts.
func (f *flow) finish(err error) {
	f.finished, f.err = true, cmp.Or(f.err, err)
	f.ready.Broadcast()
}

// next takes the most urgent task that is ready. Proposing comes first, as it alone is sequential.
func (f *flow) next() task {
	f.plan()
	for i, b := range f.blocks {
		switch {
		case b.From >= f.doubt:
		case b.taken < f.schedule.Parts:
			return f.prepare(b)
		case i == 0 && b.taken == b.done:
			return f.propose(b)
		}
	}
	for i, c := range f.chunks {
		switch {
		case c.to > f.proposed || c.from > f.doubt:
			return nil
		case c.busy:
		case c.stage == toIndex:
			return f.index(c)
		case c.stage == toProve && f.indexed(i):
			return f.prove(c)
		case c.stage == toDeliver && i == 0:
			return f.deliver(c)
		}
	}
	return nil
}

func (f *flow) indexed(before int) bool {
	for _, c := range f.chunks[:before] {
		if c.stage == toIndex {
			return false
		}
	}
	return true
}

// plan adds as many blocks as may be in hand, and chunks to hold them.
func (f *flow) plan() {
	for len(f.blocks) < f.schedule.Lead && f.planned < min(f.end, f.doubt) {
		if len(f.chunks) == 0 || f.chunks[len(f.chunks)-1].to == f.planned {
			to := f.chunkEnd(f.planned)
			if len(f.chunks) > 0 && (len(f.chunks) >= 2*f.solver.opt.Threads+2 || to-f.chunks[0].from > f.ahead) {
				return
			}
			f.chunks = append(f.chunks, &chunk{from: f.planned, to: to})
		}
		to := min(f.planned+uint64(f.schedule.Block), f.chunks[len(f.chunks)-1].to)
		f.blocks = append(f.blocks, &block{Block: propose.Block{Index: f.started, From: f.planned, To: to}})
		f.planned = to
		f.started++
	}
}

// chunkEnd keeps chunks short soon after a rare heap, when the next may void them.
func (f *flow) chunkEnd(from uint64) uint64 {
	size := tape.RoundUp(min((from-f.lastRare)/64, f.longest)+1, uint64(f.schedule.Block))
	to := min(from+size, tape.RoundUp(from+1, tape.Edge), tape.RoundUp(f.end, kernel.Lanes))
	if skew := f.solver.opt.Skew; skew > 0 {
		if cut := from - from%tape.Edge + (skew%1023|1)*kernel.Lanes; cut > from {
			to = min(to, cut)
		}
	}
	return to
}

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
func (f *flow) cutAt(doubt uint64) {
	f.doubt, f.end = min(f.doubt, doubt), min(f.end, f.proposed)
	for len(f.chunks) > 0 && f.chunks[len(f.chunks)-1].from >= f.proposed {
		f.chunks = f.chunks[:len(f.chunks)-1]
	}
	if len(f.chunks) == 0 {
		f.finish(nil)
	} else if last := f.chunks[len(f.chunks)-1]; last.to > f.proposed {
		last.to = f.proposed
	}
}

func (f *flow) index(c *chunk) task {
	c.busy = true
	return func(*prove.Prover) func() {
		classes, limit := f.proposer.Finish(c.from, c.to)
		c.counts = f.solver.fast.index.Add(c.from, c.to, classes, limit)
		return func() { c.stage, c.busy = toProve, false }
	}
}

func (f *flow) prove(c *chunk) task {
	c.busy = true
	return func(p *prove.Prover) func() {
		proved := p.Prove(&f.solver.fast.index, c.from, c.to, c.counts)
		return func() {
			if c.stage, c.busy = toDeliver, false; proved < c.to {
				f.doubt = min(f.doubt, proved)
			}
		}
	}
}

func (f *flow) deliver(c *chunk) task {
	c.busy = true
	to := min(c.to, f.end, f.doubt)
	return func(*prove.Prover) func() {
		var counts [2][]uint64
		if to == c.to {
			counts = byValue(f.solver.st.Mask, c.counts)
		}
		err := f.solver.deliver(to, counts, f.sink)
		return func() {
			if f.chunks = f.chunks[1:]; err != nil || to >= min(f.end, f.doubt) {
				f.finish(err)
			}
		}
	}
}
