package propose

import "nimseq/engine/internal/tape"

// strikeFar gives the options of the far taps to the heaps from..to-1 of the block that starts at heap `first`.
func (p *planes) strikeFar(first uint64, hit []byte, from, to int) {
	for i := range p.Far {
		tap := &p.Far[i]
		for heap := from; heap < to; {
			for _, other := range tap.Others(first+uint64(heap), first+uint64(to)) {
				v := other ^ tap.Value
				if p.Common(v, first+uint64(heap)) && p.Class(v) < 8*p.count {
					strike(hit, heap, p.Class(v))
				}
				heap++
			}
		}
	}
}

// markFar marks the options that the far taps give heap n.
func (s Setting) markFar(given *tape.Marks, n uint64) {
	for i := range s.Far {
		v, legal := s.Far[i].Option(n)
		if legal {
			given[v] = tape.Given
		}
	}
}
