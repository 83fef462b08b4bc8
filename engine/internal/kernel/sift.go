package kernel

import "math/bits"

const (
	// PageKeys is the number of keys in a Page, and RowKeys in the row of it that one shuffle reaches.
	PageKeys, RowKeys = 2048, 128
	// SiftStep is the number of pairs that the vector forms of Sift and Mark take in a turn.
	SiftStep = 128
	// TransposeHeaps and TransposeTaps are the sides of the piece that Transpose takes in a turn.
	TransposeHeaps, TransposeTaps = 16, 32
)

// Page is a bitset of keys. Page p holds those from p*PageKeys on.
type Page [PageKeys / 64]uint64

// Keys is an array of 16-bit numbers, each cut in two bytes so that a byte shuffle can look it up in a Page.
// The cut respects xor.
type Keys struct {
	// Bytes holds a key's byte within its page, and Bits its bit within that, plus 8 times the page.
	Bytes, Bits []byte
}

// MakeKeys returns an array of zeros.
func MakeKeys(size int) Keys { return Keys{make([]byte, size), make([]byte, size)} }

// Set writes key i.
func (k Keys) Set(i int, key uint16) {
	k.Bytes[i], k.Bits[i] = byte(key>>3), byte(key&7|key/PageKeys<<3)
}

// Cut returns count keys from key i on.
func (k Keys) Cut(i, count int) Keys { return Keys{k.Bytes[i : i+count], k.Bits[i : i+count]} }

type siftKernels interface {
	// Sift clears from a page the xor of each pair a[i], b[i], and returns the number of keys left.
	// It is quickest where few pairs clear anything, and the keys left lie in few rows.
	Sift(open *Page, page int, a, b Keys) int
	// Mark is Sift for where many pairs clear something.
	Mark(open *Page, page int, a, b Keys) int
	// Transpose sets rows[heap*stride+tap] to plane[offsets[tap]+heap], for TransposeHeaps heaps.
	// The offsets are a multiple of TransposeTaps.
	Transpose(rows []byte, stride int, plane []byte, offsets []int32)
}

// Count is the number of keys in the page.
func (p *Page) Count() (count int) {
	for _, w := range p {
		count += bits.OnesCount64(w)
	}
	return count
}

func (k portable) Sift(open *Page, page int, a, b Keys) int { return k.Mark(open, page, a, b) }

func (portable) Mark(open *Page, page int, a, b Keys) int {
	i, own := 0, byte(page<<3)
	if len(a.Bytes) >= PageKeys/4 {
		i = markBytes(open, uint64(own)*everyByte, a, b)
	}
	for ; i < len(a.Bytes); i++ {
		if at, bit := a.Bytes[i]^b.Bytes[i], a.Bits[i]^b.Bits[i]^own; bit < 8 {
			open[at/8] &^= 1 << (at%8*8 + bit)
		}
	}
	return open.Count()
}

// markBytes takes eight pairs a turn, and returns how many it took. A byte for each key spares it
// reading what it writes.
func markBytes(open *Page, own uint64, a, b Keys) (i int) {
	// marks[bit<<8|byte] is set for each key on the page. The others go to the second half.
	var marks [2 * PageKeys]byte
	const evenBytes, place = 0x00ff00ff00ff00ff, 2*PageKeys - 1
	for ; i+8 <= len(a.Bytes); i += 8 {
		at, bit := word(a.Bytes, i)^word(b.Bytes, i), word(a.Bits, i)^word(b.Bits, i)^own
		bit = bit&(7*everyByte) | (bit>>3&(0x1f*everyByte)+0x1f*everyByte)>>2&(8*everyByte)
		even, odd := at&evenBytes|bit&evenBytes<<8, at>>8&evenBytes|bit&^evenBytes
		marks[even&place], marks[even>>16&place], marks[even>>32&place], marks[even>>48&place] = 1, 1, 1, 1
		marks[odd&place], marks[odd>>16&place], marks[odd>>32&place], marks[odd>>48&place] = 1, 1, 1, 1
	}
	for w := range open {
		for bit := range 8 {
			open[w] &^= word(marks[:], bit<<8|8*w) << bit
		}
	}
	return i
}

func (portable) Transpose(rows []byte, stride int, plane []byte, offsets []int32) {
	for tap, offset := range offsets {
		for heap, b := range plane[offset:][:TransposeHeaps] {
			rows[heap*stride+tap] = b
		}
	}
}
