package plain

import (
	"context"
	"fmt"
	"slices"
)

// held is the values in memory: the first ones and the newest ones, with a source for those between.
type held struct {
	prefix []uint16 // unused while base is 0
	window []uint16 // heaps from base on; those past the proved ones are candidates
	base   uint64
	keep   uint64
	source Source
}

func hold(state State, keep int, source Source) held {
	h := held{
		prefix: state.Prefix,
		window: slices.Clone(state.Window),
		base:   state.Heaps - uint64(len(state.Window)),
		keep:   uint64(max(keep, len(state.Prefix), len(state.Window))),
		source: source,
	}
	if h.base <= uint64(len(h.prefix)) {
		h.window, h.prefix, h.base = slices.Concat(h.prefix[:h.base], state.Window), nil, 0
	}
	return h
}

func (h *held) end() uint64 { return h.base + uint64(len(h.window)) }

// first returns the values held from heap 0 on.
func (h *held) first() []uint16 {
	if h.base == 0 {
		return h.window
	}
	return h.prefix
}

// recent returns the values of heaps from to to-1, which must lie in the window.
func (h *held) recent(from, to uint64) []uint16 { return h.window[from-h.base : to-h.base] }

func (h *held) truncate(to uint64) { h.window = h.window[:to-h.base] }

// extend makes room for the heaps below to.
func (h *held) extend(to uint64) {
	h.window = slices.Grow(h.window, int(to-h.end()))[:to-h.base]
}

// trim drops the middle once the window holds a quarter more than is to be kept. It first shows drop what goes.
func (h *held) trim(proved uint64, drop func(from uint64, values []uint16) error) error {
	if proved-h.base <= h.keep+h.keep/4 {
		return nil
	}
	if h.base == 0 {
		h.prefix = slices.Clone(h.window[:h.keep])
	}
	gone := proved - h.keep - h.base
	if err := drop(h.base, h.window[:gone]); err != nil {
		return err
	}
	h.window = h.window[:copy(h.window, h.window[gone:])]
	h.base += gone
	return nil
}

// holdAll brings every value back into the window.
func (h *held) holdAll(ctx context.Context) error {
	if h.base == 0 {
		return nil
	}
	all, err := h.read(ctx, 0, h.end())
	if err == nil {
		h.window, h.prefix, h.base = all, nil, 0
	}
	return err
}

// read returns the values of heaps from to to-1, asking the source for those that are not held.
func (h *held) read(ctx context.Context, from, to uint64) ([]uint16, error) {
	switch {
	case from >= h.base:
		return h.recent(from, to), nil
	case to <= uint64(len(h.prefix)):
		return h.prefix[from:to], nil
	}
	values := make([]uint16, to-from)
	return values, h.fill(ctx, from, values, h.source)
}

// fill is a Source that asks another only for the values that are not held.
func (h *held) fill(ctx context.Context, from uint64, values []uint16, middle Source) error {
	to := from + uint64(len(values))
	if from < uint64(len(h.prefix)) {
		copy(values, h.prefix[from:])
	}
	if newest := max(from, h.base); newest < to {
		copy(values[newest-from:], h.recent(newest, to))
	}
	gapFrom, gapTo := max(from, uint64(len(h.prefix))), min(to, h.base)
	if gapFrom >= gapTo {
		return nil
	}
	return middle(ctx, gapFrom, values[gapFrom-from:gapTo-from])
}

func noSource(_ context.Context, from uint64, values []uint16) error {
	return fmt.Errorf("the values of heaps %d to %d are needed and not at hand", from, from+uint64(len(values))-1)
}

// scan hands the values of the heaps below to, a piece at a time, to visit.
func (h *held) scan(ctx context.Context, to uint64, visit func(from uint64, values []uint16)) error {
	const piece = 1 << 20
	for from := uint64(0); from < to; from += piece {
		values, err := h.read(ctx, from, min(to, from+piece))
		if err != nil {
			return err
		}
		visit(from, values)
	}
	return nil
}
