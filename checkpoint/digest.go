package checkpoint

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"
)

const leafSize = 1 << 16

// LeafHash is the hash of one leaf of the digest. The zero LeafHash stands for one that is not known.
type LeafHash [16]byte

// HashLeaf returns the hash of some values.
func HashLeaf(values []uint16) LeafHash { return xxh3.Hash128(LittleEndian(values)).Bytes() }

// Digest is a SHA-256 hash. The zero Digest is the digest of no values.
type Digest [sha256.Size]byte

// String is the digest in hexadecimal.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText writes the digest in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a digest in hexadecimal.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return errMalformed
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// Digester computes the digest of the values from heap 0 on.
type Digester struct {
	heaps uint64
	// whole covers the finished leaves, and leaf holds the values after them.
	whole Digest
	leaf  []uint16
}

// NewDigester goes on from a segment's edge, given the digest of all the heaps below it.
func NewDigester(edge uint64, below Digest) *Digester {
	return &Digester{heaps: edge, whole: below}
}

// Write takes the next values. Whole leaves are hashed where they lie.
func (d *Digester) Write(values []uint16) { d.write(values, LeafHash{}) }

// write uses the values' hash, where it is known and they make a leaf.
func (d *Digester) write(values []uint16, hash LeafHash) {
	if hash != (LeafHash{}) && d.heaps+uint64(len(values)) == nextEdge(d.heaps, 1, leafSize) && len(d.leaf) == 0 {
		d.whole, d.heaps = d.whole.with(hash), d.heaps+uint64(len(values))
		return
	}
	for len(values) > 0 {
		room := nextEdge(d.heaps, 1, leafSize) - d.heaps
		part := values[:min(room, uint64(len(values)))]
		switch {
		case uint64(len(part)) < room:
			d.leaf = append(d.leaf, part...)
		case len(d.leaf) == 0:
			d.whole = d.whole.with(HashLeaf(part))
		default:
			d.leaf = append(d.leaf, part...)
			d.whole, d.leaf = d.whole.with(HashLeaf(d.leaf)), d.leaf[:0]
		}
		d.heaps += uint64(len(part))
		values = values[len(part):]
	}
}

// Sum is the digest of all the heaps so far.
func (d *Digester) Sum() Digest {
	if len(d.leaf) == 0 {
		return d.whole
	}
	return d.whole.with(HashLeaf(d.leaf))
}

func (d Digest) with(leaf LeafHash) Digest { return sha256.Sum256(append(d[:], leaf[:]...)) }

// LittleEndian returns the bytes by which values are hashed. They may share the values' memory.
func LittleEndian(values []uint16) []byte {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 2*len(values))
	}
	return must(binary.Append(nil, binary.LittleEndian, values))
}

// nextEdge is the first edge after heap n, where edges are the powers of two from
// first to width and then the multiples of width.
func nextEdge(n, first, width uint64) uint64 {
	if n < width {
		return max(first, 1<<bits.Len64(n))
	}
	return (n/width + 1) * width
}
