package engine

import (
	"math/bits"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// keeper gathers the values for the next file.
type keeper struct {
	// on says that the present file is being gathered: its values start at heap `from`.
	on     bool
	from   uint64
	values []uint16
	// stored is how many of them are on the disk already.
	stored int
}

// resume takes up the file that the last save left unfinished.
func (k *keeper) resume(snap *checkpoint.Snapshot) error {
	*k = keeper{}
	f, ok := snap.ValuesAt(snap.Heaps - 1)
	if !ok || f.To == checkpoint.ValuesEnd(f.From) {
		return nil
	}
	values, err := snap.ReadValues(f)
	if is[*checkpoint.Damage](err) {
		return nil // Its heaps can be computed again, and the next file starts afresh.
	}
	*k = keeper{on: true, from: f.From, values: values, stored: len(values)}
	return err
}

func (r *run) keep(b solver.Batch) error {
	k := &r.keeper
	if b.From == 0 || checkpoint.ValuesEnd(b.From-1) == b.From {
		if err := r.flushValues(); err != nil {
			return err
		}
		k.on = b.From < r.pace.earlyHeaps || r.ledger.Rate < r.pace.storedRate
		k.from, k.values, k.stored = b.From, k.values[:0], 0
	}
	if k.on {
		k.values = append(k.values, b.Values...)
	}
	return nil
}

func (r *run) flushValues() error {
	k := &r.keeper
	if len(k.values) == k.stored {
		return nil
	}
	if err := r.store.AddValues(k.from, k.values); err != nil {
		return err
	}
	k.stored = len(k.values)
	return nil
}

func powerAbove(n uint64) uint64 { return 1 << bits.Len64(n) }
