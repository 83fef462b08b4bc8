package solver

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// team is the number of heaps of an exact block that one thread takes at a time.
const team = kernel.ProbeLanes

type abreastMarks = [MaxValue + 1][tape.Abreast]byte

// shareParts finds the rare parts that suit every heap of the block. Where they are thousands, most
// are only compared with the few values that the others leave, and a search tries any value left then.
func (r *exactRun) shareParts(end uint64) {
	r.shared = r.rareBelow(end - r.start)
	r.unshared = max(r.shared, r.rareBelow(r.start-min(r.start, r.rule.Reach())))
	r.marked = r.unshared
	if many := r.unshared-r.shared >= 2048 || r.opt.Block > 0; many && r.byRare && r.scanWidth > 4 && r.tape.Whole(end) {
		r.marked = r.shared + (r.unshared-r.shared)/3
		for _, m := range r.splits {
			for _, part := range r.rare[r.marked:r.unshared] {
				r.probes = append(r.probes, kernel.ValueTap(r.tape.Index(r.start-m.Removed-part.Heap), part.Value))
			}
		}
	}
}

// tryRareParts tries the splits with a rare part for one team of heaps.
func (r *exactRun) tryRareParts(first uint64, scratch *abreastMarks) {
	for eight := first; eight < first+team; eight += tape.Abreast {
		for _, m := range r.splits {
			r.tape.MarkAbreast(scratch, eight-m.Removed, r.rare[r.shared:r.marked])
		}
		for lane := range uint64(tape.Abreast) {
			n := eight + lane
			marks := r.marksOf(n)
			for v := range scratch[:r.limit] {
				marks[v] = scratch[v][lane]
			}
			// A rare 0 may have come from two equal parts, which a move may forbid.
			if !r.st.Mask.Common(0, n) {
				marks[0] = untried
			}
			r.markRare(n, 0, r.shared)
			r.markRare(n, r.unshared, len(r.rare))
		}
		clear(scratch[:r.limit])
	}
	if r.probes != nil {
		r.probe(first)
	}
}

// probe compares the team's least untried common values with the rare parts that were not marked,
// until few heaps lack a value that no old split gives.
func (r *exactRun) probe(first uint64) {
	var next [team]int
	var closed [team]bool
	for open := team; open > team/4; {
		var values kernel.Candidates
		var asked [kernel.ProbeRounds][team]bool
		for lane := range team {
			n := first + uint64(lane)
			for round, marks := 0, r.marksOf(n); round < kernel.ProbeRounds && next[lane] < r.limit; next[lane]++ {
				if v := uint16(next[lane]); marks[v] == untried && r.st.Mask.Common(v, n) {
					values[round][lane], asked[round][lane] = v, true
					round++
				}
			}
		}
		missed := values
		r.kernels.Probe(&missed, r.tape.Flat(), int(first-r.start), r.probes)
		for round := range values {
			for lane, v := range values[round] {
				hit := asked[round][lane] && missed[round][lane] == 0
				if marks := r.marksOf(first + uint64(lane)); hit {
					marks[v] = given
				} else if asked[round][lane] {
					marks[v] = notByOld
				}
				if !hit && !closed[lane] {
					closed[lane] = true
					open--
				}
			}
		}
	}
}
