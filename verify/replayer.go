package verify

import (
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/verify/internal/plain"
)

// replayer computes heaps again, by either method.
type replayer interface {
	// Advance proves the heaps below to, and hands them to sink in order.
	Advance(ctx context.Context, to uint64, sink func(archive.Batch) error) error
	// Space describes the heaps done: their counts, and under which mask which depth holds. Rare is left out.
	Space() checkpoint.Space
}

// newReplayer goes on from a state of a run, which it leaves as it is.
func (a *audit) newReplayer(start checkpoint.State, share budget.Share) (replayer, error) {
	start.Counts = [2][]uint64{slices.Clone(start.Counts[0]), slices.Clone(start.Counts[1])}
	if a.Plain {
		places := uint64(max(len(start.Prefix), len(start.Window)))
		config := plain.Backed(plainConfig(share.Less(bytesPerPlace*places)), a.snap, a.rule)
		// A certificate speaks of witnesses under the run's last mask.
		config.FixedSpace = start.Sparse && start.Mask == a.snap.Mask && start.ByPosition == a.snap.ByPosition
		solver, err := plain.New(a.rule, plain.StateOf(start), config)
		space := start.Space
		space.Sparse, space.Rare, space.DepthFrom = config.FixedSpace, nil, start.Heaps
		return &plainReplayer{solver: solver, space: space}, err
	}
	start.Prefix, start.Window = slices.Clone(start.Prefix), slices.Clone(start.Window)
	return archive.Open(a.snap, share, archive.IgnoreDamage).Replay(start)
}

type plainReplayer struct {
	solver *plain.Solver
	space  checkpoint.Space
}

func (r *plainReplayer) Advance(ctx context.Context, to uint64, sink func(archive.Batch) error) error {
	return r.solver.Advance(ctx, to, func(from uint64, values []uint16) error {
		counts := &r.space.Counts
		for p := range counts {
			counts[p] = append(counts[p], make([]uint64, max(0, int(slices.Max(values))+1-len(counts[p])))...)
		}
		for i, v := range values {
			counts[(from+uint64(i))%2][v]++
		}
		return sink(archive.Batch{From: from, Values: values})
	})
}

func (r *plainReplayer) Space() checkpoint.Space {
	r.space.Heaps, r.space.Depth = r.solver.Heaps(), r.solver.Deepest()
	return r.space
}

// streamValues hands sink the values of some heaps of a run, from its sound files or by computing them again.
func (a *audit) streamValues(ctx context.Context, r Range, method Method, share budget.Share, sink func([]uint16) error) error {
	if method == Engine {
		return archive.Open(a.snap, share, a.damaged).Each(ctx, r.From, r.To, func(_ uint64, values []uint16) error { return sink(values) })
	}
	history, buffer := plain.NewHistory(a.snap, a.rule, plainConfig(share)), make([]uint16, min(r.size(), 1<<16))
	for from := r.From; from < r.To; from += uint64(len(buffer)) {
		buffer = buffer[:min(uint64(len(buffer)), r.To-from)]
		if err := history.Read(ctx, from, buffer); err != nil {
			return err
		}
		if err := sink(buffer); err != nil {
			return err
		}
	}
	return nil
}

func (a *audit) readValues(ctx context.Context, r Range, method Method, share budget.Share) ([]uint16, error) {
	values := make([]uint16, 0, r.size())
	err := a.streamValues(ctx, r, method, share, func(part []uint16) error {
		values = append(values, part...)
		return nil
	})
	return values, err
}

// span is the values of consecutive heaps.
type span struct {
	from   uint64
	values []uint16
}

func (s span) heaps() Range { return Range{s.from, s.from + uint64(len(s.values))} }

// part returns those of the span's heaps that lie in r.
func (s span) part(r Range) span {
	if r = r.within(s.heaps()); r.size() == 0 {
		return span{from: r.From}
	}
	return span{r.From, s.values[r.From-s.from : r.To-s.from]}
}

// differs returns the first heap to which two spans give different values.
func (s span) differs(other span) (heap uint64, found bool) {
	ours, theirs := s.part(other.heaps()), other.part(s.heaps())
	for i, v := range ours.values {
		if v != theirs.values[i] {
			return ours.from + uint64(i), true
		}
	}
	return 0, false
}

func (s span) at(heap uint64) uint16 { return s.values[heap-s.from] }

// spansOf returns the values that a state holds.
func spansOf(st checkpoint.State) []span {
	return []span{{0, st.Prefix}, {st.Heaps - uint64(len(st.Window)), st.Window}}
}
