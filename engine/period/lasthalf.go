package period

import (
	"context"
	"math/big"
	"math/bits"
)

// Anchors and the marked window find most periods at once, but values can be so repetitive that no
// short window tells one place from another. The search of the last half needs nothing of the values.
//
// Idea. Once there are a little over twice preperiod + period heaps, the last half of the values occurs
// one period earlier. It occurs no nearer, since it holds a whole period. So the least shift under
// which it recurs is the period. While the bound is above half the heaps there is no such shift, and
// nothing is done; an ordinary run never gets here.
//
// Method. Baby steps and giant steps, on polynomial hashes. The heaps are cut into 128 to 255 blocks,
// and the hash of all the values before each edge is kept.
//  1. Those give the hash of each window of half the blocks that starts at an edge.
//  2. A window of that length slides to the end, through the last block. Whatever the shift, it
//     passes one place that lies just that far after a window of step 1.
//
// Cost. Each value is hashed once: the earlier ones are read again when the bound first falls
// behind, and later ones as they come. A search reads two blocks, each time the heaps grow by an eighth.

const (
	leastBlock = 1 << 9
	mostBlocks = 256
)

// prefixHashes holds the polynomial hashes of the values below some heaps.
type prefixHashes struct {
	// Edges[k] is the hash of the values below heap k * Block, and Hash of those below Heaps.
	Block uint64   `json:"block"`
	Edges []uint64 `json:"edges"`
	Heaps uint64   `json:"heaps"`
	Hash  uint64   `json:"hash"`
}

func (h *prefixHashes) add(values []uint16) {
	for len(values) > 0 {
		n := min(uint64(len(values)), h.Block-h.Heaps%h.Block)
		h.Hash, h.Heaps, values = extendHash(h.Hash, values[:n]), h.Heaps+n, values[n:]
		if h.Heaps%h.Block == 0 {
			h.Edges = append(h.Edges, h.Hash)
		}
		if len(h.Edges) > mostBlocks {
			for k := range mostBlocks/2 + 1 {
				h.Edges[k] = h.Edges[2*k]
			}
			h.Block, h.Edges = 2*h.Block, h.Edges[:mostBlocks/2+1]
		}
	}
}

func (h *prefixHashes) sound(heaps uint64) bool {
	return h.Block >= leastBlock && bits.OnesCount64(h.Block) == 1 && h.Heaps <= heaps && len(h.Edges) <= mostBlocks &&
		uint64(len(h.Edges)) == h.Heaps/h.Block+1 && (h.Block == leastBlock || len(h.Edges) > mostBlocks/2)
}

// slide is how far the window has gone through the last block.
type slide struct {
	Heaps uint64 `json:"heaps"`
	Hash  uint64 `json:"hash"`
	// Shift is the least under which it has recurred, or 0.
	Shift uint64 `json:"shift"`
}

// lastHalfDue reports whether it is time to search the last half. If the bound rules that out, it puts the search off.
func (w *Watch) lastHalfDue() bool {
	if w.Heaps() < w.notes.LastHalfAt {
		return false
	}
	if twice := 2 * w.Status(0).Bound; twice > w.Heaps() {
		w.notes.LastHalfAt = twice
		return false
	}
	return true
}

// searchLastHalf nominates the least shift under which the last half of the values recurs, if there is one.
func (e *examination) searchLastHalf(ctx context.Context) error {
	if e.notes.Hashes == nil {
		e.notes.Hashes = &prefixHashes{Block: leastBlock, Edges: []uint64{0}}
	}
	h := e.notes.Hashes
	err := e.values.each(ctx, h.Heaps, e.Heaps(), func(_ uint64, values []uint16) error {
		h.add(values)
		return nil
	})
	if err != nil {
		return err
	}

	blocks := uint64(len(h.Edges) - 1)
	half := blocks / 2
	length, first := half*h.Block, (blocks-1-half)*h.Block
	weight := powerOfBase(length)
	windowAt := func(k uint64) uint64 { return subMod(h.Edges[k+half], mulMod(h.Edges[k], weight)) }
	starts := map[uint64]uint64{}
	for k := range blocks - half {
		starts[windowAt(k)] = k * h.Block
	}

	if e.Slide == nil {
		e.Slide = &slide{Hash: windowAt(blocks - 1 - half)}
	}
	s := e.Slide
	err = e.values.pairs(ctx, first+s.Heaps, first+h.Block, length, func(_ uint64, leaving, entering []uint16) error {
		for i, v := range leaving {
			s.Hash = subMod(reduce(mulMod(s.Hash, base)+uint64(entering[i])), mulMod(uint64(v), weight))
			s.Heaps++
			if start, ok := starts[s.Hash]; ok && (s.Shift == 0 || first+s.Heaps-start < s.Shift) {
				s.Shift = first + s.Heaps - start
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if s.Shift > 0 {
		e.notes.Nominee = s.Shift
	}
	e.notes.LastHalfAt, e.Slide = e.Heaps()+e.Heaps()/8, nil
	return nil
}

// The hash of some values has them as the digits of a number in this base, modulo a prime. Both
// belong to the stored format. A power of two would not do: it confuses sequences like Thue and Morse's.
const (
	modulus = 1<<61 - 1
	base    = 0x0e37_79b9_7f4a_7c15
	// hashRow values are summed before one reduction, which keeps the multiplications independent.
	hashRow = 64
)

// rowWeights holds the powers of the base, from hashRow down to 0.
var rowWeights = func() (weights [hashRow + 1]uint64) {
	for i := range weights {
		weights[i] = powerOfBase(uint64(hashRow - i))
	}
	return weights
}()

func extendHash(hash uint64, values []uint16) uint64 {
	for len(values) > 0 {
		row := values[:min(len(values), hashRow)]
		weights := rowWeights[hashRow-len(row):]
		// A value times half a weight has 48 bits, so the sums do not overflow.
		var high, low uint64
		for i, weight := range weights[1:][:len(row)] {
			high += uint64(row[i]) * (weight >> 32)
			low += uint64(row[i]) * uint64(uint32(weight))
		}
		hash, values = reduce(mulMod(hash, weights[0])+mulMod(high, 1<<32)+low), values[len(row):]
	}
	return hash
}

func reduce(x uint64) uint64 {
	if x = x&modulus + x>>61; x >= modulus {
		x -= modulus
	}
	return x
}

func mulMod(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return reduce((high<<3 | low>>61) + low&modulus)
}

func subMod(a, b uint64) uint64 { return reduce(a + modulus - b) }

func powerOfBase(exponent uint64) uint64 {
	return new(big.Int).Exp(big.NewInt(base), new(big.Int).SetUint64(exponent), big.NewInt(modulus)).Uint64()
}
