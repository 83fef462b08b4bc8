package kernel

// Classifier turns values into class bytes. It holds a map of 16-bit values that respects xor, and what is xored onto
// the image at even and at odd heaps. The generator in tools/asmgen knows its layout.
type Classifier struct {
	// nibbles[i] holds the low bytes of the images of nibble i, and then the high bytes.
	nibbles [4][2][16]byte
	// offsets holds the low bytes for 16 heaps, and then the high bytes.
	offsets [2][16]byte
	// bytes is nibbles again, for the portable twin.
	bytes [2][256]uint16
}

// NewClassifier takes the image of each value at even and at odd heaps. The image of v xor w, xored with that of 0,
// must be the xor of the images of v and w; and the heap must change every image alike.
func NewClassifier(image func(v uint16, parity uint64) uint16) *Classifier {
	c := new(Classifier)
	for i := range 16 {
		for place := range c.nibbles {
			linear := image(uint16(i)<<(4*place), 0) ^ image(0, 0)
			c.nibbles[place][0][i], c.nibbles[place][1][i] = byte(linear), byte(linear>>8)
		}
		offset := image(0, uint64(i%2))
		c.offsets[0][i], c.offsets[1][i] = byte(offset), byte(offset>>8)
	}
	for place := range c.bytes {
		for i := range c.bytes[place] {
			c.bytes[place][i] = image(uint16(i)<<(8*place), 0) ^ image(0, 0)
		}
	}
	return c
}

type classifyKernels interface {
	// Classify writes the image of each values[i] ^ xor, counting from an even heap; or None where that is above greatest.
	Classify(classes []byte, values []uint16, c *Classifier, xor uint16, greatest uint8)
}

func (portable) Classify(classes []byte, values []uint16, c *Classifier, xor uint16, greatest uint8) {
	var offsets [2]uint16
	for parity := range offsets {
		offsets[parity] = uint16(c.offsets[0][parity]) | uint16(c.offsets[1][parity])<<8
	}
	for i, v := range values[:len(classes)] {
		v ^= xor
		image := c.bytes[0][byte(v)] ^ c.bytes[1][v>>8] ^ offsets[i&1]
		if image > uint16(greatest) {
			image = None
		}
		classes[i] = byte(image)
	}
}
