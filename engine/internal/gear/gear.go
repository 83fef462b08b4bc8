// Package gear picks out heaps by the values around them, at a tenth of a cycle a heap.
//
// The hash of heap n is h(n) = G(n) + 2 h(n-64) modulo 2^16. Each doubling pushes an older value out,
// so h(n) depends on the 16 values G(n), G(n-64), ..., G(n-960) and not on n. Sixteen values tell
// heaps apart even in a game of 0s and 1s, and the stride makes 64 neighbouring hashes independent:
// a row of them costs two vector additions for each load.
package gear

import "nimseq/engine/internal/kernel"

const (
	stride = kernel.Lanes
	// Reach is how many heaps before n the hash of n looks at.
	Reach = 15 * stride
)

// Scanner finds the heaps whose hash lies in a range. Values before the first it is given count as 0.
type Scanner struct {
	low, span uint16
	kernels   kernel.Set
	hashes    [stride]uint16
	lane      int
}

// NewScanner returns a scanner for the hashes from low to high.
func NewScanner(k kernel.Set, low, high uint16) Scanner {
	return Scanner{low: low, span: high - low, kernels: k}
}

// Use changes the kernels, which changes no hash.
func (s *Scanner) Use(k kernel.Set) { s.kernels = k }

// Scan takes the next values, and appends to hits the index of each whose hash is in range.
func (s *Scanner) Scan(hits []int, values []uint16) []int {
	for i := 0; i < len(values); {
		if rows := (len(values) - i) / stride; s.lane == 0 && rows > 0 {
			i += s.kernels.Roll(&s.hashes, values[i:i+rows*stride], s.low, s.span)
			for lane, h := range &s.hashes {
				if h-s.low <= s.span {
					hits = append(hits, i-stride+lane)
				}
			}
			continue
		}
		h := 2*s.hashes[s.lane] + values[i]
		if h-s.low <= s.span {
			hits = append(hits, i)
		}
		s.hashes[s.lane], s.lane, i = h, (s.lane+1)%stride, i+1
	}
	return hits
}

// Hashes returns the hash at each index of values.
func Hashes(values []uint16) []uint16 {
	hashes := make([]uint16, len(values))
	for i := copy(hashes, values[:min(stride, len(values))]); i < len(values); i++ {
		hashes[i] = 2*hashes[i-stride] + values[i]
	}
	return hashes
}
