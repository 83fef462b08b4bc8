//go:build !purego

package kernel

// Every arm64 machine that Go runs on has NEON.
func accelerated() []Set { return []Set{neon{}} }

// neon leaves Mark to its twin, which is bound by its stores, and Permute too: a lookup for each plane
// costs no less than Gather's load.
type neon struct{ portable }

func (neon) Name() string { return "neon" }

// Strengths rests on counts of instructions, which say nothing of caches, so QuickGather is not claimed.
func (neon) Strengths() Strengths {
	return Strengths{QuickSift: true, QuickProbe: true, VectorBytes: 16}
}

func (neon) Scan(low, high []uint16, target uint16) int { return scanWith(scanNEON, low, high, target) }

func (neon) Witness(left *[GroupBytes]byte, open, sets []byte, at int, list []int32) int {
	return GroupBytes * witnessNEON(left, first(open), len(open)/GroupBytes, &sets[at], first(list), len(list)/ListStep)
}

func (neon) Winnow(heaps []int32, classes []byte, parts *SmallParts, target, greatest uint8) int {
	return winnowNEON(first(heaps), len(heaps), &classes[0], &parts.Classes[0], uint64(target), uint64(greatest))
}

func (neon) WinnowValues(heaps []int32, values []uint16, at int, parts *[WinnowParts]uint16, target uint16) (kept int) {
	for _, heap := range heaps {
		if scanNEON(&parts[0], &values[at+int(heap)+WinnowParts-1], WinnowParts/Lanes, uint64(target)) == WinnowParts {
			heaps[kept] = heap
			kept++
		}
	}
	return kept
}

func (neon) Spread(sets []byte, stride int, classes []byte, from uint8) {
	spreadNEON(&sets[0], stride, first(classes), len(classes)/Lanes, uint64(from))
}

func (neon) Count(set []byte) (count [2]uint64) {
	const turnBytes = 128
	countNEON(&count, first(set), len(set)/turnBytes)
	rest := portable{}.Count(set[len(set)-len(set)%turnBytes:])
	return [2]uint64{count[0] + rest[0], count[1] + rest[1]}
}

func (neon) Widen(open, base, above, equal []byte, pattern uint64) {
	whole := len(equal) - len(equal)%Lanes
	widenNEON(first(open), first(base), first(above), first(equal), whole/Lanes, pattern)
	portable{}.Widen(open[whole:], base[whole:], above[whole:], equal[whole:], pattern)
}

func (neon) Expand(values []uint16, classes []byte, e *Expansion) {
	expandNEON(&values[:len(classes)][0], &classes[0], len(classes)/32, (*[4][16]byte)(e))
}

func (neon) Roll(hashes *[Lanes]uint16, values []uint16, low, span uint16) int {
	return rollNEON(hashes, &values[0], len(values)/Lanes, uint64(low), uint64(span))
}

func (neon) Gather(hit, planes []byte, at int, program []int32, width int) {
	if width == Lanes {
		gather64NEON(&hit[0], &planes[at], &program[0], len(program), raw(flips[:]))
	} else {
		gather256NEON(&hit[0], &planes[at], &program[0], len(program), raw(flips[:]))
	}
}

func (neon) Mex(classes, hit []byte, stride, planes int) uint64 {
	return mexNEON(&classes[0], &hit[0], stride, planes)
}

func (neon) Clash(classes []byte, at int, taps []Tap) uint64 {
	return clashNEON(&classes[at], raw(taps), len(taps)/2)
}

func (neon) Match(pattern, gaps, classes []byte, class uint8) uint64 {
	return matchNEON(&pattern[0], &gaps[0], &classes[0], len(pattern)/Lanes, uint64(class))
}

func (neon) Publish(planes []byte, stride, count int, classes []byte) {
	publishNEON(&planes[0], stride, count, &classes[0])
}

func (neon) Rows(classes, hit []byte, stride, planes int, t *RowTable, before, after *Free) uint64 {
	return wordRowsNEON(&classes[0], &hit[0], stride, planes, &t.near[0][0], (*[Lanes]uint64)(before), (*[Lanes]uint64)(after))
}

func (neon) Register(taps []Tap, classes int) Register {
	return registerKernels{step3NEON, step6NEON, farSetsNEON, byEights(rows1NEON, rows2NEON)}.register(taps, classes)
}

func (neon) Sift(open *Page, page int, p *Pairs) int {
	return siftNEON((*[32]uint64)(open), &p.A.Bytes[p.I], &p.A.Bits[p.I], &p.B.Bytes[p.J], &p.B.Bits[p.J], &p.Runs[0], len(p.Runs), uint64(page<<3))
}

func (neon) Transpose(rows []byte, stride int, plane []byte, offsets []int32) {
	transposeNEON(&rows[0], stride, &plane[0], first(offsets), len(offsets)/16)
}

func (neon) Probe(probes *Probes, keys *Keys, at int, taps []KeyTap) {
	probeNEON(&probes[0].Band[0], &keys.Bytes[at], &keys.Bits[at], raw(taps), len(taps))
}

// TryParts works out once for all rows where each part's remainders lie. With the residue as the fraction
// of that place, adding a row's place borrows the lane where it must.
func (neon) TryParts(w *Walk, runs []PartRun, rows []Row) int {
	var places [BatchParts]int64
	var labels [BatchParts]uint16
	i := 0
	for _, run := range runs {
		for _, part := range w.Parts[run.From:][:run.Count] {
			places[i] = int64(run.Origin-part.back())*MostResidues - int64(part.residue())
			labels[i] = uint16(run.Band) | part.label()
			i++
		}
	}
	return tryPartsNEON(&w.Windows[0], &places, &labels, &w.Marks[0], &w.Slots[0], w.Splits, &w.Bounds[0], int(w.Band), &rows[0].Offset, len(rows))
}
