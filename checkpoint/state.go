package checkpoint

import (
	"math"
	"slices"
)

// Space is what a run knows of its sparse space after some number of heaps.
type Space struct {
	// Heaps are proved: 0 to Heaps-1.
	Heaps uint64
	// Counts[p][v] is the number of heaps of parity p that have value v.
	Counts [2][]uint64
	// Sparse says that the game shows a sparse space; only then do the fields below count.
	Sparse bool
	// Value v is common at heap n if parity(v & Mask) is odd or, with ByPosition, if
	// parity(v & Mask) xor n xor Removed is odd. Mask has 1s above the values it was chosen for.
	Mask       uint16
	ByPosition bool
	Removed    uint8
	// Rare lists every rare heap in order, without heap 0.
	Rare []Heap
	// Each heap from DepthFrom on that is not rare has, for every rare value below its own,
	// a witness that does not split or has a part of at most Depth.
	Depth, DepthFrom uint64
}

// State is all that a run needs to go on. The zero State is the start of every game.
type State struct {
	Space
	// Prefix holds the values from heap 0 on, and Window those that end at heap Heaps-1. They may overlap.
	Prefix, Window []uint16
	// Trail is the number of newest values that far taps read. Unless it is 0, the prefix and the window
	// need not reach the last rare heap.
	Trail uint64
}

// packedState is a State as it is stored: the prefix lies in the files of values,
// and tail holds the part of the window that comes after it.
type packedState struct {
	Space
	prefix, window, trail uint64
	tail                  []byte
}

func packState(c codec, st State) packedState {
	p := packedState{Space: st.Space, prefix: uint64(len(st.Prefix)), window: uint64(len(st.Window)), trail: st.Trail}
	p.tail = c.pack(st.Window[p.window-p.tailLength():])
	return p
}

func (p *packedState) tailLength() uint64 { return min(p.window, p.Heaps-p.prefix) }

func (p *packedState) sections() []section {
	b := appendNumbers(nil, p.Heaps, p.prefix, p.window)
	b = appendList(appendList(b, p.Counts[0]), p.Counts[1])
	b = appendNumbers(b, flag(p.Sparse), uint64(p.Mask), flag(p.ByPosition), uint64(p.Removed), p.Depth, p.DepthFrom)
	sections := []section{{"STAT", appendHeaps(b, p.Rare)}, {"WIND", p.tail}}
	if p.trail > 0 {
		sections = append(sections, section{"TRAL", appendNumbers(nil, p.trail)})
	}
	return sections
}

// formatFor is the oldest format that can hold a state with this trail.
func formatFor(trail uint64) byte {
	if trail > 0 {
		return trailFormat
	}
	return firstFormat
}

func flag(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func readState(sections map[string][]byte) (packedState, error) {
	r := reader{data: sections["STAT"]}
	p := packedState{tail: sections["WIND"]}
	p.Heaps = r.atMost(MaxHeaps)
	p.prefix, p.window = r.atMost(min(p.Heaps, maxPacked)), r.atMost(min(p.Heaps, maxPacked))
	p.Counts = [2][]uint64{r.list(), r.list()}
	p.Sparse, p.Mask = r.atMost(1) == 1, uint16(r.atMost(math.MaxUint16))
	p.ByPosition, p.Removed = r.atMost(1) == 1, uint8(r.atMost(1))
	p.Depth, p.DepthFrom, p.Rare = r.number(), r.number(), r.heaps()
	if r.bad || !sumsTo((p.Heaps+1)/2, p.Counts[0]) || !sumsTo(p.Heaps/2, p.Counts[1]) ||
		max(len(p.Counts[0]), len(p.Counts[1])) > 1<<16 ||
		slices.ContainsFunc(p.Rare, func(h Heap) bool { return h.Heap >= p.Heaps }) {
		return p, errMalformed
	}
	if data, ok := sections["TRAL"]; ok {
		r = reader{data: data}
		p.trail = r.atMost(p.Heaps)
		if r.bad || !p.Sparse {
			return p, errMalformed
		}
	}
	_, err := splitBlocks(p.tail, p.tailLength())
	return p, err
}

// unpack makes the state whole again, given its prefix.
func (p *packedState) unpack(c codec, prefix []uint16) (State, error) {
	st := State{Space: p.Space, Prefix: prefix, Window: make([]uint16, p.window), Trail: p.trail}
	st.Counts, st.Rare = [2][]uint64{slices.Clone(p.Counts[0]), slices.Clone(p.Counts[1])}, slices.Clone(p.Rare)
	shared := p.window - p.tailLength()
	copy(st.Window, prefix[p.prefix-shared:])
	return st, c.unpack(st.Window[shared:], p.tail)
}
