package proved

import (
	"context"
	"slices"

	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

const (
	valueBytes = 2
	// A place in the window costs two bytes, as many in the prefix, and both again in a Save.
	// What is left of the budget, a third or more, is for the rare heaps and the paths.
	bytesPerPlace = 12
	// A rare heap costs 16 bytes, and its list has room to grow.
	bytesPerRare = 20
	// generous is how many values are kept in case a witness lies deep, where that is cheap.
	generous = 1 << 26
	// LargestWindow keeps places in the window within the kernels' 32-bit offsets, and mostAhead those in the
	// prover's bitsets.
	LargestWindow = 1 << 30
	mostAhead     = 34 * tape.Edge
	// margin is how many heaps a path may draft at once and still find, should the last be rare, all that it needs.
	margin = 256
)

// minWindow is how many values before a heap, and from heap 0, every path must hold.
func (s *State) minWindow() uint64 {
	last := s.lastNear()
	if len(s.view.Splits) > 0 && !s.view.Sparse() {
		last = s.view.Heaps
	}
	return max(last, margin) + s.setting.Rule.Reach() + 1
}

// witnessWindow is like minWindow, but covers every witness so far as well.
func (s *State) witnessWindow() uint64 {
	return max(s.minWindow(), min(s.deepest+s.setting.Rule.Reach()+1, s.setting.Limits.Window))
}

// savedWindow is the most that a Save holds of the prefix, and of the window.
func (s *State) savedWindow() uint64 {
	length := s.witnessWindow()
	// The next deep witness tends to lie just past the last, where fetching it could take minutes.
	ample := min(tape.RoundUp(length+length/8, tape.Edge), s.setting.Limits.Window)
	return max(min(max(length, ample), s.affordableWindow()), s.minWindow())
}

// affordableWindow is the largest window within the budget.
func (s *State) affordableWindow() uint64 {
	return min(PowerOfTwo(s.setting.Budget.Memory/bytesPerPlace+1)/2, LargestWindow)
}

// spareWindow is the largest window that is kept just in case. On a small budget, a third is too little for the paths.
func (s *State) spareWindow() uint64 {
	const usualPaths = 8 << 20
	memory := s.setting.Budget.Memory
	return PowerOfTwo((memory-min(memory/2, usualPaths))/bytesPerPlace+1) / 2
}

// afford checks that the budget holds the state, and this many bytes for the paths.
func (s *State) afford(paths uint64) error {
	more := paths + bytesPerRare*uint64(len(s.view.Rare)) + s.far.memory()
	values := bytesPerPlace * 2 / 3 * s.view.Tape.Size()
	if len(s.view.Far) > 0 && len(s.far.cursors) == 0 {
		values = valueBytes*s.view.Tape.Size() + s.besideTrail()
	}
	if more+values > s.setting.Budget.Memory {
		return s.setting.Budget.Short(3*more + values/2*3)
	}
	return nil
}

// Need is a budget that holds a window of this length and so many rare heaps, with nothing for the paths.
func Need(window, rare uint64) uint64 {
	places := PowerOfTwo(window + mostAhead/4)
	return max(bytesPerPlace*places, bytesPerRare*rare+bytesPerPlace*2/3*places)
}

// Memory is about the number of bytes that the state and the paths hold now.
func (s *State) Memory() uint64 {
	t := &s.view.Tape
	return valueBytes*(t.Size()+uint64(cap(t.Prefix))) + bytesPerRare*uint64(len(s.view.Rare)) + s.far.memory() + s.reserved
}

func (s *State) prefixLimit() uint64 {
	if len(s.view.Splits) == 0 {
		return tape.Edge
	}
	return max(min(generous, s.affordableWindow(), s.setting.Limits.Window), s.minWindow())
}

// usefulAhead gives each worker two chunks of drafts, and two more to be delivered meanwhile.
func (s *State) usefulAhead() uint64 {
	return min(uint64(2*s.setting.Budget.Workers+2)*tape.Edge, mostAhead)
}

// roomAhead is how far drafts may run before the last proved heap.
func (s *State) roomAhead() uint64 {
	return max(min(s.usefulAhead(), s.spareWindow()/2, s.setting.Limits.Window), tape.Edge)
}

// room is the part of the window that keeps no values: that for drafts, and an edge whose values await their check.
func (s *State) room() uint64 { return s.view.Ahead + tape.Edge }

// resize makes a window of this size, and fills it from heap `oldest` on, as far back as it can keep.
func (s *State) resize(size, oldest uint64, fill func(from uint64, dst []uint16)) error {
	v := &s.view
	next := tape.Tape{Prefix: v.Tape.Prefix, Tall: v.Tape.Tall, Barren: v.Tape.Barren, Oldest: oldest, Keep: size - s.room()}
	next.Resize(size)
	next.Oldest = next.Start(v.Heaps)
	for n := next.Oldest; n < v.Heaps; {
		dst := next.Span(n, v.Heaps)
		fill(n, dst)
		n += uint64(len(dst))
	}
	return s.refill(func() error {
		v.Tape, s.drafter = next, nil
		return nil
	})
}

// EnsureWindow readies the prefix, the window and the far taps to go on towards heap `end`.
// It returns the heap, no later than that, up to which they are ready.
func (s *State) EnsureWindow(ctx context.Context, end uint64) (uint64, error) {
	v, t := &s.view, &s.view.Tape
	least := s.minWindow() + margin
	if least+s.room() > LargestWindow {
		return 0, ErrWindowLimit
	} else if least+s.room() > s.affordableWindow() {
		return 0, s.setting.Budget.Short(bytesPerPlace * PowerOfTwo(least+s.usefulAhead()+tape.Edge))
	}
	s.growPrefix(end)
	loaded, wanted := s.witnessLengths(end)
	trail, inWindow := uint64(0), s.trailFits()
	if inWindow {
		trail = s.trailWindow()
	}
	t.Oldest = t.Start(v.Heaps)
	size := PowerOfTwo(max(wanted, least, trail) + s.room())
	// Only a trail may take a window beyond what is affordable for witnesses.
	if size > t.Size() || trail == 0 && t.Size() > s.affordableWindow() {
		if err := s.resize(size, t.Oldest, func(from uint64, dst []uint16) { s.Held(from, dst) }); err != nil {
			return 0, err
		}
	}
	t.Keep = min(t.Size()-s.room(), max(s.setting.Limits.Window, least))
	if s.setting.History == nil && !t.Whole(v.Heaps) {
		loaded = s.minWindow()
	}
	if err := s.reloadPrefix(ctx, min(loaded, v.Heaps)); err != nil {
		return 0, err
	}
	if err := s.reloadWindow(ctx, min(max(loaded, trail), v.Heaps)); err != nil {
		return 0, err
	}
	s.listTall()
	return s.serveFar(ctx, end, inWindow)
}

// witnessLengths returns how many values the prefix and the window are to hold at once, and the window in time.
func (s *State) witnessLengths(end uint64) (loaded, wanted uint64) {
	v := &s.view
	affordable := min(s.affordableWindow()-s.room(), s.setting.Limits.Window)
	// A game with few taps runs so fast that a window beyond the cache would slow it.
	wanted = min(uint64(len(v.Splits)*len(v.Rare))<<15, generous-s.room(), max(s.spareWindow(), s.room())-s.room())
	if s.setting.History == nil && len(v.Splits) > 0 {
		wanted = generous - s.room()
	}
	loaded = max(min(s.witnessWindow(), affordable), s.minWindow())
	return loaded, min(max(wanted, loaded+loaded/8), end, affordable)
}

// growPrefix makes room for the heaps below end. Growing once for each doubling keeps copies out of the deliveries.
func (s *State) growPrefix(end uint64) {
	t := &s.view.Tape
	length := int(min(end, s.prefixLimit()))
	if uint64(len(t.Prefix)) == s.view.Heaps && length > cap(t.Prefix) {
		t.Prefix, s.drafter = slices.Grow(t.Prefix, length-len(t.Prefix)), nil
	}
}

// reloadPrefix fetches what the prefix lacks of this length.
func (s *State) reloadPrefix(ctx context.Context, length uint64) error {
	t := &s.view.Tape
	have := uint64(len(t.Prefix))
	if have >= length {
		return nil
	}
	longer := slices.Grow(t.Prefix, int(length-have))[:length]
	if err := s.read(ctx, have, longer[have:]); err != nil {
		return err
	}
	if s.view.Sparse() && slices.ContainsFunc(s.view.Rare, func(r space.Rare) bool { return r.Heap < length && longer[r.Heap] != r.Value }) {
		return s.broken(errRareDisagree)
	}
	s.lengthenPrefix(longer)
	s.drafter = nil
	return nil
}

// reloadWindow fetches what the window lacks of this length.
func (s *State) reloadWindow(ctx context.Context, length uint64) error {
	t := &s.view.Tape
	first := s.view.Heaps - length
	if first >= t.Oldest {
		return nil
	}
	s.drafter = nil
	return s.refill(func() error {
		for n := first; n < t.Oldest; {
			dst := t.Span(n, t.Oldest)
			if err := s.read(ctx, n, dst); err != nil {
				return err
			}
			n += uint64(len(dst))
		}
		t.Oldest = first
		return nil
	})
}
