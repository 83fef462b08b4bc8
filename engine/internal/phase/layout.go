package phase

import (
	"math/bits"

	"nimseq/engine/internal/kernel"
)

const (
	lanes      = kernel.RowHeaps
	bandLabels = kernel.BandLabels
	// allLabels is the number of values that a heap can have, and of their labels.
	allLabels = 1 << 16
)

// layout is all that is learned of a game. Any layout gives the same values.
type layout struct {
	// q is the distance between the heaps of a row, and heap n has the column n*p mod q. They are coprime.
	q, p int
	// The columns fall into arcs, a power of two of them. A game with a second rotation has them in one
	// dimension too: a second would spare at most two tries in five, and make three times as many lists to pair.
	arcs int
	// basis spans the values of band 0.
	basis [5]uint16
}

// span is the number of heaps in a block.
func (l layout) span() int { return lanes * l.q }

func (l layout) column(residue int) int { return residue * l.p % l.q }

// arc is that of the heaps with this residue. The sum of two heaps lies in the sum of their arcs, or in the next.
func (l layout) arc(residue int) int { return l.column(residue) * l.arcs / l.q }

func (l layout) firstColumn(arc int) int { return (arc*l.q + l.arcs - 1) / l.arcs }

// margin is the most columns in an arc.
func (l layout) margin() int { return l.firstColumn(1) }

// labelling renames the values, in a way that respects xor. A band is 32 labels that differ only in
// their low five bits.
type labelling struct {
	label, value [allLabels]uint16
}

// set makes band 0 the span of a basis, and orders the other bands by their least value.
func (t *labelling) set(basis [5]uint16) {
	// The span of the vectors so far holds one whose highest bit is b if and only if leading has that bit.
	var leading uint16
	size := 1
	extend := func(v uint16) {
		least := v
		for i := range size {
			t.value[size+i] = t.value[i] ^ v
			least = min(least, t.value[size+i])
		}
		leading, size = leading|1<<(bits.Len16(least)-1), 2*size
	}
	for _, v := range basis {
		extend(v)
	}
	for size < allLabels {
		extend(1 << bits.TrailingZeros16(^leading))
	}
	for label, v := range t.value {
		t.label[v] = uint16(label)
	}
}
