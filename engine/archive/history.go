package archive

import (
	"context"
	"slices"

	"nimseq/engine/budget"
	"nimseq/engine/internal/proved"
)

// history serves one solver's reads.
type history struct {
	archive *Archive
	solver  Solver
}

// Values fills dst with the values from heap `from` on.
func (h *history) Values(ctx context.Context, from uint64, dst []uint16) error {
	a := h.archive
	a.OnRead()
	if h.solver != a.owner {
		outer := len(a.waiting)
		a.waiting = append(a.waiting, h.solver)
		defer func() { a.waiting = slices.Delete(a.waiting, outer, len(a.waiting)) }()
	}
	// To read ahead as far as the solver's next heap would start the same search again.
	return a.Read(ctx, from, dst, h.solver.Heaps())
}

// block is some values that a read has ended in, since the next is likely to go on there.
type block struct {
	from   uint64
	values []uint16
}

const (
	// longestBlock is what the files unpack at once.
	shortestBlock, longestBlock = 1 << 14, 1 << 19
	// leastBlocks serve a search that walks up from heap 0 and down from a suspect at once, across an edge of each.
	leastBlocks = 4
)

// Read fills dst with the values from heap `from` on, for a caller whose reads are many, short and near each other.
// It keeps the blocks in which they begin and end, and for that reads ahead, though only below heap `limit`.
func (a *Archive) Read(ctx context.Context, from uint64, dst []uint16, limit uint64) error {
	room := a.Free().Sub(budget.Blocks).Memory / valueBytes
	size := min(max(proved.PowerOfTwo(room/leastBlocks+1)/2, shortestBlock), longestBlock)
	c := a.Cursor(from)
	for len(dst) > 0 {
		done := uint64(copy(dst, a.atHand(from)))
		from, dst = from+done, dst[done:]
		if done > 0 {
			continue
		}
		if from%size == 0 && uint64(len(dst)) >= size {
			c.heap, done = from, uint64(len(dst))/size*size
			if err := c.Read(ctx, dst[:done]); err != nil {
				return err
			}
			from, dst = from+done, dst[done:]
			continue
		}
		first, end := a.blockAround(from, size)
		c.heap = first
		next := block{first, make([]uint16, min(end, limit)-first)}
		if err := c.Read(ctx, next.values); err != nil {
			return err
		}
		kept := min(len(a.blocks), int(max(room/size, leastBlocks))-1)
		a.blocks = append([]block{next}, a.blocks[:kept]...)
	}
	return nil
}

// atHand returns the gathered values or those of a block, from a heap on. The block becomes the newest.
func (a *Archive) atHand(heap uint64) []uint16 {
	i := slices.IndexFunc(a.blocks, func(b block) bool { return b.from <= heap && heap < b.from+uint64(len(b.values)) })
	if i < 0 {
		return a.gatheredFrom(heap)
	}
	found := a.blocks[i]
	a.blocks = slices.Insert(slices.Delete(a.blocks, i, i+1), 0, found)
	return found.values[heap-found.from:]
}

// blockAround keeps to a heap's file, if it has one: what lies beyond that might have to be computed.
func (a *Archive) blockAround(heap, size uint64) (from, to uint64) {
	from = heap - heap%size
	file, stored := a.fileAt(heap)
	if stored {
		return max(from, file.From), min(from+size, file.To)
	}
	return from, from + size
}
