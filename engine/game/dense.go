package game

import (
	"encoding/binary"
)

// blockHeaps is how many heaps of a dense set are computed together: one cache line of bits.
const blockHeaps = 512

// denseSet computes a subtraction game with many members and few values, 64 moves to an operation.
//
// For each value it keeps a bitset of the heaps in the present block that have a move to that value.
// An earlier heap adds to the bitset of its own value the members of the set, shifted by its size.
type denseSet struct {
	set   *namedSet
	heaps int
	// Bit i of members[shift] says whether i + shift - blockHeaps is a member. With a copy for each
	// shift, any range starts at a whole byte. The first blockHeaps bits stand for moves upwards: none.
	members    [8][]byte
	nextMember uint64
	byValue    []valueClass
}

// valueClass is the heaps that have one value, and the heaps of the present block that have a move to one.
type valueClass struct {
	heaps []uint32
	reach [blockHeaps / 64]uint64
}

func newDenseSet(g Game) method { return &denseSet{set: g.set, nextMember: g.set.after(0)} }

func (d *denseSet) next() uint32 {
	block, at := d.heaps-d.heaps%blockHeaps, d.heaps%blockHeaps
	if at == 0 {
		d.listMembers(block + blockHeaps)
		for v, class := range d.byValue {
			d.byValue[v].reach = d.reach(block, class.heaps)
		}
	}
	mex := 0
	for mex < len(d.byValue) && d.byValue[mex].reach[at/64]>>(at%64)&1 != 0 {
		mex++
	}
	if mex == len(d.byValue) {
		d.byValue = append(d.byValue, valueClass{})
	}
	class := &d.byValue[mex]
	class.heaps = append(class.heaps, uint32(d.heaps))
	for i, word := range d.reach(block, class.heaps[len(class.heaps)-1:]) {
		class.reach[i] |= word
	}
	d.heaps++
	return uint32(mex)
}

// listMembers extends members to the numbers below end, which grows by a block each time.
func (d *denseSet) listMembers(end int) {
	for shift, set := range d.members {
		d.members[shift] = append(set, make([]byte, (end+blockHeaps)/8-len(set))...)
	}
	for ; d.nextMember < uint64(end); d.nextMember = d.set.after(d.nextMember) {
		for shift, set := range d.members {
			i := int(d.nextMember) + blockHeaps - shift
			set[i/8] |= 1 << (i % 8)
		}
	}
}

// reach returns the heaps of a block that have a move to one of these heaps.
func (d *denseSet) reach(block int, heaps []uint32) [blockHeaps / 64]uint64 {
	var w0, w1, w2, w3, w4, w5, w6, w7 uint64 // kept in registers, which an array would not be
	for _, heap := range heaps {
		offset := uint(block+blockHeaps) - uint(heap)
		from := (*[blockHeaps / 8]byte)(d.members[offset%8][offset/8:])
		w0 |= binary.LittleEndian.Uint64(from[0:])
		w1 |= binary.LittleEndian.Uint64(from[8:])
		w2 |= binary.LittleEndian.Uint64(from[16:])
		w3 |= binary.LittleEndian.Uint64(from[24:])
		w4 |= binary.LittleEndian.Uint64(from[32:])
		w5 |= binary.LittleEndian.Uint64(from[40:])
		w6 |= binary.LittleEndian.Uint64(from[48:])
		w7 |= binary.LittleEndian.Uint64(from[56:])
	}
	return [...]uint64{w0, w1, w2, w3, w4, w5, w6, w7}
}
