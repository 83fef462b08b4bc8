package tape

import (
	"encoding/binary"
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// Ring is a stack of rows with a byte or a bit for each recent heap. From any heap, the heaps within
// its reach lie straight before it: the end of each row is repeated before its start.
type Ring struct {
	Bytes  []byte
	Stride int // bytes from one row to the next

	rows        int
	shift       uint // of a heap, to give bytes
	reach, size int  // in bytes
}

// Shape describes a Ring.
type Shape struct {
	Rows int
	Bits bool
	// Readers look up to Reach heaps back, while writers are up to Ahead heaps further on.
	Reach, Ahead int
}

// RoundUp returns the least multiple of step that is n or more.
func RoundUp[T int | uint64](n, step T) T { return (n + step - 1) / step * step }

func (s Shape) layout() Ring {
	r := Ring{rows: s.Rows, reach: RoundUp(s.Reach, 512)}
	if r.reach > 16*Edge {
		// A long reach grows in steps, so that most new rare heaps find the old memory enough.
		r.reach = RoundUp(r.reach, 1<<bits.Len(uint(r.reach))/16)
	}
	r.size = RoundUp(r.reach+max(s.Ahead, r.reach)+512, Edge)
	if s.Bits {
		r.shift = 3
	}
	r.reach, r.size = r.reach>>r.shift, r.size>>r.shift
	// An odd number of cache lines spreads the rows over the cache's sets.
	r.Stride = (r.reach + r.size + kernel.Slack) | 64
	return r
}

// Memory is the number of bytes in a ring of this shape.
func (s Shape) Memory() uint64 { return uint64(s.Rows) * uint64(s.layout().Stride) }

// Reshape makes r a ring of this shape, in its old memory if that is enough. Its content is undefined.
func (r *Ring) Reshape(s Shape) {
	memory := r.Bytes[:cap(r.Bytes)]
	if uint64(len(memory)) < s.Memory() {
		memory = make([]byte, s.Memory())
		FavourHugePages(memory)
	}
	*r = s.layout()
	r.Bytes = memory[:s.Memory()]
}

// At is the offset in a row of the byte for heap n.
func (r *Ring) At(n uint64) int { return r.reach + int(n>>r.shift%uint64(r.size)) }

// Row returns one row's bytes for the heaps from..to-1, which do not straddle a multiple of Edge.
func (r *Ring) Row(row int, from, to uint64) []byte {
	return r.Bytes[row*r.Stride+r.At(from):][:(to-from)>>r.shift]
}

// Mirror must follow a write to the heaps from..to-1.
func (r *Ring) Mirror(from, to uint64) {
	for row := range r.rows {
		r.MirrorRow(row, from, to)
	}
}

// MirrorRow is Mirror for one row.
func (r *Ring) MirrorRow(row int, from, to uint64) {
	at := r.At(from)
	r.mirror(row, at, at+int((to-from)>>r.shift))
}

func (r *Ring) mirror(row, from, to int) {
	if from = max(from, r.size); from < to {
		bytes := r.Bytes[row*r.Stride:]
		copy(bytes[from-r.size:], bytes[from:to])
	}
}

// Lap is the number of heaps after which the ring's places are used again.
func (r *Ring) Lap() uint64 { return uint64(r.size) << r.shift }

// Load sets the ring's history before heap n to `blank`, then calls put for each common heap in it
// that the window holds. Place i is a byte's offset in a row, or a bit's.
func (r *Ring) Load(t *Tape, mask space.Mask, n uint64, blank byte, put func(i, class int)) {
	end, reach := r.history(n)
	for row := range r.rows {
		history := r.Bytes[row*r.Stride:][end-reach : end]
		clear(history)
		for i := 0; blank != 0 && i < len(history); i++ {
			history[i] = blank
		}
	}
	for m := max(1, t.Start(n), n-min(n, uint64(r.reach)<<r.shift)); m < n; m++ {
		if v := t.At(m); mask.Common(v, m) {
			put(end<<r.shift-int(n-m), mask.Class(v))
		}
	}
	for row := range r.rows {
		r.mirror(row, end-reach, end)
	}
}

// history returns the offset of heap n in a row, and the number of bytes before it that a lag can reach.
func (r *Ring) history(n uint64) (end, reach int) {
	return r.At(n), int(min(uint64(r.reach), n>>r.shift))
}

// Publisher is a kernel that writes the class bytes of 64 heaps into the rows of a ring.
type Publisher func(rows []byte, stride, count int, classes []byte)

// LoadPlanes is Load for the rings that a Publisher writes, which can reach back for millions of heaps.
// Heap n is a multiple of 64.
func (r *Ring) LoadPlanes(t *Tape, mask space.Mask, n uint64, publish Publisher) {
	if r.rows == 0 {
		return
	}
	// The classes of even and of odd heaps' values are xored with None, so that the many others need no entry.
	classOf := new([2][space.MaxValue + 1]byte)
	for class := range kernel.None {
		for parity := range uint64(2) {
			classOf[parity][mask.Value(class, parity)] = byte(class) ^ kernel.None
		}
	}
	end, reach := r.history(n)
	first := max(1, t.Start(n))
	var classes [kernel.Lanes]byte
	for m := n - uint64(reach); m < n; m += kernel.Lanes {
		for i, values := 0, (*[kernel.Lanes]uint16)(t.Span(m, m+kernel.Lanes)); i < kernel.Lanes; i += 4 {
			v := values[i:][:4]
			four := uint32(classOf[0][v[0]]) | uint32(classOf[1][v[1]])<<8 | uint32(classOf[0][v[2]])<<16 | uint32(classOf[1][v[3]])<<24
			binary.LittleEndian.PutUint32(classes[i:], four^kernel.None*0x01010101)
		}
		for i := uint64(0); m+i < first && i < kernel.Lanes; i++ {
			classes[i] = kernel.None
		}
		publish(r.Bytes[end-int(n-m):], r.Stride, r.rows, classes[:])
	}
	for row := range r.rows {
		r.mirror(row, end-reach, end)
	}
}

// SetBit marks place i in one row of a ring of bits.
func (r *Ring) SetBit(i, row int) { r.Bytes[row*r.Stride+i>>3] |= 1 << (i & 7) }
