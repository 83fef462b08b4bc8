// Package observe finds periods, arithmetic ones included, in bare values. It proves none of them.
package observe

import "slices"

// Pattern says that G(n + Period) = G(n) + Saltus from n = Preperiod to the end of the values.
type Pattern struct {
	Preperiod, Period, Saltus uint64
}

// fewest is the shortest stretch that is worth calling periodic.
const fewest = 8

// Period returns the pattern that accounts for the most values, if one holds over the last half
// of them or more and is seen whole at least twice. Values have an arithmetic period exactly
// where their differences have a plain one.
func Period(values []uint32) (Pattern, bool) {
	n := len(values)
	if n < fewest {
		return Pattern{}, false
	}
	steps := make([]uint32, n-1)
	for i := range steps {
		steps[i] = values[i+1] - values[i]
	}
	var best Pattern
	most, agree := 0, suffixRepeats(steps)
	for p := 1; p <= n/2; p++ {
		repeats, last, before := int(agree[p])+1, values[n-1], values[n-1-p]
		if stretch := repeats + p; repeats > most && repeats >= p && stretch >= fewest && 2*stretch >= n && last >= before {
			most, best = repeats, Pattern{uint64(n - stretch), uint64(p), uint64(last - before)}
		}
	}
	return best, most > 0
}

// Bound returns q such that every eventual period without a saltus has preperiod + period > q:
// the values from heap q to the end occur at no earlier heap. There must be a value.
func Bound(values []uint32) uint64 {
	return uint64(len(values) - 1 - int(slices.Max(suffixRepeats(values))))
}

// suffixRepeats returns, for each p > 0, how many final terms equal the term p earlier.
// It is the Z-algorithm read backwards, and takes linear time.
func suffixRepeats(terms []uint32) []int32 {
	n := len(terms)
	agree := make([]int32, n+1)
	left, right := 0, 0
	for p := 1; p < n; p++ {
		k := 0
		if p < right {
			k = min(int(agree[p-left]), right-p)
		}
		for p+k < n && terms[n-1-k] == terms[n-1-p-k] {
			k++
		}
		if agree[p] = int32(k); p+k > right {
			left, right = p, p+k
		}
	}
	return agree
}
