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
	// WinnowValues is Winnow on plain values. It drops each heap at which some part j has
	// parts[j] ^ values[at+heap+WinnowParts-1-j] == target.
	WinnowValues(heaps []int32, values []uint16, at int, parts *[WinnowParts]uint16, target uint16) int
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
	for _, heap := range heaps {
		if !parts.give((*[WinnowParts]byte)(classes[heap:]), target, greatest) {
			heaps[kept] = heap
			kept++
		}
	}
	return kept
}

func (p *SmallParts) give(others *[WinnowParts]byte, target, greatest uint8) bool {
	wanted := uint64(target) * everyByte
	for j := 0; j <= WinnowParts-8; j += 8 {
		x := word(others[:], j) ^ word(p.Classes[:], j) ^ wanted
		if (x-everyByte)&^x&(0x80*everyByte) == 0 {
			continue
		}
		for hits := zeroBytes(x | ^word(p.Usable[:], j)); hits != 0; hits &= hits - 1 {
			if others[j+bits.TrailingZeros64(hits)] <= greatest {
				return true
			}
		}
	}
	return false
}

func (portable) WinnowValues(heaps []int32, values []uint16, at int, parts *[WinnowParts]uint16, target uint16) (kept int) {
	for _, heap := range heaps {
		if (portable{}).Scan(parts[:], values[at+int(heap):], target) < 0 {
			heaps[kept] = heap
			kept++
		}
	}
	return kept
}
