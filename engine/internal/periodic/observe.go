package periodic

import "slices"

// fewest is the least number of values that are worth calling periodic.
const fewest = 8

// Observe returns the pattern that accounts for the most values, if one holds over the last half
// of them or more and is seen whole at least twice. Values have an arithmetic period exactly
// where their differences have a plain one.
func Observe(values []uint32) (Pattern, bool) {
	n := len(values)
	if n < fewest {
		return Pattern{}, false
	}
	steps := make([]uint32, n-1)
	for i := range steps {
		steps[i] = values[i+1] - values[i]
	}
	var best Pattern
	most, matched := 0, Matches(steps)
	for p := 1; p <= n/2; p++ {
		repeats, last, before := int(matched[p])+1, values[n-1], values[n-1-p]
		if covered := repeats + p; repeats > most && repeats >= p && covered >= fewest && 2*covered >= n && last >= before {
			most, best = repeats, Pattern{uint64(n - covered), uint64(p), uint64(last - before)}
		}
	}
	return best, most > 0
}

// Bound takes the Matches of some values, at least one. It returns q such that every eventual period
// without a saltus has preperiod + period > q: the values from heap q to the end occur at no earlier heap.
func Bound(matched []int32) uint64 {
	return uint64(len(matched)) - uint64(slices.Max(matched)) - 1
}

// Matches returns, for each shift, how many of the last items equal those that lie that far before
// them. It is Gusfield's Z algorithm run backwards, and takes linear time. Shift 0 is given no match.
func Matches[T comparable](items []T) []int32 {
	n := len(items)
	z := make([]int32, n)
	for shift, left, right := 1, 0, 0; shift < n; shift++ {
		k := 0
		if shift < right {
			k = min(right-shift, int(z[shift-left]))
		}
		for shift+k < n && items[n-1-k] == items[n-1-k-shift] {
			k++
		}
		if z[shift] = int32(k); shift+k > right {
			left, right = shift, shift+k
		}
	}
	return z
}
