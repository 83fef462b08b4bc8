package tape

import (
	"math/bits"

	"nimseq/engine/internal/kernel"
)

const (
	// overshoot is more than the heaps that a kernel may spoil after its last.
	overshoot = 512
	// loadStep keeps what one fill writes in the cache.
	loadStep = 1 << 13
)

// Ring is a stack of rows with a byte or a bit for each recent heap. From any heap, the heaps within
// its reach lie straight before it: the end of each row is repeated before its start.
type Ring struct {
	Bytes  []byte
	Stride int // bytes from one row to the next
	// Whole is Shape.Front more bytes, and then Bytes.
	Whole []byte

	shape       Shape
	shift       uint // of a heap, to give bytes
	reach, size int  // in bytes
	// The last Load left the heaps from first to loaded-1.
	first, loaded uint64
}

// Shape describes a Ring.
type Shape struct {
	Rows int
	Bits bool
	// Readers look up to Reach heaps back, while writers are up to Ahead heaps further on.
	Reach, Ahead int
	// Front is the number of spare bytes before the first row.
	Front int
	// Form tells apart the ways in which one ring's users write a heap.
	Form int
}

// RoundUp returns the least multiple of step that is n or more.
func RoundUp[T int | uint64](n, step T) T { return (n + step - 1) / step * step }

func (s Shape) layout() Ring {
	r := Ring{shape: s, reach: RoundUp(s.Reach, 512)}
	if r.reach > 16*Edge {
		// A long reach grows in steps, so that most new rare heaps find the old memory enough.
		r.reach = RoundUp(r.reach, 1<<bits.Len(uint(r.reach))/16)
	}
	r.size = RoundUp(r.reach+max(s.Ahead, r.reach)+overshoot, Edge)
	r.shape.Reach = r.reach
	if s.Bits {
		r.shift = 3
	}
	r.reach, r.size = r.reach>>r.shift, r.size>>r.shift
	// An odd number of cache lines spreads the rows over the cache's sets.
	r.Stride = (r.reach + r.size + kernel.Slack) | 64
	return r
}

// Memory is the number of bytes in a ring of this shape.
func (s Shape) Memory() uint64 { return uint64(s.Front) + uint64(s.Rows)*uint64(s.layout().Stride) }

// Reshape makes r a ring of this shape, in its old memory if that is enough. If it was one already, it keeps its heaps.
func (r *Ring) Reshape(s Shape) {
	if s.layout().shape == r.shape {
		return
	}
	memory := r.Whole[:cap(r.Whole)]
	if uint64(len(memory)) < s.Memory() {
		memory = make([]byte, s.Memory())
		FavourHugePages(memory)
	}
	*r = s.layout()
	r.Whole = memory[:s.Memory()]
	r.Bytes = r.Whole[s.Front:]
}

// At is the offset in a row of the byte for heap n.
func (r *Ring) At(n uint64) int { return r.reach + int(n>>r.shift%uint64(r.size)) }

// Row returns one row's bytes for the heaps from..to-1, which do not straddle a multiple of Edge.
func (r *Ring) Row(row int, from, to uint64) []byte {
	return r.Bytes[row*r.Stride+r.At(from):][:(to-from)>>r.shift]
}

// Mirror must follow a write to the heaps from..to-1.
func (r *Ring) Mirror(from, to uint64) {
	for row := range r.shape.Rows {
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

// Load has fill write the heaps before heap n, a multiple of 64, as far back as the ring reaches and the window holds.
// It skips those that an earlier Load left in place, which makes a new start cheap however long the reach. Drafts
// since then have run at most `ahead` heaps past n. The heaps of one fill straddle no multiple of Edge.
func (r *Ring) Load(t *Tape, n uint64, ahead int, fill func(from, to uint64)) {
	reach := uint64(r.reach) << r.shift
	from, first := n-min(n, reach), max(n-min(n, reach), t.Start(n))
	if r.first <= first && from <= r.loaded && r.loaded <= n && reach+uint64(ahead)+overshoot <= r.Lap() {
		from = r.loaded
	}
	r.first, r.loaded = first, n
	for from < n && r.shape.Rows > 0 {
		to := min(n, RoundUp(from+1, loadStep))
		fill(from, to)
		r.Mirror(from, to)
		from = to
	}
}

// SetBit marks heap n in one row of a ring of bits.
func (r *Ring) SetBit(n uint64, row int) { r.Bytes[row*r.Stride+r.At(n)] |= 1 << (n % 8) }
