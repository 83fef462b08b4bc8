package proved

import (
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// Access is all that one path may do with the proved state.
type Access struct {
	Setting
	state    *State
	reserved uint64
}

// Access returns an access for one more path.
func (s *State) Access() *Access { return &Access{Setting: s.setting, state: s} }

// Revoke ends every access so far, and frees the memory that they reserved.
func (s *State) Revoke() { s.reserved, s.drafter = 0, nil }

// View returns the state as it stands.
func (a *Access) View() View { return a.state.view }

// Begin takes the room ahead on the tape for this path's drafts.
func (a *Access) Begin() { a.state.drafter = a }

// DraftsStand reports whether the drafts that this path left are still good: no other path has begun since,
// and the mask and the window are the same.
func (a *Access) DraftsStand() bool { return a.state.drafter == a }

// Reserve makes this the path's share of the memory, or returns a *budget.ShortError and leaves the share as it was.
func (a *Access) Reserve(bytes uint64) error {
	s := a.state
	total := s.reserved - a.reserved + bytes
	if err := s.afford(total); err != nil {
		return err
	}
	s.reserved, a.reserved = total, bytes
	return nil
}

// Release gives back the path's share of the memory.
func (a *Access) Release() { a.state.reserved, a.reserved = a.state.reserved-a.reserved, 0 }

// NoteBarren spares later searches for a value that no split gives the first heap that is not proved. A search of
// any other heap may have read drafts that are now void, and so counts for nothing.
func (a *Access) NoteBarren(barren space.Rare) {
	if barren.Heap == a.state.view.Heaps {
		a.state.view.Tape.Barren = barren
	}
}

// Proof says that the drafts up to a heap are the game's values.
type Proof struct {
	// To ends the heaps, which straddle no multiple of tape.Edge.
	To uint64
	// Depth is at least the smaller part of every witness.
	Depth uint64
	// Unwitnessed says that the heaps were proved elsewhere, so that no depth is claimed up to here.
	Unwitnessed bool
	// Counts, if the path has them, holds the heaps by parity and value up to the largest.
	Counts [2][]uint64
	// Hash, if the path has it, is that of the heaps' values. It serves both the digest and the check of the window.
	Hash checkpoint.LeafHash
}

// Batch is some proved heaps in a row. Its slices are valid only during the call that delivers it.
type Batch struct {
	From   uint64
	Values []uint16
	// Counts[v] is how often v stands in Values. It may end in zeros.
	Counts []uint64
	// Hash is that of Values, or zero.
	Hash checkpoint.LeafHash
	// LateRare says that a heap among them is rare, and either far or long after the last.
	LateRare bool
}

// Commit delivers the heaps of a proof, and then adds their values, counts, rare heaps and depth to the
// state. If the delivery fails, nothing changes.
func (a *Access) Commit(p Proof) error {
	s, v := a.state, &a.state.view
	b := Batch{From: v.Heaps, Values: v.Tape.Span(v.Heaps, p.To), Hash: p.Hash}
	if len(b.Values) == 0 {
		return nil
	}
	if len(p.Counts[0]) == 0 {
		p.Counts = CountValues(b.From, b.Values)
	}
	b.Counts = slices.Clone(p.Counts[0])
	for value, count := range p.Counts[1] {
		b.Counts[value] += count
	}
	anyRare := len(v.Splits) > 0 && v.Mask.RareHeaps(p.Counts) > 0
	b.LateRare = anyRare && v.Sparse() && p.To > min(s.horizon(), v.LastRare()+tape.Edge)
	staying, err := s.checkLeaving(p.To)
	if err != nil {
		return err
	}
	if err := s.far.spill.write(b.From, b.Values); err != nil {
		return err
	}
	if err := s.sink(b); err != nil {
		return err
	}

	s.windowSeals.list = staying
	s.windowSeals.addBatch(b)
	for parity, byValue := range p.Counts {
		total := &v.Counts[parity]
		*total = append(*total, make([]uint64, max(0, len(byValue)-len(*total)))...)
		for value, count := range byValue {
			(*total)[value] += count
		}
	}
	if anyRare {
		v.Rare = appendRare(v.Rare, v.Mask, b.From, b.Values)
	}
	if limit := s.prefixLimit(); uint64(len(v.Tape.Prefix)) == b.From && b.From < limit {
		s.lengthenPrefix(append(v.Tape.Prefix, b.Values[:min(p.To, limit)-b.From]...))
	}
	s.extendTall(b)
	v.Heaps = p.To
	s.depth, s.deepest = max(s.depth, p.Depth), max(s.deepest, p.Depth)
	if p.Unwitnessed {
		s.depthFrom = p.To
	}
	if anyRare {
		s.chooseTopBit()
	}
	return nil
}

// appendRare adds the rare heaps among these values, but not heap 0.
func appendRare(rare []space.Rare, mask space.Mask, from uint64, values []uint16) []space.Rare {
	for i, v := range values {
		if n := from + uint64(i); n > 0 && !mask.Common(v, n) {
			rare = append(rare, space.Rare{Heap: n, Value: v})
		}
	}
	return rare
}

// CountValues counts the values from heap `from` on by parity and value, up to the largest value.
func CountValues(from uint64, values []uint16) (counts [2][]uint64) {
	size := int(slices.Max(values)) + 1
	counts = [2][]uint64{make([]uint64, size), make([]uint64, size)}
	for i, v := range values {
		counts[(from+uint64(i))&1][v]++
	}
	return counts
}
