//go:build !purego

package kernel

type avx2 struct{}

func (avx2) Name() string { return "avx2" }

func (avx2) Strengths() Strengths {
	return Strengths{QuickSift: true, QuickProbe: true, QuickGather: true, QuickNibbles: quickNibbles, VectorBytes: 32}
}

func (avx2) Scan(low, high []uint16, target uint16) int { return scanWith(scanAVX2, low, high, target) }

func (avx2) Roll(hashes *[Lanes]uint16, values []uint16, low, span uint16) int {
	return rollAVX2(hashes, values, low, span)
}

func (avx2) Witness(left *[GroupBytes]byte, open, sets []byte, at int, list []int32) int {
	return GroupBytes * witnessAVX2(left, first(open), len(open)/GroupBytes, &sets[at], first(list), len(list)/ListStep)
}

func (avx2) ListHeaps(heaps *[ListRoom]int32, group *[GroupBytes]byte, first int32) int {
	return listHeapsAVX2(&heaps[0], &group[0], int(first))
}

func (avx2) Winnow(heaps []int32, classes []byte, parts *SmallParts, target, greatest uint8) int {
	return winnowAVX2(first(heaps), len(heaps), &classes[0], &parts.Classes[0], uint64(target), uint64(greatest))
}

func (avx2) WinnowValues(heaps []int32, values []uint16, at int, parts *[WinnowParts]uint16, target uint16) int {
	return winnowValuesAVX2(first(heaps), len(heaps), &values[0], at, &parts[0], uint64(target))
}

func (avx2) Spread(sets []byte, stride int, classes []byte, from uint8) {
	spreadAVX2(&sets[0], stride, first(classes), len(classes)/Lanes, uint64(from))
}

func (avx2) Count(set []byte) [2]uint64 { return countWith(countAVX2, 32, set) }

func (avx2) Widen(open, base, above, equal []byte, pattern uint64) {
	whole := len(equal) &^ 31
	widenAVX2(first(open), first(base), first(above), first(equal), whole/32, pattern)
	portable{}.Widen(open[whole:], base[whole:], above[whole:], equal[whole:], pattern)
}

func (avx2) Expand(values []uint16, classes []byte, e *Expansion) {
	expandAVX2(&values[:len(classes)][0], &classes[0], len(classes)/32, (*[4][16]byte)(e))
}

func (avx2) Gather(hit, planes []byte, at int, program []int32, width int) {
	if width == Lanes {
		gather64AVX2(&hit[0], &planes[at], &program[0], len(program), raw(flips[:]))
	} else {
		gather256AVX2(&hit[0], &planes[at], &program[0], len(program), raw(flips[:]))
	}
}

func (avx2) GatherNibbles(hit []byte, stride int, rows []byte, at int, program []int32, width int) {
	if width == Lanes {
		gatherNibbles64AVX2(&hit[0], stride, &rows[at], &program[0], len(program))
		return
	}
	for i := 0; i < width; i += 128 {
		gatherNibbles128AVX2(&hit[i], stride, &rows[at+i], &program[0], len(program))
	}
}

func (avx2) PublishNibbles(rows []byte, stride, count int, classes []byte) {
	publishNibblesAVX2(&rows[0], stride, count, &classes[0])
}

func (avx2) Rows(classes, hit []byte, stride, planes int, t *RowTable, before, after *Free) uint64 {
	return wordRowsAVX2(&classes[0], &hit[0], stride, planes, &t.near[0][0], (*[Lanes]uint64)(before), (*[Lanes]uint64)(after))
}

func (avx2) Mex(classes, hit []byte, stride, planes int) uint64 {
	return mexAVX2(&classes[0], &hit[0], stride, planes)
}

func (avx2) Clash(classes []byte, at int, taps []Tap) uint64 {
	return clashAVX2(&classes[at], raw(taps), len(taps)/2)
}

func (avx2) Match(pattern, gaps, classes []byte, class uint8) uint64 {
	return matchAVX2(&pattern[0], &gaps[0], &classes[0], len(pattern)/Lanes, uint64(class))
}

func (avx2) Publish(planes []byte, stride, count int, classes []byte) {
	publishAVX2(&planes[0], stride, count, &classes[0])
}

// nibblePermutes holds a kernel for each number of pairs of planes whose sums fit the registers.
var nibblePermutes = [...]func(hit *byte, stride int, classes, taps *byte, count int, base uint64){
	1: permute2AVX2, permute4AVX2, permute6AVX2, permute8AVX2,
}

func (avx2) Permute(hit []byte, stride, planes int, classes []byte, at int, taps []Tap) {
	for done := 0; done < planes; {
		// An odd plane at the end takes the one before it again.
		from := min(done, planes-2)
		pairs := min((planes-from)/2, len(nibblePermutes)-1)
		for half := 0; half < Lanes; half += 32 {
			nibblePermutes[pairs](&hit[from*stride+half], stride, &classes[at+half], raw(taps), len(taps), uint64(8*from))
		}
		done = from + 2*pairs
	}
}

func (k avx2) Sift(open *Page, page int, p *Pairs) int {
	if page >= 16 {
		return k.Mark(open, page, p)
	}
	return siftAVX2((*[32]uint64)(open), &p.A.Bytes[p.I], &p.A.Bits[p.I], &p.B.Bytes[p.J], &p.B.Bits[p.J], &p.Runs[0], runCount(p), uint64(page<<3))
}

func (avx2) Mark(open *Page, page int, p *Pairs) int {
	return markAVX2((*[32]uint64)(open), &p.A.Bytes[p.I], &p.A.Bits[p.I], &p.B.Bytes[p.J], &p.B.Bits[p.J], &p.Runs[0], runCount(p), uint64(page<<3))
}

func (avx2) Probe(probes *Probes, keys *Keys, at int, taps []KeyTap) {
	probeAVX2(&probes[0].Band[0], &keys.Bytes[at], &keys.Bits[at], raw(taps), len(taps)/2)
}

// runCount keeps a kernel within its frame.
func runCount(p *Pairs) int {
	if len(p.Runs) > MostRuns {
		panic("kernel: too many runs")
	}
	return len(p.Runs)
}

func (avx2) Transpose(rows []byte, stride int, plane []byte, offsets []int32) {
	transposeAVX2(&rows[0], stride, &plane[0], first(offsets), len(offsets)/32)
}
