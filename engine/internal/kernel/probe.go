package kernel

// BandKeys make a band: the keys in one byte of a Page.
const BandKeys = 8

// Probes asks about a few bands for each of Lanes heaps.
type Probes [4]struct {
	Band [Lanes]byte
	// Given has a bit for each key of the band that some tap gives.
	Given [Lanes]byte
}

// KeyTap reads Keys at an offset, and xors a key into what it finds.
type KeyTap struct {
	offset int32
	// These repeat the key's two bytes.
	band, bit uint32
}

// NewKeyTap takes a key of page 0.
func NewKeyTap(offset int32, key uint16) KeyTap {
	return KeyTap{offset, uint32(key/BandKeys) * 0x01010101, uint32(key%BandKeys) * 0x01010101}
}

func (portable) Probe(probes *Probes, keys *Keys, at int, taps []KeyTap) {
	for _, t := range taps {
		bands, bits := keys.Bytes[at+int(t.offset):][:Lanes], keys.Bits[at+int(t.offset):][:Lanes]
		for p := range probes {
			for i, band := range bands {
				if band^byte(t.band) == probes[p].Band[i] {
					probes[p].Given[i] |= 1 << (bits[i] ^ byte(t.bit))
				}
			}
		}
	}
}
