package tape

import (
	"unsafe"

	"nimseq/engine/internal/space"
)

// Marks has a byte for every value.
type Marks = [space.MaxValue + 1]byte

// Given is the mark of a value that is an option.
const Given = 1

// Mark notes G(rest - Heap) xor Value for each part. It is the scalar form of trying taps.
func (t *Tape) Mark(marks *Marks, rest uint64, parts []space.Rare) {
	// The index is masked to the window's size, so a bounds check would only halve the speed.
	window, wrap := unsafe.Pointer(&t.window[0]), t.mask
	at := func(p *space.Rare) uint16 { return *(*uint16)(unsafe.Add(window, 2*((rest-p.Heap)&wrap))) ^ p.Value }
	_ = marks[0]
	for ; len(parts) > 8; parts = parts[8:] {
		Mark8(marks, at(&parts[0]), at(&parts[1]), at(&parts[2]), at(&parts[3]), at(&parts[4]), at(&parts[5]), at(&parts[6]), at(&parts[7]))
	}
	for i := range parts {
		marks[at(&parts[i])] = Given
	}
}

// Mark8 stores only after eight values are loaded. Where a load may not pass an earlier store, as on
// many virtual machines, that is twice as fast as taking them in turn.
func Mark8(marks *Marks, a, b, c, d, e, f, g, h uint16) {
	marks[a], marks[b], marks[c], marks[d] = Given, Given, Given, Given
	marks[e], marks[f], marks[g], marks[h] = Given, Given, Given, Given
}
