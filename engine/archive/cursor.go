package archive

import (
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// Cursor reads values in order. A replay that it has begun goes on from one call to the next.
type Cursor struct {
	// BeforeReplay, if set, is told the heap from which a replay is about to start. An error ends the read.
	BeforeReplay func(start uint64) error

	archive *Archive
	// heap is the next to be read.
	heap   uint64
	replay Solver
	buffer []uint16
}

// Cursor returns a cursor at a heap.
func (a *Archive) Cursor(from uint64) *Cursor { return &Cursor{archive: a, heap: from} }

// Read fills dst with the next values.
func (c *Cursor) Read(ctx context.Context, dst []uint16) error {
	dst = dst[c.readFiles(dst):]
	first := c.heap
	return c.Each(ctx, first+uint64(len(dst)), func(from uint64, values []uint16) error {
		copy(dst[from-first:], values)
		return nil
	})
}

// readFiles unpacks straight into dst, on all cores, for as long as sound files hold the next values. It returns their number.
func (c *Cursor) readFiles(dst []uint16) (done int) {
	for done < len(dst) {
		file, stored := c.archive.fileAt(c.heap)
		if !stored {
			break
		}
		count := min(uint64(len(dst)-done), file.To-c.heap)
		if c.archive.Files().ReadValuesAt(file, c.heap, dst[done:][:count]) != nil {
			break // Each deals with that.
		}
		c.heap, done = c.heap+count, done+int(count)
	}
	return done
}

// Each hands sink the values below heap `to`, each from where it comes most cheaply.
func (c *Cursor) Each(ctx context.Context, to uint64, sink Sink) error {
	advance := func(from uint64, values []uint16) error {
		c.heap = from + uint64(len(values))
		return sink(from, values)
	}
	for c.heap < to {
		err := ctx.Err()
		if err != nil {
			return err
		}
		values := c.inMemory(to)
		file, stored := c.archive.fileAt(c.heap)
		switch {
		case len(values) > 0:
			err = advance(c.heap, values)
		case stored:
			err = c.unpack(file, min(file.To, to), advance)
		default:
			err = c.compute(ctx, min(c.archive.nextStored(c.heap), to), advance)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inMemory returns some of the next values, if the run or its solver holds them.
func (c *Cursor) inMemory(to uint64) []uint16 {
	gathered := c.archive.gatheredFrom(c.heap)
	if len(gathered) > 0 || c.archive.owner == nil {
		return gathered[:min(uint64(len(gathered)), to-c.heap)]
	}
	size := int(min(to-c.heap, solver.BatchEdge))
	c.buffer = slices.Grow(c.buffer[:0], size)[:size]
	if !c.archive.owner.Held(c.heap, c.buffer) {
		return nil
	}
	return c.buffer
}

// unpack reads from a file, or finds that it has to be done without.
func (c *Cursor) unpack(file checkpoint.File, to uint64, sink Sink) error {
	var refused error
	err := c.archive.Files().StreamValues(file, c.heap, to, func(from uint64, values []uint16) error {
		refused = sink(from, values)
		return refused
	})
	if refused == nil && c.archive.passOver(err) {
		c.archive.badFiles[file] = true
		return nil
	}
	return err
}

// gatheredFrom returns the run's gathered values from a heap on, if that is among them.
func (a *Archive) gatheredFrom(heap uint64) []uint16 {
	from, values := a.Gathered()
	if heap < from || heap >= from+uint64(len(values)) {
		return nil
	}
	return values[heap-from:]
}

func (a *Archive) fileAt(heap uint64) (checkpoint.File, bool) {
	file, stored := a.Files().ValuesAt(heap)
	return file, stored && !a.badFiles[file]
}

// nextStored is the first heap after this one at which a file or the gathered values begin.
func (a *Archive) nextStored(heap uint64) uint64 {
	next := uint64(checkpoint.MaxHeaps)
	files := a.Files().Values
	i := slices.IndexFunc(files, func(f checkpoint.File) bool { return f.From > heap })
	if i >= 0 {
		next = files[i].From
	}
	from, gathered := a.Gathered()
	if len(gathered) > 0 && from > heap {
		next = min(next, from)
	}
	return next
}
