package verify

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"nimseq/checkpoint"
	"nimseq/verify/internal/plain"
)

// goal is a state that a replay must arrive at, without its values, which are claims.
type goal struct {
	checkpoint.Space
	stateSum
	file checkpoint.File
	// unsound says how its parts contradict each other, if they do.
	unsound error
}

// lateRare lists the rare heaps whose values the state holds nowhere else.
func (g goal) lateRare() []checkpoint.Heap {
	if !g.Sparse {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.Rare), func(r checkpoint.Heap) bool { return r.Heap < g.Prefix || r.Heap >= g.Heaps-g.Window })
}

// eachState reads the sound states that are stored for a heap: a restart point, and then the save's.
func (a *audit) eachState(heap uint64, visit func(checkpoint.File, checkpoint.State) error) error {
	prefix, window := a.snap.Lengths(heap)
	if err := a.share.ForJob().Reserve(2 * (prefix + window)); err != nil {
		return err
	}
	take := func(f checkpoint.File, st checkpoint.State, err error) error {
		if err == nil {
			return visit(f, st)
		} else if a.passOver(err) {
			return nil
		}
		return err
	}
	if point := a.fileAt(heap); heap > 0 && point.To == heap {
		st, err := a.snap.ReadPoint(point)
		if err := take(point, st, err); err != nil {
			return err
		}
	}
	if heap != a.snap.Heaps {
		return nil
	}
	st, err := a.snap.State(heap)
	return take(checkpoint.File{Name: a.snap.SaveFile, From: heap - uint64(len(st.Window)), To: heap}, st, err)
}

// addGoal checks the part of a state's window that lies before the leg, and makes claims of the rest
// and of its late rare heaps. Its prefix is stored in the files of values, and is checked as they are.
func (l *leg) addGoal(ctx context.Context, f checkpoint.File, st checkpoint.State) error {
	g := goal{Space: st.Space, stateSum: sumOf(st), file: f}
	if st.Sparse {
		g.unsound = plain.StateOf(st).Check(l.rule)
	}
	window := spansOf(st)[1].part(Range{g.Prefix, st.Heaps})
	if len(l.goals) > 0 && l.goals[0].stateSum == g.stateSum {
		window = l.claims[0].span // The save and the restart point hold one state, and one copy will do.
	}
	old := window.part(Range{0, l.From})
	truth, err := l.before(ctx, old.heaps())
	if err != nil {
		return err
	}
	l.holds(claim{old, f}, truth)
	l.goals, l.claims = append(l.goals, g), append(l.claims, claim{window, f})
	for _, r := range g.lateRare() {
		if r.Heap >= l.From {
			l.claims = append(l.claims, claim{span{r.Heap, []uint16{r.Value}}, f})
		}
	}
	return nil
}

// checkJoint checks the counts and the rare heaps of a state at the leg's end.
// Honest states differ in length, so none of this compares two states.
func (l *leg) checkJoint(ctx context.Context, g goal, reached checkpoint.Space) error {
	switch {
	case !sameCounts(g.Counts[0], reached.Counts[0]) || !sameCounts(g.Counts[1], reached.Counts[1]):
		l.wrong(g.file, "has other value counts than a replay from %s arrives at", l.origin())
		return nil
	case !g.Sparse:
		return nil
	case g.unsound != nil:
		l.wrong(g.file, "contradicts itself or the first values: %v", g.unsound)
		return nil
	}
	// The counts say how many heaps are rare. A list of that many that are truly rare is therefore complete.
	kinds, _ := plain.Space{Mask: g.Mask, ByPosition: g.ByPosition}.For(l.rule)
	if rare := countRare(kinds, reached.Counts); rare != uint64(len(g.Rare)) {
		l.wrong(g.file, "lists %d rare heaps, where a replay from %s arrives at %d", len(g.Rare), l.origin(), rare)
		return nil
	}
	// Those within the leg were claims. An earlier one is new to the list only if the mask has changed.
	for _, r := range g.lateRare() {
		if r.Heap >= l.From || slices.Contains(l.start.Rare, r) {
			continue
		}
		values, err := l.readValues(ctx, Range{r.Heap, r.Heap + 1}, l.method(), l.share)
		if err != nil {
			return err
		}
		l.holds(claim{span{r.Heap, []uint16{r.Value}}, g.file}, span{r.Heap, values})
	}
	return nil
}

// before returns the values of some heaps before the leg, from its first state if that holds them.
func (l *leg) before(ctx context.Context, r Range) (span, error) {
	for _, held := range spansOf(l.start) {
		if part := held.part(r); part.heaps().size() == r.size() {
			return part, nil
		}
	}
	values, err := l.readValues(ctx, r, l.method(), l.share)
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

// stateSum stands for a state in a receipt. Prefix and Window are their lengths.
type stateSum struct {
	Heap        uint64            `json:"heap"`
	Prefix      uint64            `json:"prefix"`
	Window      uint64            `json:"window"`
	Fingerprint checkpoint.Digest `json:"fingerprint"`
}

func sumOf(st checkpoint.State) stateSum {
	return stateSum{st.Heaps, uint64(len(st.Prefix)), uint64(len(st.Window)), fingerprint(st)}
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
	b, _ = binary.Append(b, binary.LittleEndian, numbers) // It takes any slice of numbers.
	if st.Sparse && st.ByPosition {
		b = append(b, 1)
	}
	return sha256.Sum256(b)
}
