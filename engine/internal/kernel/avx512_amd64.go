//go:build !purego

package kernel

// avx512 needs the extensions that Ice Lake and Zen 4 have. Where width gains nothing it is avx2.
type avx512 struct{ avx2 }

func (avx512) Name() string { return "avx512" }

func (k avx512) Strengths() Strengths {
	s := k.avx2.Strengths()
	s.QuickMark, s.QuickPermute, s.QuickNibbles = true, true, false
	return s
}

func (avx512) Scan(low, high []uint16, target uint16) int {
	return scanWith(scanAVX512, low, high, target)
}

func (avx512) WinnowValues(heaps []int32, values []uint16, at int, parts *[WinnowParts]uint16, target uint16) int {
	return winnowValuesAVX512(first(heaps), len(heaps), &values[0], at, &parts[0], uint64(target))
}

func (avx512) Spread(sets []byte, stride int, classes []byte, from uint8) {
	spreadAVX512(&sets[0], stride, first(classes), len(classes)/Lanes, uint64(from))
}

func (avx512) Count(set []byte) [2]uint64 { return countWith(countAVX512, 64, set) }

func (avx512) Widen(open, base, above, equal []byte, pattern uint64) {
	whole := len(equal) &^ 63
	widenAVX512(first(open), first(base), first(above), first(equal), whole/64, pattern)
	portable{}.Widen(open[whole:], base[whole:], above[whole:], equal[whole:], pattern)
}

func (avx512) Gather(hit, planes []byte, at int, program []int32, width int) {
	if width == Lanes {
		gather64AVX512(&hit[0], &planes[at], &program[0], len(program), raw(flips[:]))
	} else {
		gather256AVX512(&hit[0], &planes[at], &program[0], len(program), raw(flips[:]))
	}
}

func (avx512) Mex(classes, hit []byte, stride, planes int) uint64 {
	return mexAVX512(&classes[0], &hit[0], stride, planes)
}

func (avx512) Clash(classes []byte, at int, taps []Tap) uint64 {
	return clashAVX512(&classes[at], raw(taps), len(taps)/2)
}

func (avx512) Match(pattern, gaps, classes []byte, class uint8) uint64 {
	return matchAVX512(&pattern[0], &gaps[0], &classes[0], len(pattern)/Lanes, uint64(class))
}

func (avx512) Publish(planes []byte, stride, count int, classes []byte) {
	publishAVX512(&planes[0], stride, count, &classes[0])
}

// permutes holds a kernel for each number of planes whose sums fit the registers.
var permutes = [...]func(hit *byte, stride int, classes, taps *byte, pairs int, base uint64){
	2: permute2AVX512, permute3AVX512, permute4AVX512, permute5AVX512, permute6AVX512, permute7AVX512,
	permute8AVX512, permute9AVX512, permute10AVX512, permute11AVX512, permute12AVX512, permute13AVX512, permute14AVX512,
}

func (avx512) Permute(hit []byte, stride, planes int, classes []byte, at int, taps []Tap) {
	for first := 0; first < planes; {
		count := planes - first
		if count >= len(permutes) {
			count = min(len(permutes)-1, count-2)
		}
		permutes[count](&hit[first*stride], stride, &classes[at], raw(taps), len(taps)/2, uint64(8*first))
		first += count
	}
}

func (avx512) Roll(hashes *[Lanes]uint16, values []uint16, low, span uint16) int {
	return rollAVX512(hashes, values, low, span)
}

func (k avx512) Sift(open *Page, page int, p *Pairs) int {
	if page >= 16 {
		return k.avx2.Mark(open, page, p)
	}
	return siftAVX512((*[32]uint64)(open), &p.A.Bytes[p.I], &p.A.Bits[p.I], &p.B.Bytes[p.J], &p.B.Bits[p.J], &p.Runs[0], runCount(p), uint64(page<<3))
}

// sheetWords make a sheet: the part of a Page that oddMarks take or leave as a whole.
const sheetWords = 4

// oddMarks holds a kernel for each number of sheets whose sums fit the registers.
var oddMarks = [...]func(open *[32]uint64, aBytes, aBits, bBytes, bBits *byte, runs *int32, count int, own uint64, first int){
	1: markOdd1AVX512, markOdd2AVX512, markOdd3AVX512, markOdd4AVX512,
}

// Mark clears most keys by products of bit matrices, in which equal keys may cancel. A Sift finds the few that do.
func (k avx512) Mark(open *Page, page int, p *Pairs) int {
	first, end := 0, len(open)/sheetWords
	for first < end && open.emptySheet(first) {
		first++
	}
	for first < end && open.emptySheet(end-1) {
		end--
	}
	for first < end {
		sheets := min(end-first, len(oddMarks)-1)
		oddMarks[sheets]((*[32]uint64)(open), &p.A.Bytes[p.I], &p.A.Bits[p.I], &p.B.Bytes[p.J], &p.B.Bits[p.J], &p.Runs[0], len(p.Runs), uint64(page<<3), first)
		first += sheets
	}
	return k.Sift(open, page, p)
}

func (p *Page) emptySheet(sheet int) bool {
	words := (*[sheetWords]uint64)(p[sheet*sheetWords:])
	return words[0]|words[1]|words[2]|words[3] == 0
}

func (avx512) Probe(probes *Probes, keys *Keys, at int, taps []KeyTap) {
	probeAVX512(&probes[0].Band[0], &keys.Bytes[at], &keys.Bits[at], raw(taps), len(taps)/2)
}

func (avx512) Transpose(rows []byte, stride int, plane []byte, offsets []int32) {
	transposeAVX512(&rows[0], stride, &plane[0], first(offsets), len(offsets)/64)
}
