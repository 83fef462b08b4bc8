package pipeline

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/propose"
	"nimseq/engine/internal/prove"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
	"nimseq/engine/trace"
)

// flow shares the pipeline's tasks among equal workers. Heaps are proposed in blocks, and then indexed,
// proved and delivered in chunks of whole blocks. A free worker takes the most urgent task that is
// ready, so the work balances itself, and it sleeps if there is none.
type flow struct {
	access *proved.Access
	// view is the state at the flow's start.
	view     proved.View
	proposer propose.Proposer
	schedule propose.Schedule
	index    *prove.Index
	provers  []prove.Prover
	skew     uint64

	mu    sync.Mutex
	ready *sync.Cond
	// One idle worker at a time is watching tasksDone, and the others sleep.
	tasksDone atomic.Uint64
	watching  bool
	// A worker is woken only while those awake leave a core free.
	awake, cores int
	// blocks and chunks hold the work in hand, oldest first.
	blocks []*block
	chunks []*chunk
	// planned is the end of the last block, and proposed that of the last one done.
	planned, proposed, committed, end uint64
	started                           int
	// firstUnproved is the first heap that could not be proposed or proved.
	firstUnproved uint64
	// barren is zero, or a heap and a value that the prover has shown to be no option of it.
	barren space.Rare
	past   pastTasks
	// spoiled says that a task has panicked.
	finished, spoiled bool
	err               error
}

type block struct {
	propose.Block
	chunk *chunk
	// Of its stage's parts, `taken` are begun and `done` are done. Proposing counts as one more stage.
	stage, taken, done int
	// prepared names the tasks that have been done for it, the first `earlier` of them in earlier stages.
	prepared []trace.ID
	earlier  int
}

type chunk struct {
	from, to uint64
	stage    chunkStage
	busy     bool
	indexed  prove.Chunk
	// hash is zero unless the chunk fills an Edge. It is taken while the values are in the cache, and out of order.
	hash checkpoint.LeafHash
	// admitted is the delivery that made room for it, and last its latest proposal or its proof.
	admitted, indexing, last trace.ID
}

type chunkStage int

const (
	toIndex chunkStage = iota
	toProve
	toDeliver
)

func (f *flow) begin(proposer propose.Proposer, index *prove.Index, provers []prove.Prover) {
	f.proposer, f.schedule, f.index, f.provers = proposer, proposer.Schedule(), index, provers
	f.planned, f.proposed, f.committed, f.firstUnproved = f.view.Heaps, f.view.Heaps, f.view.Heaps, math.MaxUint64
	f.past.proposed = make([]trace.ID, f.schedule.Lead())
	f.ready = sync.NewCond(&f.mu)
}

// run works until the heaps below end are committed, one cannot be proved, a commit fails or ctx ends.
func (f *flow) run(ctx context.Context, end uint64) error {
	f.end, f.finished, f.err = end, false, nil
	f.awake, f.cores = len(f.provers), runtime.NumCPU()
	group, join := trace.Fork(ctx)
	defer join()
	err := f.access.Budget.Parallel(func(worker int) error {
		f.work(ctx, group, &f.provers[worker])
		return nil
	})
	return cmp.Or(f.err, err)
}

// expiry is the heap at which the plan is made anew, since the shares of the classes drift. No work in hand goes past it.
func (f *flow) expiry() uint64 { return tape.RoundUp(f.view.Heaps+f.view.Heaps/4, tape.Edge) }

// resumable reports whether run may be called again: the work in hand starts where the commits ended.
func (f *flow) resumable() bool {
	next := f.planned
	if len(f.chunks) > 0 {
		next = f.chunks[0].from
	}
	return next == f.committed && f.firstUnproved == math.MaxUint64 && !f.spoiled
}

func (f *flow) work(ctx context.Context, group *trace.Group, p *prove.Prover) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.finished {
		next := f.next()
		if next.run == nil {
			f.await()
			continue
		}
		if f.awake < min(f.cores, len(f.provers)) {
			f.awake++
			f.ready.Signal()
		}
		f.mu.Unlock()
		var after func(trace.ID)
		next.begin(group)
		err := budget.Guard(func() error {
			after = next.run(p)
			return nil
		})
		id := group.End()
		f.mu.Lock()
		f.tasksDone.Add(1)
		if f.spoiled = f.spoiled || err != nil; err == nil {
			after(id)
		}
		if err != nil || ctx.Err() != nil {
			f.finish(err)
		}
	}
}

