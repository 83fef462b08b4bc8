package kernel

import "testing"

func TestClassify(t *testing.T) {
	twins(t, func(k Set, d dice) []byte {
		// Small images, so that many lie below the greatest.
		ofBit, offsets := below[uint16](d, 16, 1<<(1+d.IntN(10))), below[uint16](d, 2, 512)
		c := NewClassifier(func(v uint16, parity uint64) uint16 {
			image := offsets[parity]
			for bit, part := range ofBit {
				image ^= part * (v >> bit & 1)
			}
			return image
		})
		classes, heaps := make([]byte, 400), Lanes*(1+d.IntN(6))
		k.Classify(classes[:heaps], below[uint16](d, heaps, 1<<16), c, uint16(d.Uint32()), uint8(d.IntN(256)))
		return classes
	})
}
