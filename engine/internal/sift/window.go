// Package sift tries one heap's splits on many values at once, for games with hundreds of values.
//
// The pipeline lays heaps side by side and takes one class at a time, so its cost grows with the
// classes. Here the splits of one heap lie side by side instead, and a byte shuffle looks each up in
// the bitset of the values that the heap still lacks. A heap then costs as much as its scarcest option.
package sift

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// window holds a key for each of the heaps first..next-1, in a row.
type window struct {
	kernel.Keys
	first, next uint64
}

func (w *window) index(heap uint64) int { return int(heap - w.first) }

// follow makes the window hold the `reach` heaps before n, which the tape must hold.
func (w *window) follow(t *tape.Tape, n, reach uint64, key func(v uint16, heap uint64) uint16) {
	from := n - min(n, reach)
	if from < w.first || from > w.next || w.next > n {
		w.first, w.next = from, from
	}
	// A probe reads whole groups of lanes.
	if w.index(n)+kernel.Lanes > len(w.Bytes) {
		old := w.Keys
		if room := int(reach + reach/4 + 4096); room > len(w.Bytes) {
			w.Keys = kernel.MakeKeys(room + room/4)
		}
		copy(w.Bytes, old.Bytes[w.index(from):w.index(w.next)])
		copy(w.Bits, old.Bits[w.index(from):w.index(w.next)])
		w.first = from
	}
	for w.next < n {
		for _, v := range held(t, w.next, n) {
			w.Set(w.index(w.next), key(v, w.next))
			w.next++
		}
	}
}

// held is tape.Forward for heaps that must be there.
func held(t *tape.Tape, from, n uint64) []uint16 {
	values := t.Forward(from, n)
	if len(values) == 0 {
		panic("sift: the tape lacks a heap that it promised")
	}
	return values
}
