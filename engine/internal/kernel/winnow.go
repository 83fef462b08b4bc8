package kernel

import "math/bits"

const (
	// WinnowParts is the number of parts that Winnow tries on each heap.
	WinnowParts = 192
	// ListRoom is the room that ListHeaps needs, since it may write a little past its last heap.
	ListRoom = 8*GroupBytes + 4
)

// SmallParts holds the classes of some parts. Usable is 0xff for those that count, and else 0.
type SmallParts struct{ Classes, Usable [WinnowParts]byte }

// These kernels take the few heaps that a bitset leaves, one at a time, and many splits of each at once.
type winnowKernels interface {
	// ListHeaps writes first+i for each bit i of a group, in order, and returns their number.
	ListHeaps(heaps *[ListRoom]int32, group *[GroupBytes]byte, first int32) int
	// Winnow drops each heap at which some usable part j has parts.Classes[j] ^ classes[heap+j] == target. A byte
	// of classes counts only if it is at most `greatest`. It moves the others to the front, and returns their number.
	Winnow(heaps []int32, classes []byte, parts *SmallParts, target, greatest uint8) int
}

func (portable) ListHeaps(heaps *[ListRoom]int32, group *[GroupBytes]byte, first int32) (count int) {
	for i := 0; i < GroupBytes; i += 8 {
		for w := word(group[:], i); w != 0; w &= w - 1 {
			heaps[count] = first + int32(8*i+bits.TrailingZeros64(w))
			count++
		}
	}
	return count
}

func (portable) Winnow(heaps []int32, classes []byte, parts *SmallParts, target, greatest uint8) (kept int) {
	var wanted, unusable [WinnowParts]byte
	for j, class := range &parts.Classes {
		if wanted[j] = class ^ target; wanted[j] > greatest || parts.Usable[j] == 0 {
			unusable[j] = 1
		}
	}
nextHeap:
	for _, heap := range heaps {
		others := (*[WinnowParts]byte)(classes[heap:])
		for j := 0; j < WinnowParts; j += 8 {
			if x := word(others[:], j) ^ word(wanted[:], j) | word(unusable[:], j); (x-everyByte)&^x&(0x80*everyByte) != 0 {
				continue nextHeap
			}
		}
		heaps[kept] = heap
		kept++
	}
	return kept
}
