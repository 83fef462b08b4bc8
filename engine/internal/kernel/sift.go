package kernel

import "math/bits"

// A Page has PageKeys keys, and one shuffle of AVX2 reaches a row of RowKeys.
const (
	PageKeys = 2048
	RowKeys  = 128
)

// Sift and Mark take up to MostRuns runs of RunPairs pairs.
const (
	RunPairs = 128
	MostRuns = 32
)

// Transpose takes pieces with these sides.
const (
	TransposeHeaps = 16
	TransposeTaps  = 64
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
func (k *Keys) Set(i int, key uint16) {
	k.Bytes[i], k.Bits[i] = byte(key>>3), byte(key&7|key/PageKeys<<3)
}

// Pairs names the keys A[I+run+n] and B[J+run+n], for each run and each n below RunPairs.
type Pairs struct {
	A, B *Keys
	I, J int
	// Runs is not empty, and none is negative.
	Runs []int32
}

type siftKernels interface {
	// Sift clears from a page the xor of each pair, and returns the number of keys left.
	// It is quickest where few pairs clear anything, and the keys left lie in few rows.
	Sift(open *Page, page int, p *Pairs) int
	// Mark is Sift for where many pairs clear something.
	Mark(open *Page, page int, p *Pairs) int
	// Probe adds what an even number of taps give. A tap reads the key at its offset from at+i for heap i.
	// Every key is of page 0, or else from 1<<15 on and gives nothing.
	Probe(probes *Probes, keys *Keys, at int, taps []KeyTap)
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

func (k portable) Sift(open *Page, page int, p *Pairs) int { return k.Mark(open, page, p) }

// Mark stores a byte for each key, which spares it reading what it writes.
func (portable) Mark(open *Page, page int, p *Pairs) int {
	// A key of the page has its mark at 256*bit + byte, and the others in the second half.
	var marks [2 * PageKeys]byte
	const evenBytes, place = 0x00ff00ff00ff00ff, 2*PageKeys - 1
	own := uint64(page<<3) * everyByte
	for _, run := range p.Runs {
		aBytes, aBits := p.A.run(p.I + int(run))
		bBytes, bBits := p.B.run(p.J + int(run))
		for i := 0; i < RunPairs; i += 8 {
			at, bit := word(aBytes[:], i)^word(bBytes[:], i), word(aBits[:], i)^word(bBits[:], i)^own
			bit = bit&(7*everyByte) | (bit>>3&(0x1f*everyByte)+0x1f*everyByte)>>2&(8*everyByte)
			even, odd := at&evenBytes|bit&evenBytes<<8, at>>8&evenBytes|bit&^evenBytes
			marks[even&place], marks[even>>16&place], marks[even>>32&place], marks[even>>48&place] = 1, 1, 1, 1
			marks[odd&place], marks[odd>>16&place], marks[odd>>32&place], marks[odd>>48&place] = 1, 1, 1, 1
		}
	}
	for w := range open {
		for bit := 0; bit < 8 && open[w] != 0; bit++ {
			open[w] &^= word(marks[:], bit<<8|8*w) << bit
		}
	}
	return open.Count()
}

func (k *Keys) run(i int) (bytes, bits *[RunPairs]byte) {
	return (*[RunPairs]byte)(k.Bytes[i:]), (*[RunPairs]byte)(k.Bits[i:])
}

func (portable) Transpose(rows []byte, stride int, plane []byte, offsets []int32) {
	for tap, offset := range offsets {
		for heap, b := range plane[offset:][:TransposeHeaps] {
			rows[heap*stride+tap] = b
		}
	}
}
