package kernel

import (
	"encoding/binary"
	"math/bits"
)

const (
	// GroupBytes is the size of the bitset of heaps that Witness settles together.
	GroupBytes = 128
	// ListStep divides the length of every list given to Witness.
	ListStep = 8
	// SpreadClasses is the number of bitsets that one call of Spread fills.
	SpreadClasses = 4
)

// Expansion maps class c at heap i of an array to the value whose low byte is
// [0][c%16] ^ [1][c/16] ^ [2][i%8], and whose high byte is [3][c/16].
type Expansion [4][16]byte

type proverKernels interface {
	// Scan returns the least i with low[i] ^ high[len(low)-1-i] == target, or -1.
	Scan(low, high []uint16, target uint16) int
	// Witness takes the groups of open in turn, and strikes from byte i the bits of
	// sets[at+entry+i] for each entry of the list. It stops at the first group with a bit left,
	// puts what is left in left, and returns the group's offset; or else len(open).
	Witness(left *[GroupBytes]byte, open, sets []byte, at int, list []int32) int
	// Spread writes, at sets[i*stride], the bitset of the heaps that have class first+i.
	Spread(sets []byte, stride int, classes []byte, first uint8)
	// Count returns how many even and how many odd heaps a bitset holds.
	Count(set []byte) [2]uint64
	// Widen sets open to base | equal&pattern, and then adds equal to above.
	Widen(open, base, above, equal []byte, pattern uint64)
	// Expand turns classes into values.
	Expand(values []uint16, classes []byte, e *Expansion)
}

const everyByte = 0x0101010101010101

func word(b []byte, at int) uint64       { return binary.LittleEndian.Uint64(b[at : at+8]) }
func putWord(b []byte, at int, w uint64) { binary.LittleEndian.PutUint64(b[at:at+8], w) }

// zeroBytes has bit i set where byte i of w is 0.
func zeroBytes(w uint64) uint64 {
	const low7 = 0x7f * everyByte
	return ^((w&low7 + low7) | w | low7) >> 7 * 0x0102040810204080 >> 56
}

func (portable) Scan(low, high []uint16, target uint16) int {
	high = high[:len(low)]
	i := 0
	// Four splits a word: reverse the high values, and look for a zero among the differences.
	const everyValue = 0x0001000100010001
	for wanted := uint64(target) * everyValue; i+4 <= len(low); i += 4 {
		l, h := (*[4]uint16)(low[i:i+4]), (*[4]uint16)(high[len(low)-4-i:len(low)-i])
		up := uint64(l[0]) | uint64(l[1])<<16 | uint64(l[2])<<32 | uint64(l[3])<<48
		down := bits.RotateLeft64(uint64(h[0])|uint64(h[1])<<16|uint64(h[2])<<32|uint64(h[3])<<48, 32)
		x := up ^ wanted ^ (down&0x0000ffff0000ffff<<16 | down>>16&0x0000ffff0000ffff)
		if (x-everyValue)&^x&(0x8000*everyValue) != 0 {
			break
		}
	}
	for ; i < len(low); i++ {
		if low[i]^high[len(high)-1-i] == target {
			return i
		}
	}
	return -1
}

func (portable) Witness(left *[GroupBytes]byte, open, sets []byte, at int, list []int32) int {
	for group := 0; group < len(open); group += GroupBytes {
		var unsettled uint64
		for i := 0; i < GroupBytes; i += 8 {
			w, from := word(open, group+i), at+group+i
			for rest := list; w != 0 && len(rest) >= 4; rest = rest[4:] {
				w &^= word(sets, from+int(rest[0])) | word(sets, from+int(rest[1])) |
					word(sets, from+int(rest[2])) | word(sets, from+int(rest[3]))
			}
			putWord(left[:], i, w)
			unsettled |= w
		}
		if unsettled != 0 {
			return group
		}
	}
	return len(open)
}

func (portable) Spread(sets []byte, stride int, classes []byte, first uint8) {
	for c := range SpreadClasses {
		set, wanted := sets[c*stride:][:len(classes)/8], uint64(first+uint8(c))*everyByte
		for i := range set {
			set[i] = byte(zeroBytes(word(classes, 8*i) ^ wanted))
		}
	}
}

func (portable) Count(set []byte) (count [2]uint64) {
	for i := 0; i < len(set); i += 8 {
		count[0] += uint64(bits.OnesCount64(word(set, i) & (0x55 * everyByte)))
		count[1] += uint64(bits.OnesCount64(word(set, i) & (0xaa * everyByte)))
	}
	return count
}

func (portable) Widen(open, base, above, equal []byte, pattern uint64) {
	for i := 0; i < len(equal); i += 8 {
		putWord(open, i, word(base, i)|word(equal, i)&pattern)
		putWord(above, i, word(above, i)|word(equal, i))
	}
}

func (portable) Expand(values []uint16, classes []byte, e *Expansion) {
	for i, c := range classes {
		values[i] = uint16(e[0][c&15]^e[1][c>>4]^e[2][i&7]) | uint16(e[3][c>>4])<<8
	}
}
