package tape

import (
	"sort"

	"nimseq/engine/game"
	"nimseq/engine/internal/space"
)

// Tall lists the few heaps whose values have a high bit. Two values below a power of two xor to less, so every split
// that is worth Least or more has a tall part, and a tap of such a value gives less only where it reads one.
// The zero Tall lists nothing and covers no value.
type Tall struct {
	// Least is a power of two.
	Least int
	// Heaps holds every heap below Known whose value is Least or more, in order.
	Heaps []space.Rare
	Known uint64
}

// Covers reports whether every split that is worth v has a tall part.
func (t *Tall) Covers(v uint16) bool { return t.Least > 0 && int(v) >= t.Least }

// Add takes in the values of the heaps from Known on.
func (t *Tall) Add(values []uint16) {
	for i, v := range values {
		if int(v) >= t.Least {
			t.Heaps = append(t.Heaps, space.Rare{Heap: t.Known + uint64(i), Value: v})
		}
	}
	t.Known += uint64(len(values))
}

// Silences reports whether it shows that a tap gives the heaps from..to-1 no option of `largest` or less.
func (t *Tall) Silences(tap *FarTap, from, to uint64, largest uint16) bool {
	if !t.Covers(tap.Value) || t.Covers(largest) || to-tap.Lag > t.Known {
		return false
	}
	i := sort.Search(len(t.Heaps), func(i int) bool { return t.Heaps[i].Heap >= from-tap.Lag })
	return i == len(t.Heaps) || t.Heaps[i].Heap >= to-tap.Lag
}

// TallWitness returns a listed tall heap, no later than `last`, that is the smaller part of a split of heap n worth target.
// It returns 0 if it finds none, which shows nothing: the tall part of a witness may be its larger.
func (t *Tape) TallWitness(splits []game.Move, n, last uint64, target uint16) uint64 {
	for _, tall := range t.Tall.Heaps {
		if tall.Heap > last {
			break
		}
		for _, m := range splits {
			if tall.Heap > LastPart(m, n) {
				continue
			}
			if others := t.Forward(n-m.Removed-tall.Heap, n); len(others) > 0 && others[0]^tall.Value == target {
				return tall.Heap
			}
		}
	}
	return 0
}

// searchTall is Search for a target that the tall heaps cover, among splits whose parts are both below Tall.Known.
// It returns the least part. With Unknown it has shown nothing.
func (t *Tape) searchTall(splits []game.Move, n, known, from, to uint64, target uint16) (uint64, Outcome) {
	outcome := Absent
	for _, m := range splits {
		for _, tall := range t.Tall.Heaps {
			if tall.Heap+m.Removed >= n {
				break
			}
			other := n - m.Removed - tall.Heap
			part := min(tall.Heap, other)
			if part < from || part > min(to, LastPart(m, n)) {
				continue
			}
			values := t.Forward(other, known)
			if len(values) == 0 {
				return from, Unknown
			}
			if values[0]^tall.Value == target {
				to, outcome = part, Found
			}
		}
	}
	return to, outcome
}
