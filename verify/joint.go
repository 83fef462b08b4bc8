package verify

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"nimseq/checkpoint"
	"nimseq/verify/internal/plain"
)

// checkJoint checks what the replay has not yet contradicted of a state at its end: the counts, the rare heaps, and
// any of the window that lies before the stretch. Honest states differ in length, so none of this compares two states.
func (s *stretch) checkJoint(ctx context.Context, goal stored, reached checkpoint.Space) error {
	if !sameCounts(goal.Counts[0], reached.Counts[0]) || !sameCounts(goal.Counts[1], reached.Counts[1]) {
		s.wrong(goal.file, "has other value counts than a replay from %s arrives at", s.origin())
		return nil
	}
	old := ownWindow(goal.State).part(Range{0, s.From})
	truth, err := s.before(ctx, old.heaps())
	if err != nil {
		return err
	}
	if s.holds(claim{old, goal.file}, truth); !goal.Sparse {
		return nil
	}

	// The counts say how many heaps are rare. A list of that many that are truly rare is therefore complete.
	state := plain.StateOf(goal.State)
	if err := state.Check(s.rule); err != nil {
		s.wrong(goal.file, "contradicts itself or the first values: %v", err)
		return nil
	}
	kinds, _ := state.Space.For(s.rule)
	if rare := countRare(kinds, reached.Counts); rare != uint64(len(goal.Rare)) {
		s.wrong(goal.file, "lists %d rare heaps, where a replay from %s arrives at %d", len(goal.Rare), s.origin(), rare)
		return nil
	}
	for _, r := range goal.Rare {
		held := r.Heap < uint64(len(goal.Prefix)) || r.Heap >= goal.Heaps-uint64(len(goal.Window))
		if held || slices.Contains(s.start.Rare, r) {
			continue
		}
		values, err := s.readValues(ctx, Range{r.Heap, r.Heap + 1}, s.method())
		if err != nil {
			return err
		}
		s.holds(claim{span{r.Heap, []uint16{r.Value}}, goal.file}, span{r.Heap, values})
	}
	return nil
}

// before returns the values of some heaps before the stretch, from its first state if that holds them.
func (s *stretch) before(ctx context.Context, r Range) (span, error) {
	for _, held := range spansOf(s.start) {
		if part := held.part(r); part.heaps().size() == r.size() {
			return part, nil
		}
	}
	values, err := s.readValues(ctx, r, s.method())
	return span{r.From, values}, err
}

func sameCounts(a, b []uint64) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return slices.Equal(a, b[:len(a)]) && !slices.ContainsFunc(b[len(a):], func(c uint64) bool { return c > 0 })
}

// countRare is the number of rare heaps, without heap 0, given the value counts at even and at odd heaps.
func countRare(kinds plain.Kinds, counts [2][]uint64) uint64 {
	rare := uint64(0)
	for parity, byValue := range counts {
		for v, c := range byValue {
			if !kinds.Common(uint64(parity), uint16(v)) {
				rare += c
			}
		}
	}
	if rare > 0 && !kinds.Common(0, 0) {
		rare--
	}
	return rare
}

// fingerprint identifies all that a replay takes from a state, in whichever copy of the run it lies.
// That of heap 0 is the zero Digest.
func fingerprint(st checkpoint.State) checkpoint.Digest {
	if st.Heaps == 0 {
		return checkpoint.Digest{}
	}
	var b []byte
	for _, values := range [][]uint16{st.Prefix, st.Window} {
		d := checkpoint.NewDigester(0, checkpoint.Digest{})
		d.Write(values)
		sum := d.Sum()
		b = append(b, sum[:]...)
	}
	numbers := slices.Concat([]uint64{st.Heaps, uint64(len(st.Counts[0])), uint64(len(st.Counts[1]))}, st.Counts[0], st.Counts[1])
	if st.Sparse {
		numbers = append(numbers, uint64(st.Mask))
		for _, r := range st.Rare {
			numbers = append(numbers, r.Heap, uint64(r.Value))
		}
	}
	for _, n := range numbers {
		b = binary.LittleEndian.AppendUint64(b, n)
	}
	if st.Sparse && st.ByPosition {
		b = append(b, 1)
	}
	return sha256.Sum256(b)
}
