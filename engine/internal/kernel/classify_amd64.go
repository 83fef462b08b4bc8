//go:build !purego

package kernel

func (avx2) Classify(classes []byte, values []uint16, c *Classifier, xor uint16, greatest uint8) {
	classifyAVX2(&classes[0], &values[:len(classes)][0], len(classes)/32, &c.nibbles[0][0][0], uint64(xor), uint64(greatest))
}

func (avx512) Classify(classes []byte, values []uint16, c *Classifier, xor uint16, greatest uint8) {
	classifyAVX512(&classes[0], &values[:len(classes)][0], len(classes)/64, &c.nibbles[0][0][0], uint64(xor), uint64(greatest))
}
