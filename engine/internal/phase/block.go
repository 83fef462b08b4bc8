package phase

import (
	"context"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/trace"
)

// A heap wants at first, and at least, so many holes. A few more cost little, since they crowd above the mex,
// and a further round for lack of them costs much.
const firstEnough, leastEnough int32 = 32, 4

// block finds the holes of the heaps that follow an index: the values that no split into two filed heaps gives.
// Its rows are the numbers of counters that are left to split, so one row serves a row of heaps for each
// splitting move.
type block struct {
	*index
	splits  []game.Move
	kernels kernel.Set
	workers budget.Share
	walkers []walker
	// shifts has, for each splitting move, how many more counters it removes than the first.
	shifts []int
	// A row of heaps has `stride` slots: one for each lane, and spare ones for the heaps of the next
	// block that its later moves reach. slots is as in kernel.Walk.
	stride int
	slots  []int32
	// tierBands bands, from a multiple of that on, hold a range of values between them.
	tierBands int32
	// enough is, by arc, the number of holes after which a heap wants no further tier.
	enough []int32

	// route lists the sources in the order of a walk.
	route  []kernel.Source
	strays []stray
	// In the round of walks in hand, a heap wants the bands below wanted[slot]. rowWanted has each row's greatest.
	wanted    []int32
	rowWanted []atomic.Int32
	// nextBand is the first that no worker has taken.
	nextBand atomic.Int32

	// During a round, a row's lock guards all writes for its heaps.
	rowLocks []sync.Mutex
	heaps    []pendingHeap
	// holes lists the bands in which a row of heaps has any, in order.
	holes [][]bandHoles
}

// pendingHeap is the search for one heap's holes.
type pendingHeap struct {
	// At the end of a round, all its holes in the bands below bound are known.
	bound int32
	// lacks is the number of holes that it still wants, and lastBand the highest band that has given one.
	lacks, lastBand int32
}

// bandHoles has a bit for each label of a band that is a hole of a lane.
type bandHoles struct {
	band  int32
	lanes [lanes]uint32
}

// first is the block's first heap.
func (b *block) first() int { return b.filed*b.span() + int(b.splits[0].Removed) }

// end is the first heap after the block.
func (b *block) end() int { return b.first() + b.span() }

// slot is the place of the heap that lies this far into the block.
func (b *block) slot(offset int) int { return offset%b.q*b.stride + offset/b.q }

// reset fits the block to the layout of its index.
func (b *block) reset() {
	b.shifts, b.slots = b.shifts[:0], b.slots[:0]
	for _, m := range b.splits {
		b.shifts = append(b.shifts, int(m.Removed-b.splits[0].Removed))
	}
	b.stride = lanes + (slices.Max(b.shifts)+b.q-1)/b.q
	for residue := range b.q {
		for _, shift := range b.shifts {
			b.slots = append(b.slots, int32(b.slot(residue+shift)))
		}
	}
	b.tierBands, b.enough = 1<<bits.Len16(slices.Max(b.basis[:]))/bandLabels, slices.Repeat([]int32{firstEnough}, b.arcs)
	b.wanted, b.rowWanted = make([]int32, b.q*b.stride), make([]atomic.Int32, b.q)
	b.heaps, b.holes = make([]pendingHeap, b.q*b.stride), make([][]bandHoles, b.q)
	b.rowLocks = make([]sync.Mutex, b.q)
	b.walkers = make([]walker, b.workers.Workers)
	for i := range b.walkers {
		b.walkers[i].reset(b)
	}
}

// begin forgets the last block, and takes the first round for all the heaps of this one.
func (b *block) begin(ctx context.Context, values []uint16) error {
	for arc, enough := range b.enough {
		b.enough[arc] = max(enough-enough/8-1, leastEnough)
	}
	for row := range b.holes {
		b.holes[row] = b.holes[row][:0]
	}
	clear(b.heaps)
	b.route = b.appendRoute(b.route[:0])
	if err := b.findStrays(ctx, values); err != nil {
		return err
	}
	b.planRound(b.first(), 0, func(int) bool { return true })
	return b.walk(ctx)
}

