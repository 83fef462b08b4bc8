package plain

import (
	"cmp"
	"context"
	"slices"
)

const (
	// A cursor reads ahead by a stretch of heaps, which is as long as the memory allows.
	shortestStretch, longestStretch = 1 << 4, 1 << 20
	// defaultFarMemory stands in for a Config without a Memory.
	defaultFarMemory = 1 << 30
)

// farReader finds the partners of the taps that reach past the window. Each tap wants consecutive values, so taps
// with lags close together share a cursor, which slides along the heaps.
type farReader struct {
	// cursors are known by the longest lag that they serve.
	cursors map[uint64]*cursor
	// room is the number of values that all of them may hold.
	room  uint64
	trail trail
}

// newFarReader gives the cursors and the trail an eighth of the memory each.
func newFarReader(config Config) farReader {
	values := cmp.Or(config.Memory, defaultFarMemory) / 8 / 2
	return farReader{room: values, trail: trail{source: config.Source, stored: config.Stored, room: values}}
}

// serve gives a batch its partners. It may shorten the batch.
func (f *farReader) serve(ctx context.Context, b *batch, h *held, proved uint64) error {
	if len(b.far) == 0 || b.to == b.from {
		return nil
	}
	// The oldest values come first, so that any which must be computed again are computed in order.
	slices.SortFunc(b.far, func(x, y tap) int { return cmp.Compare(y.lag, x.lag) })
	stretch := max(shortestStretch, uint64(powerAbove(int(min(b.far[0].lag, longestStretch-1)))))
	for stretch > shortestStretch && cursorsLength(b.far, stretch) > f.room {
		stretch /= 2
	}
	// So each read is of at least half a stretch.
	b.to = min(b.to, b.from+stretch/2)
	read := func(from uint64, values []uint16) error {
		return h.fill(ctx, from, values, f.trail.reader(h.base, stretch/2 >= slabSize))
	}
	cursors := map[uint64]*cursor{}
	groups := groupTaps(b.far, stretch)
	for _, group := range groups {
		cursors[group[0].lag] = cmp.Or(f.cursors[group[0].lag], new(cursor))
	}
	f.cursors = cursors
	for _, group := range groups {
		longest, shortest := group[0].lag, group[len(group)-1].lag
		c := cursors[longest]
		if err := c.slide(b.from-longest, b.to-shortest, longest-shortest+stretch, proved, read); err != nil {
			return err
		}
		for _, t := range group {
			b.partners = append(b.partners, c.values[b.from-t.lag-c.from:])
		}
	}
	return nil
}

// groupTaps parts taps, the longest lag first, wherever two lags are more than a stretch apart.
func groupTaps(taps []tap, stretch uint64) (groups [][]tap) {
	first := 0
	for i := range taps {
		if i+1 == len(taps) || taps[i].lag-taps[i+1].lag > stretch {
			groups, first = append(groups, taps[first:i+1]), i+1
		}
	}
	return groups
}

// cursorsLength is the number of values in the cursors of those groups.
func cursorsLength(taps []tap, stretch uint64) uint64 {
	length := stretch
	for i, t := range taps[1:] {
		length += min(taps[i].lag-t.lag, stretch)
	}
	return length
}

// cursor holds the values of some consecutive heaps.
type cursor struct {
	from   uint64
	values []uint16
	// sure ends those that were proved when they were read. The others were candidates, and serve one batch only.
	sure uint64
}

// slide makes the cursor hold heaps from to to-1. If it must read, it reads on to its length, as far as heaps are proved.
func (c *cursor) slide(from, to, length, proved uint64, read func(from uint64, values []uint16) error) error {
	if c.from <= from && to <= c.sure {
		return nil
	}
	var kept []uint16
	if c.from <= from && from < c.sure {
		kept = c.values[from-c.from : c.sure-c.from]
	}
	if uint64(cap(c.values)) != length {
		c.values = make([]uint16, length)
	}
	end := max(to, min(from+length, proved))
	c.from, c.values, c.sure = from, c.values[:end-from], from
	copy(c.values, kept)
	if err := read(from+uint64(len(kept)), c.values[len(kept):]); err != nil {
		return err
	}
	c.sure = min(end, proved)
	return nil
}

// trim shortens the window. It puts by what far taps will still read, unless a file has it.
func (s *Solver) trim() error {
	reach := s.rule.Reach()
	if len(s.taps) > 0 {
		reach += s.taps[len(s.taps)-1].lag
	}
	oldest := s.proved - min(s.proved, reach)
	s.far.trail.forget(oldest)
	return s.held.trim(s.proved, func(from uint64, values []uint16) error {
		first, end := max(from, oldest, uint64(len(s.held.prefix))), from+uint64(len(values))
		if first >= end || s.config.Stored(first, end) {
			return nil
		}
		return s.far.trail.keep(first, values[first-from:])
	})
}
