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
		mark8(marks, at(&parts[0]), at(&parts[1]), at(&parts[2]), at(&parts[3]), at(&parts[4]), at(&parts[5]), at(&parts[6]), at(&parts[7]))
	}
	for i := range parts {
		marks[at(&parts[i])] = Given
	}
}

// MarkSplits notes low[i] xor high[len(low)-1-i] for every i.
func MarkSplits(marks *Marks, low, high []uint16) {
	high = high[:len(low)]
	_ = marks[0]
	i, j := 0, len(low)
	for ; i+8 <= len(low); i, j = i+8, j-8 {
		l, h := (*[8]uint16)(low[i:i+8]), (*[8]uint16)(high[j-8:j])
		mark8(marks, l[0]^h[7], l[1]^h[6], l[2]^h[5], l[3]^h[4], l[4]^h[3], l[5]^h[2], l[6]^h[1], l[7]^h[0])
	}
	for ; i < len(low); i, j = i+1, j-1 {
		marks[low[i]^high[j-1]] = Given
	}
}

// mark8 stores only after eight values are loaded. Where a load may not pass an earlier store, as on
// many virtual machines, that is twice as fast as taking them in turn.
func mark8(marks *Marks, a, b, c, d, e, f, g, h uint16) {
	marks[a], marks[b], marks[c], marks[d] = Given, Given, Given, Given
	marks[e], marks[f], marks[g], marks[h] = Given, Given, Given, Given
}

// Abreast is the number of heaps that MarkAbreast takes.
const Abreast = 8

// MarkAbreast is Mark for rest and the seven after it, whose partners lie side by side.
// The window must be mirrored.
func (t *Tape) MarkAbreast(marks *[space.MaxValue + 1][Abreast]byte, rest uint64, parts []space.Rare) {
	window, wrap := unsafe.Pointer(&t.window[0]), t.mask
	_ = marks[0]
	for _, p := range parts {
		w, v := (*[Abreast]uint16)(unsafe.Add(window, 2*((rest-p.Heap)&wrap))), p.Value
		a, b, c, d, e, f, g, h := w[0]^v, w[1]^v, w[2]^v, w[3]^v, w[4]^v, w[5]^v, w[6]^v, w[7]^v
		marks[a][0], marks[b][1], marks[c][2], marks[d][3] = Given, Given, Given, Given
		marks[e][4], marks[f][5], marks[g][6], marks[h][7] = Given, Given, Given, Given
	}
}
