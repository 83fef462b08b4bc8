package engine

import (
	"slices"

	"nimseq/checkpoint"
)

// valueFile gathers the values for the next file.
type valueFile struct {
	store *checkpoint.Store
	// mostHeaps is the longest file that the memory budget lets it gather.
	mostHeaps uint64
	// gathering says that the present file is wanted: its values start at heap `from`.
	gathering bool
	from      uint64
	values    []uint16
	// written is how many of them are on the disk already.
	written int
}

func (f *valueFile) affords(from uint64) bool { return checkpoint.ValuesEnd(from)-from <= f.mostHeaps }

// resume takes up the file that the last save left unfinished.
func (f *valueFile) resume() error {
	snap := f.store.Snapshot()
	last, ok := snap.ValuesAt(snap.Heaps - 1)
	if !ok || last.To == checkpoint.ValuesEnd(last.From) || !f.affords(last.From) {
		return nil
	}
	values, err := snap.ReadValues(last)
	if is[*checkpoint.Damage](err) {
		return nil // Its heaps can be computed again, and the next file starts afresh.
	}
	f.gathering, f.from, f.values, f.written = true, last.From, values, len(values)
	return err
}

// add takes the values from heap `from` on. If a file starts there, `wanted` says whether to gather it.
func (f *valueFile) add(from uint64, values []uint16, wanted bool) error {
	if from == 0 || checkpoint.ValuesEnd(from-1) == from {
		if err := f.flush(); err != nil {
			return err
		}
		f.gathering, f.from, f.values, f.written = wanted && f.affords(from), from, f.values[:0], 0
		if !f.gathering {
			f.values = nil
		}
	}
	if f.gathering {
		if f.from > 0 { // Growing in one step leaves no garbage. Most runs end in the first file, and are spared it.
			f.values = slices.Grow(f.values, int(checkpoint.ValuesEnd(f.from)-from))
		}
		f.values = append(f.values, values...)
	}
	return nil
}

func (f *valueFile) flush() error {
	if len(f.values) == f.written {
		return nil
	}
	if err := f.store.AddValues(f.from, f.values); err != nil {
		return err
	}
	f.written = len(f.values)
	return nil
}
