// Package sift tries one heap's splits on many values at once, for games with hundreds of values.
//
// The pipeline lays heaps side by side and takes one class at a time, so its cost grows with the
// classes. Here the splits of one heap lie side by side instead, and a byte shuffle looks each up in
// the bitset of the values that the heap still lacks. A heap then costs as much as its scarcest option.
package sift

import (
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// window holds a key for each of the heaps first..next-1, in a row.
type window struct {
	kernel.Keys
	first, next uint64
}

func (w *window) index(heap uint64) int { return int(heap - w.first) }

// place readies the window to hold the `reach` heaps before n, and to be extended up to end with no key moving.
func (w *window) place(n, end, reach uint64) {
	from := n - min(n, reach)
	w.forget(n)
	if from < w.first || from > w.next {
		w.first, w.next = from, from
	}
	// A probe reads whole groups of lanes.
	if w.index(end)+kernel.Lanes > len(w.Bytes) {
		old := w.Keys
		if room := int(reach + reach/4 + end - n + 4096); room > len(w.Bytes) {
			w.Keys = kernel.MakeKeys(room + room/4)
		}
		copy(w.Bytes, old.Bytes[w.index(from):w.index(w.next)])
		copy(w.Bits, old.Bits[w.index(from):w.index(w.next)])
		w.first = from
	}
}

// forget drops the heaps from n on.
func (w *window) forget(n uint64) { w.next = min(w.next, n) }

// extend adds the heaps below n, which the tape must hold. It may run beside readers of the earlier ones.
func (w *window) extend(pool crew.Pool, t *tape.Tape, n uint64, key func(v uint16, heap uint64) uint16) {
	const piece = 1 << 14
	from := w.next
	if n <= from+piece {
		w.load(t, from, n, key)
	} else {
		pool.Each("load", int((n-from+piece-1)/piece), func(_, i int) {
			w.load(t, from+uint64(i)*piece, min(from+uint64(i+1)*piece, n), key)
		})
	}
	w.next = max(from, n)
}

func (w *window) load(t *tape.Tape, heap, end uint64, key func(v uint16, heap uint64) uint16) {
	for keys, first := w.Keys, w.first; heap < end; {
		for _, v := range held(t, heap, end) {
			keys.Set(int(heap-first), key(v, heap))
			heap++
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
