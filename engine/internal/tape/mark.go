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
	for ; len(parts) > 4; parts = parts[4:] {
		marks[at(&parts[0])], marks[at(&parts[1])], marks[at(&parts[2])], marks[at(&parts[3])] = Given, Given, Given, Given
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
	for ; i+4 <= len(low); i, j = i+4, j-4 {
		l, h := (*[4]uint16)(low[i:i+4]), (*[4]uint16)(high[j-4:j])
		marks[l[0]^h[3]], marks[l[1]^h[2]], marks[l[2]^h[1]], marks[l[3]^h[0]] = Given, Given, Given, Given
	}
	for ; i < len(low); i, j = i+1, j-1 {
		marks[low[i]^high[j-1]] = Given
	}
}
