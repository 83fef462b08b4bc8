package plain

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sort"
)

// fetched is how many values the trail asks of its source at a time.
const fetched = 4 * slabSize

// trail keeps the values between the prefix and the window that far taps will read and that are slow to get again.
// They would otherwise be computed once for each cursor, by solvers that have far taps of their own.
// It keeps them in memory while there is room, and then in a temporary file.
type trail struct {
	source Source
	stored func(from, to uint64) bool
	// pieces are in order, and do not overlap.
	pieces []piece
	// room is the number of values that the memory may still take.
	room    uint64
	scratch scratch
}

// piece is up to slabSize values of heaps from to to-1. Unless they are in memory, they are in a slot of the file.
type piece struct {
	from, to uint64
	values   []uint16
	slot     int64
}

// after is the index of the first piece that ends after a heap.
func (t *trail) after(heap uint64) int {
	return sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].to > heap })
}

// reader returns a Source for the heaps below end. Short reads of the run's files would unpack the same
// values over and over, so for those it keeps the stored values as well.
func (t *trail) reader(end uint64, longReads bool) Source {
	direct := func(from, to uint64) bool { return longReads && t.stored(from, to) }
	return func(ctx context.Context, from uint64, values []uint16) (err error) {
		for len(values) > 0 && err == nil {
			i, next := t.after(from), end
			if i < len(t.pieces) {
				next = min(next, t.pieces[i].from)
			}
			to := from + uint64(len(values))
			switch {
			case next <= from:
				to = min(to, t.pieces[i].to)
				err = t.load(t.pieces[i], from, values[:to-from])
			case direct(from, min(to, next)):
				to = min(to, next)
				err = t.source(ctx, from, values[:to-from])
			default:
				to, err = from, t.fetch(ctx, from, next, direct)
			}
			values, from = values[to-from:], to
		}
		return err
	}
}

// fetch keeps the values from a heap on, up to the end of the gap or to the next that can be read directly.
func (t *trail) fetch(ctx context.Context, from, end uint64, direct func(from, to uint64) bool) error {
	buffer := make([]uint16, min(fetched, end-from))
	for first := from; first < end; {
		to := min(first-first%fetched+fetched, end)
		if first > from && direct(first, to) {
			break
		}
		if err := t.source(ctx, first, buffer[:to-first]); err != nil {
			return err
		}
		if err := t.keep(first, buffer[:to-first]); err != nil {
			return err
		}
		first = to
	}
	return nil
}

// keep takes values that the trail does not have.
func (t *trail) keep(from uint64, values []uint16) (err error) {
	for part := range slices.Chunk(values, slabSize) {
		p := piece{from: from, to: from + uint64(len(part))}
		if size := p.to - p.from; size <= t.room {
			p.values, t.room = slices.Clone(part), t.room-size
		} else {
			p.slot, err = t.scratch.write(part)
		}
		if err != nil {
			return fmt.Errorf("cannot keep the values that late rare heaps read; give more memory, or set TMPDIR to a larger disk: %w", err)
		}
		t.pieces, from = slices.Insert(t.pieces, t.after(from), p), p.to
	}
	return nil
}

func (t *trail) load(p piece, from uint64, values []uint16) error {
	if p.values == nil {
		return t.scratch.read(p.slot, from-p.from, values)
	}
	copy(values, p.values[from-p.from:])
	return nil
}

// forget drops the pieces that lie before a heap.
func (t *trail) forget(heap uint64) {
	gone := t.pieces[:t.after(heap)]
	for _, p := range gone {
		if p.values == nil {
			t.scratch.free = append(t.scratch.free, p.slot)
		}
		t.room += uint64(len(p.values))
	}
	clear(gone)
	t.pieces = t.pieces[len(gone):]
}

// scratch is a temporary file of slots for slabSize values each. It is made on first use.
type scratch struct {
	file  *os.File
	slots int64
	free  []int64
	bytes []byte
}

func (s *scratch) open() (err error) {
	s.file, err = os.CreateTemp("", "nimseq-plain")
	if err != nil {
		return err
	}
	s.bytes = make([]byte, 2*slabSize)
	// Without a name, the file goes with the process however that ends. Windows removes only a file that is closed.
	if os.Remove(s.file.Name()) != nil {
		runtime.AddCleanup(s, func(file *os.File) { _, _ = file.Close(), os.Remove(file.Name()) }, s.file)
	}
	return nil
}

func (s *scratch) write(values []uint16) (slot int64, err error) {
	if s.file == nil {
		if err := s.open(); err != nil {
			return 0, err
		}
	}
	if last := len(s.free) - 1; last >= 0 {
		slot, s.free = s.free[last], s.free[:last]
	} else {
		slot, s.slots = s.slots, s.slots+1
	}
	n, _ := binary.Encode(s.bytes, binary.LittleEndian, values) // A slot's values fit.
	_, err = s.file.WriteAt(s.bytes[:n], 2*slabSize*slot)
	return slot, err
}

func (s *scratch) read(slot int64, skipped uint64, values []uint16) error {
	bytes := s.bytes[:2*len(values)]
	if _, err := s.file.ReadAt(bytes, 2*(slabSize*slot+int64(skipped))); err != nil {
		return err
	}
	_, err := binary.Decode(bytes, binary.LittleEndian, values)
	return err
}
