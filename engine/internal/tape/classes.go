package tape

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// PageClasses is the number of classes in a page, where there are several.
const PageClasses = 128

// Pages says how class bytes hold the classes. One page holds those below None as they are. Several hold PageClasses
// each, and a heap has None in all but its own. So a tap takes one page to another, and never makes a class of None.
type Pages struct {
	Count int
}

// Size is the step from the first class of one page to that of the next.
func (p Pages) Size() int { return 1 << p.shift() }

func (p Pages) shift() int { return 8 - min(p.Count-1, 1) }

// Held is the number of classes that the pages hold.
func (p Pages) Held() int { return max(p.Count*PageClasses, kernel.None) }

// Of is the page of a class, or that of a tap's option xored with that of its source.
func (p Pages) Of(class int) int { return class >> p.shift() }

// Byte stands for a class within its page.
func (p Pages) Byte(class int) byte { return byte(class & (p.Size() - 1)) }

// Classifier makes class bytes from values. A rare heap gets None.
type Classifier struct {
	mask    space.Mask
	kernels kernel.Set
	tables  *kernel.Classifier
}

// NewClassifier returns the classifier for a mask.
func NewClassifier(k kernel.Set, mask space.Mask) Classifier {
	const rare = 1 << 15
	return Classifier{mask, k, kernel.NewClassifier(func(v uint16, parity uint64) uint16 {
		if mask.Common(v, parity) {
			return uint16(mask.Class(v))
		}
		return uint16(mask.Class(v)) | rare
	})}
}

// Band is Count classes from First on, and Count is at most None. First is a multiple of a power of two that is no less.
// A class's byte is its place in the band, and every other class gets None.
type Band struct{ First, Count int }

// Band returns the classes that a page holds.
func (p Pages) Band(page int) Band { return Band{page * p.Size(), min(p.Size(), kernel.None)} }

// Heaps fills dst with the bytes of the heaps from `from` on, as the window is seen from heap n. Heap 0 and those
// that it does not hold get None. Both ends are multiples of 64, and they straddle no multiple of Edge.
func (c Classifier) Heaps(dst []byte, t *Tape, from, n uint64, b Band) {
	c.classify(dst, t.Span(from, from+uint64(len(dst))), 0, b)
	for i := 0; i < len(dst) && from+uint64(i) < max(1, t.Start(n)); i++ {
		dst[i] = kernel.None
	}
}

// Options fills dst with the bytes of the common options that a far tap gives to the heaps from `from` on.
// Both ends are multiples of 64. A heap whose other part the source does not hold gets any byte.
func (c Classifier) Options(dst []byte, tap *FarTap, from uint64, b Band) {
	for len(dst) > 0 {
		others := tap.Others(from, from+uint64(len(dst)))
		done := len(others) - len(others)%kernel.Lanes
		if done == 0 {
			// The source wraps within these heaps.
			others, done = make([]uint16, kernel.Lanes), kernel.Lanes
			for i := range others {
				others[i] = tap.Source.At(from + uint64(i) - tap.Lag)
			}
		}
		c.classify(dst[:done], others, tap.Value, b)
		dst, from = dst[done:], from+uint64(done)
	}
}

func (c Classifier) classify(dst []byte, values []uint16, xor uint16, b Band) {
	// This takes the band to the first, and leaves common values common.
	xor ^= c.mask.Value(b.First, 0) ^ c.mask.Value(0, 0)
	c.kernels.Classify(dst, values, c.tables, xor, uint8(b.Count-1))
}
