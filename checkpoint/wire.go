package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// A run has the oldest format that can hold it.
const (
	firstFormat = 1
	trailFormat = 2
	// Version is the newest format that this release reads.
	Version = trailFormat
)

const (
	magic        = "NIMSEQ"
	headerSize   = len(magic) + 2
	checksumSize = 16
	tagSize      = 4
)

// The kinds of binary file.
const (
	kindSave   = 'S'
	kindPoint  = 'R'
	kindValues = 'V'
)

// section is one tagged part of a binary file. A reader skips the tags that it does not know.
type section struct {
	tag  string
	data []byte
}

// seal lays out a binary file: header, sections, checksum.
func seal(kind, format byte, sections ...section) []byte {
	size := headerSize + checksumSize
	for _, s := range sections {
		size += tagSize + binary.MaxVarintLen64 + len(s.data)
	}
	b := append(append(make([]byte, 0, size), magic...), kind, format)
	for _, s := range sections {
		b = appendBytes(append(b, s.tag...), s.data)
	}
	sum := xxh3.Hash128(b).Bytes()
	return append(b, sum[:]...)
}

// unseal checks a binary file and returns its sections by tag.
func unseal(kind byte, file []byte) (map[string][]byte, error) {
	if len(file) < headerSize+checksumSize {
		return nil, errChecksum
	}
	body := file[:len(file)-checksumSize]
	if sum := xxh3.Hash128(body).Bytes(); !bytes.HasSuffix(file, sum[:]) {
		return nil, errChecksum
	}
	known := bytes.HasPrefix(body, append([]byte(magic), kind)) && firstFormat <= formatOf(file) && formatOf(file) <= Version
	r := reader{data: body[headerSize:], bad: !known}
	sections := map[string][]byte{}
	for len(r.data) > 0 && !r.bad {
		tag := string(r.bytes(tagSize))
		sections[tag] = r.bytes(r.number())
		r.bad = r.bad || len(sections) > 256
	}
	return sections, r.err()
}

// formatOf is the format in a sealed file's header.
func formatOf(file []byte) byte { return file[headerSize-1] }

// checksumOf is the checksum that a sealed file ends in.
func checksumOf(file []byte) string { return hex.EncodeToString(file[len(file)-checksumSize:]) }

func appendNumbers(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

func appendList(b []byte, list []uint64) []byte {
	return appendNumbers(appendNumbers(b, uint64(len(list))), list...)
}

func appendBytes(b, data []byte) []byte {
	return append(appendNumbers(b, uint64(len(data))), data...)
}

// appendHeaps writes ascending heaps, each as its distance from the one before.
func appendHeaps(b []byte, heaps []Heap) []byte {
	b = appendNumbers(b, uint64(len(heaps)))
	last := uint64(0)
	for _, h := range heaps {
		b, last = appendNumbers(b, h.Heap-last, uint64(h.Value)), h.Heap
	}
	return b
}

// reader decodes untrusted bytes. After the first fault it gives only zeros, and it never
// allocates for more items than it has bytes left.
type reader struct {
	data []byte
	bad  bool
}

func (r *reader) err() error {
	if r.bad {
		return errMalformed
	}
	return nil
}

func (r *reader) number() uint64 { return r.atMost(math.MaxUint64) }

func (r *reader) atMost(limit uint64) uint64 {
	n, size := binary.Uvarint(r.data)
	if r.bad || size <= 0 || n > limit {
		r.bad = true
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) bytes(n uint64) []byte {
	if r.bad || n > uint64(len(r.data)) {
		r.bad = true
		return nil
	}
	b := r.data[:n:n]
	r.data = r.data[n:]
	return b
}

func (r *reader) list() []uint64 {
	n := r.atMost(uint64(len(r.data)))
	list := slices.Grow([]uint64(nil), int(n))
	for ; n > 0 && !r.bad; n-- {
		list = append(list, r.number())
	}
	return list
}

func (r *reader) heaps() []Heap {
	var heaps []Heap
	last := uint64(0)
	for n := r.atMost(uint64(len(r.data))); n > 0 && !r.bad; n-- {
		last += r.atMost(MaxHeaps - last)
		heaps = append(heaps, Heap{last, uint16(r.atMost(math.MaxUint16))})
	}
	return heaps
}
