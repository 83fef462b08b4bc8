package plain

import (
	"context"
	"errors"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

const (
	// slabSize divides the edges of all files of values, and of all restart points but the first few.
	slabSize               = 1 << 16
	fewestSlabs, mostSlabs = 8, 2048
)

// StateOf takes from a stored state what a Solver needs.
func StateOf(stored checkpoint.State) State {
	state := State{Heaps: stored.Heaps, Prefix: stored.Prefix, Window: stored.Window}
	for _, counts := range stored.Counts {
		for v, heaps := range counts {
			if heaps > 0 {
				state.Ceiling = max(state.Ceiling, v+1)
			}
		}
	}
	if stored.Sparse {
		state.Space = Space{Mask: stored.Mask, ByPosition: stored.ByPosition}
		state.Rare = stored.Rare
	}
	return state
}

// History gives a run's values from its sound files, and computes the others from the restart point before them.
// It is not safe for concurrent use.
type History struct {
	snap   *checkpoint.Snapshot
	rule   game.Octal
	config Config
	solver *Solver
	// slabs holds the newest values seen, by their first heap; a search that walks backwards finds them there.
	slabs map[uint64][]uint16
	order []uint64
	// unusable names the files of values that have turned out to be damaged or gone.
	unusable map[string]bool
}

// NewHistory reads the run of snap, whose game is rule. It heeds the Threads and half of the Memory of a Config.
func NewHistory(snap *checkpoint.Snapshot, rule game.Octal, config Config) *History {
	config.Memory /= 2
	return &History{snap: snap, rule: rule, config: Config{Threads: config.Threads, Memory: config.Memory},
		slabs: map[uint64][]uint16{}, unusable: map[string]bool{}}
}

// Backed gives a Config the run of snap as its Source.
func Backed(config Config, snap *checkpoint.Snapshot, rule game.Octal) Config {
	h := NewHistory(snap, rule, config)
	config.Source, config.Stored = h.Read, h.stored
	return config
}

func (h *History) stored(from, to uint64) bool {
	for from < to {
		f, ok := h.snap.ValuesAt(from)
		if !ok || h.unusable[f.Name] {
			return false
		}
		from = f.To
	}
	return true
}

// Read is a Source.
func (h *History) Read(ctx context.Context, from uint64, values []uint16) error {
	long := len(values) >= slabSize
	for len(values) > 0 {
		// A long read is not soon repeated, and would only push out the slabs.
		if f, ok := h.snap.ValuesAt(from); ok && long && !h.unusable[f.Name] {
			part := values[:min(uint64(len(values)), f.To-from)]
			err := h.snap.ReadValuesAt(f, from, part)
			if err == nil {
				values, from = values[len(part):], from+uint64(len(part))
				continue
			}
			if !unusable(err) {
				return err
			}
			h.unusable[f.Name] = true
		}
		edge := from - from%slabSize
		to := min(from+uint64(len(values)), edge+slabSize)
		if edge+uint64(len(h.slabs[edge])) < to {
			if err := h.fill(ctx, edge, to); err != nil {
				return err
			}
		}
		values, from = values[copy(values, h.slabs[edge][from-edge:]):], to
	}
	return nil
}

// fill brings the slab at edge up to heap to. It computes no further, so a History within a History is
// asked for ever earlier heaps, and the nesting ends.
func (h *History) fill(ctx context.Context, edge, to uint64) error {
	if f, ok := h.snap.ValuesAt(to - 1); ok && !h.unusable[f.Name] {
		// The slabs on both sides come along, as far as they leave this one in memory.
		reach := uint64(h.slabsKept()/4) * slabSize
		if err := h.snap.StreamValues(f, max(f.From, edge-min(edge, reach)), min(f.To, edge+slabSize+reach), h.keep); !unusable(err) {
			return err
		}
	}
	for _, start := range slices.Backward(h.snap.Starts()) {
		if start > edge {
			continue
		}
		if s := h.solver; s != nil && s.Heaps() >= start && s.Heaps() <= edge+uint64(len(h.slabs[edge])) {
			break
		}
		stored, err := h.snap.State(start)
		if unusable(err) {
			continue
		} else if err != nil {
			return err
		}
		// A state that contradicts itself is passed over like a damaged one. That of heap 0 never is.
		s, err := New(h.rule, StateOf(stored), Backed(h.config, h.snap, h.rule))
		if err == nil {
			h.solver = s
			break
		}
	}
	return h.solver.Advance(ctx, to, h.keep)
}

// slabsKept lets the slabs have a quarter of the memory.
func (h *History) slabsKept() int {
	return int(min(max(h.config.Memory/4/(2*slabSize), fewestSlabs), mostSlabs))
}

func unusable(err error) bool {
	_, damaged := errors.AsType[*checkpoint.Damage](err)
	return damaged || errors.Is(err, checkpoint.ErrThinned)
}

// keep adds values to the slabs that they start or continue.
func (h *History) keep(from uint64, values []uint16) error {
	for len(values) > 0 {
		edge := from - from%slabSize
		part := values[:min(uint64(len(values)), edge+slabSize-from)]
		slab, known := h.slabs[edge]
		if have := edge + uint64(len(slab)); from <= have && have < from+uint64(len(part)) {
			h.slabs[edge] = append(slab, part[have-from:]...)
		}
		if from == edge || known {
			h.touch(edge)
		}
		values, from = values[len(part):], from+uint64(len(part))
	}
	return nil
}

// touch makes a slab the newest, and drops the oldest if there are too many.
func (h *History) touch(edge uint64) {
	h.order = append(slices.DeleteFunc(h.order, func(e uint64) bool { return e == edge }), edge)
	if len(h.order) > h.slabsKept() {
		delete(h.slabs, h.order[0])
		h.order = h.order[1:]
	}
}
