//go:build !purego

package kernel

import "unsafe"

func (avx2) TryParts(w *Walk, runs []PartRun, rows []Row) int {
	return tryPartsAVX2(&w.Windows[0], (*uint32)(&w.Parts[0]), &w.Marks[0], &w.Slots[0], w.Splits, &w.Bounds[0], w.Band,
		&runs[0].From, len(runs), &rows[0].Offset, len(rows))
}

func (avx512) TryParts(w *Walk, runs []PartRun, rows []Row) int {
	return tryPartsAVX512(&w.Windows[0], (*uint32)(&w.Parts[0]), &w.Marks[0], &w.Slots[0], w.Splits, &w.Bounds[0], w.Band,
		&runs[0].From, len(runs), &rows[0].Offset, len(rows))
}

func (avx2) PairLists(found []Pairing, sources []Source, keys []int8, origin, flip int32, wanted []uint64) int {
	pair := pairLists64AVX2
	if len(wanted) <= 16 {
		pair = pairLists16AVX2
	} else if len(wanted) <= 32 {
		pair = pairLists32AVX2
	}
	return pair(&found[:len(sources)][0].Arcs, &sources[0].List, len(sources), unsafe.SliceData(keys), origin, flip, &wanted[0], int32(len(wanted)-1))
}

func (k avx512) PairLists(found []Pairing, sources []Source, keys []int8, origin, flip int32, wanted []uint64) int {
	if len(wanted) < 16 || len(sources)%8 != 0 {
		return k.avx2.PairLists(found, sources, keys, origin, flip, wanted)
	}
	pair := pairLists64AVX512
	switch len(wanted) {
	case 16:
		pair = pairLists16AVX512
	case 32:
		pair = pairLists32AVX512
	}
	return pair(&found[:len(sources)][0].Arcs, &sources[0].List, len(sources), unsafe.SliceData(keys), origin, flip, &wanted[0])
}

func (avx2) FetchLists(w *Walk, starts []int32, soon, later []Pairing) {
	words := func(list []Pairing) *uint64 { return (*uint64)(unsafe.Pointer(unsafe.SliceData(list))) }
	fetchListsAVX2((*uint32)(&w.Parts[0]), &starts[0], words(soon), len(soon), words(later), len(later))
}
