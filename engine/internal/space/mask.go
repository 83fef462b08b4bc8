// Package space describes a game's sparse space: the mask that divides values into rare and common,
// the classes that number the common values, and the taps through which rare heaps act.
package space

import (
	"math/bits"

	"nimseq/checkpoint"
)

// MaxValue is the largest value that the engine holds.
const MaxValue = 1<<16 - 1

// Mask divides values into rare and common.
type Mask struct {
	// Bits is not 0, and has 1s above the largest value that it was chosen for.
	Bits uint16
	// ByPosition is the flag e: the parity of the heap takes part.
	ByPosition bool
	// Removed is the parity of the counters that every splitting move removes; 0 unless ByPosition.
	Removed uint8
}

// Rare is a rare heap with its value.
type Rare = checkpoint.Heap

// MaskOf returns the mask of a saved space.
func MaskOf(s checkpoint.Space) Mask { return Mask{s.Mask, s.ByPosition, s.Removed} }

// Common reports whether value v is common at heap n.
func (m Mask) Common(v uint16, n uint64) bool {
	odd := uint64(bits.OnesCount16(v & m.Bits))
	if m.ByPosition {
		odd ^= n ^ uint64(m.Removed)
	}
	return odd&1 == 1
}

// Pivot is the mask's lowest bit. Flipping it turns a common value into the rare one of its class.
func (m Mask) Pivot() uint16 { return m.Bits & -m.Bits }

// Class deletes the pivot from v. That respects xor, and keeps the order of a heap's common values.
func (m Mask) Class(v uint16) int {
	below := m.Pivot() - 1
	return int(v>>1&^below | v&below)
}

// Value is the value of this class that is common at heap n.
func (m Mask) Value(class int, n uint64) uint16 {
	below := m.Pivot() - 1
	v := uint16(class)&^below<<1 | uint16(class)&below
	if !m.Common(v, n) {
		v |= m.Pivot()
	}
	return v
}

// RareHeaps counts the heaps that are rare under m, from the counts by parity and value.
func (m Mask) RareHeaps(counts [2][]uint64) (rare uint64) {
	for parity, byValue := range counts {
		for v, count := range byValue {
			if !m.Common(uint16(v), uint64(parity)) {
				rare += count
			}
		}
	}
	return rare
}