// await returns once a task may have become ready. Waking a thread can take as long as a block,
// so it watches for a moment before it sleeps.
func (f *flow) await() {
	const moment = 200 * time.Microsecond
	seen := f.tasksDone.Load()
	if !f.watching && f.awake <= f.cores {
		f.watching = true
		f.mu.Unlock()
		for began := time.Now(); f.tasksDone.Load() == seen; {
			if time.Since(began) > moment {
				break
			}
		}
		f.mu.Lock()
		f.watching = false
	}
	if f.tasksDone.Load() == seen && !f.finished {
		f.awake--
		f.ready.Wait()
	}
}

// finish ends the run. Tasks under way are completed, and a delivery among them counts.
func (f *flow) finish(err error) {
	f.finished, f.err = true, cmp.Or(f.err, err)
	f.ready.Broadcast()
}

// next takes the most urgent task that is ready. Proposing comes first, as it alone is sequential.
func (f *flow) next() task {
	f.plan()
	for i, b := range f.blocks {
		switch stages := f.schedule.Stages; {
		case b.From >= f.firstUnproved:
		case b.stage < len(stages) && i < stages[b.stage].Lead && b.taken < stages[b.stage].Parts:
			return f.prepare(b)
		case b.stage == len(stages) && i == 0 && b.taken == 0:
			return f.propose(b)
		}
	}
	for i, c := range f.chunks {
		switch {
		case c.to > f.proposed || c.from > f.firstUnproved:
			return task{}
		case c.busy:
		case c.stage == toIndex:
			return f.addToIndex(c)
		case c.stage == toProve && f.indexed(i):
			return f.prove(c)
		case c.stage == toDeliver && i == 0:
			return f.deliver(c)
		}
	}
	return task{}
}

func (f *flow) indexed(before int) bool {
	for _, c := range f.chunks[:before] {
		if c.stage == toIndex {
			return false
		}
	}
	return true
}

// plan adds as many blocks as may be in hand, and chunks to hold them. It goes on to the end of a chunk
// that an earlier run began, even where that is past this run's end.
func (f *flow) plan() {
	for len(f.blocks) < f.schedule.Lead() && f.planned < f.firstUnproved {
		if len(f.chunks) == 0 || f.chunks[len(f.chunks)-1].to <= f.planned {
			to := f.chunkEnd(f.planned)
			if f.planned >= f.end || len(f.chunks) > 0 && f.crowds(f.chunks[0].from, len(f.chunks), to) {
				return
			}
			f.chunks = append(f.chunks, &chunk{from: f.planned, to: to, admitted: f.admission(to)})
		}
		last := f.chunks[len(f.chunks)-1]
		to := min(f.planned+uint64(f.schedule.Block), last.to)
		f.blocks = append(f.blocks, &block{Block: propose.Block{Index: f.started, From: f.planned, To: to}, chunk: last})
		f.planned = to
		f.started++
	}
}

// crowds reports whether a new chunk that ends at `to` must wait for one that starts at `from`, so many chunks before it.
func (f *flow) crowds(from uint64, chunks int, to uint64) bool {
	return chunks >= f.mostChunks() || to-from > f.view.Ahead
}

func (f *flow) mostChunks() int { return 2*len(f.provers) + 2 }

func (f *flow) chunkEnd(from uint64) uint64 {
	// Chunks are short soon after a rare heap, when the next may void them; and in a slow game, so that
	// the last one does not leave the other workers idle.
	const tapsPerChunk = 1 << 27
	size := min((from-f.view.LastRare())/64, tapsPerChunk/uint64(len(f.view.Rare)*len(f.view.Splits)+1))
	to := min(from+tape.RoundUp(size+1, uint64(f.schedule.Block)), tape.RoundUp(from+1, tape.Edge), tape.RoundUp(f.end, kernel.Lanes))
	if f.skew > 0 {
		if cut := from - from%tape.Edge + (f.skew%1023|1)*kernel.Lanes; cut > from {
			to = min(to, cut)
		}
	}
	return to
}