// widen takes a further round for heap n, whose holes were all filled by the block's own heaps.
// The later heaps of its arc that have the same bound are likely to need it too.
func (b *block) widen(ctx context.Context, n int) error {
	arc := b.arc((n - b.first()) % b.q)
	b.planRound(n, b.heaps[b.slot(n-b.first())].bound, func(row int) bool { return b.arc(row) == arc })
	return b.walk(ctx)
}

// planRound has the walks go on from a band, for those heaps of some rows, from heap n on, that have this bound.
func (b *block) planRound(n int, band int32, chosen func(row int) bool) {
	clear(b.wanted)
	for row := range b.q {
		b.rowWanted[row].Store(0)
		if !chosen(row) {
			continue
		}
		enough := b.enough[b.arc(row)]
		for lane := range lanes {
			if slot := row*b.stride + lane; b.first()+lane*b.q+row >= n && b.heaps[slot].bound == band {
				b.heaps[slot] = pendingHeap{bound: int32(b.bands), lacks: enough}
				b.wanted[slot] = int32(b.bands)
				b.rowWanted[row].Store(int32(b.bands))
			}
		}
	}
	b.nextBand.Store(band)
}

// wants reports whether a heap that splits this row wants a band.
func (b *block) wants(residue int, band int32) bool {
	for _, shift := range b.shifts {
		row := residue + shift
		if row >= b.q {
			row %= b.q
		}
		if b.rowWanted[row].Load() > band {
			return true
		}
	}
	return false
}

// walk takes the bands of the round in order, on all workers. If ctx ends first, the block is spoilt.
func (b *block) walk(ctx context.Context) error {
	group, join := trace.Fork(ctx)
	defer join()
	return b.workers.Parallel(func(worker int) (err error) {
		// A band that no row wants is followed by none that any does.
		for wanted := true; wanted && err == nil; {
			group.Parallel("walk")
			wanted, err = b.walkBand(ctx, &b.walkers[worker])
			group.End()
		}
		return err
	})
}

// walkBand takes the next band, and reports whether any row has wanted it.
func (b *block) walkBand(ctx context.Context, w *walker) (wanted bool, err error) {
	if !w.enter(b, b.nextBand.Add(1)-1) {
		return false, nil
	}
	if err := w.walk(ctx, b); err != nil {
		return false, err
	}
	for row := range b.q {
		if b.rowWanted[row].Load() > w.Band && !w.hasFilled(row*b.stride) {
			b.note(w, row)
		}
	}
	return true, nil
}

// takeWork returns the work of the walks since its last call.
func (b *block) takeWork() (work int) {
	for i := range b.walkers {
		work, b.walkers[i].work = work+b.walkers[i].work, 0
	}
	return work
}

// note takes a row's holes from a walker's marks. A heap that still wants the band has done so all along,
// and kept its rows in the walk while it lacked a label.
func (b *block) note(w *walker, row int) {
	b.rowLocks[row].Lock()
	defer b.rowLocks[row].Unlock()
	first := row * b.stride
	marks, wanted := (*[lanes]uint32)(w.Marks[first:]), (*[lanes]int32)(b.wanted[first:])
	found := bandHoles{band: w.Band}
	for lane, word := range marks {
		if ^word == 0 || wanted[lane] <= w.Band {
			continue
		}
		h := &b.heaps[first+lane]
		found.lanes[lane] = ^word
		h.lacks, h.lastBand = h.lacks-int32(bits.OnesCount32(^word)), max(h.lastBand, w.Band)
		if h.lacks <= 0 {
			h.bound = h.lastBand | (b.tierBands - 1) + 1
			atomic.StoreInt32(&wanted[lane], h.bound)
		}
	}
	if found.lanes == [lanes]uint32{} {
		return
	}
	at := len(b.holes[row])
	for at > 0 && b.holes[row][at-1].band > w.Band {
		at--
	}
	b.holes[row] = slices.Insert(b.holes[row], at, found)
	b.rowWanted[row].Store(slices.Max(wanted[:]))
}
