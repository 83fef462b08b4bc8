package kernel

import "math/bits"

// WordClasses is the number of classes whose options fit one word.
const WordClasses = 64

// Free has a word for each of 64 heaps, with a bit for each class that it has not yet got as an option.
type Free [Lanes]uint64

// RowTable holds what a heap of each class leaves free to the heaps after it, through the taps with lags
// below 64. The generator in tools/asmgen knows its layout.
type RowTable struct {
	// near[lag-1][class] repeats the first entries of the rows, where a scalar load finds them sooner.
	near [3][WordClasses + 8]uint64
	// rows[class][lag] runs on past lag 63 for the sake of whole vectors. Class 64 stands for all larger ones.
	rows [WordClasses + 1][Lanes + 8]uint64
	// lags lists those that some tap has.
	lags []uint8
}

// NewRowTable takes taps with lags from 1 to 63 and classes below WordClasses.
func NewRowTable(taps []Tap) *RowTable {
	t := new(RowTable)
	for class := range t.rows {
		row := &t.rows[class]
		for lag := range row {
			row[lag] = ^uint64(0)
		}
		for _, tap := range taps {
			row[-tap.Offset] &^= 1 << (class ^ int(uint8(tap.Xor)))
		}
		for lag := range t.near {
			t.near[lag][class] = row[lag+1]
		}
	}
	for lag, free := range t.rows[0] {
		if ^free != 0 {
			t.lags = append(t.lags, uint8(lag))
		}
	}
	return t
}

// After returns what 64 heaps with these class bytes leave free to the next 64.
func (t *RowTable) After(classes []byte) (free Free) {
	for i := range free {
		free[i] = ^uint64(0)
		for lag := i + 1; lag < Lanes; lag++ {
			free[i] &= t.rows[min(classes[Lanes+i-lag], WordClasses)][lag]
		}
	}
	return free
}

type rowKernels interface {
	// Rows finishes 64 heaps in order. Each gets the least class that is in the planes of hit but not set
	// there, is free in `before`, and is left free by the heaps ahead of it; or else WordClasses. It writes
	// what they leave free to the next 64 into `after`, and returns the lanes with WordClasses.
	// There are at most 8 planes.
	Rows(classes, hit []byte, stride, planes int, t *RowTable, before, after *Free) (full uint64)
}

func (portable) Rows(classes, hit []byte, stride, planes int, t *RowTable, before, after *Free) (full uint64) {
	var free [256]uint64
	for i := range Lanes {
		for p := range planes {
			free[i] |= uint64(^hit[p*stride+i]) << (8 * p & 63)
		}
		free[i], free[Lanes+i] = free[i]&before[i], ^uint64(0)
	}
	for i := range uint8(Lanes) {
		class := bits.TrailingZeros64(free[i])
		classes[i], full = byte(class), full|uint64(class/WordClasses)<<i
		row := &t.rows[class]
		for _, lag := range t.lags {
			free[i+lag] &= row[lag%Lanes]
		}
	}
	*after = Free(free[Lanes:])
	return full
}
