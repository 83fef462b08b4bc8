package period

import "slices"

// zerosKept limits the heaps of value 0 that are used. Grundy's game has 42 known ones.
const zerosKept = 256

// firstZeros lists the first heaps of value 0, without heap 0.
func firstZeros(values []uint16) []uint64 {
	var zeros []uint64
	for n := 1; n < len(values) && len(zeros) < zerosKept; n++ {
		if values[n] == 0 {
			zeros = append(zeros, uint64(n))
		}
	}
	return zeros
}

// admits applies the two necessary conditions of a game that splits with nothing removed to the
// values from heap `from` on.
func (r rules) admits(preperiod, p, from uint64, values []uint16) bool {
	if !r.splitsWhole {
		return true
	}
	for i, v := range values {
		// Modulo an odd p every heap is twice another, and modulo an even p every even heap is.
		if n := from + uint64(i); v == 0 && (n > 0 && n%p == 0 || n >= preperiod && (p%2 == 1 || n%2 == 0)) {
			return false
		}
	}
	return true
}

// zerosAdmit applies them to a nominee, with the first zeros and the newest values.
func (w *Watch) zerosAdmit(p uint64) bool {
	recent := w.anchors.recent()
	from := w.Heaps() - uint64(len(recent))
	return w.rules.admits(from, p, from, recent) && !slices.ContainsFunc(w.notes.Zeros, func(n uint64) bool { return n%p == 0 })
}

// divisorsOfAny lists in order the numbers that divide one of these.
func divisorsOfAny(numbers []uint64) []uint64 {
	var divisors []uint64
	for _, n := range numbers {
		for d := uint64(1); d*d <= n; d++ {
			if n%d == 0 {
				divisors = append(divisors, d, n/d)
			}
		}
	}
	slices.Sort(divisors)
	return slices.Compact(divisors)
}
