package checkpoint

import (
	"cmp"
	"errors"
	"slices"
)

// Gatherer collects the values for a store's next file.
type Gatherer struct {
	store *Store
	// mostHeaps is the longest file that the memory budget lets it gather.
	mostHeaps uint64
	// gathering says that the present file is wanted: its values start at heap `from`.
	gathering bool
	from      uint64
	values    []uint16
	// written is how many of them are on the disk already.
	written int
}

// Gather takes up the file that the last save left unfinished. It leaves out every file of more than mostHeaps.
func (s *Store) Gather(mostHeaps uint64) (*Gatherer, error) {
	s.catchUp()
	g := &Gatherer{store: s, mostHeaps: mostHeaps}
	return g, g.takeUp(s.saved.Heaps)
}

// takeUp goes on with the file that ends at these heaps, if there is one and it is unfinished.
func (g *Gatherer) takeUp(heaps uint64) error {
	g.gathering, g.values, g.written = false, nil, 0
	snap := g.store.Latest()
	last, ok := snap.ValuesAt(heaps - 1)
	if !ok || last.To == ValuesEnd(last.From) || !g.affords(last.From) {
		return nil
	}
	values, err := snap.ReadValues(last)
	if _, damaged := errors.AsType[*Damage](err); damaged {
		return nil // Its heaps can be computed again, and the next file starts afresh.
	}
	g.gathering, g.from, g.values, g.written = err == nil, last.From, values, len(values)
	return err
}

// Source hands sink the values of heaps from to to-1, in order.
type Source func(from, to uint64, sink func(from uint64, values []uint16) error) error

// Fill stores the gaps in the trail of so many heaps, and then goes on gathering from there. The present file must
// be flushed. Whatever the error, the files that are whole stay.
func (g *Gatherer) Fill(gaps []Gap, heaps uint64, source Source) error {
	for _, gap := range gaps {
		err := source(gap.From, gap.To, g.addAll)
		if err == nil {
			err = g.Flush()
		}
		if err != nil {
			return cmp.Or(g.takeUp(heaps), err)
		}
	}
	if len(gaps) == 0 || gaps[len(gaps)-1].To == heaps {
		return nil
	}
	return g.takeUp(heaps)
}

// addAll is Add for values that are all wanted, and that may straddle an edge.
func (g *Gatherer) addAll(from uint64, values []uint16) error {
	for len(values) > 0 {
		count := min(uint64(len(values)), ValuesEnd(from)-from)
		if err := g.Add(from, values[:count], true); err != nil {
			return err
		}
		from, values = from+count, values[count:]
	}
	return nil
}

func (g *Gatherer) affords(from uint64) bool { return ValuesLength(from) <= g.mostHeaps }

// Values returns those of the present file, from heap `from` on.
func (g *Gatherer) Values() (from uint64, values []uint16) { return g.from, g.values }

// Add takes the values from heap `from` on. If a file starts there, `wanted` says whether to gather it.
func (g *Gatherer) Add(from uint64, values []uint16, wanted bool) error {
	if from == 0 || ValuesEnd(from-1) == from {
		if err := g.finish(); err != nil {
			return err
		}
		g.gathering, g.from = wanted && g.affords(from), from
		if !g.gathering {
			g.values = nil
		}
	}
	if g.gathering {
		if g.from > 0 { // Growing in one step leaves no garbage. Most runs end in the first file, and are spared it.
			g.values = slices.Grow(g.values, int(ValuesEnd(g.from)-from))
		}
		g.values = append(g.values, values...)
	}
	return nil
}

// finish writes the present file, and leaves the gatherer empty.
func (g *Gatherer) finish() error {
	if len(g.values) == 0 {
		return nil
	}
	// So at most one file waits in memory for its turn.
	if err := g.store.Wait(); err != nil {
		return err
	}
	if err := g.Flush(); err != nil {
		return err
	}
	g.values, g.written = g.values[:0], 0
	if g.store.ahead != nil {
		g.values = nil // They are still being written.
	}
	return nil
}

// Flush writes the present file as far as it has come. That may go on in the store's background if there is room for
// two files, but not for a trail, whose keeper must know at once that the disk budget is too small.
func (g *Gatherer) Flush() (err error) {
	if len(g.values) == g.written {
		return nil
	}
	from, values := g.from, g.values
	write := func(s *Store) error { return s.AddValues(from, values) }
	if g.store.trail == 0 && ValuesLength(from)+ValuesLength(ValuesEnd(from)) <= g.mostHeaps {
		err = g.store.Later(write)
	} else {
		err = write(g.store)
	}
	if err == nil {
		g.written = len(values)
	}
	return err
}
