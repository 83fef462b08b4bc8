package prove

import "nimseq/engine/internal/tape"

// Witnesses come in clumps. A game's values pass through phases, and a heap may have no witness among the first
// hundred thousand parts and then one in every hundred. So runs of parts are taken from all over before any scan in order.

// scatteredPart is the first of the `length` parts in a scattered run, and length is at most lastPart. Run 0 starts
// at part 1. The next few already come from all over, though more of them from the low end, where phases are short.
func (x *Index) scatteredPart(run int, length uint64) uint64 {
	// Multiples of the golden ratio, as fractions of 2^32, fill the interval evenly.
	const golden = 0x9e3779b9
	evenly := uint64(uint32(run) * golden)
	room := max(x.scatterDepth(), length) - length
	return 1 + (evenly*evenly>>32)*room>>32
}

func (x *Index) scatterDepth() uint64 { return min(x.scatter.Load(), x.lastPart) }

// scan looks for any split of heap n that is worth v. It returns the smaller part, and about how many splits it tried.
func (x *Index) scan(n uint64, v uint16) (part uint64, splits int, outcome tape.Outcome) {
	// The runs add up to at most a quarter of their range, which is little to lose if they all fail.
	const length, share, mostRuns = 1024, 4, 256
	depth := x.scatterDepth()
	runs := min(int(depth/(share*length)), mostRuns)
	if x.Tape.Tall.Covers(v) {
		// A tall part beyond the depth would lengthen every save, where a scan may find a smaller part.
		if part = x.Tape.TallWitness(x.splits, n, x.WitnessDepth(), v); part > 0 {
			return part, 0, tape.Found
		}
		// Such witnesses lie in no clump.
		runs, depth = 0, n
	}
	for run := range runs {
		first := x.scatteredPart(run, length)
		part, outcome = x.Tape.Search(x.Kernels, x.splits, n, n, first, first+length-1, v)
		if outcome == tape.Found {
			return part, splits + int(part-first), outcome
		}
		splits += length
	}
	part, outcome = x.Tape.Search(x.Kernels, x.splits, n, n, 1, n, v)
	if outcome != tape.Found {
		return 0, splits, outcome
	}
	if part > depth {
		// The first witness is at the near edge of its clump.
		raise(&x.scatter, part+part/4)
	}
	return part, splits + int(part), outcome
}
