package engine

import (
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
)

// history serves the many small, neighbouring requests of a witness search from an archive.
type history struct {
	*archive
	// proved is a number of heaps that the solver which reads this history is known to have passed.
	proved uint64
	// slabs are the ranges that were read last, the newest first.
	slabs []slab
}

type slab struct {
	from   uint64
	values []uint16
}

const (
	// slabsKept serves a search that walks up from heap 0 and down from the suspect at once, across an edge of each.
	slabsKept = 4
	leastSlab = 1 << 14
)

func (h *history) slabHeaps() uint64 {
	return max(h.budget.Sub(budget.Blocks).Memory/valueBytes/slabsKept, leastSlab)
}

// memory counts a slab more than is held, for the one that is being filled.
func (h *history) memory() uint64 {
	return uint64(min(len(h.slabs)+1, slabsKept))*valueBytes*h.slabHeaps() + statesMemory(h.memoryPoints)
}

// Values fills dst with the values from heap `from` on.
func (h *history) Values(ctx context.Context, from uint64, dst []uint16) error {
	h.proved = max(h.proved, from+uint64(len(dst)))
	for size := h.slabHeaps(); len(dst) > 0; {
		edge := from - from%size
		held := slab{from: edge}
		if i := slices.IndexFunc(h.slabs, func(s slab) bool { return s.from == edge }); i >= 0 {
			held = h.slabs[i]
			h.slabs = slices.Delete(h.slabs, i, i+1)
		}
		h.slabs = slices.Delete(h.slabs, min(len(h.slabs), slabsKept-1), len(h.slabs))
		// A slab must stop short of the suspect, or filling it would start the same search again.
		have, want := edge+uint64(len(held.values)), min(from+uint64(len(dst)), edge+size)
		if have < want {
			held.values = append(held.values, make([]uint16, min(h.proved, edge+size)-have)...)
			if err := h.fill(ctx, have, held.values[have-edge:]); err != nil {
				return err
			}
		}
		h.slabs = slices.Insert(h.slabs, 0, held)
		n := copy(dst, held.values[from-edge:])
		from, dst = from+uint64(n), dst[n:]
	}
	return nil
}

// fill is read, but leaves restart points in memory if it has far to go: each halves the distance that is left.
// A search that walks backwards starts from them, and so does not go through all the same heaps for each slab.
func (h *history) fill(ctx context.Context, from uint64, dst []uint16) (err error) {
	snap, size := h.view(), h.slabHeaps()
	if _, stored := snap.ValuesAt(from); stored || from < slabsKept*size {
		return h.read(ctx, from, dst)
	}
	h.memoryPoints = slices.DeleteFunc(h.memoryPoints, func(st checkpoint.State) bool { return st.Heaps > from && st.Heaps < from+2*size })
	s, err := h.approach(snap, from, nil)
	if err != nil {
		return err
	}
	for from-s.Heaps() > size {
		if err := s.Advance(ctx, (s.Heaps()+from)/2, discard); err != nil {
			return err
		}
		st := s.State()
		fit := int(h.budget.Sub(budget.States).Memory / stateMemory(st))
		if fit == 0 {
			break
		}
		h.memoryPoints = append(slices.Delete(h.memoryPoints, 0, max(len(h.memoryPoints)+1-fit, 0)), st)
	}
	return deliver(ctx, s, from, from+uint64(len(dst)), copyInto(dst, from))
}
