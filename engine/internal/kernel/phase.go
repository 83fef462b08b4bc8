package kernel

import (
	"math/bits"
	"sync/atomic"
)

const (
	// RowHeaps is the number of heaps that one try splits.
	RowHeaps = 16
	// BandLabels is the number of labels that it marks.
	BandLabels = 32
	// WindowLabels is the length of a line of Walk.Windows. A try reads half of one.
	WindowLabels = 2 * RowHeaps
	// BatchParts is the number of parts that a call of TryParts takes.
	BatchParts = 64
	// MostResidues bounds the residue of a Part.
	MostResidues = 1 << 13
	// MostColumns bounds its column.
	MostColumns = 1 << 10
	// MostArcs is the most keys that PairLists compares with a source's.
	MostArcs = 64
	// RowSlack is the number of rows that TryParts may read past its list.
	RowSlack = 2
)

type phaseKernels interface {
	// TryParts splits each part of the runs, BatchParts in all, off each row, and marks the options.
	// It moves the rows that still lack a wanted label to the front, and returns their number.
	// There is at least one row.
	TryParts(w *Walk, runs []PartRun, rows []Row) int
	// PairLists compares each source's key with those of a list for each arc, from
	// origin + (List ^ flip) &^ (arcs-1) on, where arcs is len(wanted), a power of two. It writes a Pairing
	// for each source that has an arc in wanted[List % arcs] with a key no greater than its own,
	// and returns their number. There is at least one source, and room in found for all.
	PairLists(found []Pairing, sources []Source, keys []int8, origin, flip int32, wanted []uint64) int
	// FetchLists only warms the cache: with the starts of the lists that will be tried later, and with the
	// parts of those that will be tried soon. List i is w.Parts[starts[i]:starts[i+1]].
	FetchLists(w *Walk, starts []int32, soon, later []Pairing)
}

// Part is a heap that is split off a row.
type Part uint32

// MakePart packs the low bits of a label with a heap's place: its residue, its lane, and its column within its arc.
func MakePart(label uint16, residue, lane, column int) Part {
	return Part(int(label%BandLabels) | residue<<5 | lane<<18 | column<<22)
}

func (p Part) label() uint16  { return uint16(p % BandLabels) }
func (p Part) residue() int32 { return int32(p >> 5 % MostResidues) }
func (p Part) back() int32    { return int32(p>>22*WindowLabels + p>>18%RowHeaps) }

// PartRun is some parts that lie side by side in Walk.Parts, and meet the same window.
type PartRun struct {
	From, Count int32
	// Origin is where in Walk.Windows the remainders start, for column 0 and lane 0 of both part and row.
	Origin int32
	// Band is the first label of the remainders' band.
	Band int32
}

// Row is RowHeaps numbers of counters with one residue. Offset is its column times WindowLabels.
type Row struct{ Offset, Residue int32 }

// Walk is what TryParts reads and writes while it fills one band.
type Walk struct {
	Windows []uint16
	Parts   []Part
	// A row's options go to RowHeaps words of Marks for each of Splits moves. Those for move i start at
	// Slots[Residue*Splits+i].
	Marks  []uint32
	Slots  []int32
	Splits int
	// A word of Marks is wanted while its bound is above Band. Other threads may lower the bounds meanwhile.
	Bounds []int32
	Band   int32
	// fetched keeps the compiler from dropping loads that only warm the cache.
	fetched int32
}

// Source is a list of remainders, with the greatest key among them.
type Source struct {
	List int32
	Key  int8
}

// Pairing says that the parts of list Lists+c are to meet a source, for each bit c of Arcs.
type Pairing struct {
	Arcs uint64
	// Source is its List.
	Source, Lists int32
}

func (portable) TryParts(w *Walk, runs []PartRun, rows []Row) (kept int) {
	for _, row := range rows {
		var marks [RowHeaps]uint32
		for _, run := range runs {
			for _, part := range w.Parts[run.From:][:run.Count] {
				// A residue above the row's borrows a lane.
				at := run.Origin + row.Offset - part.back() + (row.Residue-part.residue())>>31
				flip := uint16(run.Band) | part.label()
				for lane, label := range (*[RowHeaps]uint16)(w.Windows[at:]) {
					marks[lane] |= 1 << (label ^ flip)
				}
			}
		}
		lacking := false
		for _, slot := range w.Slots[int(row.Residue)*w.Splits:][:w.Splits] {
			words, bounds := w.Marks[slot:][:RowHeaps], w.Bounds[slot:][:RowHeaps]
			for lane := range words {
				words[lane] |= marks[lane]
				lacking = lacking || ^words[lane] != 0 && atomic.LoadInt32(&bounds[lane]) > w.Band
			}
		}
		if lacking {
			rows[kept] = row
			kept++
		}
	}
	return kept
}

func (portable) PairLists(found []Pairing, sources []Source, keys []int8, origin, flip int32, wanted []uint64) (count int) {
	last := int32(len(wanted) - 1)
	for _, s := range sources {
		arcs, lists := uint64(0), origin+(s.List^flip)&^last
		for arc, key := range keys[lists:][:len(wanted)] {
			arcs |= uint64(int(key)-int(s.Key)-1) >> 63 << arc
		}
		if arcs &= wanted[s.List&last]; arcs != 0 {
			found[count] = Pairing{arcs, s.List, lists}
			count++
		}
	}
	return count
}

// FetchLists must wait for what it loads, which pays only for the starts. With no branch between them, their misses overlap.
func (portable) FetchLists(w *Walk, starts []int32, _, later []Pairing) {
	for _, p := range later {
		w.fetched |= starts[p.Lists+int32(bits.TrailingZeros64(p.Arcs))]
	}
}
