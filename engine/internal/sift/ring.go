// Package sift tries one heap's splits on many values at once, for games with hundreds of values.
//
// The pipeline lays heaps side by side and takes one class at a time, so its cost grows with the
// classes. Here the splits of one heap lie side by side instead, and a byte shuffle looks each up in
// the bitset of the values that the heap still lacks. A heap then costs as much as its scarcest option.
package sift

import (
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// Stretch is the most heaps that lie side by side in a ring, from any heap on.
const Stretch = 4096

// ring holds a key for each of the heaps oldest..next-1. Its start is repeated after its end.
type ring struct {
	kernel.Keys
	size, oldest, next uint64
}

func powerOfTwo(n uint64) uint64 { return 1 << bits.Len64(max(n, 1)-1) }

func (r *ring) index(heap uint64) int { return int(heap & (r.size - 1)) }

// follow makes the ring hold the `reach` heaps before n, which the tape must hold.
func (r *ring) follow(t *tape.Tape, n, reach uint64, key func(v uint16, heap uint64) uint16) {
	if r.size < max(reach, 1) {
		size := powerOfTwo(max(reach, Stretch))
		*r = ring{Keys: kernel.MakeKeys(int(size) + Stretch), size: size}
	}
	if from := n - min(n, reach); from < r.oldest || from > r.next || r.next > n {
		r.oldest, r.next = from, from
	}
	for r.next < n {
		for _, v := range held(t, r.next, n) {
			i, k := r.index(r.next), key(v, r.next)
			if r.Set(i, k); i < Stretch {
				r.Set(i+int(r.size), k)
			}
			r.next++
		}
	}
	r.oldest = max(r.oldest, n-min(n, r.size))
}

// held is tape.Forward for heaps that must be there.
func held(t *tape.Tape, from, n uint64) []uint16 {
	values := t.Forward(from, n)
	if len(values) == 0 {
		panic("sift: the tape lacks a heap that it promised")
	}
	return values
}
